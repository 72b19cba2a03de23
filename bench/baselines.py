"""Measures the baselines of `planted recover` beside NumPy, SciPy and SCS versions of them."""

import argparse
import math
import statistics
import tempfile
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import baseline_peers as peers
import numpy as np
from recover import Bench, Case, supports
from tables import print_sections

SCS_SECONDS = 30
# Long enough for BLAS's threads to stop spinning, which would take a core from planted.
REST_SECONDS = 0.15


def small_and_large(order: int, k: tuple[int, int], strengths: tuple[float, float]) -> list[Case]:
    """Of about a million entries, and of 16 to 64 million."""
    sides = {2: (1000, 4000), 3: (100, 400), 4: (32, 80)}[order]
    return [
        Case((side,) * order, (count,), strength, seeds=seeds)
        for side, count, strength, seeds in zip(sides, k, strengths, (5, 3), strict=True)
    ]


FAST = {
    "spectral": [
        *small_and_large(2, (15, 30), (45, 90)),
        Case((30,) * 3, (5,), 20, seeds=5),
        *small_and_large(3, (8, 20), (30, 100)),
    ],
    "unfolding": small_and_large(4, (5, 10), (25, 60)),
    "partial-trace": small_and_large(3, (8, 20), (80, 250)),
    "power": small_and_large(3, (8, 20), (14, 60)),
    "diagonal-thresholding": small_and_large(3, (8, 20), (150, 700)),
    "covariance-thresholding": small_and_large(2, (15, 30), (35, 80)),
    "entrywise-thresholding": small_and_large(3, (8, 20), (70, 250)),
}
RELAXATIONS = {
    "sdp": [Case((50,) * 2, (5,), 14, seeds=5), Case((200,) * 2, (10,), 25, seeds=1)],
    "sos": [Case((30,) * 3, (6,), 20, seeds=5), Case((100,) * 3, (14,), 40, seeds=2)],
}


@dataclass
class Trial:
    ours: float
    ours_given_sigma: float
    theirs: float
    theirs_given_sigma: float
    agrees: bool  # On the support, or else ours has the larger strength.
    bound_gap: float  # Between our bound and SCS's value, as a share of it.


def run_trial(bench: Bench, method: str, case: Case) -> Trial:
    """Both sides are timed reading the mapped file, for its noise level and sum of squares."""
    flags = [f"--method={method}", *(["--sign=positive"] if method == "sdp" else [])]
    time.sleep(REST_SECONDS)
    document, _ = bench.recover(case, *flags)
    given_sigma, _ = bench.recover(case, *flags, "--sigma=1")
    settings, component = document["settings"], document["components"][0]

    array = np.asarray(np.load(bench.file, mmap_mode="r"))
    opened = time.perf_counter()
    sigma = peers.noise_level(array)
    estimated = time.perf_counter()
    np.vdot(array, array)
    options = settings.get("restarts", 20), settings.get("shrinkage", 0), SCS_SECONDS
    answer = peers.METHODS[method](peers.Task(array, case.k[0], sigma, *options))
    strength = peers.strength_on(array, answer.support)
    ended = time.perf_counter()

    same = answer.support.tolist() == supports(document)[0]
    value = answer.relaxed_value
    return Trial(
        *(document["seconds"]["solve"], given_sigma["seconds"]["solve"]),
        *(ended - opened, ended - estimated),
        agrees=same or abs(component["strength"]) >= strength,
        bound_gap=0 if value is None else abs(component["upper_bound"] / value - 1),
    )


def compare(bench: Bench, methods: dict[str, list[Case]]) -> Iterator[Sequence[object]]:
    for method, cases in methods.items():
        for case in cases:
            trials = []
            for seed in bench.seeds(case):
                bench.simulate(case, seed)
                trials.append(run_trial(bench, method, case))
            ours, given_sigma, theirs, theirs_given = (
                1e3 * statistics.median(getattr(trial, name) for trial in trials)
                for name in ("ours", "ours_given_sigma", "theirs", "theirs_given_sigma")
            )
            gaps = [trial.bound_gap for trial in trials]
            unsolved = any(map(math.isnan, gaps))
            row = [method, case, f"{sum(trial.agrees for trial in trials)} of {len(trials)}"]
            row += [f"{ours:,.1f}", f"{theirs:,.1f}", f"{'over ' * unsolved}{theirs / ours:.1f}x"]
            if method in RELAXATIONS:
                yield [*row, "SCS ran out of time" if unsolved else f"{max(gaps):.0e}"]
            else:
                ratio = theirs_given / given_sigma
                yield [*row, f"{given_sigma:.1f}", f"{theirs_given:,.1f}", f"{ratio:.1f}x"]


def main() -> None:
    shared = ["Method", "Case", "Same or better support", "Solve ms"]
    fast = [*shared, "NumPy ms", "Speed-up", "Given sigma: ours", "NumPy", "Speed-up"]
    relaxations = [*shared, "SCS ms", "Speed-up", "Our bound from SCS's value"]

    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sections", nargs="*", help="fast, relaxations (default: both)")
    parser.add_argument("--seeds", type=int, default=10**9, help="most seeds per case")
    parser.add_argument("--first-seed", type=int, default=int(time.time()))
    arguments = parser.parse_args()

    with tempfile.TemporaryDirectory() as folder:
        bench = Bench(Path(folder) / "array.npy", arguments.first_seed, arguments.seeds)
        sections = {
            "fast": ("Spectral, power and thresholding methods", fast, compare(bench, FAST)),
            "relaxations": ("Relaxations", relaxations, compare(bench, RELAXATIONS)),
        }
        print_sections(parser, sections, arguments.sections, arguments.first_seed)


if __name__ == "__main__":
    main()
