"""A component's block of the array, beside entries that are not in it."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.patches import Rectangle
from scipy.sparse import csr_array

from planted._alignment import check_titles, modes_by_title, places_of
from planted._core import InputError
from planted._data import Coordinates, Hypergraph, Names
from planted._documents import opened
from planted._inputs import as_array
from planted._recover_results import Mode, RecoverResult
from planted._types import Data, Floats, Integers, PathLike
from planted.plot._loadings import chosen
from planted.plot._style import distinct, one_axes, plain

MOST_SHOWN = 30


def _in_data(mode: Mode, names: Names) -> Mode:
    """The data may have been sorted since."""
    if names is None or mode.names is None:
        return mode
    if [str(names[index]) for index in mode.support] == list(map(str, mode.names)):
        return mode
    return Mode(mode._fields | {"support": places_of(mode.names, names, "index") or mode.support})


def _shown(mode: Mode, size: int) -> tuple[Integers, int]:
    """The heaviest of the support, then others at even steps; and how many the first are."""
    heaviest = mode._heaviest_places(MOST_SHOWN)
    inside = mode.support[heaviest[np.argsort(-mode.weights[heaviest], kind="stable")]]
    wanted = max(len(inside), 16)
    steps = np.linspace(0, size - 1, min(size, wanted + len(mode.support))).round().astype(int)
    outside = np.setdiff1d(steps, mode.support)
    spread = np.linspace(0, len(outside) - 1, min(wanted, len(outside))).round().astype(int)
    return np.concatenate([inside, outside[spread]]), len(inside)


def _places(indices: Any, kept: Integers) -> Integers:
    """Where each index is among the kept ones, or -1."""
    order = np.argsort(kept)
    near = order[np.searchsorted(kept, indices, sorter=order) % len(kept)]
    return np.where(kept[near] == indices, near, -1)


def _shared_edges(graph: Hypergraph, nodes: Integers) -> Floats:
    places = _places(graph.members, nodes)
    edges = np.searchsorted(graph.ends, np.flatnonzero(places >= 0), side="right")
    shape = (len(graph.ends), len(nodes))
    incidence = csr_array((np.ones(len(edges)), (edges, places[places >= 0])), shape)
    weights = 1 if graph.weights is None else np.nan_to_num(graph.weights)[:, None]
    shared: Floats = (incidence.T @ (incidence * weights)).toarray()
    np.fill_diagonal(shared, np.nan)
    return shared


def _contracted(
    values: Any, kept: Sequence[Integers], others: dict[int, Floats], offset: float
) -> Floats:
    """The array at the kept indices, summed over the other modes with these weights."""
    if isinstance(values, Coordinates):
        places = [_places(*pair) for pair in zip(values.indices, kept, strict=True)]
        inside = np.all([one >= 0 for one in places], axis=0)
        entries = np.nan_to_num(values.values[inside].astype(float))
        for mode, weights in others.items():
            entries *= weights[places[mode][inside]]
        free = [mode for mode in range(len(kept)) if mode not in others]
        matrix = np.zeros([len(kept[mode]) for mode in free])
        np.add.at(matrix, tuple(places[mode][inside] for mode in free), entries)
        return matrix
    part = values[np.ix_(*kept)] - offset
    unseen = np.isnan(part).all(axis=tuple(others))
    part = np.nan_to_num(part)
    for mode in sorted(others, reverse=True):
        part = np.tensordot(part, others[mode], (mode, 0))
    return np.where(unseen, np.nan, part)


def _paint(axes: Axes, matrix: Floats, label: str) -> None:
    sizes = np.abs(matrix[np.isfinite(matrix) & (matrix != 0)])
    top = np.percentile(sizes, 99.5) if sizes.size else 1
    signed = bool((matrix < 0).any())
    colours = colormaps["RdBu_r" if signed else "Reds"].with_extremes(bad="0.75")
    image = axes.imshow(matrix, cmap=colours, vmin=-top * signed, vmax=top, aspect="auto")
    axes.figure.colorbar(image, ax=axes, label=label)


def block(
    result: RecoverResult | PathLike,
    array: Data,
    component: int = 0,
    modes: Sequence[int | str] | None = None,
    *,
    ax: Axes | None = None,
) -> Axes:
    """The entries on a component's support, outlined, beside an even sample of the rest.

    Further modes are summed with the component's weights. The entries are the array's own, less
    the offset, and are not centred or scaled. Missing ones are grey.

    Args:
        array: That the result came from.
        modes: Those down and across. Without it, the two that leave out the most indices.
    """
    found = opened(result, RecoverResult)
    spike = found.components[chosen(component, len(found.components))[0]]
    data = as_array(array)
    is_graph = isinstance(data.values, Hypergraph)
    shape = (data.values.nodes,) * 2 if is_graph else tuple(data.values.shape)
    if shape[0] != found.shape[0] or not (is_graph or shape == found.shape):
        raise InputError(f"the result is for an array of shape {found.shape}, and not {shape}")
    every = range(len(shape))
    check_titles(found.mode_names or (), data.mode_names)
    names = [data.labelling.of_mode(0 if is_graph else mode) for mode in every]
    factors = [
        _in_data(spike.modes[mode % len(spike.modes)], names[mode % len(spike.modes)])
        for mode in every
    ]
    modes = modes_by_title(modes, data.mode_names)
    pair: Any = modes or sorted(
        sorted(every, key=lambda at: len(factors[at].support) - shape[at])[:2]
    )
    if len(pair) != 2 or len(set(pair) & set(every)) != 2:
        raise InputError(f"modes must be two of 0 to {len(shape) - 1}")
    shown = {mode: _shown(factors[mode], shape[mode]) for mode in pair}
    if is_graph:
        matrix, label = _shared_edges(data.values, shown[0][0]), "Weight of the edges with both"
    else:
        kept = [shown[mode][0] if mode in shown else factors[mode].support for mode in every]
        others = {mode: factors[mode].weights for mode in every if mode not in shown}
        matrix = _contracted(data.values, kept, others, found.offset)
        matrix = matrix.T if pair[0] > pair[1] else matrix
        summed = ", ".join(plain(found.mode_title(mode)) for mode in others)
        label = f"Weighted sum over {summed}" if others else "Entry"

    axes = one_axes(ax, 8.5, 7.5)
    _paint(axes, matrix, label)
    (_, height), (_, width) = shown.values()
    axes.add_patch(Rectangle((-0.5, -0.5), width, height, fill=False, linewidth=2, clip_on=False))
    for axis, (mode, (indices, _)) in zip((axes.yaxis, axes.xaxis), shown.items(), strict=True):
        known = dict(zip(factors[mode].support, factors[mode].names or (), strict=False))
        ticks = distinct(
            known.get(at, at) if names[mode] is None else names[mode][at] for at in indices
        )
        axis.set_ticks(range(len(indices)), ticks, fontsize=7, rotation=90 * (axis is axes.xaxis))
        title = "node" if is_graph else plain(found.mode_title(mode))
        axis.set_label_text(f"{title} ({len(indices)} of {shape[mode]:,} shown)")
    axes.set_title(f"Component {component} (outlined), {spike._p()}", loc="left")
    return axes
