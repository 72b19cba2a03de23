"""`cluster` with k given and no certificate, beside its peers."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
from cluster_peers import Array, peers_for
from processes import run_planted
from race import Input, Quality, Race
from sklearn.metrics import adjusted_rand_score
from tables import Run

import planted

FAMILIES: dict[str, dict[str, Any]] = {
    "Round, overlapping": {"separation": 4},
    "Parallel pancakes": {"separation": 7, "pancakes": 20},
    "Sizes 1:30": {"separation": 7, "size_ratio": 30},
    "Scales 1:10": {"separation": 20, "scale_ratio": 10},
    "Student-t, 3 degrees": {"separation": 7, "student_t": 3},
    "10% outliers in clumps": {"separation": 7, "outliers": 0.1, "clumps": 3},
    "10% scattered outliers": {"separation": 7, "outliers": 0.1},
    "Elongated 1:8": {"separation": 12, "elongation": 8},
    "Skewed": {"separation": 6, "skew": 0.8},
    "Units 1:1000": {"separation": 7, "unit_ratio": 1000},
}
SHAPES = [(3100, 11, 5), (5300, 19, 8), (2300, 3, 6)]
PLANE_SETS = ["s1", "s2", "s3", "s4", "a1", "a2", "a3", "d31", "r15", "unbalance"]


def agreement(given: Input, labels: Array) -> float:
    """On the true clusters' points, since most peers have no label for an outlier."""
    kept = given.truth >= 0
    return float(adjusted_rand_score(given.truth[kept], labels[kept]))


def our_labels(points: Array, **options: Any) -> Array:
    return planted.cluster(points, **options).labels


def race_of(title: str, make: Any, k: int, inputs: int, tenth: str = "", **kind: bool) -> Race:
    options = {"k": k, "certificate": False}
    quality = Quality(agreement, ".3f", 0.01)
    return Race(title, make, our_labels, options, quality, peers_for(k, **kind), inputs, tenth)


def make_mixture(stem: Path, seed: int, **options: Any) -> Input:
    file = stem.with_suffix(".npy")
    run_planted("simulate", "mixture", **options, seed=seed, output=file)
    return Input(np.load(file), ["cluster", file], np.load(stem.with_suffix(".labels.npy")))


def simulated(name: str, n: int, d: int, k: int, tenth: str = "", **family: Any) -> Race:
    small = n * d < 200_000
    return race_of(
        f"{name}: {n:,} x {d:,}, k = {k}",
        lambda stem, seed: make_mixture(stem, seed, n=n, d=d, k=k, **family),
        *(k, 8 if small else 2, tenth),
        outliers="outliers" in family,
        mixed_units="unit_ratio" in family,
        mixtures=small,
    )


def load_public(folder: Path, name: str) -> tuple[Array, Array]:
    rows = np.loadtxt(folder / "cluster" / f"{name}.csv", delimiter=",", skiprows=1)
    return rows[:, :-1], rows[:, -1].astype(int)


def public(folder: Path, name: str, outliers: bool = False) -> Race:
    """Each input has its rows in another order. Outliers fill three times the points' box."""
    clean, clean_labels = load_public(folder, name)

    def make(stem: Path, seed: int) -> Input:
        random, file = np.random.default_rng(seed), stem.with_suffix(".npy")
        low, span = clean.min(axis=0), np.ptp(clean, axis=0)
        strays = low + span * random.uniform(-1, 2, (outliers * len(clean) // 10, len(low)))
        order = random.permutation(len(clean) + len(strays))
        points = np.vstack([clean, strays])[order]
        np.save(file, points)
        return Input(points, ["cluster", file], np.append(clean_labels, [-1] * len(strays))[order])

    return race_of(
        *(name + " with 10% far outliers" * outliers, make, len(set(clean_labels)), 8),
        outliers=outliers,
        mixed_units=name == "wine",
        mixtures=name not in PLANE_SETS,
    )


def small_tables(run: Run) -> Iterator[Race]:
    if run.data:
        for name in ["s1", "s3", "a3", "d31", "unbalance", "iris", "wine", "banknote"]:
            yield public(run.data, name)
        yield public(run.data, "a3", outliers=True)
    for at, (name, family) in enumerate(FAMILIES.items()):
        yield simulated(name, *SHAPES[at % len(SHAPES)], **family)


def large_tables(_: Run) -> Iterator[Race]:
    yield (short := simulated("Round", 100_000, 32, 20, separation=10))
    yield simulated("Round", 1_000_000, 32, 20, short.title, separation=10)
    yield simulated("Round", 2_500_000, 5, 7, separation=6)
    yield simulated("Round", 30_000, 190, 60, separation=12)
    yield simulated("10% scattered outliers", 150_000, 9, 14, separation=8, outliers=0.1)
    yield (narrow := simulated("Round", 300, 2000, 3, separation=30))
    yield simulated("Round", 300, 20_000, 3, narrow.title, separation=30)
