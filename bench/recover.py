"""Measures `planted recover` beside its peers, and prints the tables of docs/benchmarks.md."""

import argparse
import json
import math
import statistics
import subprocess
import tempfile
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import peers
from tables import PROGRAM, joined, print_sections

STARTS = 1000


@dataclass(frozen=True)
class Case:
    shape: tuple[int, ...]
    k: tuple[int, ...]
    strength: float
    flatness: float = 1
    seeds: int = 100

    def __str__(self) -> str:
        cube = len(set(self.shape)) == 1
        shape = f"{self.shape[0]}^{len(self.shape)}" if cube else joined(self.shape, " x ")
        flatness = "" if self.flatness == 1 else f", A = {self.flatness}"
        return f"{shape}, k = {joined(self.k)}, strength {self.strength}{flatness}"


WEAK = [
    Case((200,) * 3, (12,), 12),
    Case((400,) * 3, (20,), 18, seeds=40),
    Case((400, 100, 50), (12, 8, 6), 21),
    Case((2000,) * 2, (30,), 26),
]
OTHER = [
    Case((60,) * 4, (8,), 10, seeds=30),
    Case((26,) * 5, (6,), 8, seeds=30),
    Case((50, 40, 30, 20), (5, 5, 4, 4), 20, seeds=30),
    Case((200,) * 3, (12,), 16, flatness=2, seeds=30),
    Case((400, 100, 50), (12, 8, 6), 30, flatness=2, seeds=30),
    Case((2000,) * 2, (30,), 42, flatness=2, seeds=30),
    Case((20000, 50, 20), (10, 6, 4), 24, seeds=30),
]
NEAR_LIMIT = [
    Case((400,) * 3, (20,), 16, seeds=60),
    Case((400, 100, 50), (12, 8, 6), 19.5, seeds=60),
]
TENSORLY = [Case((400, 100, 50), (12, 8, 6), strength, seeds=10) for strength in (21, 40, 80)]
LARGE = [
    Case((200,) * 3, (12,), 100),
    Case((400,) * 3, (20,), 100),
    Case((400,) * 3, (20,), 0),
    Case((1000,) * 3, (20,), 100),
    Case((1000,) * 3, (20,), 0),
    Case((1000,) * 3, (20, 20, 20), 100),
    Case((1000,) * 3, (20, 20, 20), 0),
    Case((20000, 50, 20), (50, 5, 3), 0),
    Case((16000,) * 2, (30,), 0),
    Case((20,) * 6, (4,) * 6, 0),
]


def percent(outcomes: Sequence[bool]) -> str:
    return f"{statistics.mean(outcomes):.0%}"


def supports(document: dict[str, Any]) -> peers.Supports:
    return [mode["support"] for mode in document["components"][0]["modes"]]


