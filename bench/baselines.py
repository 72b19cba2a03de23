"""The baselines of `recover`, beside NumPy, SciPy and SCS versions of them."""

from collections.abc import Iterator
from typing import Any

import baseline_peers as peers
import numpy as np
from processes import run_planted
from race import Input, Peer, Quality, Race
from recover import Case, first_supports
from recover_peers import Floats, Supports
from tables import Run

CASES = {
    "spectral": [Case((4000,) * 2, (30,), 90), Case((100,) * 3, (8,), 30)],
    "unfolding": [Case((50,) * 4, (7,), 40)],
    "partial-trace": [Case((100,) * 3, (8,), 80), Case((400,) * 3, (20,), 250)],
    "power": [Case((100,) * 3, (8,), 30), Case((300,) * 3, (15,), 70)],
    "diagonal-thresholding": [Case((400,) * 3, (20,), 700)],
    "covariance-thresholding": [Case((1000,) * 2, (15,), 35), Case((4000,) * 2, (30,), 80)],
    "entrywise-thresholding": [Case((100,) * 3, (8,), 70), Case((400,) * 3, (20,), 250)],
    "sdp": [Case((50,) * 2, (5,), 14), Case((120,) * 2, (8,), 22)],
    "sos": [Case((30,) * 3, (6,), 20), Case((100,) * 3, (14,), 40)],
}


def overlap(given: Input, found: Supports) -> float:
    return len(set(found[0]) & set(given.truth[0])) / len(given.truth[0])


def race_of(method: str, case: Case, sigma: float | None) -> Race:
    options: dict[str, Any] = {"k": case.k, "components": 1, "method": method}
    options |= {"sigma": sigma} if sigma else {}
    options |= {"sign": "positive"} if method == "sdp" else {}

    def task_of(given: Input) -> tuple[int, float]:
        settings = run_planted(*given.words, **options).output["settings"]
        return settings.get("restarts", 20), settings.get("shrinkage", 0)

    def solve(array: Floats, restarts: int, shrinkage: float) -> Supports:
        """With the sum of squares and the strength, as ours reports them."""
        np.vdot(array, array)
        level = sigma or peers.noise_level(array)
        support = peers.METHODS[method](peers.Task(array, case.k[0], level, restarts, shrinkage))
        peers.strength_on(array, support)
        return [support.tolist()]

    peer = Peer({"": lambda task: solve(*task)}, lambda given: (given.data, *task_of(given)))
    quality = Quality(overlap, ".0%", 0.05)
    title = f"{method}{', sigma given' * bool(sigma)}: {case}"
    return Race(title, case.make, first_supports, options, quality, {"Peer": peer}, 2)


def races(_: Run) -> Iterator[Race]:
    for method, cases in CASES.items():
        yield from (race_of(method, case, None) for case in cases)
        if method in ("spectral", "partial-trace") or method.endswith("thresholding"):
            yield race_of(method, cases[-1], 1)
