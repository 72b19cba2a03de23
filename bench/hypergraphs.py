"""`recover` on hypergraphs and coordinate tensors."""

import itertools
import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from race import Input, Peer, Race
from recover import EXACT
from scipy import sparse
from tables import Run, table

import planted

Integers = NDArray[np.int64]
Reals = NDArray[np.float64]
Random = np.random.Generator

NULLS = 100

RATES: dict[str, Callable[[int], Reals]] = {
    "uniform": np.ones,
    "hubs": lambda n: np.where(np.arange(n) < 5, 20.0, 1.0),
    "power law": lambda n: np.arange(1.0, n + 1) ** -0.8,
}
VALUES: dict[str, Callable[[Random, int], Reals]] = {
    "counts": lambda _, count: np.ones(count),
    "Gaussian": lambda random, count: random.normal(size=count),
    "Cauchy": lambda random, count: random.standard_cauchy(count),
}


@dataclass(frozen=True)
class Case:
    n: int
    order: int
    edges: int
    k: int
    inside: float
    rates: str = "uniform"

    def __str__(self) -> str:
        background = f"n = {self.n}, {self.edges:,} edges of {self.order}, {self.rates}"
        return f"{background}; k = {self.k} at {self.inside}"


PLANTED = [
    Case(1000, 3, 10_000, 12, 0.1),
    Case(1000, 3, 10_000, 12, 0.15, "hubs"),
    Case(1000, 3, 10_000, 12, 0.15, "power law"),
    Case(120, 3, 14_000, 12, 0.35),
    Case(300, 4, 20_000, 10, 0.1),
    Case(2000, 2, 20_000, 20, 0.4),
    Case(1000, 2, 25_000, 80, 0.25),
]


def draw_cells(random: Random, rates: Reals, count: int, order: int) -> Integers:
    return random.choice(len(rates), (count, order), p=rates / rates.sum())


def draw_hypergraph(random: Random, case: Case) -> tuple[Integers, list[int]]:
    """Repeated edges merge, so there are somewhat fewer than asked for."""
    edges = np.sort(draw_cells(random, RATES[case.rates](case.n), case.edges, case.order))
    edges = edges[(np.diff(edges) > 0).all(axis=1)]
    chosen = sorted(random.choice(np.arange(5, case.n), case.k, replace=False).tolist())
    if chosen:
        inside = np.array(list(itertools.combinations(chosen, case.order)))
        outside = edges[~np.isin(edges, chosen).all(axis=1)]
        edges = np.vstack([outside, inside[random.random(len(inside)) < case.inside]])
    return np.unique(edges, axis=0), chosen


def truncated_power(edges: Integers, n: int, k: int, more_starts: int) -> list[list[int]]:
    """Of starts from the degrees, the co-degrees and some edges, the set with most inside."""
    order, random = edges.shape[1], np.random.default_rng(0)
    rows = np.repeat(np.arange(len(edges)), order)
    incidence = sparse.csr_array((np.ones(edges.size), (edges.ravel(), rows)), (n, len(edges)))
    degrees = incidence.sum(axis=1)
    codegrees = incidence @ incidence.T
    codegrees.setdiag(0)
    vector = degrees - degrees.mean()
    for _ in range(30):
        vector = codegrees @ vector - (order - 1) * degrees * (degrees @ vector) / edges.size
        vector /= np.linalg.norm(vector)
    starts = [np.argsort(scores)[-k:] for scores in (degrees, vector, -vector)]
    best, most = starts[0], -math.inf
    for nodes in [*starts, *edges[random.integers(len(edges), size=more_starts)]]:
        for _ in range(12):
            member = np.zeros(n, dtype=bool)
            member[nodes] = True
            near = edges[np.unique(incidence[nodes].indices)]
            others = member[near].sum(axis=1, keepdims=True) - member[near]
            pull = np.bincount(near[others == order - 1], minlength=n)
            share = degrees[nodes].sum() / edges.size
            excess = pull - degrees * share ** (order - 1)
            if len(nodes) == k and excess[nodes].sum() > most:
                best, most = nodes, excess[nodes].sum()
            following = np.argpartition(excess + 0.5 * member, -k)[-k:]
            if len(nodes) == k and member[following].all():
                break
            nodes = following
    return [sorted(best.tolist())]


