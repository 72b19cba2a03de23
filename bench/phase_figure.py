"""The phase diagram of the experiments."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from matplotlib.figure import Figure
from matplotlib.ticker import NullFormatter, ScalarFormatter

# Okabe and Ito's colours, which colour-blind readers can tell apart. Markers tell the rest.
COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9")
MARKERS = "osx^vD<>P*hpX"


@dataclass
class Panel:
    title: str
    ks: Sequence[int]
    limits: dict[str, list[float]]
    methods: dict[str, list[float]]


def draw_phases(panels: Sequence[Panel], path: Path) -> None:
    figure = Figure(figsize=(12, 6), layout="constrained")
    names = sorted({name for panel in panels for name in panel.methods})
    legend = {}
    for place, panel in enumerate(panels):
        axes = figure.add_subplot(1, len(panels), place + 1, xscale="log", yscale="log")
        for (name, values), dashes in zip(panel.limits.items(), ("-", "--", ":"), strict=True):
            legend[name.split(" (")[0]] = axes.plot(panel.ks, values, "k" + dashes)[0]
        for name, values in panel.methods.items():
            at = names.index(name)
            colour, marker = COLOURS[at % len(COLOURS)], MARKERS[at % len(MARKERS)]
            legend[name] = axes.plot(
                panel.ks, values, color=colour, marker=marker, mfc="none", lw=1
            )[0]
        axes.set(title=panel.title, xlabel="Sparsity k", xticks=panel.ks)
        for axis in (axes.xaxis, axes.yaxis):
            axis.set_major_formatter(ScalarFormatter())
            axis.set_minor_formatter(NullFormatter())
        low, high = axes.get_ylim()
        axes.set_yticks([at for at in (2, 5, 10, 20, 50, 100, 200, 500, 1000) if low < at < high])
    figure.supylabel("Strength at which half of the trials find the exact support")
    figure.legend(legend.values(), legend.keys(), loc="outside lower center", ncols=6)
    figure.savefig(path, dpi=90)
    print(f"\nThe figure is {path}.")
