"""What `recover` and `detect` return."""

import math
from typing import TYPE_CHECKING, Any, Literal

import numpy as np

from planted._documents import Record, Result, brief
from planted._types import Floats, Integers

if TYPE_CHECKING:
    import pandas as pd


def name_text(name: object) -> str:
    return f"{name:.7g}" if isinstance(name, float) else str(name)


class Mode(Record):
    """A sparse unit vector. `names` are the data's own labels of the support, if it has any."""

    support: Integers
    weights: Floats
    names: list[Any] | None

    def _heaviest_places(self, most: int) -> Integers:
        return np.argsort(-np.abs(self.weights), kind="stable")[:most]

    def heaviest(self, most: int) -> list[tuple[Any, float]]:
        """The names, or else the indices, with the largest weights."""
        names = self.names or self.support.tolist()
        return [(names[at], float(self.weights[at])) for at in self._heaviest_places(most)]

    def _line(self, most: int = 8) -> str:
        entries = [f"{name_text(name)} ({weight:+.2f})" for name, weight in self.heaviest(most)]
        rest = len(self.support) - most
        return ", ".join(entries) + (f" and {rest} more" if rest > 0 else "")


class Spike(Record):
    """`strength` times the outer product of `modes`. The symmetric model has only one."""

    strength: float
    modes: list[Mode]


class Significance(Record):
    p_value: float
    log_p_value: float
    null: Literal["gaussian", "ranks", "degrees"]
    p_value_is: Literal["proved", "calibrated"]

    def _p(self) -> str:
        if self.p_value_is is None:
            return "no p-value"  # The first releases' documents have none.
        exponent = max(self.log_p_value if self.log_p_value is not None else -1e9, -1e9)
        exponent /= math.log(10)
        value = f"< 1e{math.ceil(exponent)}" if exponent < -99 else f"= {self.p_value:.2g}"
        return f"p {value} ({self.p_value_is})"


class Search(Record):
    """Brute force's maximiser. The general model has a list of each field per mode."""

    support: list[Any]
    signs: list[Any]
    names: list[Any] | None
    value: float
    exact: bool
    log10_candidates: float


class Component(Spike, Significance):
    k: list[int]
    variance_share: float
    search: Search | None
    upper_bound: float | None
    _shown = ("strength", "p_value", "variance_share", "modes")


class SpikeScore(Record):
    component: int | None
    exact: bool
    overlap: float
    correlation: float


class Score(Record):
    """How well what was planted has been found."""

    exact: bool
    spikes: list[SpikeScore]


class Spikes(Result):
    shape: tuple[int, ...]

    def _spikes(self) -> list[Any]:
        return self.components  # type: ignore[attr-defined, no-any-return]

    @property
    def strengths(self) -> Floats:
        return np.array([spike.strength for spike in self._spikes()], dtype=float)

    @property
    def factors(self) -> list[Floats]:
        """For each mode, a dense matrix with a column for each component."""
        factors = [np.zeros((size, len(self._spikes()))) for size in self.shape]
        for column, spike in enumerate(self._spikes()):
            for at, factor in enumerate(factors):
                mode = spike.modes[at % len(spike.modes)]
                factor[mode.support, column] = mode.weights
        return list(factors)

    def to_cp(self) -> Any:
        """TensorLy's CPTensor of the components. Add any `offset` to rebuild the array."""
        import tensorly

        factors = [tensorly.tensor(factor) for factor in self.factors]
        return tensorly.cp_tensor.CPTensor((tensorly.tensor(self.strengths), factors))


class Truth(Spikes, format="planted.truth"):
    """What a simulation planted."""

    components: list[Spike]
    _shown = ("shape", "components")


class RecoverResult(Spikes, format="planted.recover"):
    """The components that were found. `next` is the best candidate that was left out."""

    components: list[Component]
    mode_names: list[Any] | None
    chosen: dict[str, bool]
    sigma: float
    offset: float
    missing: int
    diagonal_ignored: bool
    structured: bool
    robust_fit: bool
    ending: Literal["count", "not_significant", "explained", "minor", "limit", "stopped"]
    next: Significance | None
    score: Score | None

    def _restore_names(self, fields: dict[str, Any]) -> None:
        for component in fields["components"]:
            for at, mode in enumerate(component["modes"]):
                if (names := self._labelling.of_mode(at)) is not None:
                    mode["names"] = [names[index] for index in mode["support"]]

    def mode_title(self, mode: int) -> str:
        """What the data calls the mode, or else "mode 0" and so on."""
        titles = self.mode_names or []
        return str(titles[mode]) if mode < len(titles) and titles[mode] else f"mode {mode}"

    def to_frame(self) -> "pd.DataFrame":
        """A row for each weight: its component, mode, index and name."""
        import pandas as pd

        rows = [
            (number, self.mode_title(at), index, name, weight)
            for number, component in enumerate(self.components)
            for at, mode in enumerate(component.modes)
            for index, name, weight in zip(
                mode.support, mode.names or mode.support, mode.weights, strict=True
            )
        ]
        return pd.DataFrame(rows, columns=["component", "mode", "index", "name", "weight"])

    def __repr__(self) -> str:
        count = len(self.components)
        lines = [
            self._heading(
                " x ".join(map(str, self.shape)),
                f"{self.settings['model']} model",
                f"{count} component{'s' * (count != 1)}",
            )
        ]
        for number, component in enumerate(self.components):
            share = component.variance_share
            lines.append(
                f"  component {number}: strength {component.strength:.4g}, {component._p()}"
                + (f", {100 * share:.3g}% of the variance" if share is not None else "")
            )
            for at, mode in enumerate(component.modes):
                title = self.mode_title(at) if len(component.modes) > 1 else "every mode"
                lines.append(f"    {title}: {mode._line()}")
        if self.ending == "not_significant" and self.next:
            lines.append(f"  the best candidate that is left out has {self.next._p()}")
        elif self.ending in ("minor", "limit"):
            lines.append("  what is left may not be noise; give `components` to list more")
        return "\n".join(lines)


class TestOutcome(Significance):
    test: str
    statistic: float
    snr: float | None
    log_advantage: float | None
    vectors: int | None
    exact: bool | None


class SkippedTest(Record):
    test: str
    reason: str


class DetectResult(Result, Significance, format="planted.detect"):
    """The p-value is over all the tests."""

    shape: tuple[int, ...]
    detected: bool
    tests: list[TestOutcome]
    skipped: list[SkippedTest]

    def __repr__(self) -> str:
        lines = [self._heading("detected" if self.detected else "nothing detected", self._p())]
        lines += [f"  {one.test}: {brief(one.statistic)}, {one._p()}" for one in self.tests]
        lines += [f"  {one.test}: not used; {one.reason}" for one in self.skipped]
        return "\n".join(lines)
