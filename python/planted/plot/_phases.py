"""How strong a signal must be, by experiment and by theory."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cache
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from planted import _theory
from planted._core import InputError
from planted._documents import opened
from planted._theory import Estimate, LimitsResult, SweepResult, varying_values
from planted._types import PathLike
from planted.plot._style import COLOURS, MARKERS, AxesGrid, grid_of_axes, logarithmic, one_axes

Sweeps = SweepResult | PathLike | Iterable[SweepResult | PathLike]
Parameters = dict[str, Any]
# A curve's points: the parameters at each, and what was measured there.
Curve = list[tuple[Parameters, Estimate | None]]

SIZES = ("n", "order", "k")
DASHES = ("-", "--", ":")
# Each of these tells methods apart more than it is an axis.
OF_METHODS = ("method", "t", "split", "contraction", "moment")


def _limits_in(result: LimitsResult) -> dict[str, float]:
    return {
        "information limit (asymptotic)": result.information_limit,
        "Fano's bound": result.fano.snr_50,
        "low-degree threshold": result.low_degree.threshold,
    }


@cache
def _limits_for(n: int, order: int, k: int) -> dict[str, float]:
    return _limits_in(_theory.limits(n, order, k))


def _limits_at(parameters: Parameters) -> dict[str, float]:
    """They are known for the symmetric model alone."""
    sizes = [parameters.get(name, 3 if name == "order" else None) for name in SIZES]
    is_symmetric = parameters.get("model") in ("auto", "symmetric")
    return _limits_for(*sizes) if is_symmetric and all(type(one) is int for one in sizes) else {}


def _opened(sweeps: Sweeps) -> list[SweepResult]:
    several = isinstance(sweeps, Iterable) and not isinstance(sweeps, str)
    return [opened(one, SweepResult) for one in (sweeps if several else [sweeps])]  # type: ignore[union-attr]


def phase_parameter(sweeps: Sequence[SweepResult]) -> str | None:
    """The numeric parameter that thresholds are best drawn against, if any varies."""
    varying = varying_values(one.parameters for sweep in sweeps for one in sweep.thresholds)
    numeric = [name for name, taken in varying.items() if not any(type(v) is str for v in taken)]
    ranked = sorted(set(numeric) - set(OF_METHODS), key=lambda name: (name != "k", name))
    return max(ranked, key=lambda name: len(varying[name]), default=None)


def _panels(points: Curve, x: str) -> dict[str, dict[str, Curve]]:
    """Sizes that vary get panels, since the limits depend on them, and the rest get curves."""
    varying = [name for name in varying_values(parameters for parameters, _ in points) if name != x]
    panels: dict[str, dict[str, Curve]] = defaultdict(lambda: defaultdict(list))
    for parameters, measured in points:
        sizes = [name for name in (*SIZES, "d") if name != x and name in parameters]
        told = [name for name in varying if name in parameters and name not in [*sizes, "method"]]
        title = ", ".join(f"{name} = {parameters[name]}" for name in sizes)
        label = [parameters["method"], *(f"{name} = {parameters[name]}" for name in told)]
        panels[title][", ".join(label)].append((parameters, measured))
    return panels


def _mark_open_ends(axes: Axes, x: float, estimate: Sequence[float], colour: str) -> None:
    value, *ends = estimate
    for end, length in zip(ends, (-22, 22), strict=True):
        if np.isnan(end) and not np.isnan(value):
            arrow = {"arrowstyle": "<-", "color": colour, "linewidth": 0.7}
            axes.annotate("", (x, value), (0, length), textcoords="offset points", arrowprops=arrow)


def _draw_curves(points: Curve, x: str, given: object) -> list[tuple[Axes, list[Parameters]]]:
    if not points or not all(
        isinstance(parameters.get(x), int | float) for parameters, _ in points
    ):
        raise InputError(f"the sweep has nothing to draw against {x}")
    panels = _panels(points, x)
    columns = 2 if len(panels) == 4 else min(len(panels), 3)
    rows = -(-len(panels) // columns)
    if given is not None:
        rows, columns = 1, len(panels)
    grid = grid_of_axes(given, rows, columns, (8, 5.5) if len(panels) == 1 else (5.5, 4.5))
    labels = list(dict.fromkeys(label for curves in panels.values() for label in curves))
    drawn = []
    for axes, (title, curves) in zip(grid.flat, panels.items(), strict=False):
        for label, curve in curves.items():
            curve.sort(key=lambda point: point[0][x])
            ends = [(one.value, one.low, one.high) if one else [None] * 3 for _, one in curve]
            value, low, high = np.array(ends, dtype=float).T
            at = labels.index(label)
            axes.errorbar(
                [parameters[x] for parameters, _ in curve],
                value,
                np.nan_to_num(np.abs([value - low, high - value])),
                color=COLOURS[at % len(COLOURS)],
                marker=MARKERS[at % len(MARKERS)],
                markerfacecolor="none",
                linewidth=1.2,
                elinewidth=0.7,
                label=label if np.isfinite(value).any() else f"{label} (not crossed)",
            )
            for (parameters, _), *point in zip(curve, value, low, high, strict=True):
                _mark_open_ends(axes, parameters[x], point, COLOURS[at % len(COLOURS)])
        axes.set(title=title, xlabel=x)
        places = {parameters[x]: parameters for curve in curves.values() for parameters, _ in curve}
        drawn.append((axes, [places[place] for place in sorted(places)]))
    for unused in grid.flat[len(panels) :]:
        unused.set_axis_off()
    return drawn


def _finished(drawn: Sequence[Axes], shares_figure: bool) -> AxesGrid:
    keys = {
        label: handle
        for axes in drawn
        for handle, label in zip(*axes.get_legend_handles_labels(), strict=True)
    }
    if shares_figure:
        drawn[0].legend(keys.values(), keys, fontsize=8)
    else:
        columns = 3 if len(drawn) == 1 else 5
        drawn[0].figure.legend(keys.values(), keys, loc="outside lower center", ncols=columns)
    return np.array(drawn, dtype=object)


def phase(sweeps: Sweeps, x: str | None = None, *, axes: object = None) -> AxesGrid:
    """A phase diagram: the signal at which each method succeeds half the time, with the limits.

    Bars are 95% intervals, with an arrow for an end beyond the grid. The limits
    are drawn for the symmetric model of a tensor.

    Args:
        sweeps: One result of `sweep`, or several.
        x: The parameter across. Without it, the one with the most values.
        axes: To draw on: one for each size of the data.
    """
    results = _opened(sweeps)
    x = x or phase_parameter(results)
    if x is None:
        raise InputError("a phase diagram needs a second parameter that varies; draw `success`")
    points: Curve = [(one.parameters, one.at_50) for sweep in results for one in sweep.thresholds]
    drawn = _draw_curves(points, x, axes)
    for panel, places in drawn:
        across = [parameters[x] for parameters in places]
        known = list(map(_limits_at, places))
        for name, dashes in zip(known[0], DASHES, strict=False):
            heights = [one.get(name, 0) or np.nan for one in known]
            panel.plot(across, heights, "k" + dashes, linewidth=1, label=name)
        if any(np.isfinite(np.asarray(line.get_ydata(), float)).any() for line in panel.lines):
            logarithmic(panel, "y")
        if across[0] > 0:
            logarithmic(panel, "x")
        if len(across) <= 10:
            panel.set_xticks(across)
        panel.set_ylabel(f"{results[0].signal.capitalize()} for 50% success")
    return _finished([panel for panel, _ in drawn], axes is not None)


def success(sweeps: Sweeps, *, axes: object = None) -> AxesGrid:
    """Each method's rate of success against the signal, with the limits. See `phase`."""
    results = _opened(sweeps)
    signal = results[0].signal
    points: Curve = [(cell.parameters, cell.rate) for sweep in results for cell in sweep.cells]
    drawn = _draw_curves(points, signal, axes)
    for panel, places in drawn:
        for (name, limit), dashes in zip(_limits_at(places[0]).items(), DASHES, strict=False):
            if limit > 0:
                panel.axvline(limit, color="k", linestyle=dashes, linewidth=1, label=name)
        if places[0][signal] > 0:
            logarithmic(panel, "x")
        rule = results[0].settings["success"]
        panel.set(xlabel=signal.capitalize(), ylabel=f"Rate of {rule}", ylim=(-0.03, 1.03))
    return _finished([panel for panel, _ in drawn], axes is not None)


