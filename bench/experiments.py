"""The claims of the two sources, tried with `planted sweep` (docs/experiments.md)."""

import argparse
import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from processes import BUILD
from tables import joined, table

import planted

Rows = Iterator[Sequence[object]]

# Strengths come from one list, so that methods whose thresholds are near share their instances.
STRENGTHS = [float(f"{2 ** (step / 6):.4g}") for step in range(6, 80)]
SIZES = (1, 2, 3, 4)
PUBLISHED = {"method": "brute-force", "contraction": "last"}
ANY_ORDER = ("spectral", "partial-trace", "diagonal-thresholding", "entrywise-thresholding")


def print_table(title: str, columns: Sequence[str], rows: Rows) -> None:
    print(f"\n### {title}\n\n{table(columns, rows)}", flush=True)


@dataclass
class Threshold:
    """The strength at which half of the trials succeed, with its 95% interval."""

    value: float = math.nan
    low: float = math.nan
    high: float = math.nan
    sweep: planted.SweepResult | None = None

    def __str__(self) -> str:
        if math.isnan(self.value):
            return "none"
        return f"{self.value:.1f} ({self.low:.1f}-{self.high:.1f})"


@dataclass
class Laboratory:
    rows: Path
    trials: int
    seed: int

    def sweep(self, model: Any, **grid: Any) -> planted.SweepResult:
        fixed: dict[str, Any] = {"trials": self.trials, "seed": self.seed, "rows": self.rows}
        return planted.sweep(model, **(fixed | grid))

    def rate(self, **grid: object) -> float:
        return self.sweep("tensor", **grid).cells[0].rate.value

    def threshold(self, **grid: object) -> Threshold:
        """A few trials find roughly where it is, and all of them are then run around there."""
        low, high = 0, len(STRENGTHS) - 1
        while high - low > 2:
            middle = (low + high) // 2
            if self.rate(strength=STRENGTHS[middle], trials=5, **grid) < 0.5:
                low = middle
            else:
                high = middle
        for reach in (3, 8):
            around = STRENGTHS[max(0, low + 1 - reach) : high + reach]
            sweep = self.sweep("tensor", strength=around, **grid)
            found = sweep.thresholds[0].at_50
            if found and found.low and found.high:
                return Threshold(found.value, found.low, found.high, sweep)
        return Threshold()


def exponents(points: Sequence[Sequence[float]]) -> list[float]:
    """Fits the last column as a product of powers of the others."""
    logs = np.log(points)
    design = np.column_stack([logs[:, :-1], np.ones(len(logs))])
    return [float(power) for power in np.linalg.lstsq(design, logs[:, -1])[0][:-1]]


def scaling(lab: Laboratory) -> None:
    powers = []

    def rows() -> Rows:
        for order, n, ks in ((2, 100, (4, 8, 16)), (3, 48, (4, 8, 16)), (4, 20, (4, 6, 9))):
            points = []
            for k in ks:
                found = {t: lab.threshold(n=n, order=order, k=k, t=t, **PUBLISHED) for t in SIZES}
                points += [(k, t, found[t].value) for t in SIZES]
                ratios = [found[t].value / (t**0.5 * (k / t) ** (order / 2)) for t in SIZES]
                yield order, n, k, *found.values(), joined([f"{r:.1f}" for r in ratios], " / ")
            of_k, of_t = exponents(points)
            powers.append((order, f"{of_k:.2f}", order / 2, f"{of_t:.2f}", (1 - order) / 2))

    columns = ["p", "n", "k", *(f"t = {t}" for t in SIZES), "Over sqrt(t) (k/t)^(p/2)"]
    print_table("Strength needed", columns, rows())
    print_table("Fitted powers", ["p", "Of k", "Theory", "Of t", "Theory"], iter(powers))


def spikes(lab: Laboratory) -> None:
    counts = (1, 2, 4, 8, 16)

    def rows() -> Rows:
        for order, n, t in ((2, 200, 1), (2, 200, 2), (3, 70, 2)):
            grid = {"n": n, "order": order, "k": 4, "t": t} | PUBLISHED
            found = [lab.threshold(spikes=count, **grid) for count in counts]
            yield order, n, t, *found, f"{found[-1].value / found[0].value:.2f}"

    columns = ["p", "n", "t", *(f"r = {count}" for count in counts), "Growth"]
    print_table("Strength needed for all of r spikes, at k = 4", columns, rows())


