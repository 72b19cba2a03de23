"""Measures `planted sos` beside SCS and CSDP, and prints the tables of docs/benchmarks.md."""

import argparse
import json
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import scs
import sos_instances as instances
import sos_peers as peers
from numpy.typing import NDArray
from sklearn.datasets import load_iris
from sos_peers import Timing
from tables import BUILD, PROGRAM, joined, print_table

Maker = Callable[[int, np.random.Generator], instances.Instance]

POLYNOMIAL: dict[str, tuple[Maker, int]] = {
    "sphere-10": (instances.sphere, 10),
    "sphere-15": (instances.sphere, 15),
    "sphere-20": (instances.sphere, 20),
    "boolean-15": (instances.boolean, 15),
    "boolean-20": (instances.boolean, 20),
    "boolean-25": (instances.boolean, 25),
    "max-cut-25": (instances.max_cut, 25),
    "cliques-30": (instances.cliques, 30),
    "box-15": (instances.box, 15),
    "near-complete-15": (instances.near_complete_cut, 15),
}
KMEANS = ("k-means-iris", "k-means-300")
LARGE: dict[str, tuple[Maker, int]] = {
    "sphere-30": (instances.sphere, 30),
    "boolean-40": (instances.boolean, 40),
    "chain-200": (instances.chain, 200),
}
LIKELY_SCALE = {"boolean": 0.01, "max": 0.01, "near": 0.01, "k": 1000.0}
CLUSTERS = 3
LEAST_SECONDS = 2


@dataclass
class Race:
    ours: Timing
    proved_seconds: float
    process_seconds: float
    scs: Timing
    csdp: Timing

    def lead(self, seconds: float) -> str:
        unfinished = self.scs.value is None and self.csdp.value is None
        return (
            f"{'> ' if unfinished else ''}{min(self.scs.seconds, self.csdp.seconds) / seconds:.3g}"
        )

    def disagreement(self) -> float:
        """Between our bound and the closer peer's value, relative."""
        values = [peer.value for peer in (self.scs, self.csdp) if peer.value is not None]
        ours = self.ours.value
        return min((abs(value / ours - 1) for value in values), default=np.nan) if ours else np.inf


def kmeans_points(name: str, random: np.random.Generator) -> NDArray[np.float64]:
    if name == "k-means-iris":
        return np.asarray(load_iris().data)
    centres = np.eye(CLUSTERS) * 4 / np.sqrt(2)
    return np.asarray(random.normal(size=(300, CLUSTERS)) + np.repeat(centres, 100, axis=0))


