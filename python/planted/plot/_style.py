"""What the figures share."""

from collections.abc import Iterable, Sequence
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import LogLocator, NullFormatter, StrMethodFormatter

from planted._core import InputError
from planted._recover_results import name_text

# Okabe and Ito's colours, which colour-blind readers can tell apart.
COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9")
MARKERS = "os^vD<>P*hpXd"

AxesGrid = np.ndarray[Any, np.dtype[Any]]


def plain(name: object, longest: int = 28) -> str:
    """A user's name, short, on one line, and with no dollar sign that could start a formula."""
    text = " ".join(name_text(name).split())
    text = "".join(letter if letter.isprintable() else "?" for letter in text)
    text = text.removesuffix(" 00:00:00")
    if len(text) > longest:
        text = text[: longest - 9] + "\N{HORIZONTAL ELLIPSIS}" + text[-8:]
    return text.replace("$", r"\$")


def distinct(names: Iterable[object]) -> list[str]:
    """Names that are cut no shorter than tells them apart."""
    given = list(names)
    count = len({plain(name, 10_000) for name in given})
    cuts = ([plain(name, longest) for name in given] for longest in (28, 40, 56, 10_000))
    return next(texts for texts in cuts if len(set(texts)) == count)


def one_axes(given: Axes | None, width: float = 7, height: float = 5.5) -> Axes:
    return given or plt.subplots(figsize=(width, height), layout="constrained")[1]


def grid_of_axes(given: object, rows: int, columns: int, size: Sequence[float]) -> AxesGrid:
    """The size is that of one panel, in inches."""
    if given is None:
        inches = (columns * size[0], rows * size[1])
        given = plt.subplots(rows, columns, figsize=inches, layout="constrained")[1]
    grid = np.array(given, dtype=object)
    if grid.size != rows * columns:
        raise InputError(f"this figure needs {rows} by {columns} axes, and {grid.size} were given")
    return grid.reshape(rows, columns)


def logarithmic(axes: Axes, which: str) -> None:
    """Call it after drawing. Ticks are plain numbers, and closer if the range is short."""
    axes.set(**{f"{which}scale": "log"})
    axis = axes.xaxis if which == "x" else axes.yaxis
    low, high = axis.get_view_interval()
    steps = (1,) if high > 1e3 * low else (1, 2, 5) if high > 10 * low else (1, 1.5, 2, 3, 4, 5, 7)
    axis.set_major_locator(LogLocator(subs=steps))
    axis.set_major_formatter(StrMethodFormatter("{x:g}"))
    axis.set_minor_formatter(NullFormatter())
