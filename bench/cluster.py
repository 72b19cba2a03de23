"""Clustering beside scikit-learn, with default settings on both sides."""

import argparse
import itertools
import json
import subprocess
import sys
import tempfile
import time
import warnings
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import median
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import linear_sum_assignment
from sklearn.cluster import KMeans
from sklearn.metrics import adjusted_rand_score
from sklearn.mixture import GaussianMixture
from tables import PROGRAM, joined, print_table

Array = NDArray[Any]
Rows = Iterator[Sequence[object]]

PLANE_SETS = ["s1", "s2", "s3", "s4", "a1", "a2", "a3", "d31", "r15", "unbalance"]
FAMILIES = {
    "Round, separation 4": "--separation 4",
    "Parallel pancakes": "--separation 7 --pancakes 20",
    "Sizes 1:30": "--separation 7 --size-ratio 30",
    "Scales 1:10": "--separation 20 --scale-ratio 10",
    "Student-t, 3 degrees": "--separation 7 --student-t 3",
    "10% outliers in clumps": "--separation 7 --outliers 0.1 --clumps 3",
    "10% scattered outliers": "--separation 7 --outliers 0.1",
    "Elongated 1:8": "--separation 12 --elongation 8",
    "Skewed": "--separation 6 --skew 0.8",
    "Units 1:1000": "--separation 7 --unit-ratio 1000",
}
SHAPES = ["--n 1500 --d 2 --k 6", "--n 4000 --d 8 --k 4", "--n 6000 --d 24 --k 7"]
# Epsilon in percent from a NumPy prototype of the bound, at 2,000 points per cluster.
REFERENCE_EPSILONS = {
    2: {4: 18, 5: 7.5, 6: 2.3, 7: 0.57, 8: 0.20, 9: 0.06, 10: 0.02},
    5: {7: 3.9, 8: 1.1, 9: 0.31, 10: 0.15, 12: 0.01},
    20: {10: 0.77, 12: 0.06},
}


@dataclass
class Run:
    document: dict[str, Any]
    labels: Array
    wall: float
    peak_bytes: int

    @property
    def solve(self) -> float:
        return float(self.document["seconds"]["solve"])

    @property
    def certify(self) -> float:
        return float(self.document["seconds"]["certify"])


class Bench:
    def __init__(self, folder: Path, data: Path | None, seeds: int) -> None:
        self.folder = folder
        self.data = data
        self.seeds = range(seeds)
        self.file = folder / "points.npy"

    def cluster(self, options: str = "", points: Array | None = None) -> Run:
        """Without points, clusters the last ones that were saved."""
        if points is not None:
            np.save(self.file, points)
        labels = self.folder / "found.npy"
        command = [PROGRAM, "cluster", self.file, "--json", "--labels", labels, *options.split()]
        ran = subprocess.run(
            ["/usr/bin/time", "-f", "%e %M", *map(str, command)], capture_output=True, check=True
        )
        wall, kilobytes = ran.stderr.split()[-2:]
        return Run(json.loads(ran.stdout), np.load(labels), float(wall), 1024 * int(kilobytes))

    def simulate(self, options: str) -> tuple[Array, Array]:
        command = [str(PROGRAM), "simulate", "mixture", "-q", "-o", str(self.file)]
        subprocess.run([*command, *options.split()], check=True)
        return np.load(self.file, mmap_mode="r"), np.load(self.folder / "points.labels.npy")

    def load(self, name: str) -> tuple[Array, Array]:
        if self.data is None:
            sys.exit("This table needs --data, a folder of labelled CSV files.")
        table = np.loadtxt(self.data / f"{name}.csv", delimiter=",", skiprows=1)
        return table[:, :-1].copy(), table[:, -1].astype(int)


def timed_fit(model: KMeans | GaussianMixture, points: Array) -> tuple[Array, float]:
    start = time.perf_counter()
    labels = model.fit_predict(points)
    seconds = time.perf_counter() - start
    time.sleep(0.05)  # Its idle threads spin for a while, and would slow the next run.
    return labels, seconds


