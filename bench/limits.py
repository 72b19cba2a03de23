"""How well `limits` forecasts, and how often `detect` is right."""

from collections.abc import Sequence
from itertools import permutations
from typing import Any

import numpy as np
from limits_peers import Array
from tables import Run, duration, joined, table

import planted

TESTS = ["recovery", "degree-1", "degree-2", "polynomial"]
RATE_COLUMNS = ["Recovery", "Degree 1", "Degree 2", "Polynomial", "Default verdict"]
NOISES = [
    "declared",
    "gaussian",
    "symmetric",
    "offset",
    "30% missing",
    "Student 3",
    "exponential",
    "rare counts",
    "uneven slices",
]


def forecasts(run: Run, runs: int = 200) -> str:
    def row(n: int, order: int, k: int, t: int, split: bool = True) -> list[str]:
        forecast = planted.limits(n, order, k, split=split).brute_force[t - 1]
        search: dict[str, Any] = {"method": "brute-force", "t": t, "split": split, "sigma": 1}
        rates = []
        for snr in (forecast.snr_50, forecast.snr_90_any_sign):
            exact = 0
            for seed in range(run.seed, run.seed + runs):
                array, truth = planted.simulate_tensor([n] * order, k, snr, seed=seed)
                score = planted.recover(
                    array, k, components=1, seed=seed, truth=truth, **search
                ).score
                exact += bool(score and score.exact)
            rates.append(f"{exact / runs:.0%} at {snr:.1f}")
        return [f"{n}^{order}, k = {k}, t = {t}{', no split' * (not split)}", *rates]

    cases = [(60, 3, 6, 2), (60, 2, 8, 4), (30, 2, 6, 6), (24, 3, 8, 5), (20, 3, 6, 6)]
    rows = [*(row(*case) for case in cases), row(60, 2, 6, 2, split=False)]
    return table(["Case", "Predicted 50%", "Predicted 90%"], rows)


def paces(run: Run) -> str:
    def row(n: int, order: int, t: int) -> list[str]:
        forecast = planted.limits(n, order, t).brute_force[-1].seconds
        array, _ = planted.simulate_tensor([n] * order, t, seed=run.seed)
        result = planted.recover(array, t, method="brute-force", t=t, components=1, sigma=1)
        return [f"{n}^{order}, t = {t}", duration(forecast), duration(result.seconds.solve)]

    cases = [(4000, 2, 1), (1000, 2, 4), (50, 2, 7), (300, 3, 2), (160, 3, 5), (28, 3, 8)]
    cases += [(50, 4, 6), (26, 5, 6), (16, 6, 6)]
    return table(["Noise", "Predicted", "Real"], (row(*case) for case in cases))


def noise_of(kind: str, shape: tuple[int, ...], random: np.random.Generator) -> Array:
    noise = random.standard_normal(shape)
    match kind:
        case "symmetric":
            noise = np.mean([noise.transpose(p) for p in permutations(range(len(shape)))], axis=0)
        case "offset":
            return 7 + 3 * noise
        case "30% missing":
            return np.where(random.random(shape) < 0.3, np.nan, noise)
        case "Student 3":
            return random.standard_t(3, shape)
        case "exponential":
            return random.exponential(1, shape)
        case "rare counts":
            return random.poisson(0.1, shape).astype(float)
        case "uneven slices":
            for scales in np.ix_(*[random.lognormal(0, 0.5, size) for size in shape]):
                noise *= scales
    return noise


def rejection_rates(results: Sequence[planted.DetectResult]) -> list[str]:
    """Of each test where it ran, and of the verdict."""
    rates = []
    for name in TESTS:
        found = [test.p_value for result in results for test in result.tests if test.test == name]
        rates.append(f"{np.mean(np.array(found) < 0.0501):.0%}" if found else "")
    return [*rates, f"{np.mean([result.detected for result in results]):.0%}"]


def level(run: Run, runs: int = 100) -> str:
    random = np.random.default_rng(run.seed)

    def row(shape: tuple[int, ...], kind: str) -> list[str]:
        sigma = 1 if kind == "declared" else None
        results = [
            planted.detect(noise_of(kind, shape, random), 2, sigma=sigma) for _ in range(runs)
        ]
        return [joined(shape, " x "), kind, *rejection_rates(results)]

    rows = (row(shape, kind) for shape in [(40, 40), (14, 14, 14)] for kind in NOISES)
    return table(["Shape", "Noise", *RATE_COLUMNS], rows)


def power(run: Run, runs: int = 50) -> str:
    def row(n: int, order: int, k: int, snr: float) -> list[str]:
        seeds = range(run.seed, run.seed + runs)
        arrays = (planted.simulate_tensor([n] * order, k, snr, seed=seed)[0] for seed in seeds)
        results = [planted.detect(array, k) for array in arrays]
        return [f"{n}^{order}, k = {k}, strength {snr}", *rejection_rates(results)]

    cases = [(40, 2, 3, 6), (40, 2, 40, 8), (16, 3, 3, 5), (16, 3, 16, 8)]
    return table(["Case", *RATE_COLUMNS], (row(*case) for case in cases))
