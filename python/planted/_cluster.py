"""Clusters of a table's rows, and their certificates."""

import os
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, SupportsIndex

import numpy as np

from planted import _core
from planted._alignment import by_row
from planted._cluster_results import CertifyResult, ClusterCertificate, ClusterResult, Prediction
from planted._data import Dataset
from planted._documents import Document, Verdict, opened
from planted._inputs import as_table, dense, row_keys, taken_from
from planted._reading import read_table
from planted._running import run
from planted._types import Data, PathLike, Rivals, ShowProgress

if TYPE_CHECKING:
    from planted.sos import Certificate

Method = Literal["auto", "sos", "sos-literal"]
Covariance = Literal[
    "auto",
    "tied-spherical",
    "spherical",
    "tied-diagonal",
    "scaled-diagonal",
    "diagonal",
    "tied",
    "scaled",
    "full",
]


def cluster(
    points: Data,
    k: SupportsIndex | None = None,
    *,
    method: Method | None = None,
    moment: int | None = None,
    covariance: Covariance | None = None,
    min_share: float | None = None,
    effort: float | None = None,
    weights: object = None,
    probabilities: bool | None = None,
    certificate: bool | None = None,
    rivals: Rivals | None = None,
    slack: float | None = None,
    size_share: float | None = None,
    program_limit: int | None = None,
    seed: int | None = None,
    threads: int | None = None,
    time_limit: float | None = None,
    progress: ShowProgress = None,
) -> ClusterResult:
    """Clusters the rows of a table, finds its outliers, and certifies the result.

    >>> points, _ = planted.simulate_mixture(n=900, d=2, k=3, separation=15)
    >>> result = planted.cluster(points)
    >>> result.k, result.certificate.informative
    (3, True)

    Args:
        points: A row for each, with NaN for a missing cell: an array, a DataFrame or a file.
        k: The number of clusters. It is found unless given.
        method: "sos" and "sos-literal" round a pseudoexpectation.
        moment: For those: 2, 4, 6 or 8.
        covariance: What the clusters' covariances have in common.
        min_share: Without k, a smaller clump is no cluster.
        effort: Multiplies the number of starts.
        weights: One for each row, or the name of a DataFrame's column. Only their ratios matter.
        probabilities: Also return each row's chance of each cluster.
        certificate: False only searches.

    The other arguments are those of `certify` and `recover`.
    """
    points, weights = taken_from(points, weights)
    data = as_table(points, threads)
    row_weights = data.weights
    if weights is not None:
        row_weights = by_row(dense(weights), row_keys(weights), data.labelling.keys(0))
    return ClusterResult(run(_core.cluster, data.values, row_weights, locals()), data.labelling)


def _coded(labels: Any) -> tuple[Any, list[Any]]:
    """Numbers for the library, and the names that they stand for unless they are the labels."""
    if type(labels) is np.ndarray and labels.dtype.kind == "i":
        return labels, []
    labels = labels.values if isinstance(labels, Dataset) else labels
    values = np.asarray(labels)
    if values.dtype.kind in "biuf" or values.ndim != 1:
        return dense(labels), []
    missing = np.asarray(labels.isna()) if hasattr(labels, "isna") else values != values
    given = [None if absent else one for one, absent in zip(values.tolist(), missing, strict=True)]
    distinct = set(given) - {None, -1, "-1"}
    names = sorted(distinct, key=lambda name: (isinstance(name, str), name))
    numbers = {name: number for number, name in enumerate(names)}
    return np.array([numbers.get(label, -1) for label in given]), names


def certify(
    points: Data,
    labels: object,
    *,
    label_column: str | int | None = None,
    label_variable: str | None = None,
    rivals: Rivals | None = None,
    slack: float | None = None,
    size_share: float | None = None,
    program_limit: int | None = None,
    threads: int | None = None,
    time_limit: float | None = None,
    progress: ShowProgress = None,
) -> CertifyResult:
    """Says what is guaranteed about anybody's clustering.

    >>> points, truth = planted.simulate_mixture(n=900, d=2, k=3, separation=15)
    >>> planted.certify(points, truth.labels).certificate.epsilon < 0.01
    True

    Args:
        points: As for `cluster`.
        labels: A whole number or a name for each row; or a DataFrame's column of them, by its
            name; or a file. An outlier is -1 or missing.
        label_column: In that file, unless it has only one, or one called "label".
        label_variable: If that is a .npz or .mat file.
        rivals: Whether they are held to all clusters' size and spread, or to their main one's.
        slack: A rival's spread may be this many times a cluster's.
        size_share: A rival's least size, as a share of a cluster's.
        program_limit: The most points for which semidefinite programs add to the guarantee.

    The other arguments are those of `recover`.
    """
    points, labels = taken_from(points, labels)
    if isinstance(labels, str | os.PathLike):
        numbers, names = _core.read_labels(labels, locals())
        if (
            isinstance(points, str | os.PathLike)
            and Path(points).resolve() == Path(labels).resolve()
        ):
            column = "label" if label_column is None else label_column
            points = read_table(points, ignore=column, threads=threads)
    else:
        numbers, names = _coded(labels)
    data = as_table(points, threads)
    numbers = by_row(numbers, row_keys(labels), data.labelling.keys(0))
    parts = run(_core.certify, data.values, numbers, locals())
    clusters = [names[number] if names else number for number in map(int, parts.pop("numbers"))]
    return CertifyResult(parts, data.labelling._replace(clusters=clusters))


def predict(
    result: ClusterResult | PathLike,
    points: Data,
    *,
    probabilities: bool | None = None,
    threads: int | None = None,
    progress: ShowProgress = None,
) -> Prediction:
    """Places new rows in the clusters of a result, or of its file. Columns go by their names.

    >>> points, _ = planted.simulate_mixture(n=900, d=2, k=3, separation=15)
    >>> result = planted.cluster(points)
    >>> planted.predict(result, result.centers).labels.tolist()
    [0, 1, 2]
    """
    fitted = opened(result, ClusterResult)
    data = as_table(points, threads, fitted._labelling)
    return Prediction(run(_core.predict, data.values, fitted._report, locals()), data.labelling)


def verify(
    certificate: "ClusterCertificate | Certificate | PathLike | None",
    subject: Data,
    *,
    threads: int | None = None,
    progress: ShowProgress = None,
) -> Verdict:
    """Checks a certificate, or its file, against the points or the polynomial problem.

    >>> points, _ = planted.simulate_mixture(n=900, d=2, k=3, separation=15)
    >>> certificate = planted.cluster(points).certificate
    >>> bool(planted.verify(certificate, points)), bool(planted.verify(certificate, points[::-1]))
    (True, False)
    """
    proof = opened(getattr(certificate, "certificate", certificate), Document)
    if not isinstance(proof, ClusterCertificate):
        from planted import sos

        return sos.verify(proof, subject)  # type: ignore[arg-type]
    data = as_table(subject, threads, proof._labelling)
    return Verdict(
        run(_core.verify_clusters, data.values, proof._report, locals()), proof._labelling
    )