def gap(lab: Laboratory) -> None:
    grid = {"n": 40, "order": 3, "k": 8, "spikes": 2} | PUBLISHED
    ratios = (1, 2, 4, 8, 16, 32)
    print_table(
        "Success when the stronger of two spikes has strength 320, by their ratio",
        ["t", *map(str, ratios)],
        (
            (t, *(f"{lab.rate(strength=320 / r, ratio=r, t=t, **grid):.0%}" for r in ratios))
            for t in SIZES
        ),
    )
    print_table(
        "Strength that the weaker needs, by the ratio",
        ["t", "1", "10", "1000"],
        ((t, *(lab.threshold(ratio=r, t=t, **grid) for r in (1, 10, 1000))) for t in SIZES),
    )


def flatness(lab: Laboratory) -> None:
    grid = {"n": 40, "order": 3, "k": 8} | PUBLISHED
    levels = (1, 1.5, 2, 3, 5)

    def rows() -> Rows:
        for t in SIZES:
            found = [lab.threshold(flatness=level, t=t, **grid) for level in levels]
            points = [(level, at.value) for level, at in zip(levels, found, strict=True)]
            yield t, *found, f"{exponents(points)[0]:.2f}"

    columns = ["t", *(f"A = {level}" for level in levels)]
    print_table(
        "Success at strength 50",
        columns,
        (
            (t, *(f"{lab.rate(strength=50, flatness=a, t=t, **grid):.0%}" for a in levels))
            for t in SIZES
        ),
    )
    print_table("Strength needed", [*columns, "Power of A"], rows())


def phase_panel(lab: Laboratory, order: int, n: int, ks: Sequence[int]) -> list[Threshold]:
    names = ["beam", "power", "sos", *ANY_ORDER]
    names += {2: ["covariance-thresholding", "sdp"], 4: ["unfolding"]}.get(order, [])
    methods: dict[str, dict[str, object]] = {name: {"method": name} for name in names}
    methods |= {f"brute-force, t = {t}": {"method": "brute-force", "t": t} for t in (1, 2, 3)}
    limits = [planted.limits(n, order, k) for k in ks]
    curves = {
        name: [lab.threshold(n=n, order=order, k=k, **method) for k in ks]
        for name, method in methods.items()
    }
    lines = {
        "Fano": [known.fano.snr_50 for known in limits],
        "All or nothing": [known.information_limit for known in limits],
        f"Low degree ({limits[0].low_degree.degree})": [one.low_degree.threshold for one in limits],
    } | {name: [one.value for one in curve] for name, curve in curves.items()}
    rows = ((name, *(f"{value:.1f}" for value in values)) for name, values in lines.items())
    print_table(f"Order {order}, n = {n}", ["Strength", *(f"k = {k}" for k in ks)], rows)
    return [one for curve in curves.values() for one in curve]


def phase(lab: Laboratory) -> None:
    sizes = ((2, 64), (3, 40), (4, 16))
    found = [one for order, n in sizes for one in phase_panel(lab, order, n, (3, 5, 8, 12))]
    figure = planted.plot.phase([one.sweep for one in found if one.sweep], "k")[0].figure
    figure.savefig(lab.rows.with_suffix(".png"), dpi=90)
    print(f"\nThe figure is {lab.rows.with_suffix('.png')}.")


def certificate(lab: Laboratory) -> None:
    outcomes = ["epsilon_2", "epsilon_4", "epsilon_6", "epsilon_8", "epsilon", "error"]
    for k in (2, 5):
        grid = {"n": 5000 * k, "d": k, "k": k, "separation": "4:10,12", "rivals": "common"}
        cells = lab.sweep("mixture", **grid).cells
        medians: dict[int, Any] = {cell.parameters["separation"]: cell.medians for cell in cells}
        rows: list[Sequence[object]] = [
            (separation, *(f"{100 * found[name]:.3g}" for name in outcomes))
            for separation, found in medians.items()
        ]
        powers = []
        for name in outcomes[:4]:
            # Vacuous bounds and those of zero follow no power.
            points = [(at, found[name]) for at, found in medians.items() if 0 < found[name] < 0.25]
            powers.append(f"{exponents(points)[0]:.1f}")
        rows.append(("Fitted power", *powers, "", ""))
        columns = ["Separation", "t = 2", "t = 4", "t = 6", "t = 8", "All", "Mislabelled"]
        print_table(f"Median epsilon in %, for {k} clusters", columns, iter(rows))


def main() -> None:
    known = {run.__name__: run for run in (scaling, spikes, gap, flatness, phase, certificate)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("experiment", choices=known)
    parser.add_argument("--trials", type=int, default=30, help="at each point")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--folder", type=Path, default=BUILD.parent / "experiments")
    arguments = parser.parse_args()
    arguments.folder.mkdir(parents=True, exist_ok=True)
    rows = arguments.folder / f"{arguments.experiment}.csv"
    print(f"Trials are kept in {rows}, and not run again.")
    known[arguments.experiment](Laboratory(rows, arguments.trials, arguments.seed))


if __name__ == "__main__":
    main()
