"""Clusters, their outliers, and what the certificate cannot tell apart."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.patheffects import withStroke

from planted._alignment import by_row
from planted._cluster import certify, predict
from planted._cluster_results import Certified, ClusterResult
from planted._core import InputError
from planted._data import Dataset
from planted._documents import opened
from planted._inputs import as_table
from planted._types import Data, Floats, Integers, PathLike
from planted.plot._style import COLOURS, one_axes, plain

MOST_POINTS = 20_000
MOST_CELLS = 20_000_000
MOST_WHITENED = 200


def _labels_of(found: Certified, table: Dataset, labels: object) -> Integers:
    if labels is not None:
        return certify(table, labels, program_limit=0).labels
    if hasattr(found, "labels"):
        own: Integers = by_row(found.labels, found._labelling.keys(0), table.labelling.keys(0))
        return own
    if not isinstance(found, ClusterResult):
        raise InputError("a saved result of `certify` has no labels, so they must be given too")
    return predict(found, table).labels


def _sample(found: Certified, points: Data, labels: object) -> tuple[Floats, Integers]:
    """Some rows at random, in which a missing cell takes its cluster's mean."""
    if points is None:
        return np.zeros((0, found.shape[1])), np.zeros(0, int)
    table = as_table(points, like=found._labelling)
    every = _labels_of(found, table, labels)
    if table.values.shape != (len(every), found.shape[1]) or every.max() >= found.k:
        raise InputError(f"the result is not for this table, of shape {table.values.shape}")
    count = min(len(every), MOST_POINTS, max(500, MOST_CELLS // found.shape[1]))
    rows = np.random.default_rng(0).choice(len(every), count, replace=False)
    values = table.values[rows]
    values = values.toarray() if hasattr(values, "toarray") else values
    return np.where(np.isnan(values), np.nan_to_num(found.centers)[every[rows]], values), every[
        rows
    ]


def _separating_plane(centers: Floats, within: Floats) -> Floats:
    """The two directions along which the centres differ most, for the spread within clusters."""
    width = centers.shape[1]
    spread = np.sqrt(np.mean(within**2, axis=0)) if len(within) > 1 else np.ones(width)
    scales = np.divide(1, spread, out=np.zeros(width), where=spread > 0)
    between, within = (centers - centers.mean(axis=0)) * scales, within * scales
    whitener = None
    if width <= MOST_WHITENED and len(within) > 3 * width:
        variances, axes = np.linalg.eigh(within.T @ within / len(within))
        whitener = axes / np.sqrt(np.maximum(variances, 1e-3))
    # With fewer than three centres, the widest directions of the points fill the plane.
    filler = 1e-4 * within[:500] if len(centers) < 3 else within[:0]
    rows = np.vstack([between if whitener is None else between @ whitener, filler, 0 * between[:1]])
    plane = np.linalg.svd(rows, full_matrices=False)[2][:2].T
    directions: Floats = scales[:, None] * (plane if whitener is None else whitener @ plane)
    return directions


def _column(found: Certified, name: object) -> int:
    texts = [str(column) for column in found.columns]
    if str(name) in texts:
        return texts.index(str(name))
    if str(name).isdecimal() and int(str(name)) < found.shape[1]:
        return int(str(name))
    raise InputError(f"the table has no column {name!r}")


def _flattened(
    found: Certified, values: Floats, labels: Integers, columns: tuple[Any, Any] | None
) -> tuple[Floats, Floats, list[str]]:
    """The points and the centres in the plane of the figure, and the titles of its axes."""
    centers = np.nan_to_num(found.centers)
    if columns is None and found.shape[1] > 2:
        plane = _separating_plane(centers, (values - centers[labels])[labels >= 0])
        origin = centers.mean(axis=0)
        titles = [f"{which} separating direction" for which in ("First", "Second")]
        return (values - origin) @ plane, (centers - origin) @ plane, titles
    places = [_column(found, name) for name in columns] if columns else list(range(found.shape[1]))
    titles = [plain(found.columns[at], 50) if found.columns else f"Column {at}" for at in places]
    if len(places) == 2:
        return values[:, places], centers[:, places], titles
    heights = np.random.default_rng(1).uniform(-1, 1, len(values))
    return np.c_[values, heights], np.c_[centers, np.zeros(found.k)], [*titles, "Random spread"]


def _colours(centers: Floats) -> Any:
    """Past six clusters colours repeat, so each takes the one whose nearest user is farthest."""
    scaled = centers / np.maximum(np.ptp(centers, axis=0), 1e-300)
    nearest = np.full((len(centers), len(COLOURS)), np.inf)
    choices = []
    for cluster, center in enumerate(scaled):
        choices.append(choice := nearest[cluster].argmax())
        nearest[:, choice] = np.minimum(nearest[:, choice], np.hypot(*(scaled - center).T))
    return np.array(COLOURS)[choices]


def _verdict(found: Certified) -> str:
    certificate = found.certificate
    if certificate.informative:
        epsilon = np.ceil(certificate.epsilon * 1e4) / 1e4
        return f"certified with epsilon at most {epsilon:.2%}"
    return "no certificate" if certificate.points is None else "the certificate says nothing"


def clusters(
    result: Certified | PathLike,
    points: Data = None,
    labels: object = None,
    columns: tuple[str | int, str | int] | None = None,
    *,
    ax: Axes | None = None,
) -> Axes:
    """The clusters of `cluster` or `certify`, with a line between those that overlap.

    Args:
        points: That the result came from. Up to 20,000 are drawn; without them, only the centres.
        labels: For a saved result of `certify`, which does not hold them.
        columns: Two to draw, in place of the plane that best separates the clusters.
    """
    found: Certified = opened(result, Certified)
    if found.k == 0:
        raise InputError("there are no clusters to draw")
    values, sampled = _sample(found, points, labels)
    flat, centers, titles = _flattened(found, values, sampled, columns)
    colours = _colours(centers)
    axes = one_axes(ax, 8, 6.8)
    inside = sampled >= 0
    area = float(np.clip(20_000 / max(1, len(flat)), 2, 22))
    keys: list[Any] = []
    if not inside.all():
        style: Any = {"color": "0.45", "marker": "x", "linewidths": 0.6, "label": "outlier"}
        keys.append(axes.scatter(flat[~inside, 0], flat[~inside, 1], max(area, 12), **style))
    axes.scatter(flat[inside, 0], flat[inside, 1], area, colours[sampled[inside]], linewidths=0)
    if points is None:
        areas = 60 + 1500 * found.sizes / found.sizes.max() / max(1, found.k / 6)
        axes.scatter(centers[:, 0], centers[:, 1], areas, colours, alpha=0.6, linewidths=0)
        axes.margins(0.15)
    outline = [withStroke(linewidth=3, foreground="white")]
    for pair in found.certificate.overlapping or ():
        axes.plot(*centers[list(pair)].T, "k--", linewidth=1.4, path_effects=outline)
    if found.certificate.overlapping:
        keys.append(
            Line2D([], [], color="k", ls="--", label="pair that the certificate cannot separate")
        )
    for name, (x, y) in zip(found.cluster_names or range(found.k), centers, strict=True):
        size = 11 if found.k <= 12 else 8 if found.k <= 100 else 5
        axes.text(
            x,
            y,
            plain(name),
            size=size,
            weight="bold",
            ha="center",
            va="center",
            path_effects=outline,
        )
    if keys:
        axes.legend(
            handles=keys, loc="upper left", bbox_to_anchor=(0, -0.1), ncols=2, frameon=False
        )
    axes.set(xlabel=titles[0], ylabel=titles[1])
    counts = f"Clusters: {found.k}; outliers: {found.outliers:,}"
    axes.set_title(f"{counts}; {_verdict(found)}", loc="left", fontsize=11)
    return axes


def comembership(result: ClusterResult, *, ax: Axes | None = None) -> Axes:
    """The pseudoexpectation of w w' from a sum-of-squares method, with the points by cluster."""
    found = opened(result, ClusterResult)
    if not hasattr(found, "comembership"):
        raise InputError("that matrix needs a result of a sum-of-squares method, and not its file")
    labels = found.labels[found.program_rows] % (found.k + 1)
    order = np.argsort(labels, kind="stable")
    axes = one_axes(ax, 7.2, 6)
    image = axes.imshow(found.comembership[np.ix_(order, order)], cmap="viridis", vmin=0)
    axes.figure.colorbar(image, ax=axes, label=r"$\tilde{E}\,[w_i w_j]$")
    present, sizes = np.unique(labels, return_counts=True)
    names = ["outliers" if label == found.k else str(label) for label in present]
    for axis, index in ((axes.xaxis, "j"), (axes.yaxis, "i")):
        axis.set_ticks(np.cumsum(sizes) - sizes / 2 - 0.5, names, fontsize=8 if found.k < 25 else 5)
        axis.set_label_text(f"Point {index}, by cluster")
    axes.set_title(f"Pseudoexpectation on {len(labels)} points", loc="left")
    return axes
