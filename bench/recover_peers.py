"""TensorLy, pyttb and careful NumPy, in place of `planted recover`."""

import itertools
import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyttb
from numpy.typing import NDArray
from tensorly.decomposition import constrained_parafac, parafac

Floats = NDArray[np.floating[Any]]
Indices = NDArray[np.intp]
Supports = list[list[int]]
Factors = Sequence[Floats]  # For each mode, a column for each component.

MOST_ROUNDS = 30
STARTS_WORTH_A_COPY = 100


def symmetrised(array: Floats) -> Floats:
    """Times p!, in p (p - 1) / 2 additions."""
    for mode in range(1, array.ndim):
        total = array + array.swapaxes(0, mode)
        for other in range(1, mode):
            total += array.swapaxes(other, mode)
        array = total
    return array


@dataclass
class Sparse:
    support: Indices
    weights: Floats


def largest_entries(vector: Floats, count: int) -> Sparse:
    support = np.argpartition(np.abs(vector), -count)[-count:]
    support.sort()
    weights = vector[support]
    return Sparse(support, weights / math.sqrt(weights @ weights))


class TruncatedPower:
    """Gathers only the support's fibres. For many starts it first makes them contiguous."""

    def __init__(self, array: Floats, k: Sequence[int], copies: bool) -> None:
        self.k = k
        self.shape = array.shape
        self.fibres = [np.moveaxis(array, mode, -1) for mode in range(array.ndim)]
        if copies:
            self.fibres = (
                [symmetrised(array)]
                if len(k) == 1
                else list(map(np.ascontiguousarray, self.fibres))
            )

    def contract(self, factors: list[Sparse], free: int) -> Floats:
        symmetric = len(factors) == 1
        others = (
            factors * (len(self.shape) - 1) if symmetric else factors[:free] + factors[free + 1 :]
        )
        cells = np.ix_(*(factor.support for factor in others))
        weights = others[0].weights
        for factor in others[1:]:
            weights = (weights[:, None] * factor.weights).ravel()
        views = self.fibres if symmetric else [self.fibres[free]]
        return np.asarray(sum(weights @ view[cells].reshape(len(weights), -1) for view in views))

    def climb(self, random: np.random.Generator) -> tuple[float, Supports]:
        """Runs one start until its support is stable."""
        factors = []
        for size, count in zip(self.shape, self.k, strict=False):
            weights = random.standard_normal(count, dtype=np.float32)
            support = random.choice(size, count, replace=False)
            factors.append(Sparse(support, weights / math.sqrt(weights @ weights)))
        for _ in range(MOST_ROUNDS):
            stable = True
            for mode, count in enumerate(self.k):
                updated = largest_entries(self.contract(factors, mode), count)
                stable &= updated.support.tobytes() == factors[mode].support.tobytes()
                factors[mode] = updated
            if stable:
                break
        value = self.contract(factors, 0)[factors[0].support] @ factors[0].weights
        return abs(float(value)), [factor.support.tolist() for factor in factors]


def truncated_power(array: Floats, k: Sequence[int], starts: int) -> Supports:
    power, random = (
        TruncatedPower(array, k, starts >= STARTS_WORTH_A_COPY),
        np.random.default_rng(0),
    )
    return max(power.climb(random) for _ in range(starts))[1]


def exhaustive_search(array: Floats, t: int) -> float:
    """The best value of a t-sparse sign vector, by a gather and one matrix product per batch."""
    side, order = array.shape[0], array.ndim
    signs = np.array([(1, *rest) for rest in itertools.product((1, -1), repeat=t - 1)])
    cells = np.array(list(itertools.product(range(t), repeat=order)))
    patterns = (signs[:, cells].prod(axis=2).T / t ** (order / 2)).astype(array.dtype)
    listed = itertools.chain.from_iterable(itertools.combinations(range(side), t))
    supports = np.fromiter(listed, np.int32).reshape(-1, t)
    best = 0.0
    for batch in np.array_split(supports, len(supports) // 2048 + 1):
        offsets = batch
        for _ in range(order - 1):
            offsets = (offsets[:, :, None] * side + batch[:, None, :]).reshape(len(batch), -1)
        best = max(best, float(np.abs(array.take(offsets) @ patterns).max()))
    return best


def largest_of(factors: Factors, k: Sequence[int]) -> Supports:
    """Of the first component. One k is the symmetric model, whose modes all vote."""
    vectors = [np.abs(factor[:, 0]) / np.linalg.norm(factor[:, 0]) for factor in factors]
    vectors = [np.sum(vectors, axis=0)] if len(k) == 1 else vectors
    return [largest_entries(*pair).support.tolist() for pair in zip(vectors, k, strict=True)]


def tensorly_fit(
    array: Floats, rank: int, non_zeros: Sequence[int] | None, rounds: int, start: str = "svd"
) -> Factors:
    """Its sparsity counts a mode's non-zeros over all components, and takes no mask."""
    missing = np.isnan(array) if array.dtype == np.float64 else np.False_
    filled = np.nan_to_num(array) if missing.any() else array
    shared = {"n_iter_max": rounds, "init": start, "random_state": 0}
    if non_zeros is None:
        mask = (~missing).astype(float) if missing.any() else None
        return list(parafac(filled, rank, mask=mask, tol=1e-10, **shared).factors)
    sparsity = dict(enumerate(non_zeros))
    return list(constrained_parafac(filled, rank, hard_sparsity=sparsity, **shared).factors)


def pyttb_fit(array: Floats, rank: int, rounds: int, start: str = "nvecs") -> Factors:
    """It has no sparsity, and works in Fortran order, so it is given the transpose."""
    np.random.seed(0)  # noqa: NPY002
    tensor = pyttb.tensor(array.T, copy=False)
    model = pyttb.cp_als(tensor, rank, stoptol=1e-10, maxiters=rounds, init=start, printitn=0)[0]
    factors = list(model.factor_matrices[::-1])
    return [factors[0] * model.weights, *factors[1:]]
