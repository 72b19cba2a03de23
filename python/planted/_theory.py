"""What can be found at what cost, by theory and by experiment."""

from collections import defaultdict
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any, Literal

import numpy as np

from planted import _core
from planted._documents import Record, Result, brief
from planted._types import Contraction, PathLike, Prior, ShowProgress

if TYPE_CHECKING:
    import pandas as pd


class FanoBound(Record):
    snr_50: float
    snr_90: float
    success: float | None


class LowDegreeBound(Record):
    degree: int
    log_advantage: float | None
    threshold: float
    theorem_3_restored: float | None


class Forecast(Record):
    """Brute force at one t: the strengths predicted to succeed 50% and 90% of the time."""

    t: int
    snr_50: float
    snr_90: float
    snr_90_any_sign: float
    success: float | None
    checked: bool
    seconds: float
    log10_seconds: float
    log10_candidates: float
    theorem_1: dict[str, float]
    theorem_2: dict[str, float] | None
    _shown = ("t", "snr_50", "snr_90", "success", "seconds")


class LimitsResult(Result, format="planted.limits"):
    """Strengths are over the noise's deviation."""

    information_limit: float
    fano: FanoBound
    low_degree: LowDegreeBound
    brute_force: list[Forecast]
    cheapest_t: int | None
    memory: dict[str, Any]

    def __repr__(self) -> str:
        sizes = (f"{name} = {self.settings[name]}" for name in ("n", "order", "k"))
        return "\n  ".join(
            [
                self._heading(*sizes),
                f"information limit {self.information_limit:.4g}; Fano's {self.fano.snr_50:.4g}; "
                f"degree {self.low_degree.degree} threshold {self.low_degree.threshold:.4g}",
                *map(repr, self.brute_force),
            ]
        )


class Estimate(Record):
    """With a 95% interval. An end that lies beyond the grid is None."""

    value: float
    low: float | None
    high: float | None


class SweepCell(Record):
    parameters: dict[str, Any]
    trials: int
    successes: int
    timed_out: int
    rate: Estimate
    medians: dict[str, float | None]


class SweepThreshold(Record):
    parameters: dict[str, Any]
    at_50: Estimate | None
    at_90: Estimate | None


class SweepRefusal(Record):
    reason: str
    trials: int


def varying_values(points: Iterable[dict[str, Any]]) -> dict[str, set[Any]]:
    values = defaultdict(set)
    for parameters in points:
        for name, value in parameters.items():
            values[name].add(value)
    return {name: taken for name, taken in values.items() if len(taken) > 1}


class SweepResult(Result, format="planted.sweep"):
    """A cell for each method at each point of the grid, and thresholds along `signal`."""

    trials: dict[str, int]
    signal: str
    cells: list[SweepCell]
    thresholds: list[SweepThreshold]
    refusals: list[SweepRefusal]

    def varying(self) -> list[str]:
        """The parameters that take several values."""
        return list(varying_values(cell.parameters for cell in self.cells))

    def to_frame(self) -> "pd.DataFrame":
        """A row for each cell: its parameters, rate of success and median outcomes."""
        import pandas as pd

        return pd.DataFrame(
            cell.parameters
            | {"trials": cell.trials, "successes": cell.successes, "rate": cell.rate.value}
            | cell.medians
            for cell in self.cells
        )

    def __repr__(self) -> str:
        done = self.trials["resumed"] + self.trials["added"]
        lines = [self._heading(f"{done} trials", f"{len(self.cells)} cells")]
        varying = self.varying()
        for curve in self.thresholds[:20]:
            told = [
                f"{name} = {value}" for name, value in curve.parameters.items() if name in varying
            ]
            crossing = f"50% at {self.signal} {brief(curve.at_50.value)}" if curve.at_50 else None
            lines.append(", ".join([*told, crossing or "50% is not crossed"]))
        lines += [f"{one.trials} trials left out: {one.reason}" for one in self.refusals]
        return "\n  ".join(lines)


def limits(
    n: int | float,
    order: int,
    k: int | float,
    *,
    snr: float | None = None,
    degree: int | None = None,
    prior: Prior | None = None,
    contraction: Contraction | None = None,
    split: bool | None = None,
    flatness: float | None = None,
    spikes: int | None = None,
    ratio: float | None = None,
    threads: int | None = None,
    time_limit: float | None = None,
    progress: ShowProgress = None,
) -> LimitsResult:
    """Says how strong a spike with k non-zeros must be in a cube of side n, and what it costs.

    >>> result = planted.limits(n=200, order=3, k=12)
    >>> result.information_limit < result.brute_force[0].snr_50
    True

    Args:
        snr: A strength over sigma, to name the t that finds it.
        degree: Of the low-degree polynomials.
        prior: Exactly k non-zeros, or each entry with chance k / n.
        flatness: Weights are within this factor of flat.
        spikes: How many, with disjoint supports.
        ratio: The strongest spike over the weakest.

    The other arguments are those of `recover`.
    """
    return LimitsResult(_core.limits(locals()))


def _grid_text(values: object, separator: str = ",") -> str:
    if isinstance(values, bool | np.bool_):
        return "yes" if values else "no"
    if isinstance(values, Iterable) and not isinstance(values, str):
        return separator.join(_grid_text(value, "x") for value in values)
    return str(values)


def sweep(
    kind: Literal["tensor", "mixture"],
    *,
    rows: PathLike | None = None,
    trials: int | None = None,
    success: str | None = None,
    trial_time_limit: float | None = None,
    seed: int | None = None,
    threads: int | None = None,
    time_limit: float | None = None,
    progress: ShowProgress = None,
    **parameters: object,
) -> SweepResult:
    """Runs methods on simulated data, over a grid of settings.

    >>> result = planted.sweep("tensor", n=20, k=3, strength=[1, 40], trials=4)
    >>> [cell.successes for cell in result.cells]
    [0, 4]

    Args:
        kind: Spikes for the methods of `recover`, or mixtures for those of `cluster`.
        rows: A CSV file that gets a row for each trial. Trials that it holds are not run again.
        trials: Instances at each point of the grid.
        success: What counts as one, such as "overlap>=0.9".
        trial_time_limit: Seconds, after which a method gives its best so far.
        parameters: Those of `planted sweep KIND --help`. Each is a value, a list, or a range such
            as "8:64:x2". Sizes per mode are tuples within the list: n=[(400, 100, 50)].

    The other arguments are those of `recover`.
    """
    import tempfile

    grid = {name: _grid_text(values) for name, values in parameters.items() if values is not None}
    with tempfile.TemporaryDirectory() as folder:
        return SweepResult(_core.sweep(locals() | {"rows": rows or f"{folder}/rows.csv"}))
