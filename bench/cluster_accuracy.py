"""How often `cluster` is right without k and by sum of squares, and how tight its proofs are."""

import itertools
from statistics import mean, median
from typing import Any

import numpy as np
from cluster import FAMILIES, PLANE_SETS, SHAPES, load_public
from cluster_peers import Array
from scipy.optimize import linear_sum_assignment
from sklearn.cluster import KMeans
from tables import Run, duration, joined, table

import planted

# Epsilon in percent from a NumPy prototype of the bound, at 2,000 points per cluster.
REFERENCE_EPSILONS = {
    2: {4: 18, 5: 7.5, 6: 2.3, 7: 0.57, 8: 0.20, 9: 0.06, 10: 0.02},
    5: {7: 3.9, 8: 1.1, 9: 0.31, 10: 0.15, 12: 0.01},
    20: {10: 0.77, 12: 0.06},
}


def counts(run: Run, runs: int = 9) -> str:
    seeds = range(run.seed, run.seed + runs)

    def row(name: str, tables: list[tuple[Array, int]]) -> list[str]:
        right = sum(
            planted.cluster(points, seed=seed, certificate=False).k == k
            for seed, (points, k) in zip(seeds, tables, strict=True)
        )
        return [name, f"{right} of {runs}"]

    def drawn(shapes: list[tuple[int, int, int]], **family: Any) -> list[tuple[Array, int]]:
        cases = zip(itertools.cycle(shapes), seeds)
        return [
            (planted.simulate_mixture(*at, **family, seed=seed)[0], at[2]) for at, seed in cases
        ]

    rows = []
    for name in PLANE_SETS if run.data else []:
        assert run.data
        points, labels = load_public(run.data, name)
        rows.append(row(name, [(points, len(set(labels)))] * runs))
    rows += [row(name, drawn(SHAPES, **family)) for name, family in FAMILIES.items()]
    clouds = list(itertools.product((200, 5000), (2, 10, 50), [1]))
    rows.append(row("One Gaussian cloud", drawn(clouds)))
    rows.append(row("One Student-t cloud", drawn(clouds, student_t=3)))
    names = {rate: [name for name, own in rows if own == rate] for _, rate in rows}
    return table(
        ["Right k", "Tables"], ([at, joined(names[at], "; ")] for at in sorted(names)[::-1])
    )


def error_rate(labels: Array, found: Array) -> float:
    """Among the planted clusters' points, under the best matching of clusters."""
    kept = (labels >= 0) & (found >= 0)
    table = np.zeros((labels.max() + 1, found.max() + 1))
    np.add.at(table, (labels[kept], found[kept]), 1)
    return float(1 - table[linear_sum_assignment(-table)].sum() / (labels >= 0).sum())


def programs(run: Run, runs: int = 4) -> str:
    def row(method: Any, moment: int, **family: Any) -> list[object]:
        ours, theirs, seconds, converged = [], [], [], 0
        for seed in range(run.seed, run.seed + runs):
            points, truth = planted.simulate_mixture(**family, dtype="float64", seed=seed)
            points, k = (points + 1e4) * 10.0 ** (seed % 7 - 3), family["k"]
            result = planted.cluster(points, k, method=method, moment=moment, certificate=False)
            ours.append(error_rate(truth.labels, result.labels))
            peer = KMeans(k, n_init=10, random_state=0).fit(points[:100_000])
            theirs.append(error_rate(truth.labels, peer.predict(points)))
            seconds.append(result.seconds.solve)
            converged += result.to_dict()["program"]["converged"]
        data = joined((f"{name} {value:,}" for name, value in family.items()), ", ")
        errors = (f"{mean(rates):.1%}" for rates in (ours, theirs))
        return [method, moment, data, *errors, f"{converged} of {runs}", duration(median(seconds))]

    rows = [
        row("sos-literal", 2, n=16, k=2, separation=6),
        row("sos-literal", 4, n=10, k=2, separation=6),
        row("sos", 2, n=99, k=3, separation=4),
        row("sos", 4, n=99, k=3, separation=4),
        row("sos", 4, n=99, k=3, separation=6, outliers=0.1, clumps=1),
        row("sos", 4, n=108, k=9, separation=5),
        row("sos", 4, n=600, k=3, separation=6),
        row("sos", 8, n=600, k=3, separation=6),
        row("sos", 4, n=1_000_000, d=8, k=5, separation=8),
    ]
    return table(["Method", "Moment", "Data", "Error", "KMeans'", "Converged", "Time"], rows)


def tightness(run: Run, runs: int = 10) -> str:
    def percent(k: int, separation: int, seed: int) -> float:
        points, truth = planted.simulate_mixture(2000 * k, k - 1, k, separation, seed=seed)
        nearest = ((truth.centers**2).sum(axis=1) - 2 * points @ truth.centers.T).argmin(axis=1)
        proof = planted.certify(points, nearest, rivals="common").to_dict()["certificate"]
        return 100 * float(proof["epsilon"])

    rows = []
    for k, references in REFERENCE_EPSILONS.items():
        for separation, reference in references.items():
            found = [percent(k, separation, seed) for seed in range(run.seed, run.seed + runs)]
            rows.append([k, separation, f"{median(found):.3g}", f"{max(found):.3g}", reference])
    return table(["k", "Separation", "Median", "Worst", "Reference"], rows)
