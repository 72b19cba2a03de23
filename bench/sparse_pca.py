"""Sparse PCA beside scikit-learn, on public covariances and on simulated samples."""

import argparse
import csv
import json
import subprocess
import tempfile
import time
import warnings
from collections.abc import Iterator, Sequence
from pathlib import Path
from statistics import median
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.decomposition import SparsePCA
from tables import PROGRAM, print_table

Array = NDArray[np.float64]
Rows = Iterator[Sequence[object]]

# The sets that come as samples, and whether they are standardised.
SAMPLE_SETS = {"colon_corr": ("colon_X.npy", True), "lymphoma_cov": ("lymphoma_X.npy", False)}
# The reference values have eight digits.
AGREEMENT = 1e-7
SIMULATED = [
    (1_000_000, 100, 10, 1),
    (200, 500, 10, 4),
    (200, 500, 10, 0),
    (200, 500, 100, 4),
    (100, 50_000, 10, 20),
    (100, 50_000, 10, 6),
    (100, 50_000, 10, 3),
]


def run(*arguments: object) -> tuple[dict[str, Any], float]:
    """The document, and the seconds that the whole process took."""
    start = time.perf_counter()
    text = subprocess.check_output([PROGRAM, "sparse-pca", "--json", *map(str, arguments)])
    return json.loads(text), time.perf_counter() - start


def load(data: Path, name: str) -> tuple[list[object], Array]:
    """Arguments for planted, and centred samples X with X'X equal to the covariance."""
    if name in SAMPLE_SETS:
        file, scaled = SAMPLE_SETS[name]
        samples = np.load(data / file)
        samples = (samples - samples.mean(axis=0)) / np.sqrt(len(samples) - 1)
        if scaled:
            return [data / file, "--scale"], samples / np.linalg.norm(samples, axis=0)
        return [data / file], samples
    values, vectors = np.linalg.eigh(np.load(data / f"{name}.npy"))
    root = (vectors * np.sqrt(values.clip(0) / 2)).T
    return [data / f"{name}.npy", "--covariance"], np.vstack([root, -root])


def fit_peer(samples: Array, k: int) -> tuple[float, float]:
    """Bisects scikit-learn's penalty for k variables, and gives its support the best weights.

    Returns their variance, and the seconds of that one fit. Where no penalty gives k, the k
    largest weights of the sparsest fit with more are kept.
    """
    low, high = 0.0, float(np.linalg.norm(samples, axis=0).max())
    weights, seconds = np.ones(samples.shape[1]), 0.0
    for _ in range(14):
        alpha = (low + high) / 2
        start = time.perf_counter()
        found = SparsePCA(n_components=1, alpha=alpha, random_state=0).fit(samples).components_[0]
        if np.count_nonzero(found) < k:
            high = alpha
            continue
        low, weights, seconds = alpha, found, time.perf_counter() - start
        if np.count_nonzero(found) == k:
            break
    support = np.argsort(-np.abs(weights))[:k]
    return float(np.linalg.norm(samples[:, support], 2) ** 2), seconds


def public_rows(data: Path, with_peer: bool) -> Rows:
    for case in csv.DictReader((data / "optimal_values.csv").read_text().splitlines()):
        arguments, samples = load(data, case["set"])
        k, reference = int(case["k"]), float(case["value_here"])
        runs = [run(*arguments, "--k", k) for _ in range(5)]
        found = runs[0][0]["components"][0]
        variance, seconds = fit_peer(samples, k) if with_peer else (np.nan, np.nan)
        yield [
            case["set"],
            k,
            f"{found['variance']:.8g}",
            "yes" if found["variance"] >= reference * (1 - AGREEMENT) else "no",
            "yes" if found["optimal"] else f"gap {found['gap']:.2%}",
            found["nodes"],
            f"{median(wall for _, wall in runs):.3f}",
            "0" if variance >= reference * (1 - AGREEMENT) else f"{1 - variance / reference:.1e}",
            f"{seconds:.3f}",
        ]


def simulated_rows(folder: Path) -> Rows:
    file = folder / "samples.npy"
    for n, d, k, strength in SIMULATED:
        options = f"--n {n} --d {d} --k {k} --strength {strength} -q".split()
        subprocess.run([PROGRAM, "simulate", "samples", "-o", file, *options], check=True)
        document, wall = run(file, "--k", k, "--truth", folder / "samples.truth.json")
        found = document["components"][0]
        yield [
            f"{n:,} x {d:,}",
            k,
            strength,
            f"{document['score']['spikes'][0]['overlap']:.0%}" if strength else "",
            "yes" if found["optimal"] else f"gap {found['gap']:.0%}",
            f"{wall:.2f}",
        ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, help="the public sets, with optimal_values.csv")
    parser.add_argument("--no-peer", action="store_true", help="leave out scikit-learn")
    arguments = parser.parse_args()
    warnings.simplefilter("ignore")
    if arguments.data:
        ours = ["Set", "k", "Variance", "Reaches reference", "Proved", "Nodes", "Seconds"]
        print_table(
            "Public sets",
            [*ours, "scikit-learn's shortfall", "Its seconds"],
            public_rows(arguments.data, not arguments.no_peer),
        )
    with tempfile.TemporaryDirectory() as folder:
        print_table(
            "Simulated samples",
            ["Shape", "k", "Strength", "Support found", "Proved", "Seconds"],
            simulated_rows(Path(folder)),
        )


if __name__ == "__main__":
    main()
