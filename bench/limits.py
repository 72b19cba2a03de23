"""`limits` and `detect`: their speed beside NumPy and SciPy, their forecasts, level and power."""

import argparse
import json
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import permutations
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
from limits_peers import Array, low_degree_threshold, needed_snr, polynomial_test, trace_test
from tables import PROGRAM, joined, print_sections

Rows = Iterator[Sequence[object]]
Result = TypeVar("Result")
TESTS = ["recovery", "degree-1", "degree-2", "polynomial"]
RATE_COLUMNS = ["Recovery", "Degree 1", "Degree 2", "Polynomial", "Default verdict"]
NOISES = [
    "declared",
    "gaussian",
    "symmetric",
    "offset",
    "30% missing",
    "Student 3",
    "exponential",
    "rare counts",
    "uneven slices",
]


def run(command: str) -> dict[str, Any]:
    document: dict[str, Any] = json.loads(
        subprocess.check_output([PROGRAM, *command.split(), "--json"])
    )
    return document


def timed(job: Callable[[], Result]) -> tuple[Result, float]:
    """The least of three runs."""
    seconds = []
    for _ in range(3):
        start = time.perf_counter()
        result = job()
        seconds.append(time.perf_counter() - start)
    return result, min(seconds)


def simulate(file: Path, n: int, order: int, k: int, snr: float, seed: int) -> None:
    shape = joined([n] * order)
    run(f"simulate tensor --shape {shape} --k {k} --strength {snr} --seed {seed} -o {file}")


def peer_limits(n: int, order: int, k: int, degree: int) -> list[float]:
    needs = [needed_snr(q, n, order, k, t) for t in range(1, k + 1) for q in (0.5, 0.9)]
    return [low_degree_threshold(n, order, k, degree), *needs]


def limits_rows() -> Rows:
    for n, order, k, degree in [(100, 2, 6, 4), (200, 3, 8, 10), (10**9, 3, 5, 1000)]:
        command = f"limits --n {n} --order {order} --k {k} --degree {degree}"
        document, seconds = timed(partial(run, command))
        theirs, peer_seconds = timed(partial(peer_limits, n, order, k, degree))
        needs = [row[name] for row in document["brute_force"] for name in ("snr_50", "snr_90")]
        gap = np.abs(np.array([document["low_degree"]["threshold"], *needs]) / theirs - 1).max()
        yield [command, f"{seconds:.3f}", f"{peer_seconds:.3f}", f"{gap:.0e}"]
    for sizes in ["--order 2 --k 1e6", "--order 6 --k 5e8 --snr 1e7"]:
        command = f"limits --n 1e9 {sizes}"
        yield [command, f"{timed(partial(run, command))[1]:.3f}", "", ""]


def forecast_rows(file: Path, runs: int, seed: int) -> Rows:
    cases = [(60, 3, 6, 2, ""), (60, 2, 8, 4, ""), (30, 2, 6, 6, ""), (24, 3, 8, 5, "")]
    for n, order, k, t, split in [*cases, (20, 3, 6, 6, ""), (60, 2, 6, 2, "--no-split")]:
        row = run(f"limits --n {n} --order {order} --k {k} {split}")["brute_force"][t - 1]
        search = f"recover {file} --method brute-force --k {k} --t {t} {split} --components 1"
        rates = []
        for snr in (row["snr_50"], row["snr_90_any_sign"]):
            exact = 0
            for trial in range(seed, seed + runs):
                simulate(file, n, order, k, snr, trial)
                truth = file.with_suffix(".truth.json")
                exact += run(f"{search} --sigma 1 --seed {trial} --truth {truth}")["score"]["exact"]
            rates.append(f"{exact / runs:.0%} at {snr:.1f}")
        yield [f"{n}^{order}, k = {k}, t = {t} {split}".strip(), *rates]


def pace_rows(file: Path, seed: int) -> Rows:
    cases = [(4000, 2, 1), (1000, 2, 4), (50, 2, 7), (300, 3, 2), (160, 3, 5), (28, 3, 8)]
    for n, order, t in [*cases, (50, 4, 6), (26, 5, 6), (16, 6, 6)]:
        forecast = run(f"limits --n {n} --order {order} --k {t}")["brute_force"][-1]["seconds"]
        simulate(file, n, order, t, 1e-3, seed)
        search = f"recover {file} --method brute-force --k {t} --t {t} --components 1 --sigma 1"
        seconds = run(search)["seconds"]["solve"]
        yield [f"{n}^{order}, t = {t}", f"{forecast:.3g}", f"{seconds:.3g}"]