def as_hypergraph(edges: Integers, n: int) -> planted.Hypergraph:
    ends = edges.shape[1] * np.arange(1, len(edges) + 1)
    return planted.Hypergraph.from_members(edges.ravel(), ends, n)


def listed_supports(data: Any, **options: Any) -> list[list[int]]:
    components = planted.recover(data, **options).components
    return [mode.support.tolist() for component in components for mode in component.modes]


def saved(file: Path, columns: Sequence[Integers]) -> Path:
    pd.DataFrame(dict(enumerate(columns))).to_csv(file, sep=" ", header=False, index=False)
    return file


def set_race(case: Case) -> Race:
    def make(stem: Path, seed: int) -> Input:
        edges, chosen = draw_hypergraph(np.random.default_rng(seed), case)
        file = saved(stem.with_suffix(".edges"), list(edges.T))
        return Input(as_hypergraph(edges, case.n), ["recover", file], [chosen])

    settings = {
        f"{3 + more} starts": partial(truncated_power, n=case.n, k=case.k, more_starts=more)
        for more in (0, 10, 100)
    }
    peer = Peer(settings, lambda given: given.data.members.reshape(-1, case.order))
    options = {"k": case.k, "components": 1}
    return Race(str(case), make, listed_supports, options, EXACT, {"Truncated power": peer}, 10)


def races(_: Run) -> Iterator[Race]:
    return map(set_race, PLANTED)


def block_race(entries: int, tenth: str = "") -> Race:
    """Geometric counts in random order, with a 15 x 15 x 15 block that is a tenth full."""
    side = entries // 100

    def make(stem: Path, seed: int) -> Input:
        random = np.random.default_rng(seed)
        chosen = [sorted(random.choice(side, 15, replace=False).tolist()) for _ in range(3)]
        block = np.array(list(itertools.product(*chosen)))
        block = block[random.random(len(block)) < 0.1]
        cells = np.vstack([random.integers(side, size=(entries, 3)), block])
        cells, counts = cells[random.permutation(len(cells))], random.geometric(0.5, len(cells))
        file = saved(stem.with_suffix(".tns"), [*(cells.T + 1), counts])
        return Input(planted.Coordinates(cells.T, counts, [side] * 3), ["recover", file], chosen)

    title = f"`recover`, {entries:,} coordinates with sides of {side:,}"
    return Race(title, make, listed_supports, {}, EXACT, inputs=1, tenth=tenth)


def draw_noise(random: Random, kind: str, rates: str) -> planted.Hypergraph | planted.Coordinates:
    if kind == "hypergraph":
        return as_hypergraph(draw_hypergraph(random, Case(200, 3, 3000, 0, 0, rates))[0], 200)
    cells = draw_cells(random, RATES[rates](100), 3000, 3)
    if kind != "counts":
        cells = np.unique(cells, axis=0)
    values = VALUES.get(kind, VALUES["counts"])(random, len(cells))
    return planted.Coordinates(cells.T, values, [100] * 3)


def levels(run: Run) -> str:
    random = np.random.default_rng(run.seed)

    def listing(kind: str, rates: str) -> str:
        results = (planted.recover(draw_noise(random, kind, rates)) for _ in range(NULLS))
        return f"{sum(bool(result.components) for result in results)} of {NULLS}"

    kinds = ["hypergraph", "0/1", *VALUES]
    return table(
        ["Input", *RATES], ([kind, *(listing(kind, one) for one in RATES)] for kind in kinds)
    )