def limits(result: LimitsResult | PathLike, *, ax: Axes | None = None) -> Axes:
    """The strength that brute force is predicted to need at each t, with the limits."""
    found = opened(result, LimitsResult)
    axes = one_axes(ax)
    sizes = [row.t for row in found.brute_force]
    for at, percent in enumerate((50, 90)):
        strengths = [getattr(row, f"snr_{percent}") for row in found.brute_force]
        label = f"brute force, {percent}% success"
        axes.plot(sizes, strengths, color=COLOURS[at], marker=MARKERS[at], label=label)
    for (name, limit), dashes in zip(_limits_in(found).items(), DASHES, strict=True):
        if 0 < limit < 1e300:
            axes.axhline(limit, color="k", linestyle=dashes, linewidth=1, label=name)
    if found.settings["snr"]:
        axes.axhline(
            found.settings["snr"], color=COLOURS[2], linestyle="-.", label="given strength"
        )
    logarithmic(axes, "x")
    logarithmic(axes, "y")
    if len(sizes) <= 12:
        axes.set_xticks(sizes)
    title = ", ".join(f"{name} = {found.settings[name]:,}" for name in SIZES)
    axes.set(xlabel="Size t of the vectors searched", ylabel="Strength over the noise", title=title)
    axes.legend()
    return axes
