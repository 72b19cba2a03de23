"""Each component's weights, mode by mode."""

from collections.abc import Iterable
from numbers import Real
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from planted._core import InputError
from planted._documents import Document, opened
from planted._recover_results import Component, Mode, RecoverResult, Spikes
from planted._sparse_pca import SparseComponent, SparsePcaResult
from planted._types import PathLike
from planted.plot._style import COLOURS, AxesGrid, distinct, grid_of_axes, plain

MOST_COMPONENTS = 6
# A numbered mode up to this long, such as a spectrum, shows all its weights in their places.
LONGEST_PROFILE = 500


def _colours(weights: Any) -> list[str]:
    return [COLOURS[int(weight < 0)] for weight in weights]


def _is_numbered(mode: Mode) -> bool:
    return all(isinstance(name, Real) for name in mode.names or ())


def _bars(axes: Axes, mode: Mode, title: str, size: int, most: int) -> None:
    count = len(mode.support)
    shown = mode._heaviest_places(most)
    # The mode's own order may be that of time or dose.
    in_order = len(shown) == size or (mode.names is not None and _is_numbered(mode))
    shown = np.sort(shown) if in_order else shown[np.argsort(-mode.weights[shown])]
    names = mode.names or mode.support
    weights = mode.weights[shown]
    axes.barh(range(len(shown)), weights, color=_colours(weights))
    axes.set_yticks(range(len(shown)), distinct(names[at] for at in shown), fontsize=8)
    axes.set_ylim(len(shown) - 0.4, -0.6)
    axes.axvline(0, color="black", linewidth=0.6)
    kept = f"{count:,} of {size:,}" if count <= most else f"top {most} of {count:,} kept"
    axes.set(xlabel="Weight", ylabel=f"{title} ({kept})")


def _profile(axes: Axes, mode: Mode, title: str, size: int) -> None:
    places = mode.names or mode.support
    axes.vlines(places, 0, mode.weights, colors=_colours(mode.weights), linewidth=1.2)
    axes.axhline(0, color="black", linewidth=0.6)
    if not mode.names:
        axes.set_xlim(-1, size)
    axes.set(xlabel=f"{title} ({len(mode.support):,} of {size:,})", ylabel="Weight")


def _caption(number: int, component: Any) -> str:
    if isinstance(component, SparseComponent):
        proof = "proved optimal" if component.optimal else f"gap {component.gap:.2%}"
        return f"Component {number}\n{component.variance_share:.1%} of the variance, {proof}"
    evidence = f"\n{component._p()}" if isinstance(component, Component) else ""
    return f"Component {number}: strength {component.strength:.4g}{evidence}"


def loadings(
    result: Spikes | SparsePcaResult | PathLike,
    components: int | Iterable[int] | None = None,
    *,
    most: int = 20,
    axes: object = None,
) -> AxesGrid:
    """The weights of `recover` or `sparse_pca`, with their names.

    Args:
        components: Which to draw, from 0. Without it, the first six.
        most: Bars in a panel. They show the heaviest weights.
        axes: To draw on: a row for each component, and a column for each mode.
    """
    found = opened(result, Document)
    if not isinstance(found, Spikes | SparsePcaResult):
        raise InputError(f"a {type(found).__name__} has no loadings")
    listed: list[Any] = found.components if isinstance(found, SparsePcaResult) else found._spikes()
    if not listed:
        grid = grid_of_axes(axes, 1, 1, (5, 2))
        grid[0, 0].set_axis_off()
        grid[0, 0].text(0.5, 0.5, "No component was found.", ha="center", fontsize=12)
        return grid
    numbers = chosen(components, len(listed))
    rows = [getattr(listed[number], "modes", [listed[number]]) for number in numbers]
    bars = min(most, max(len(mode.support) for modes in rows for mode in modes))
    width = 3.9 if len(rows[0]) > 1 else 6
    grid = grid_of_axes(axes, len(rows), len(rows[0]), (width, max(2.4, 1.2 + 0.14 * bars)))
    for panels, number, modes in zip(grid, numbers, rows, strict=True):
        panels[0].set_title(_caption(number, listed[number]), loc="left", fontsize=10)
        for at, (panel, mode) in enumerate(zip(panels, modes, strict=True)):
            title, size = f"mode {at}", found.shape[at]
            if isinstance(found, SparsePcaResult):
                title, size = "variable", found.shape[1]
            elif isinstance(found, RecoverResult):
                title = plain(found.mode_title(at))
            if len(modes) == 1 and title == "mode 0":
                title = "index"
            if len(mode.support) > most and size <= LONGEST_PROFILE and _is_numbered(mode):
                _profile(panel, mode, title, size)
            else:
                _bars(panel, mode, title, size, most)
    if components is None and len(numbers) < len(listed):
        grid[0, 0].figure.suptitle(f"The first {len(numbers)} of {len(listed)} components")
    return grid


def chosen(components: int | Iterable[int] | None, count: int) -> list[int]:
    if components is None:
        return list(range(min(count, MOST_COMPONENTS)))
    numbers = np.atleast_1d(np.array(components)).tolist()
    if not numbers or not all(number in range(count) for number in numbers):
        raise InputError(f"there are {count} components, from 0; {numbers} cannot be drawn")
    return [int(number) for number in numbers]
