"""What a researcher would write in NumPy and SciPy in place of `limits` and `detect`."""

from functools import reduce
from itertools import combinations, product
from math import comb, factorial, log, sqrt

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import brentq
from scipy.special import chdtrc, gammaln, log_ndtr, logsumexp, ndtr

Array = NDArray[np.float64]


def low_degree_threshold(n: int, order: int, k: int, degree: int) -> float:
    j = np.arange(1, min(k, order * degree // 2) + 1)
    sets = np.cumsum(np.log((k - j + 1.0) ** 2 / (j * (n - j + 1.0))))
    old, new = 2 * np.log(j), np.log(j * (2 * j - 1))
    words = np.full(len(j) + 1, -np.inf)
    words[0] = 0
    degrees, terms = [], []
    for pairs in range(1, order * degree // 2 + 1):
        words[1:] = np.logaddexp(old + words[1:], new + words[:-1])
        words[0] = -np.inf
        if 2 * pairs % order == 0:
            degrees.append(2 * pairs // order)
            terms.append(logsumexp(sets + words[1:]) - 2 * pairs * log(k))
    d = np.array(degrees)
    coefficients = np.array(terms) - gammaln(d + 1)
    return float(np.exp(brentq(lambda x: logsumexp(2 * d * x + coefficients), -20, 100)))


def success(snr: float, n: int, order: int, k: int, t: int) -> float:
    """For a known sign and the symmetric contraction, by the midpoint rule on every class."""
    classes = [(j, b) for j in range(max(0, t - n + k), t + 1) for b in range(j + 1)]
    counts = np.array(
        [comb(k, j) * comb(n - k, t - j) * comb(j, b) * 2.0 ** (t - j - 1) for j, b in classes]
    )
    cosines = np.array([abs(2 * b - j) for j, b in classes]) / sqrt(t * k)
    means = (snr / sqrt(2) * cosines**order)[:, None]
    top = max(means.max(), sqrt(2 * log(counts.sum()))) + 8
    z = np.linspace(1e-3 if order % 2 else -8, top, 4000)
    density = np.exp(-((z - means) ** 2) / 2)
    below = log_ndtr(z - means)
    if order % 2:
        density += np.exp(-((z + means) ** 2) / 2)
        below = np.log1p(-np.minimum(1 - 1e-16, ndtr(means - z) + ndtr(-means - z)))
    wins = counts * (density * np.exp(counts @ below - below)).sum(axis=1)
    wins /= wins.sum()

    edges = np.linspace(1e-9, 9, 1001)
    y = (edges[1:] + edges[:-1]) / 2
    total = 0.0
    for (j, _), cosine, win in zip(classes, cosines, wins, strict=True):
        if win < 1e-8:
            continue
        mean = snr / sqrt(2 * k) * cosine ** (order - 1)
        above, noise = np.ones(len(y)), np.zeros(len(edges))
        groups = [(1, k - j, n - k - t + j), (1 + (order - 1) / t, j, t - j)]
        for variance, inside, outside in groups:
            s = sqrt(variance / order)
            above *= (ndtr((mean - y) / s) + ndtr((-mean - y) / s)) ** inside
            noise += outside * np.log1p(-2 * ndtr(-edges / s))
        total += win * float(above @ np.diff(np.exp(noise)))
    return total


def needed_snr(chance: float, n: int, order: int, k: int, t: int) -> float:
    high = 8 * sqrt(t * (k / t) ** order * log(200 * n))
    return float(brentq(lambda snr: success(snr, n, order, k, t) - chance, 1, high, rtol=1e-5))


def trace_test(array: Array, sigma: float | None) -> float:
    """The p-value of degree 1 for a matrix, or of degree 2 at order 3. It trusts Gaussian noise."""
    n = len(array)
    centre, unit = (0.0, sigma) if sigma else (float(array.mean()), float(array.std()))
    if array.ndim == 2:
        return float(2 * ndtr(-abs(np.trace(array) - n * centre) / unit / sqrt(n)))
    trace = sum(np.einsum(modes, array) for modes in ("iil->l", "ili->l", "lii->l")) / 3
    return float(chdtrc(n, np.sum(((trace - n * centre) / unit) ** 2) / ((n + 2) / 3)))


def polynomial_test(array: Array, k: int, snr: float) -> tuple[float, float]:
    """The exact value at degree 4, order 3 and sigma 1, and its p-value from 199 simulations."""
    n = len(array)
    arrays = np.random.default_rng(0).standard_normal((n**3, 200), dtype=np.float32)
    arrays[:, 0] = array.ravel()
    signs = np.array([(1, *rest) for rest in product((1, -1), repeat=k - 1)]) / sqrt(k)
    spikes = np.array([reduce(np.multiply.outer, [x] * 3).ravel() for x in signs], np.float32)
    supports = np.array(list(combinations(range(n), k)))
    total = np.zeros(200)
    for s in np.array_split(supports, len(supports) // 64 + 1):
        cells = (s[:, :, None, None] * n + s[:, None, :, None]) * n + s[:, None, None, :]
        squares = (spikes @ arrays[cells.reshape(len(s), -1)]).reshape(-1, 200) ** 2
        second, fourth = squares.sum(axis=0), np.einsum("ij,ij->j", squares, squares)
        total += snr**2 / 2 * (second - len(squares))
        total += snr**4 / factorial(4) * (fourth - 6 * second + 3 * len(squares))
    return total[0] / len(supports) / len(signs), float(np.mean(total >= total[0]))