def median_of(timings: list[Timing]) -> str:
    middle = sorted(timings, key=lambda timing: timing.seconds)[len(timings) // 2]
    return f"{'' if middle.value is not None else '> '}{middle.seconds:.3g}"


@dataclass
class Bench:
    folder: Path
    seeds: range
    patience: float
    limit: float

    def solve(
        self, instance: instances.Instance, *options: str
    ) -> tuple[dict[str, Any], float, float]:
        """The result, the whole process's seconds, and its peak megabytes."""
        problem = self.folder / "problem.txt"
        problem.write_text(instance.text())
        command = ["/usr/bin/time", "-f", "%M", str(PROGRAM), "sos", str(problem), "--degree", "4"]
        start = time.perf_counter()
        run = subprocess.run(
            [*command, "--json", *options], capture_output=True, text=True, check=True
        )
        seconds = time.perf_counter() - start
        return json.loads(run.stdout), seconds, int(run.stderr.split()[-1]) / 1000

    def race(self, name: str, seed: int) -> Race:
        random = np.random.default_rng(seed)
        export = self.folder / "relaxation.dat-s"
        if name in KMEANS:
            points = kmeans_points(name, random)
            np.save(self.folder / "points.npy", points)
            command = [
                f"{BUILD}/bench/kmeans_relaxation",
                f"{self.folder}/points.npy",
                f"{CLUSTERS}",
            ]
            start = time.perf_counter()
            bound, seconds, solved = subprocess.check_output(command, text=True).split()
            whole = time.perf_counter() - start
            ours = Timing(float(seconds), float(bound) if solved == "true" else None)
            proved = ours.seconds
            program = peers.kmeans_program(points, CLUSTERS)
            peers.write_kmeans_sdpa(points, CLUSTERS, export)
        else:
            make, count = POLYNOMIAL[name]
            instance = make(count, random)
            result, whole, _ = self.solve(instance)
            ours = Timing(result["seconds"]["optimize"], result["bound"])
            proved = result["seconds"]["solve"]
            self.solve(instance, "--export", str(export), "--time-limit", "1e-9")
            program = peers.moment_program(instance)
        limit = min(max(self.patience * proved, LEAST_SECONDS), self.limit)
        # With 45,000 constraints, CSDP's matrix alone would take 16 GB.
        interior = Timing(limit, None) if name == "k-means-300" else peers.csdp(export, limit)
        scale = LIKELY_SCALE.get(name.split("-")[0], 1)
        first_order = peers.tuned_scs(program, interior.seconds, scale)
        if name in KMEANS and interior.value is not None:
            interior.value = -interior.value
        return Race(ours, proved, whole, first_order, interior)

    def against_peers(self, names: list[str]) -> Iterator[list[object]]:
        for name in names:
            seeds = self.seeds[:1] if name == "k-means-iris" else self.seeds
            races = [self.race(name, seed) for seed in seeds]
            yield [
                name,
                median_of([race.ours for race in races]),
                f"{statistics.median(race.proved_seconds for race in races):.3g}",
                f"{statistics.median(race.process_seconds for race in races):.3g}",
                median_of([race.scs for race in races]),
                median_of([race.csdp for race in races]),
                joined([race.lead(race.ours.seconds) for race in races], ", "),
                joined([race.lead(race.proved_seconds) for race in races], ", "),
                f"{np.fmax.reduce([race.disagreement() for race in races]):.0e}",
            ]

    def large(self, names: list[str]) -> Iterator[list[object]]:
        for name in names:
            make, count = LARGE[name]
            runs = [self.solve(make(count, np.random.default_rng(seed))) for seed in self.seeds]
            results, seconds, megabytes = zip(*runs, strict=True)
            size = results[0]["relaxation"]
            yield [
                name,
                f"{size['largest_block']}, {size['moments']}",
                f"{statistics.median(seconds):.2f}",
                f"{max(seconds):.2f}",
                f"{max(megabytes):.0f}",
                f"{sum(bool(result['minimizers']) for result in results)} of {len(runs)}",
            ]


def main() -> None:
    raced = [*POLYNOMIAL, *KMEANS]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "families", nargs="*", help=f"{joined([*raced, *LARGE], ', ')} (default: all)"
    )
    parser.add_argument("--seeds", type=int, default=3, help="instances per family")
    parser.add_argument("--first-seed", type=int, default=int(time.time()))
    parser.add_argument("--patience", type=float, default=25, help="stop a peer at N x our time")
    parser.add_argument("--limit", type=float, default=10, help="or at this many seconds")
    arguments = parser.parse_args()
    chosen = arguments.families or [*raced, *LARGE]
    if unknown := set(chosen) - {*raced, *LARGE}:
        parser.error(f"unknown families: {joined(sorted(unknown))}")

    seeds = range(arguments.first_seed, arguments.first_seed + arguments.seeds)
    print(f"Seeds from {seeds.start}; SCS {scs.__version__}.")
    with tempfile.TemporaryDirectory() as folder:
        bench = Bench(Path(folder), seeds, arguments.patience, arguments.limit)
        columns = ["Family", "Solver s", "With proof s", "Process s", "Tuned SCS s", "CSDP s"]
        columns += ["Lead of the solver", "Lead with proof", "Values differ by"]
        print_table(
            "Beside the peers",
            columns,
            bench.against_peers([name for name in chosen if name in raced]),
        )
        columns = ["Family", "Side, moments", "Median s", "Worst s", "Peak MB", "Bound attained"]
        print_table(
            "Larger problems", columns, bench.large([name for name in chosen if name in LARGE])
        )


if __name__ == "__main__":
    main()
