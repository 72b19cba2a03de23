"""Measures `planted recover` on coordinate tensors and hypergraphs, for docs/benchmarks.md."""

import argparse
import itertools
import json
import math
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from tables import PROGRAM, joined, print_sections

Integers = NDArray[np.int64]
Reals = NDArray[np.float64]
Random = np.random.Generator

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
    planted = sorted(random.choice(np.arange(5, case.n), case.k, replace=False).tolist())
    if planted:
        inside = np.array(list(itertools.combinations(planted, case.order)))
        outside = edges[~np.isin(edges, planted).all(axis=1)]
        edges = np.vstack([outside, inside[random.random(len(inside)) < case.inside]])
    return np.unique(edges, axis=0), planted


def truncated_power(edges: Integers, n: int, k: int, random: Random) -> list[int]:
    """Of starts from the degrees, the co-degrees and 100 edges, the set with most edges inside."""
    order = edges.shape[1]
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
    for nodes in [*starts, *edges[random.integers(len(edges), size=100)]]:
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
    return sorted(best.tolist())


def supports(document: dict[str, Any]) -> list[list[list[int]]]:
    return [[mode["support"] for mode in found["modes"]] for found in document["components"]]


@dataclass
class Bench:
    folder: Path
    program: str
    random: Random
    nulls: int
    seeds: int

    def write(self, name: str, columns: Sequence[Integers | Reals]) -> Path:
        line = joined(["{}"] * len(columns), " ") + "\n"
        with (self.folder / name).open("w") as file:
            for first in range(0, len(columns[0]), 10**5):
                parts = [column[first : first + 10**5].tolist() for column in columns]
                file.writelines(map(line.format, *parts))
        return self.folder / name

    def recover(
        self, file: Path, *flags: str, under: Sequence[str] = ()
    ) -> tuple[dict[str, Any], float]:
        began = time.perf_counter()
        command = [*under, self.program, "recover", str(file), "--json", *flags]
        return json.loads(subprocess.check_output(command)), time.perf_counter() - began

    def null_file(self, kind: str, rates: str) -> Path:
        if kind == "hypergraph":
            edges, _ = draw_hypergraph(self.random, Case(200, 3, 3000, 0, 0, rates))
            return self.write("null.edges", list(edges.T))
        cells = draw_cells(self.random, RATES[rates](100), 3000, 3)
        if kind != "counts":
            cells = np.unique(cells, axis=0)
        values = VALUES.get(kind, VALUES["counts"])(self.random, len(cells))
        return self.write("null.tns", [*(cells.T + 1), values])

    def levels(self) -> Iterator[Sequence[object]]:
        for kind in ["hypergraph", "0/1", *VALUES]:
            row: list[object] = [kind]
            for rates in RATES:
                runs = (self.recover(self.null_file(kind, rates)) for _ in range(self.nulls))
                row.append(f"{sum(bool(supports(found)) for found, _ in runs)} of {self.nulls}")
            yield row

    def power(self) -> Iterator[Sequence[object]]:
        for case in PLANTED:
            outcomes = []
            for _ in range(self.seeds):
                edges, planted = draw_hypergraph(self.random, case)
                file = self.write("planted.edges", list(edges.T))
                unaided, _ = self.recover(file)
                given, seconds = self.recover(file, f"--k={case.k}", "--components=1")
                began = time.perf_counter()
                theirs = truncated_power(edges, case.n, case.k, self.random)
                their_seconds = time.perf_counter() - began
                exact = [supports(found) == [[planted]] for found in (unaided, given)]
                outcomes.append((*exact, theirs == planted, seconds, their_seconds))
            means = [statistics.mean(column) for column in zip(*outcomes, strict=True)]
            yield (case, *(f"{x:.0%}" for x in means[:3]), *(f"{x:.3f}" for x in means[3:]))

    def large(self) -> Iterator[Sequence[object]]:
        side, report = 10**5, self.folder / "memory"
        planted = [sorted(self.random.choice(side, 15, replace=False).tolist()) for _ in range(3)]
        block = np.array(list(itertools.product(*planted)))
        block = block[self.random.random(len(block)) < 0.1]
        cells = np.vstack([self.random.integers(side, size=(10**7, 3)), block])
        self.random.shuffle(cells)
        file = self.write("large.tns", [*(cells.T + 1), self.random.geometric(0.5, len(cells))])
        found, seconds = self.recover(file, under=["time", "-f", "%M %U %S", "-o", str(report)])
        peak, user, system = map(float, report.read_text().split())
        yield (
            *(supports(found) == [planted], f"{file.stat().st_size / 1e6:.0f}"),
            *(f"{peak * 1024 / 1e6:.0f}", f"{found['seconds']['read']:.1f}"),
            *(f"{seconds:.1f}", f"{user + system:.1f}"),
        )


def main() -> None:
    power = ["Case", "Exact, no options", "Exact, with k", "Peer exact", "With k, s", "Peer s"]
    large = ["Exact", "File MB", "Peak MB", "Reading s", "In all s", "CPU s"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sections", nargs="*", help="levels, power, large (default: all)")
    parser.add_argument("--nulls", type=int, default=200, help="inputs per kind of noise")
    parser.add_argument("--seeds", type=int, default=20, help="inputs per planted case")
    parser.add_argument("--first-seed", type=int, default=int(time.time()))
    parser.add_argument("--program", default=str(PROGRAM))
    arguments = parser.parse_args()

    with tempfile.TemporaryDirectory() as folder:
        random = np.random.default_rng(arguments.first_seed)
        bench = Bench(Path(folder), arguments.program, random, arguments.nulls, arguments.seeds)
        sections = {
            "levels": ("Noise that lists a component", ["Input", *RATES], bench.levels()),
            "power": ("Planted sets", power, bench.power()),
            "large": ("Ten million entries", large, bench.large()),
        }
        print_sections(parser, sections, arguments.sections, arguments.first_seed)


if __name__ == "__main__":
    main()
