"""Data with a known signal. Each function returns the data and its truth."""

from collections.abc import Iterable
from typing import Any, Literal, TypeVar

from planted import _core
from planted._data import Hypergraph
from planted._documents import Result
from planted._recover_results import Truth
from planted._types import Counts, Floats, Integers, Precision, ShowProgress


class MixtureTruth(Result, format="planted.mixture-truth"):
    """The clusters that a simulation drew from."""

    shape: tuple[int, ...]
    sizes: Integers
    outliers: int
    centers: Floats
    _shown = ("shape", "sizes", "outliers")

    @property
    def labels(self) -> Integers:
        """Each point's cluster, or -1 for an outlier."""
        labels: Integers = self._array("labels", "they are in a file of their own")
        return labels


Kind = TypeVar("Kind", bound=Result)


def _with_truth(parts: dict[str, Any], kind: type[Kind]) -> tuple[Any, Kind]:
    data = parts.pop("data")
    truth = kind(parts)
    if data is None:
        raise _core.InputError("the simulation was stopped, and so has no data")
    return data, truth


def simulate_tensor(
    shape: Iterable[int],
    k: Counts,
    strength: float | Iterable[float] | None = None,
    *,
    model: Literal["auto", "symmetric", "general"] | None = None,
    sigma: float | None = None,
    flatness: float | None = None,
    random_signs: bool | None = None,
    overlap: int | None = None,
    symmetric_noise: bool | None = None,
    dtype: Precision | None = None,
    seed: int | None = None,
    threads: int | None = None,
    progress: ShowProgress = None,
) -> tuple[Floats, Truth]:
    """Plants sparse spikes in Gaussian noise.

    >>> array, truth = planted.simulate_tensor((40, 30, 20), k=(4, 3, 2), strength=(30, 20))
    >>> array.shape, len(truth.components)
    ((40, 30, 20), 2)

    Args:
        shape: The size of each mode.
        k: Non-zeros of a spike, in every mode or in each.
        strength: One for each spike. Without it the array is pure noise.
        model: One k on a cube means the symmetric model.
        sigma: The noise level of one entry.
        flatness: Weights are within this factor of flat.
        random_signs: False gives no weight a negative sign.
        overlap: Indices per mode that a spike shares with the one before.
        symmetric_noise: Make the whole array symmetric.
        dtype: Of the entries.
    """
    return _with_truth(_core.simulate_tensor(locals()), Truth)


def simulate_samples(
    n: int,
    d: int,
    k: int,
    strength: float | Iterable[float] | None = None,
    *,
    flatness: float | None = None,
    dtype: Precision | None = None,
    seed: int | None = None,
    threads: int | None = None,
    progress: ShowProgress = None,
) -> tuple[Floats, Truth]:
    """Draws n Gaussian samples of d variables, whose covariance has spikes on k variables each.

    >>> samples, truth = planted.simulate_samples(n=200, d=50, k=4, strength=3)
    >>> samples.shape, truth.shape
    ((200, 50), (50, 50))

    A strength is the variance that its spike adds.
    """
    return _with_truth(_core.simulate_samples(locals()), Truth)


def simulate_hypergraph(
    n: int,
    k: int | None = None,
    *,
    order: int | None = None,
    density: float | None = None,
    inside: float | None = None,
    hubs: int | None = None,
    hub_rate: float | None = None,
    power_law: float | None = None,
    seed: int | None = None,
    threads: int | None = None,
    progress: ShowProgress = None,
) -> tuple[Hypergraph, Truth]:
    """Draws random edges on n nodes, with a denser set of k.

    >>> graph, truth = planted.simulate_hypergraph(n=300, k=9)
    >>> planted.recover(graph, truth=truth).score.exact
    True

    Args:
        order: Nodes in an edge.
        density: The chance of an edge.
        inside: That within the planted set.
        hubs: Nodes of high degree outside the set.
        hub_rate: A hub multiplies an edge's chance by this.
        power_law: The exponent of the degrees' law, above 2.
    """
    edges, truth = _with_truth(_core.simulate_hypergraph(locals()), Truth)
    return Hypergraph.from_members(*edges), truth


def simulate_mixture(
    n: int,
    d: int | None = None,
    k: int | None = None,
    separation: float | None = None,
    *,
    layout: Literal["auto", "simplex", "grid", "random", "line"] | None = None,
    pancakes: float | None = None,
    elongation: float | None = None,
    skew: float | None = None,
    student_t: float | None = None,
    size_ratio: float | None = None,
    scale_ratio: float | None = None,
    unit_ratio: float | None = None,
    offset: float | None = None,
    outliers: float | None = None,
    clumps: int | None = None,
    missing: float | None = None,
    dtype: Precision | None = None,
    seed: int | None = None,
    threads: int | None = None,
    progress: ShowProgress = None,
) -> tuple[Floats, MixtureTruth]:
    """Draws n points with d coordinates from k clusters. The families can be combined.

    >>> points, truth = planted.simulate_mixture(n=1000, d=3, k=4, outliers=0.1)
    >>> int((truth.labels == -1).sum())
    100

    Args:
        separation: The least distance between centres, in standard deviations.
        layout: Of the centres.
        pancakes: Parallel pancakes, this many times as wide as they are thick.
        elongation: A random shape per cluster, this many times as long as it is wide.
        skew: Log-normal noise: exp(skew Gaussian), standardised.
        student_t: Heavy tails, with these degrees of freedom.
        size_ratio: The largest cluster over the smallest.
        scale_ratio: The widest cluster over the narrowest.
        unit_ratio: Mixed units: the columns are multiplied by 1 to this.
        offset: Added to every entry.
        outliers: Their share of the points.
        clumps: That the outliers form, in place of being scattered.
        missing: The share of the cells that are NaN.
    """
    return _with_truth(_core.simulate_mixture(locals()), MixtureTruth)