def finds_all(centers: Array, truth: Array) -> bool:
    """Fraenti's centroid index is 0: each centre is the nearest to one of the other set."""
    distances = ((centers[:, None] - truth[None]) ** 2).sum(axis=2)
    return all(len(set(distances.argmin(axis))) == len(truth) for axis in (0, 1))


def with_outliers(points: Array, widening: float, seed: int) -> Array:
    low, high = points.min(axis=0), points.max(axis=0)
    draws = np.random.default_rng(seed).uniform(-0.5, 0.5, (len(points) // 10, points.shape[1]))
    return np.vstack([points, (low + high) / 2 + widening * (high - low) * draws])


def milliseconds(seconds: Sequence[float]) -> str:
    return f"{1000 * median(seconds):.1f}"


def plane(bench: Bench) -> None:
    def row(name: str) -> Sequence[object]:
        clean, labels = bench.load(name)
        truth = np.array([clean[labels == label].mean(axis=0) for label in np.unique(labels)])
        ours, theirs, leads, medians = [], [], [], []
        for widening in (0, 1, 3):
            runs, peers, seconds = [], [], []
            for seed in bench.seeds:
                points = with_outliers(clean, widening, seed) if widening else clean
                runs.append(bench.cluster(f"--k {len(truth)} --seed {seed}", points))
                peers.append(KMeans(len(truth), n_init=10, random_state=seed))
                seconds.append(timed_fit(peers[-1], points)[1])
            ours.append(sum(finds_all(np.array(run.document["centers"]), truth) for run in runs))
            theirs.append(sum(finds_all(peer.cluster_centers_, truth) for peer in peers))
            searches = [run.solve - run.certify for run in runs]
            leads.append(f"{median(seconds) / median(searches):.1f}")
            medians.append([searches, [run.certify for run in runs], seconds])
        free = [bench.cluster(f"--seed {seed}", clean).document["k"] for seed in bench.seeds]
        cells = [joined(counts, " / ") for counts in (ours, theirs, leads)]
        return [name, *cells, *map(milliseconds, medians[0]), free.count(len(truth))]

    columns = ["Set", "`planted` finds all", "KMeans finds all", "Times faster", "Search, ms"]
    print_table(
        "Many clusters in the plane: clean / outliers in the data's box / in one 3 times as wide",
        [*columns, "Certificate, ms", "KMeans, ms", "Right k, not given"],
        map(row, PLANE_SETS),
    )


def best_peer(points: Array, labels: Array, k: int) -> tuple[float, float]:
    """The best index of KMeans with 10 starts and of each kind of GaussianMixture, and its time."""
    kinds = ("spherical", "diag", "tied", "full")
    models = [GaussianMixture(k, covariance_type=kind, n_init=3, random_state=0) for kind in kinds]
    fits = [timed_fit(model, points) for model in [KMeans(k, n_init=10, random_state=0), *models]]
    scores = [(adjusted_rand_score(labels, found), seconds) for found, seconds in fits]
    best = max(index for index, _ in scores)
    return best, min(seconds for index, seconds in scores if index >= best - 0.005)


def real(bench: Bench) -> None:
    def row(name: str) -> Sequence[object]:
        points, labels = bench.load(name)
        k = len(np.unique(labels))
        runs = [bench.cluster(f"--k {k} --seed {seed}", points) for seed in bench.seeds]
        indices = [adjusted_rand_score(labels, run.labels) for run in runs]
        peer, seconds = best_peer(points, labels, k)
        times = [
            [run.solve - run.certify for run in runs],
            [run.certify for run in runs],
            [seconds],
        ]
        return [
            name,
            f"{min(indices):.3f} / {median(indices):.3f}",
            f"{peer:.3f}",
            *map(milliseconds, times),
        ]

    columns = [
        "Set",
        "`planted`, worst / median",
        "Best peer",
        "Search, ms",
        "Certificate, ms",
        "That peer, ms",
    ]
    print_table("Real tables: adjusted Rand index", columns, map(row, ["iris", "wine", "banknote"]))


def families(bench: Bench) -> None:
    def row(name: str) -> Sequence[object]:
        ours, theirs, leads, right = [], [], [], 0
        for shape, seed in itertools.product(SHAPES, bench.seeds[:4]):
            points, labels = bench.simulate(
                f"{shape} {FAMILIES[name]} --dtype float64 --seed {100 + seed}"
            )
            k = labels.max() + 1
            run = bench.cluster(f"--k {k}")
            peer, seconds = best_peer(points, labels, k)
            ours.append(adjusted_rand_score(labels, run.labels))
            theirs.append(peer)
            leads.append(seconds / (run.solve - run.certify))
            right += bench.cluster().document["k"] == k
        worst = min(np.subtract(ours, theirs))
        return [
            name,
            f"{np.mean(ours):.3f}",
            f"{np.mean(theirs):.3f}",
            f"{worst:+.3f}",
            f"{median(leads):.1f}",
            f"{right} of {len(ours)}",
        ]

    columns = [
        "Family",
        "`planted`",
        "Best peer",
        "Worst difference",
        "Times faster",
        "Right k, not given",
    ]
    print_table("Simulated families: mean adjusted Rand index", columns, map(row, FAMILIES))


def clouds(bench: Bench) -> None:
    def row(name: str, noise: str) -> Sequence[object]:
        runs = []
        for n, d, seed in itertools.product((200, 5000), (2, 10, 50), bench.seeds[:5]):
            bench.simulate(f"--n {n} --d {d} --k 1 {noise} --seed {seed}")
            runs.append(bench.cluster())
        ones = sum(run.document["k"] == 1 for run in runs)
        return [
            name,
            f"{ones} of {len(runs)}",
            f"{max(np.mean(run.labels < 0) for run in runs):.1%}",
        ]

    rows = itertools.starmap(row, [("Gaussian", ""), ("Student-t, 3 degrees", "--student-t 3")])
    print_table("One cloud", ["Noise", "k = 1", "Most called outliers"], rows)


def large(bench: Bench) -> None:
    def row(n: int, separation: int) -> Sequence[object]:
        points, labels = bench.simulate(f"--n {n} --d 32 --k 20 --separation {separation}")
        runs = [bench.cluster(f"--k 20 --seed {seed}") for seed in range(5)]
        peers = [KMeans(20, n_init=1, random_state=seed) for seed in range(5 if n <= 10**6 else 1)]
        fits = [timed_fit(peer, np.array(points)) for peer in peers]
        certificate = runs[0].document["certificate"]
        return [
            f"{n:.0e}, {separation}",
            f"{min(adjusted_rand_score(labels, run.labels) for run in runs[: len(peers)]):.4f}",
            f"{certificate['epsilon']:.2%}" if certificate["informative"] else "none",
            f"{median(run.solve for run in runs):.2f} / {median(run.wall for run in runs):.2f}",
            f"{max(run.peak_bytes for run in runs) / bench.file.stat().st_size:.2f}",
            f"{median(seconds for _, seconds in fits):.2f}",
            f"{median(adjusted_rand_score(labels, found) for found, _ in fits):.4f}",
        ]

    columns = [
        "Rows, separation",
        "Index",
        "Epsilon",
        "Solve / process, s",
        "Memory over file",
        "KMeans, s",
        "Its index",
    ]
    cases = [(10**5, 10), (10**6, 8), (10**6, 10), (10**7, 10)]
    print_table(
        "Large tables: 32 columns of float32, 20 clusters", columns, itertools.starmap(row, cases)
    )


def error_rate(labels: Array, found: Array) -> float:
    """Among the planted clusters' points, under the best matching of clusters."""
    kept = (labels >= 0) & (found >= 0)
    table = np.zeros((labels.max() + 1, found.max() + 1))
    np.add.at(table, (labels[kept], found[kept]), 1)
    return float(1 - table[linear_sum_assignment(-table)].sum() / (labels >= 0).sum())


def programs(bench: Bench) -> None:
    def row(method: str, moment: int, options: str) -> Sequence[object]:
        ours, theirs, seconds, converged = [], [], [], 0
        for seed in bench.seeds:
            points, labels = bench.simulate(f"{options} --dtype float64 --seed {seed}")
            points = (points + 1e4) * 10.0 ** (seed % 7 - 3)
            k = labels.max() + 1
            run = bench.cluster(
                f"--k {k} --method {method} --moment {moment} --no-certificate", points
            )
            ours.append(error_rate(labels, run.labels))
            theirs.append(
                error_rate(labels, timed_fit(KMeans(k, n_init=10, random_state=0), points)[0])
            )
            seconds.append(run.solve)
            converged += run.document["program"]["converged"]
        errors = [f"{np.mean(rates):.1%}" for rates in (ours, theirs)]
        return [
            f"{method}, {moment}",
            f"`{options}`",
            *errors,
            converged,
            f"{median(seconds):.2f} / {max(seconds):.2f}",
        ]

    small = "--n 99 --k 3 --separation"
    cases = [
        ("sos-literal", 2, "--n 16 --k 2 --separation 6"),
        ("sos-literal", 4, "--n 10 --k 2 --separation 6"),
        *itertools.product(
            ["sos"],
            (2, 4),
            (
                f"{small} 4",
                f"{small} 6",
                f"{small} 6 --outliers 0.1",
                f"{small} 6 --outliers 0.1 --clumps 1",
                "--n 108 --k 9 --separation 5",
            ),
        ),
        ("sos", 4, "--n 600 --k 3 --separation 6"),
        ("sos", 8, "--n 600 --k 3 --separation 6"),
        ("sos", 4, "--n 1000000 --d 8 --k 5 --separation 8"),
    ]
    columns = ["Method, moment", "Data", "Error", "KMeans' error", "Converged", "Median / most, s"]
    print_table("Sum-of-squares methods", columns, itertools.starmap(row, cases))


def tightness(bench: Bench) -> None:
    def epsilon(k: int, separation: int, seed: int) -> float:
        points, _ = bench.simulate(
            f"--n {2000 * k} --d {k - 1} --k {k} --separation {separation} --seed {seed}"
        )
        centers = np.array(json.loads((bench.folder / "points.truth.json").read_text())["centers"])
        labels = bench.folder / "nearest.npy"
        np.save(labels, ((centers**2).sum(axis=1) - 2 * points @ centers.T).argmin(axis=1))
        command = [
            PROGRAM,
            "certify",
            bench.file,
            "--labels",
            labels,
            "--rivals",
            "common",
            "--json",
        ]
        return float(
            json.loads(subprocess.check_output(list(map(str, command))))["certificate"]["epsilon"]
        )

    def rows() -> Rows:
        for k, references in REFERENCE_EPSILONS.items():
            for separation, reference in references.items():
                found = [100 * epsilon(k, separation, seed) for seed in bench.seeds]
                yield [k, separation, f"{median(found):.3g}", f"{max(found):.3g}", reference]

    print_table(
        "Epsilon in percent, for common rivals",
        ["k", "Separation", "Median", "Worst", "Reference"],
        rows(),
    )


def main() -> None:
    tables: dict[str, Callable[[Bench], None]] = {
        table.__name__: table
        for table in (plane, real, families, clouds, large, programs, tightness)
    }
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tables", nargs="*", metavar="TABLE", help=joined(list(tables), ", "))
    parser.add_argument(
        "--data", type=Path, help="the folder of the public sets, for plane and real"
    )
    parser.add_argument("--seeds", type=int, default=20)
    arguments = parser.parse_args()
    warnings.simplefilter("ignore")
    with tempfile.TemporaryDirectory() as folder:
        for name in arguments.tables or list(tables)[0 if arguments.data else 2 :]:
            tables[name](Bench(Path(folder), arguments.data, arguments.seeds))


if __name__ == "__main__":
    main()
