"""Measures `planted recover` with no options: its level, its power, its choices and real fits."""

import argparse
import functools
import json
import math
import statistics
import subprocess
import tempfile
import time
import warnings
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from tables import PROGRAM, joined, print_sections
from tensorly import cp_to_tensor
from tensorly.decomposition import constrained_parafac, parafac

Array = NDArray[np.float64]
Shape = tuple[int, ...]
Supports = list[list[int]]
Rows = Iterator[Sequence[object]]
Noise = Callable[[np.random.Generator, Shape], Array]


def outer(vectors: Sequence[Array]) -> Array:
    return functools.reduce(np.multiply.outer, vectors)


def with_missing(random: np.random.Generator, array: Array) -> Array:
    return np.where(random.random(array.shape) < 0.2, np.nan, array)


def uneven(random: np.random.Generator, shape: Shape) -> Array:
    return random.normal(size=shape) * outer([random.uniform(1, 5, size) for size in shape])


def correlated(correlation: float, random: np.random.Generator, shape: Shape) -> Array:
    """Autoregressive along the last mode."""
    array = random.normal(size=shape)
    for index in range(1, shape[-1]):
        array[..., index] *= math.sqrt(1 - correlation**2)
        array[..., index] += correlation * array[..., index - 1]
    return array


INDEPENDENT: dict[str, Noise] = {
    "Gaussian": lambda random, shape: random.normal(size=shape),
    "Student-t, 3 degrees": lambda random, shape: random.standard_t(3, shape),
    "Poisson 0.1": lambda random, shape: random.poisson(0.1, shape).astype(float),
    "Poisson 5": lambda random, shape: random.poisson(5, shape).astype(float),
    "Slice scales 1:5 in every mode": uneven,
    "Offset 10": lambda random, shape: random.normal(10, 1, shape),
    "20% missing": lambda random, shape: with_missing(random, random.normal(size=shape)),
}
CORRELATED: dict[str, Noise] = {
    f"Neighbours correlated {value}": functools.partial(correlated, value) for value in (0.1, 0.3)
}
POWER: list[tuple[Shape, Shape]] = [
    ((200, 100, 50), (12, 8, 6)),
    ((200, 100, 50), (2, 2, 2)),
    ((200, 100, 50), (12, 100, 50)),
    ((60, 60, 60), (6,)),
    ((20, 20, 20, 20), (4,)),
    ((1000, 1000), (20,)),
    ((500, 300), (20, 10)),
    ((100, 100), (2, 2)),
    ((200, 10), (3, 10)),
    ((30, 30), (3, 3)),
    ((10, 10, 10), (2, 2, 2)),
]
REAL = {"covid_serology": (100, 3, 5), "il2": (6, 3, 6, 4), "amino": (2, 60, 30)}


def information_limit(shape: Shape, k: Shape) -> float:
    candidates = 2 * math.prod(
        math.comb(n, j) * 2 ** (j - 1) for n, j in zip(shape, k, strict=False)
    )
    return math.sqrt(2 * math.log(candidates))


