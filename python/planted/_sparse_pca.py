"""Sparse principal components of a table."""

from typing import TYPE_CHECKING, Any

from planted import _core
from planted._data import Names
from planted._documents import Result
from planted._inputs import as_table
from planted._recover import report_of_truth
from planted._recover_results import Mode, Score, Truth
from planted._running import run
from planted._types import Counts, Data, Floats, Integers, PathLike, ShowProgress

if TYPE_CHECKING:
    import pandas as pd


class SparseComponent(Mode):
    """No k variables add more than `upper_bound` to the components before it."""

    variance: float
    upper_bound: float
    optimal: bool
    gap: float
    variance_share: float
    raw_variance: float
    nodes: int
    positions: Integers | None
    means: Floats | None
    scales: Floats | None
    _shown = ("variance", "upper_bound", "optimal", "support", "names", "weights")


class SparsePcaResult(Result, format="planted.sparse-pca"):
    """The components, in the order found."""

    shape: tuple[int, ...]
    components: list[SparseComponent]
    total_variance: float
    missing: int
    constant: int
    score: Score | None

    def _restore_names(self, fields: dict[str, Any]) -> None:
        if (names := self._labelling.of_mode(-1)) is not None:
            for component in fields["components"]:
                component["names"] = [names[index] for index in component["support"]]

    @property
    def scores(self) -> Floats:
        """Samples by components."""
        scores: Floats = self._array("scores", "ask `sparse_pca` for them, with scores=True")
        return scores

    @property
    def row_names(self) -> Names:
        """The table's own, if it has any."""
        return self._labelling.of_mode(0)

    @property
    def means(self) -> Floats:
        """Of every variable. A covariance has none."""
        means: Floats = self._array("means", "a document holds only those of the components")
        return means

    @property
    def scales(self) -> Floats:
        """What every variable of a table of samples was divided by."""
        scales: Floats = self._array("scales", "a document holds only those of the components")
        return scales

    def to_frame(self) -> "pd.DataFrame":
        """A row for each weight: its component, index and name."""
        import pandas as pd

        rows = [
            (number, *entry)
            for number, one in enumerate(self.components)
            for entry in zip(one.support, one.names or one.support, one.weights, strict=True)
        ]
        return pd.DataFrame(rows, columns=["component", "index", "name", "weight"])

    def __repr__(self) -> str:
        explained = sum(component.variance_share for component in self.components)
        size = " x ".join(map(str, self.shape))
        lines = [self._heading(size, f"{100 * explained:.3g}% of the variance")]
        for number, one in enumerate(self.components):
            proof = "proved optimal" if one.optimal else f"not proved optimal, gap {one.gap:.2%}"
            lines += [f"  component {number}: variance {one.variance:.6g}, {proof}"]
            lines += [f"    {one._line()}"]
        return "\n".join(lines)


def sparse_pca(
    table: Data,
    k: Counts,
    *,
    components: int | None = None,
    covariance: bool | None = None,
    scale: bool | None = None,
    scores: bool | None = None,
    nodes: int | None = None,
    tolerance: float | None = None,
    truth: Truth | PathLike | None = None,
    seed: int | None = None,
    threads: int | None = None,
    time_limit: float | None = None,
    progress: ShowProgress = None,
) -> SparsePcaResult:
    """Finds the k variables that explain the most variance, with a proof or a gap.

    >>> samples, truth = planted.simulate_samples(n=300, d=50, k=4, strength=3)
    >>> result = planted.sparse_pca(samples, k=4, truth=truth)
    >>> result.components[0].optimal, result.score.exact
    (True, True)

    Args:
        table: A row for each sample, with NaN for a missing cell: an array, a DataFrame or a file.
        k: Variables in every component, or in each: (5, 3).
        components: How many, if not one for each k.
        covariance: The table is a covariance or correlation matrix.
        scale: Give every variable unit variance first.
        scores: Also return each sample's scores.
        nodes: Each component's budget for branch and bound.
        tolerance: The relative gap that counts as optimal.

    The other arguments are those of `recover`.
    """
    data = as_table(table, threads, covariance=covariance)
    parts = run(_core.sparse_pca, data.values, report_of_truth(truth), locals())
    return SparsePcaResult(parts, data.labelling._replace(positions=data.positions))
