"""`recover` on dense arrays, beside TensorLy, pyttb and NumPy."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import recover_peers as peers
from processes import run_planted
from race import Input, Peer, Quality, Race
from recover_peers import Factors, Floats, Supports
from tables import Run, joined
from tensorly import cp_to_tensor

import planted

EXACT = Quality(lambda given, found: found == given.truth, ".0%", 0)
REAL_SIZES = {"covid_serology": (100, 3, 5), "il2": (6, 3, 6, 4), "amino": (2, 60, 30)}


@dataclass(frozen=True)
class Case:
    shape: tuple[int, ...]
    k: tuple[int, ...]
    strength: float
    flatness: float = 1

    def __str__(self) -> str:
        cube = len(set(self.shape)) == 1
        shape = f"{self.shape[0]}^{len(self.shape)}" if cube else joined(self.shape, " x ")
        flatness = "" if self.flatness == 1 else f", A = {self.flatness}"
        return f"{shape}, k = {joined(self.k)}, strength {self.strength}{flatness}"

    def make(self, stem: Path, seed: int) -> Input:
        file = stem.with_suffix(".npy")
        truth = run_planted("simulate", "tensor", **vars(self), seed=seed, output=file).output
        planted_supports = [mode["support"] for mode in truth["components"][0]["modes"]]
        return Input(np.load(file), ["recover", file], planted_supports)


def first_supports(array: Floats, **options: Any) -> Supports:
    return [mode.support.tolist() for mode in planted.recover(array, **options).components[0].modes]


def spike_race(case: Case, inputs: int, weak: bool, tenth: Case | None = None) -> Race:
    """The peers skip their cheapest settings on a weak spike, where those fail."""
    sizes = case.k * (len(case.shape) // len(case.k))

    def read_off(fit: Callable[..., Factors], *arguments: Any) -> Callable[[Floats], Supports]:
        return lambda array: peers.largest_of(fit(array, 1, *arguments), case.k)

    power = {
        f"{starts:,} starts": partial(peers.truncated_power, k=case.k, starts=starts)
        for starts in ((10, 100, 1000) if weak else (1, 3, 10, 30, 100, 1000))
    }
    tensorly = {"SVD start, 10 rounds": read_off(peers.tensorly_fit, sizes, 10)}
    pyttb = {"SVD start, 10 rounds": read_off(peers.pyttb_fit, 10)}
    if not weak:
        tensorly = {"5 rounds": read_off(peers.tensorly_fit, None, 5, "random")} | tensorly
        pyttb = {"5 rounds": read_off(peers.pyttb_fit, 5, "random")} | pyttb
    return Race(
        *(str(case), case.make, first_supports, {"k": case.k, "components": 1}, EXACT),
        {"Truncated power": Peer(power), "TensorLy": Peer(tensorly), "pyttb": Peer(pyttb)},
        inputs,
        str(tenth or ""),
    )


def weak_spikes(_: Run) -> Iterator[Race]:
    yield spike_race(Case((200,) * 3, (12,), 12), 8, weak=True)
    yield spike_race(Case((400,) * 3, (20,), 18), 3, weak=True)
    yield spike_race(Case((400, 100, 50), (12, 8, 6), 21), 8, weak=True)
    yield spike_race(Case((2000,) * 2, (30,), 26), 4, weak=True)
    yield spike_race(Case((60,) * 4, (8,), 10), 3, weak=True)
    yield spike_race(Case((26,) * 5, (6,), 8), 3, weak=True)
    yield spike_race(Case((200,) * 3, (12,), 16, flatness=2), 5, weak=True)
    yield spike_race(Case((3100, 37, 29), (17, 4, 5), 24), 5, weak=True)


def strong_spikes(_: Run) -> Iterator[Race]:
    small, large = Case((130, 70, 90), (9, 5, 7), 40), Case((280, 151, 194), (9, 5, 7), 40)
    yield spike_race(Case((31, 17, 12), (4, 3, 3), 20), 5, weak=False)
    yield spike_race(small, 5, weak=False)
    yield spike_race(large, 3, weak=False, tenth=small)
    yield spike_race(Case((310,) * 3, (15,), 60), 3, weak=False)
    yield spike_race(Case((50, 40, 30, 20), (5, 5, 4, 4), 30), 3, weak=False)
    yield spike_race(Case((5000, 900), (40, 25), 60), 3, weak=False)


def best_value(array: Floats, **options: Any) -> float:
    search = planted.recover(array, **options).components[0].search
    assert search is not None
    return abs(search.value)


def exact_search(_: Run) -> Iterator[Race]:
    for case, t in [(Case((70,) * 3, (6,), 8), 4), (Case((310,) * 2, (9,), 8), 3)]:
        options = {"k": case.k, "components": 1, "method": "brute-force", "t": t, "split": False}
        peer = Peer({"": partial(peers.exhaustive_search, t=t)})
        quality = Quality(lambda _, value: value, ".4f", 1e-5)
        yield Race(f"{case}, t = {t}", case.make, best_value, options, quality, {"NumPy": peer})


def factors_of(array: Floats, **options: Any) -> Factors:
    """The offset is one more component."""
    result = planted.recover(array, **options)
    factors = [np.zeros((size, len(result.components) + 1)) for size in array.shape]
    for column, component in enumerate(result.components):
        for factor, mode in zip(factors, component.modes, strict=True):
            factor[mode.support, column] = mode.weights
    for factor in factors:
        factor[:, -1] = 1
    factors[0] *= [*(component.strength for component in result.components), result.offset]
    return factors


def explained(given: Input, factors: Factors) -> float:
    error = given.data - cp_to_tensor((None, list(factors)))
    return float(1 - np.nansum(error**2) / np.nansum(given.data**2))


def deflated(array: Floats, rank: int, k: Sequence[int], **options: Any) -> Factors:
    fits = [peers.tensorly_fit(array, 1, k, **options)]
    while len(fits) < rank:
        array = array - cp_to_tensor((None, list(fits[-1])))
        fits.append(peers.tensorly_fit(array, 1, k, **options))
    return [np.hstack(mode) for mode in zip(*fits, strict=True)]


def by_rounds(fit: Callable[..., Factors], **options: Any) -> Peer:
    steps = (3, 10, 30, 100, 300, 1000)
    return Peer({f"{rounds:,} rounds": partial(fit, rounds=rounds, **options) for rounds in steps})


def tensorly_peers(fit: Callable[..., Factors], **options: Any) -> dict[str, Peer]:
    starts = {"TensorLy": "svd", "TensorLy, random start": "random"}
    return {name: by_rounds(fit, start=starts[name], **options) for name in starts}


def real_race(file: Path, title: str, options: dict[str, Any], rivals: dict[str, Peer]) -> Race:
    given = Input(np.load(file), ["recover", file])
    quality = Quality(explained, ".2%", 0.001)
    return Race(f"{file.stem}, {title}", lambda *_: given, factors_of, options, quality, rivals, 1)


def real_arrays(run: Run) -> Iterator[Race]:
    if run.data is None:
        return
    for name, k in REAL_SIZES.items():
        file = run.data / "tensor" / f"{name}.npy"
        sizes = [one["k"] for one in run_planted("recover", file).output["components"]]
        unaided = tensorly_peers(
            peers.tensorly_fit, rank=len(sizes), non_zeros=np.sum(sizes, axis=0)
        )
        yield real_race(file, f"no options ({len(sizes)} found)", {}, unaided)
        dense = tensorly_peers(peers.tensorly_fit, rank=3, non_zeros=None)
        if not math.isnan(np.load(file).sum()):
            dense["pyttb"] = by_rounds(peers.pyttb_fit, rank=3)
        yield real_race(file, "3 dense", {"k": "all", "components": 3}, dense)
        sparse = tensorly_peers(deflated, rank=3, k=k)
        yield real_race(file, f"3 of k = {joined(k)}", {"k": k, "components": 3}, sparse)