def plant(
    random: np.random.Generator, array: Array, sizes: Sequence[Shape], limits: float, overlap: bool
) -> list[Supports]:
    """Adds flat signed spikes. With overlap, each shares half its indices with the one before."""
    unused = [random.permutation(size).tolist() for size in array.shape]
    planted: list[Supports] = []
    for k in sizes:
        supports, vectors = [], []
        for mode, count in enumerate(k):
            before = planted[-1][mode] if overlap and planted else []
            support = random.permutation(before)[: min(count, len(before)) // 2].tolist()
            support += [unused[mode].pop() for _ in range(count - len(support))]
            vector = np.zeros(array.shape[mode])
            vector[support] = random.choice([-1, 1], count) / math.sqrt(count)
            supports.append(sorted(support))
            vectors.append(vector)
        array += (
            limits * information_limit(array.shape, k) * outer(vectors * (array.ndim // len(k)))
        )
        planted.append(supports)
    return planted


def fitted(document: dict[str, Any]) -> Array:
    array = np.full(document["shape"], document["offset"], dtype=float)
    for component in document["components"]:
        vectors = [np.zeros(size) for size in document["shape"]]
        for vector, mode in zip(vectors, component["modes"], strict=True):
            vector[mode["support"]] = mode["weights"]
        array += component["strength"] * outer(vectors)
    return array


def explained(array: Array, fit: Array) -> str:
    return f"{1 - np.nansum((array - fit) ** 2) / np.nansum(array**2):.2%}"


def tensorly_fit(array: Array, rank: int, non_zeros: Sequence[int] | None) -> Array:
    """Its sparsity counts a mode's non-zeros over all components, and takes no mask."""
    filled = np.nan_to_num(array)
    if non_zeros is None:
        mask = (~np.isnan(array)).astype(float) if np.isnan(array).any() else None
        return np.asarray(
            cp_to_tensor(parafac(filled, rank, mask=mask, n_iter_max=1000, tol=1e-10))
        )
    sparsity = dict(enumerate(non_zeros))
    return np.asarray(cp_to_tensor(constrained_parafac(filled, rank, hard_sparsity=sparsity)))


def tensorly_deflated(array: Array, rank: int, k: Shape) -> Array:
    fit = np.zeros_like(array)
    for _ in range(rank):
        fit += tensorly_fit(array - fit, 1, k)
    return fit


@dataclass
class Bench:
    file: Path
    random: np.random.Generator
    runs: int

    def recover(self, array: Array | None, *flags: str) -> tuple[dict[str, Any], float]:
        """The result, and the wall time of the whole process. None repeats the last array."""
        if array is not None:
            np.save(self.file, array)
        began = time.perf_counter()
        output = subprocess.check_output([PROGRAM, "recover", self.file, "--json", *flags])
        return json.loads(output), time.perf_counter() - began

    def listing(self, noise: Noise, shape: Shape, runs: int, *flags: str) -> str:
        results = (self.recover(noise(self.random, shape), *flags)[0] for _ in range(runs))
        return f"{sum(bool(result['components']) for result in results)} / {runs}"

    def level(self) -> Rows:
        small = (20, 15, 10)
        for name, noise in (INDEPENDENT | CORRELATED).items():
            runs = self.runs if name in INDEPENDENT else self.runs // 5
            yield (
                name,
                *(self.listing(noise, shape, runs) for shape in [(50, 40, 30), (100, 40), small]),
                self.listing(noise, small, runs, "--test=holdout"),
                self.listing(
                    noise,
                    small,
                    runs // 2,
                    "--test=permutation",
                    "--permutations=19",
                    "--effort=0.1",
                ),
            )

    def power(self) -> Rows:
        runs = self.runs // 4
        for shape, k in POWER:
            found = exact = 0
            for _ in range(runs):
                array = self.random.normal(size=shape)
                planted = plant(self.random, array, [k], 2, overlap=False)
                components = self.recover(array)[0]["components"]
                found += bool(components)
                exact += [[m["support"] for m in c["modes"]] for c in components] == planted
            yield joined(shape, " x "), joined(k), f"{found} / {runs}", f"{exact} / {runs}"

    def one_automatic(
        self, count: int, missing: bool, overlap: bool
    ) -> tuple[bool, float, float, float]:
        array = self.random.normal(size=(200, 100, 50))
        sizes = [tuple(self.random.integers([4, 3, 3], [21, 13, 9]).tolist()) for _ in range(3)]
        planted = plant(self.random, array, sizes[:count], 3, overlap)
        document, seconds = self.recover(with_missing(self.random, array) if missing else array)
        found = [[mode["support"] for mode in c["modes"]] for c in document["components"]]
        k = f"--k={joined(sizes[0])}"
        told = self.recover(None, k)[1]
        told_all = self.recover(None, k, f"--components={max(1, count)}")[1]
        return sorted(found) == sorted(planted), seconds, told, told_all

    def automatic(self) -> Rows:
        runs = self.runs // 8
        for name, missing, overlap in [
            ("Complete", False, False),
            ("20% missing", True, False),
            ("Overlapping by half", False, True),
        ]:
            for count in range(2 if overlap else 0, 4):
                outcomes = [self.one_automatic(count, missing, overlap) for _ in range(runs)]
                right, *times = zip(*outcomes, strict=True)
                unaided, *told = (statistics.mean(seconds) for seconds in times)
                ratios = (f"{unaided / seconds:.1f}x" for seconds in told)
                yield name, count, f"{sum(right)} / {runs}", f"{unaided:.3f}", *ratios

    def compare(
        self, array: Array, flags: Sequence[str], peer: Callable[[], Array]
    ) -> Sequence[str]:
        document, seconds = self.recover(array, *flags)
        began = time.perf_counter()
        fit = peer()
        theirs = time.perf_counter() - began
        return (
            explained(array, fitted(document)),
            f"{seconds:.2f}",
            explained(array, fit),
            f"{theirs:.2f}",
        )

    def real(self, folder: Path) -> Rows:
        for name, k in REAL.items():
            array = np.load(folder / f"{name}.npy")
            sizes = [component["k"] for component in self.recover(array)[0]["components"]]
            totals = np.sum(sizes, axis=0).tolist()
            sparse = f"--k={joined(k)}"
            cases: list[tuple[list[str], Callable[[], Array]]] = [
                ([], functools.partial(tensorly_fit, array, len(sizes), totals)),
                (["--k=all", "--components=3"], functools.partial(tensorly_fit, array, 3, None)),
                ([sparse, "--components=1"], functools.partial(tensorly_deflated, array, 1, k)),
                ([sparse, "--components=3"], functools.partial(tensorly_deflated, array, 3, k)),
            ]
            for flags, peer in cases:
                label = f"`{joined(flags, ' ')}`" if flags else f"none ({len(sizes)} components)"
                yield name, label, *self.compare(array, flags, peer)
            pooled = tensorly_fit(array, 3, [3 * count for count in k])
            yield (
                name,
                "(the last, with TensorLy's sizes pooled)",
                "",
                "",
                explained(array, pooled),
                "",
            )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "sections", nargs="*", help="level, power, automatic, and real with --data (default: all)"
    )
    parser.add_argument("--runs", type=int, default=200, help="per kind of noise")
    parser.add_argument("--first-seed", type=int, default=int(time.time()))
    parser.add_argument(
        "--data", type=Path, help=f"a folder with {joined(list(REAL), ', ')} as .npy"
    )
    arguments = parser.parse_args()
    warnings.simplefilter("ignore")

    with tempfile.TemporaryDirectory() as folder:
        random = np.random.default_rng(arguments.first_seed)
        bench = Bench(Path(folder) / "array.npy", random, arguments.runs)
        level = ["Noise", "50 x 40 x 30", "100 x 40", "20 x 15 x 10", "Hold-out", "Permutation"]
        automatic = ["Arrays", "Spikes", "All right", "Seconds", "Over `--k`", "Over both"]
        real = ["Array", "Options", "Explained", "Seconds", "TensorLy explained", "TensorLy s"]
        sections = {
            "level": ("Level", level, bench.level()),
            "power": ("Power", ["Shape", "k", "Found", "Exact"], bench.power()),
            "automatic": ("Automatic choices", automatic, bench.automatic()),
        }
        if arguments.data:
            sections["real"] = ("Real arrays", real, bench.real(arguments.data))
        print_sections(parser, sections, arguments.sections, arguments.first_seed)


if __name__ == "__main__":
    main()