def detect_rows(file: Path, seed: int) -> Rows:
    for n, order, k, snr, test, sigma in [
        (4000, 2, 10, 1, "degree-1", None),
        (300, 3, 10, 1, "degree-2", None),
        (300, 3, 10, 1, "degree-2", 1),
        (28, 3, 4, 6, "polynomial", 1),
        (60, 3, 3, 6, "polynomial", 1),
    ]:
        simulate(file, n, order, k, snr, seed)
        options = f"--test {test} --k {k}" + (f" --sigma {sigma}" if sigma else "")
        document, seconds = timed(partial(run, f"detect {file} {options}"))
        ours = document["tests"][0]
        if test == "polynomial":
            (value, p_value), peer_seconds = timed(partial(polynomial_test, file, k, ours["snr"]))
            assert abs(value - ours["statistic"]) < 1e-2 * (1 + abs(value))
        else:
            p_value, peer_seconds = timed(partial(trace_test, file, sigma))
        times = [f"{s:.3f}" for s in (document["seconds"]["solve"], seconds, peer_seconds)]
        yield [f"{n}^{order} {options}", *times, f"{ours['p_value']:.3f} / {p_value:.3f}"]


def noise_of(kind: str, shape: tuple[int, ...], random: np.random.Generator) -> Array:
    noise = random.standard_normal(shape)
    match kind:
        case "symmetric":
            noise = np.mean([noise.transpose(p) for p in permutations(range(len(shape)))], axis=0)
        case "offset":
            return 7 + 3 * noise
        case "30% missing":
            return np.where(random.random(shape) < 0.3, np.nan, noise)
        case "Student 3":
            return random.standard_t(3, shape)
        case "exponential":
            return random.exponential(1, shape)
        case "rare counts":
            return random.poisson(0.1, shape).astype(float)
        case "uneven slices":
            for scales in np.ix_(*[random.lognormal(0, 0.5, size) for size in shape]):
                noise *= scales
    return noise


def rejection_rates(documents: list[dict[str, Any]]) -> list[str]:
    """Of each test where it ran, and of the verdict."""
    rates = []
    for name in TESTS:
        found = [t["p_value"] for d in documents for t in d["tests"] if t["test"] == name]
        note = "" if len(found) == len(documents) else f" of {len(found)}"
        rates.append(f"{np.mean(np.array(found) < 0.0501):.1%}{note}" if found else "")
    return [*rates, f"{np.mean([d['detected'] for d in documents]):.1%}"]


def level_rows(file: Path, runs: int, seed: int) -> Rows:
    random = np.random.default_rng(seed)
    for shape in [(40, 40), (14, 14, 14)]:
        for kind in NOISES:
            documents = []
            for _ in range(runs):
                np.save(file, noise_of(kind, shape, random))
                sigma = "--sigma 1" if kind == "declared" else ""
                documents.append(run(f"detect {file} --k 2 {sigma}"))
            yield [joined(shape, " x "), kind, *rejection_rates(documents)]


def power_rows(file: Path, runs: int, seed: int) -> Rows:
    for n, order, k, snr in [(40, 2, 3, 6), (40, 2, 40, 8), (16, 3, 3, 5), (16, 3, 16, 8)]:
        documents = []
        for trial in range(seed, seed + runs):
            simulate(file, n, order, k, snr, trial)
            documents.append(run(f"detect {file} --k {k}"))
        yield [f"{n}^{order}, k = {k}, strength {snr}", *rejection_rates(documents)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sections", nargs="*", help="default: all")
    parser.add_argument("--runs", type=int, default=60, help="arrays behind each rate")
    parser.add_argument("--seed", type=int, default=0, help="the first seed")
    arguments = parser.parse_args()
    runs, seed = arguments.runs, arguments.seed
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder) / "array.npy"
        sections = {
            "limits": (
                "Speed of limits",
                ["Command", "Process s", "SciPy s", "Largest relative difference"],
                limits_rows(),
            ),
            "forecast": (
                f"Brute force at the predicted strengths, {runs} runs",
                ["Case", "Predicted 50%", "Predicted 90%"],
                forecast_rows(file, runs, seed),
            ),
            "pace": ("Predicted times", ["Noise", "Predicted s", "Real s"], pace_rows(file, seed)),
            "detect": (
                "Speed of detect",
                ["Case", "Solve s", "Process s", "NumPy s", "P-values, ours / NumPy's"],
                detect_rows(file, seed),
            ),
            "level": (
                f"Rejections of noise at level 5%, {runs} runs",
                ["Shape", "Noise", *RATE_COLUMNS],
                level_rows(file, runs, seed),
            ),
            "power": (
                f"Power at level 5%, {runs // 2} runs",
                ["Case", *RATE_COLUMNS],
                power_rows(file, runs // 2, seed),
            ),
        }
        print_sections(parser, sections, arguments.sections, seed)


if __name__ == "__main__":
    main()
