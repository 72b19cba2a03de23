"""`sparse-pca` beside abess and scikit-learn."""

import csv
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from abess.decomposition import SparsePCA as Abess
from processes import run_planted
from race import Input, Peer, Quality, Race
from recover_peers import Floats, Indices
from sklearn.decomposition import SparsePCA
from tables import Run, duration, table

import planted

# The sets that come as samples, and whether they are standardised.
SAMPLE_SETS = {"colon_corr": ("colon_X.npy", True), "lymphoma_cov": ("lymphoma_X.npy", False)}
RACED = [
    *[("pitprops_corr", 5), ("miniboone_corr", 10), ("communities_corr", 10), ("eisen2_cov", 20)],
    *[("arrhythmia_cov", 10), ("arrhythmia_corr", 20), ("colon_corr", 10), ("lymphoma_cov", 10)],
]
# The reference values have eight digits.
AGREEMENT = 1e-7


def public_file(folder: Path, name: str) -> tuple[Path, dict[str, bool]]:
    if name not in SAMPLE_SETS:
        return folder / f"{name}.npy", {"covariance": True}
    file, scaled = SAMPLE_SETS[name]
    return folder / file, {"scale": True} if scaled else {}


def references(folder: Path) -> dict[tuple[str, int], float]:
    rows = csv.DictReader((folder / "optimal_values.csv").read_text().splitlines())
    return {(row["set"], int(row["k"])): float(row["value_here"]) for row in rows}


def root_of(table: Floats, covariance: bool = False, scale: bool = False) -> Floats:
    """Centred samples X, with X'X equal to the covariance."""
    if covariance:
        values, vectors = np.linalg.eigh(table)
        root = (vectors * np.sqrt(values.clip(0) / 2)).T
        return np.vstack([root, -root])
    centred: Floats = (table - table.mean(axis=0)) / (len(table) - 1) ** 0.5
    return centred / np.linalg.norm(centred, axis=0) if scale else centred


def variance_on(root: Floats, support: Indices) -> float:
    block = root[:, support].astype(float)
    return float(np.linalg.eigvalsh(block.T @ block)[-1])


def our_support(table: Floats, **options: Any) -> Indices:
    return np.asarray(planted.sparse_pca(table, **options).components[0].support)


def abess_support(table: Floats, k: int, most: int, form: dict[str, bool]) -> Indices:
    """On the variables of most variance. From samples it fits nothing if they are few."""
    kept, covariance = np.arange(table.shape[1]), "covariance" in form
    if len(kept) > most:
        kept = np.argsort(-(table.diagonal() if covariance else table.var(axis=0)))[:most]
        table = table[np.ix_(kept, kept)] if covariance else table[:, kept]
    if not covariance:
        root = root_of(table, **form)
        table = root.T @ root
    # It refuses a matrix whose zero eigenvalues are rounded below zero.
    ridge = 1e-4 * table.max() * np.eye(len(kept))
    return kept[np.flatnonzero(Abess(support_size=k).fit(Sigma=table + ridge).coef_)]


def penalised_weights(root: Floats, penalty: float) -> Floats:
    return np.asarray(SparsePCA(1, alpha=penalty, random_state=0).fit(root).components_[0])


def with_penalty(root: Floats, k: int) -> tuple[Floats, float]:
    """Bisects for the largest penalty tried that leaves at least k weights."""
    low, high = 0.0, float(np.linalg.norm(root, axis=0).max())
    for _ in range(10):
        count = np.count_nonzero(penalised_weights(root, middle := (low + high) / 2))
        low, high = (low, middle) if count < k else (middle, high)
        if count == k:
            break
    return root, low


def race_of(title: str, make: Any, k: int, form: dict[str, bool], tuned: bool, **rest: Any) -> Race:
    """A truth is the variance to compare with."""

    def root(given: Input) -> Floats:
        return root_of(given.data, **form)

    widths = {"best 150": 150, "best 600": 600, "all": 10**9}
    settings = {name: partial(abess_support, k=k, most=widths[name], form=form) for name in widths}
    rivals = {"abess": Peer(settings)}
    if tuned:
        fit = {"": lambda pair: np.argsort(-np.abs(penalised_weights(*pair)))[:k]}
        rivals["scikit-learn"] = Peer(fit, lambda given: with_penalty(root(given), k))
    quality = Quality(lambda given, kept: variance_on(root(given), kept) / given.truth, ".2%", 1e-4)
    return Race(title, make, our_support, {"k": k, **form}, quality, rivals, 1, **rest)


def simulated(n: int, d: int, k: int, strength: float, tenth: str = "") -> Race:
    def make(stem: Path, seed: int) -> Input:
        file = stem.with_suffix(".npy")
        sizes = {"n": n, "d": d, "k": k, "strength": strength}
        truth = run_planted("simulate", "samples", **sizes, seed=seed, output=file).output
        samples, support = np.load(file), truth["components"][0]["modes"][0]["support"]
        variance = variance_on(root_of(samples[:, support]), np.arange(k))
        return Input(samples, ["sparse-pca", file], variance)

    title = f"{n:,} x {d:,}, k = {k}, strength {strength}"
    return race_of(title, make, k, {}, n * d <= 200_000, tenth=tenth)


def races(run: Run) -> Iterator[Race]:
    if run.data:
        folder = run.data / "spca"
        for name, k in RACED:
            file, form = public_file(folder, name)
            given = Input(np.load(file), ["sparse-pca", file], references(folder)[name, k])
            yield race_of(f"{name}, k = {k}", lambda *_, given=given: given, k, form, True)
    yield simulated(200, 500, 10, 4)
    yield simulated(200, 500, 100, 4)
    yield (small := simulated(70_000, 130, 12, 1))
    yield simulated(700_000, 130, 12, 1, small.title)
    yield (narrow := simulated(90, 3000, 8, 15))
    yield simulated(90, 30_000, 8, 15, narrow.title)


def proofs(run: Run) -> str:
    rows = []
    if run.data:
        folder, found = run.data / "spca", []
        for (name, k), reference in references(folder).items():
            file, form = public_file(folder, name)
            ran = run_planted("sparse-pca", file, k=k, **form)
            best = ran.output["components"][0]
            reached = best["variance"] >= reference * (1 - AGREEMENT)
            found.append((reached, best["optimal"], ran.seconds))
        reaches, proved, seconds = zip(*found, strict=True)
        rows.append([len(found), sum(reaches), sum(proved), duration(max(seconds))])
    return table(["Public cases", "Reach the reference", "Proved optimal", "Slowest command"], rows)
