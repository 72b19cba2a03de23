"""How often `recover` is right: on noise, near the limit, and with no options."""

import functools
import math
from collections.abc import Callable, Sequence
from statistics import mean
from typing import Any

import numpy as np
from numpy.typing import NDArray
from recover import Case
from tables import Run, duration, joined, table

import planted

Array = NDArray[np.float64]
Shape = tuple[int, ...]
Supports = list[list[int]]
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
NEAR_LIMIT = [Case((400,) * 3, (20,), 16), Case((400, 100, 50), (12, 8, 6), 19.5)]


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
    spikes: list[Supports] = []
    for k in sizes:
        supports, vectors = [], []
        for mode, count in enumerate(k):
            before = spikes[-1][mode] if overlap and spikes else []
            support = random.permutation(before)[: min(count, len(before)) // 2].tolist()
            support += [unused[mode].pop() for _ in range(count - len(support))]
            vector = np.zeros(array.shape[mode])
            vector[support] = random.choice([-1, 1], count) / math.sqrt(count)
            supports.append(sorted(support))
            vectors.append(vector)
        array += (
            limits * information_limit(array.shape, k) * outer(vectors * (array.ndim // len(k)))
        )
        spikes.append(supports)
    return spikes


def supports_in(result: planted.RecoverResult) -> list[Supports]:
    return sorted([mode.support.tolist() for mode in one.modes] for one in result.components)


def near_limit(run: Run, runs: int = 40) -> str:
    rows = []
    for case in NEAR_LIMIT:
        outcomes: dict[int, list[tuple[bool, float]]] = {1: [], 3: []}
        for seed in range(run.seed, run.seed + runs):
            array, truth = planted.simulate_tensor(**vars(case), seed=seed)
            for effort, found in outcomes.items():
                result = planted.recover(array, case.k, components=1, effort=effort, truth=truth)
                found.append((bool(result.score and result.score.exact), result.seconds.solve))
        for effort, found in outcomes.items():
            exact, seconds = zip(*found, strict=True)
            spent = map(duration, (mean(seconds), max(seconds)))
            rows.append([case, effort, f"{sum(exact)} of {runs}", *spent])
    return table(["Case", "Effort", "Exact", "Mean", "Worst"], rows)


def level(run: Run, runs: int = 60) -> str:
    random, small = np.random.default_rng(run.seed), (20, 15, 10)

    def listing(noise: Noise, shape: Shape, count: int, **options: Any) -> str:
        results = (planted.recover(noise(random, shape), **options) for _ in range(count))
        return f"{sum(bool(result.components) for result in results)} of {count}"

    def row(name: str, noise: Noise) -> list[str]:
        count = runs if name in INDEPENDENT else runs // 3
        return [
            name,
            *(listing(noise, shape, count) for shape in [(50, 40, 30), (100, 40), small]),
            listing(noise, small, count, test="holdout"),
            listing(noise, small, count // 2, test="permutation", permutations=19, effort=0.1),
        ]

    columns = ["Noise", "50 x 40 x 30", "100 x 40", "20 x 15 x 10", "Hold-out", "Permutation"]
    return table(columns, (row(*pair) for pair in (INDEPENDENT | CORRELATED).items()))


def power(run: Run, runs: int = 20) -> str:
    random = np.random.default_rng(run.seed)

    def row(shape: Shape, k: Shape) -> list[str]:
        found = exact = 0
        for _ in range(runs):
            array = random.normal(size=shape)
            spikes = plant(random, array, [k], 2, overlap=False)
            listed = supports_in(planted.recover(array))
            found, exact = found + bool(listed), exact + (listed == spikes)
        return [joined(shape, " x "), joined(k), f"{found} of {runs}", f"{exact} of {runs}"]

    return table(["Shape", "k", "Found", "Exact"], (row(*case) for case in POWER))


def automatic(run: Run, runs: int = 10) -> str:
    random = np.random.default_rng(run.seed)

    def trial(name: str, count: int) -> tuple[bool, float, float]:
        array = random.normal(size=(200, 100, 50))
        sizes = [tuple(random.integers([4, 3, 3], [21, 13, 9]).tolist()) for _ in range(3)]
        spikes = plant(random, array, sizes[:count], 3, overlap=name == "Overlapping by half")
        array = with_missing(random, array) if name == "20% missing" else array
        result, told = planted.recover(array), planted.recover(array, sizes[0])
        return supports_in(result) == sorted(spikes), result.seconds.solve, told.seconds.solve

    def row(name: str, count: int) -> list[object]:
        right, unaided, told = zip(*(trial(name, count) for _ in range(runs)), strict=True)
        return [
            name,
            count,
            f"{sum(right)} of {runs}",
            duration(mean(unaided)),
            duration(mean(told)),
        ]

    counts = {"Complete": (0, 1, 2, 3), "20% missing": (0, 1, 3), "Overlapping by half": (2, 3)}
    rows = (row(name, count) for name in counts for count in counts[name])
    return table(["Arrays", "Spikes", "All right", "Time", "With the first spike's `--k`"], rows)
