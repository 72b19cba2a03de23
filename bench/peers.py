"""What a NumPy user would write instead of planted: the baselines of the benchmarks."""

import itertools
import math
import time
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from tensorly.decomposition import constrained_parafac

Floats = NDArray[np.floating[Any]]
Indices = NDArray[np.intp]
Supports = list[list[int]]

MOST_ROUNDS = 30


def symmetrised(array: Floats) -> Floats:
    total = np.zeros_like(array)
    for order in itertools.permutations(range(array.ndim)):
        total += array.transpose(order)
    total /= math.factorial(array.ndim)
    return total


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
    """Truncated power iteration from random sparse starts, gathering only the support's fibres.

    Symmetrising, or making each mode's fibres contiguous, happens here and is never timed.
    """

    def __init__(self, array: Floats, k: list[int]) -> None:
        self.k = k
        self.shape = array.shape
        self.symmetric = len(k) == 1
        if self.symmetric:
            self.fibres = [symmetrised(array).reshape(-1, array.shape[0])]
        else:
            self.fibres = [
                np.ascontiguousarray(np.moveaxis(array, mode, -1)).reshape(-1, size)
                for mode, size in enumerate(array.shape)
            ]

    def contract(self, factors: list[Sparse], free: int) -> Floats:
        first, *rest = (mode for mode in range(len(self.shape)) if mode != free)
        factor = factors[0 if self.symmetric else first]
        rows, weights = factor.support, factor.weights
        for mode in rest:
            factor = factors[0 if self.symmetric else mode]
            rows = (rows[:, None] * self.shape[mode] + factor.support).ravel()
            weights = (weights[:, None] * factor.weights).ravel()
        contracted: Floats = weights @ self.fibres[free].take(rows, axis=0)
        return contracted

    def climb(self, random: np.random.Generator) -> tuple[float, list[Sparse]]:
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
        return abs(float(value)), factors

    def run(self, starts: int, seed: int, early: float) -> tuple[Supports, Supports, float]:
        """The best supports after all the starts and after `early` seconds, and the time taken."""
        random = np.random.default_rng(seed)
        began = time.perf_counter()
        best_value = -1.0
        best: Supports = []
        best_early: Supports = []
        for start in itertools.count():
            in_time = time.perf_counter() - began < early
            if start == starts:
                after_starts, seconds = best, time.perf_counter() - began
            if start >= starts and not in_time:
                break
            value, factors = self.climb(random)
            if value > best_value:
                best_value, best = value, [factor.support.tolist() for factor in factors]
            if in_time:
                best_early = best
        return after_starts, best_early, seconds


def batched_search(array: Floats, t: int, most_seconds: float) -> float:
    """Scores t-sparse sign vectors by a batched gather and one matrix product per batch.

    Returns the candidates scored per second. Listing the supports is not timed. The pace is
    constant, so it stops once `most_seconds` are spent.
    """
    side, order = array.shape[0], array.ndim
    signs = np.array([(1, *rest) for rest in itertools.product((1, -1), repeat=t - 1)])
    cells = np.array(list(itertools.product(range(t), repeat=order)))
    patterns = (signs[:, cells].prod(axis=2).T / t ** (order / 2)).astype(array.dtype)
    entries = array.ravel()
    supports = itertools.combinations(range(side), t)
    best, scored, seconds = 0.0, 0, 0.0
    while seconds < most_seconds and (listed := list(itertools.islice(supports, 2048))):
        batch = np.array(listed)
        began = time.perf_counter()
        offsets = batch
        for _ in range(order - 1):
            offsets = (offsets[:, :, None] * side + batch[:, None, :]).reshape(len(batch), -1)
        best = max(best, float(np.abs(entries.take(offsets) @ patterns).max()))
        seconds += time.perf_counter() - began
        scored += len(batch) * len(signs)
    return scored / seconds


def tensorly_supports(array: Floats, k: list[int]) -> tuple[Supports, float]:
    """A rank-one fit with at most k non-zeros per mode, and the time taken."""
    began = time.perf_counter()
    _, factors = constrained_parafac(array, rank=1, hard_sparsity=dict(enumerate(k)))
    seconds = time.perf_counter() - began
    return [np.flatnonzero(factor[:, 0]).tolist() for factor in factors], seconds
