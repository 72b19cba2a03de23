"""The findings of `detect` and `sos`."""

import math

import numpy as np
from matplotlib.axes import Axes

from planted._core import InputError
from planted._documents import opened
from planted._recover_results import DetectResult
from planted._types import PathLike
from planted.plot._style import COLOURS, MARKERS, one_axes, plain
from planted.sos import SosResult

MOST_POINTS = 6
MOST_TICKS = 40


def p_values(result: DetectResult | PathLike, *, ax: Axes | None = None) -> Axes:
    """Each test's p-value, and that over all of them, beside the level."""
    found = opened(result, DetectResult)
    axes = one_axes(ax, 7, 3.2)
    outcomes = {test.test: test for test in found.tests} | {"overall": found}
    lengths = [min(abs(one.log_p_value) / math.log(10), 1e9) for one in outcomes.values()]
    bars = axes.barh(list(outcomes), lengths, color=[COLOURS[0]] * len(found.tests) + [COLOURS[4]])
    axes.bar_label(bars, [one._p() for one in outcomes.values()], padding=4, fontsize=8)
    alpha = found.settings["alpha"]
    axes.axvline(-math.log10(alpha), color="k", linestyle="--", label=f"level {alpha:g}")
    axes.set_xlim(0, 1.5 * max(*lengths, -math.log10(alpha)))
    axes.invert_yaxis()
    axes.set(xlabel=r"Evidence, $-\log_{10} p$", ylabel="Test")
    axes.legend(loc="lower right", bbox_to_anchor=(1, 1), frameon=False)
    return axes


def solutions(result: SosResult | PathLike, *, ax: Axes | None = None) -> Axes:
    """The coordinates of the points that `sos` found, or else the pseudoexpectation's means."""
    found = opened(result, SosResult)
    points = {f"solution {at}": point for at, point in enumerate(found.minimizers[:MOST_POINTS])}
    if not points and found.best_point:
        points["best point found"] = found.best_point.coordinates
    if not found.minimizers and found.pseudoexpectation:
        points["pseudoexpectation"] = found.pseudoexpectation(found.problem.variables)
    if not points:
        raise InputError("this result has no point or pseudoexpectation to draw")
    axes = one_axes(ax, 7, 4.5)
    places = np.arange(len(found.variables))
    for at, (label, point) in enumerate(points.items()):
        axes.plot(
            places, point, color=COLOURS[at], marker=MARKERS[at], lw=0.7, mfc="none", label=label
        )
    ticks = places[:: -(-len(places) // MOST_TICKS)]
    names = [plain(found.variables[at]) for at in ticks]
    axes.set_xticks(ticks, names, rotation=90 * (len(ticks) > 10))
    axes.set(xlabel="Variable", ylabel="Value")
    axes.set_title(f"{found.goal.capitalize()}: {found._finding()}", loc="left", fontsize=10)
    axes.legend()
    return axes