@dataclass
class Bench:
    file: Path
    first_seed: int
    most_seeds: int

    def seeds(self, case: Case) -> range:
        return range(self.first_seed, self.first_seed + min(case.seeds, self.most_seeds))

    def simulate(self, case: Case, seed: int) -> peers.Supports:
        options = {
            "--shape": joined(case.shape),
            "--k": joined(case.k),
            "--strength": case.strength,
            "--flatness": case.flatness,
            "--seed": seed,
            "--output": self.file,
        }
        flags = [f"{name}={value}" for name, value in options.items()]
        output = subprocess.check_output([PROGRAM, "simulate", "tensor", "--json", *flags])
        return supports(json.loads(output))

    def recover(
        self, case: Case, *flags: str, under: Sequence[str] = ()
    ) -> tuple[dict[str, Any], float]:
        """The result, and the wall time of the whole process."""
        command = [*under, str(PROGRAM), "recover", str(self.file), "--k", joined(case.k)]
        began = time.perf_counter()
        output = subprocess.check_output([*command, "--components=1", "--json", *flags])
        return json.loads(output), time.perf_counter() - began

    def against_power(self, cases: Sequence[Case]) -> Iterator[Sequence[object]]:
        for case in cases:
            ours, theirs, equal_time, our_times, their_times = [], [], [], [], []
            for seed in self.seeds(case):
                truth = self.simulate(case, seed)
                document, seconds = self.recover(case)
                power = peers.TruncatedPower(np.load(self.file), list(case.k))
                found, found_early, their_seconds = power.run(STARTS, seed, early=seconds)
                ours.append(supports(document) == truth)
                theirs.append(found == truth)
                equal_time.append(found_early == truth)
                our_times.append(seconds)
                their_times.append(their_seconds)
            mean, their_mean = statistics.mean(our_times), statistics.mean(their_times)
            yield (
                *(case, len(ours), percent(ours), f"{mean:.3f}", f"{max(our_times):.2f}"),
                *(percent(theirs), f"{their_mean:.2f}", percent(equal_time)),
                f"{their_mean / mean:.1f}x",
            )

    def near_the_limit(self) -> Iterator[Sequence[object]]:
        for case in NEAR_LIMIT:
            runs: dict[int, list[tuple[bool, float]]] = {1: [], 3: []}
            for seed in self.seeds(case):
                truth = self.simulate(case, seed)
                for effort, outcomes in runs.items():
                    document, seconds = self.recover(case, f"--effort={effort}")
                    outcomes.append((supports(document) == truth, seconds))
            for effort, outcomes in runs.items():
                exact, times = zip(*outcomes, strict=True)
                mean = statistics.mean(times)
                yield case, effort, len(exact), percent(exact), f"{mean:.2f}", f"{max(times):.2f}"

    def against_tensorly(self) -> Iterator[Sequence[object]]:
        for case in TENSORLY:
            ours, theirs, our_times, their_times = [], [], [], []
            for seed in self.seeds(case):
                truth = self.simulate(case, seed)
                document, seconds = self.recover(case)
                found, their_seconds = peers.tensorly_supports(np.load(self.file), list(case.k))
                ours.append(supports(document) == truth)
                theirs.append(found == truth)
                our_times.append(seconds)
                their_times.append(their_seconds)
            yield (
                *(case, len(ours), percent(ours), f"{statistics.mean(our_times):.3f}"),
                *(percent(theirs), f"{statistics.mean(their_times):.2f}"),
            )

    def exact_search(self) -> Iterator[Sequence[object]]:
        case = Case((200,) * 3, (12,), 12, seeds=20)
        for t, flags in [(4, ["--no-split"]), (4, []), (5, ["--no-split"])]:
            candidates = math.comb(case.shape[0], t) * 2 ** (t - 1)
            solves, walls, paces = [], [], []
            for seed in self.seeds(case):
                self.simulate(case, seed)
                document, wall = self.recover(case, "--method=brute-force", f"--t={t}", *flags)
                solves.append(document["seconds"]["solve"])
                walls.append(wall)
                paces.append(peers.batched_search(np.load(self.file), t, most_seconds=0.3))
            solve, wall = statistics.median(solves), statistics.median(walls)
            theirs = candidates / statistics.median(paces)
            yield (
                *(joined([f"200^3, t = {t}", *flags], " "), f"{candidates:.2g}"),
                *(f"{solve:.3f}", f"{wall:.3f}", f"{theirs:.0f}"),
                *(f"{theirs / solve:,.0f}x", f"{theirs / wall:,.0f}x"),
            )

    def large_inputs(self) -> Iterator[Sequence[object]]:
        report = self.file.with_suffix(".memory")
        for case in LARGE:
            self.simulate(case, self.first_seed)
            size = self.file.stat().st_size / 1e6
            _, serial = self.recover(case, "--threads=1")
            _, seconds = self.recover(case, under=["time", "-f", "%M", "-o", str(report)])
            peak = int(report.read_text()) * 1024 / 1e6
            yield (
                *(case, f"{size:,.0f}", f"{peak:,.0f}", f"{2.5 * size + 256:,.0f}"),
                *(f"{seconds:.2f}", f"{serial:.2f}"),
            )


def main() -> None:
    power = ["Case", "Seeds", "Exact", "Mean s", "Worst s", "Power exact", "Power s"]
    power += ["Power at our time", "Speed-up"]
    limit = ["Case", "Effort", "Seeds", "Exact", "Mean s", "Worst s"]
    tensorly = ["Case", "Seeds", "Exact", "Mean s", "TensorLy exact", "TensorLy s"]
    exact = ["Case", "Candidates", "Solve s", "Process s", "NumPy s"]
    exact += ["Speed-up, solve", "Speed-up, process"]
    large = ["Case", "File MB", "Peak MB", "2.5 x file + 256", "Seconds", "On one thread"]

    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "sections", nargs="*", help="weak, limit, other, tensorly, exact, large (default: all)"
    )
    parser.add_argument("--seeds", type=int, default=10**9, help="most seeds per case")
    parser.add_argument("--first-seed", type=int, default=int(time.time()))
    arguments = parser.parse_args()

    with tempfile.TemporaryDirectory() as folder:
        bench = Bench(Path(folder) / "array.npy", arguments.first_seed, arguments.seeds)
        sections = {
            "weak": ("Weak signals", power, bench.against_power(WEAK)),
            "limit": ("Near the limit", limit, bench.near_the_limit()),
            "other": ("Other orders, shapes and weights", power, bench.against_power(OTHER)),
            "tensorly": ("TensorLy", tensorly, bench.against_tensorly()),
            "exact": ("Exact search", exact, bench.exact_search()),
            "large": ("Strong signals, pure noise and memory", large, bench.large_inputs()),
        }
        print_sections(parser, sections, arguments.sections, arguments.first_seed)


if __name__ == "__main__":
    main()
