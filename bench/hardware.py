"""The machine's bandwidth and arithmetic, and how near the main kernels come."""

import math
import tempfile
import time
import timeit
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from processes import BUILD, run_program
from tables import Run, duration, rounded, table

import planted

SIDE = 3000


def least_seconds(call: Callable[[], object]) -> float:
    seconds = min(timeit.repeat(call, number=1, repeat=5))
    time.sleep(0.2)  # BLAS's idle threads spin for a while.
    return seconds


def bandwidth() -> float:
    matrix, vector = np.ones((250_000, 1000), np.float32), np.ones(1000, np.float32)
    return matrix.nbytes / least_seconds(lambda: matrix @ vector)


def multiply_adds(kind: type[np.floating[Any]]) -> float:
    matrix, product = np.ones((2, SIDE, SIDE), kind)
    other = matrix.copy()
    return float(SIDE**3 / least_seconds(lambda: np.matmul(matrix, other, out=product)))


def kernels(run: Run) -> str:
    bytes_read, floats, doubles = bandwidth(), multiply_adds(np.float32), multiply_adds(np.float64)
    cube, _ = planted.simulate_tensor((400,) * 3, 20, seed=run.seed)
    with tempfile.TemporaryDirectory() as folder:
        np.save(file := Path(folder) / "cube.npy", cube)
        runs = [run_program([BUILD / "bench/beam_kernels", file, 20]).output for _ in range(3)]
    symmetrising, beam, rows = np.array([line.split() for line in runs], float).min(axis=0)
    small = cube[:200, :200, :200].copy()
    exact = least_seconds(
        lambda: planted.recover(small, 5, method="brute-force", t=5, split=False, components=1)
    )
    points, _ = planted.simulate_mixture(2_000_000, 32, 20, 10, seed=run.seed)
    clusters = planted.cluster(points, 20, certificate=False)
    assigning = least_seconds(lambda: planted.predict(clusters, points))

    def row(name: str, seconds: float, work: float, unit: str, limit: float) -> list[str]:
        rates = (rounded(rate / 1e9) for rate in (work / seconds, limit))
        return [name, duration(seconds), unit, *rates, f"{work / seconds / limit:.0%}"]

    candidates = math.comb(200, 5) * 2**4
    measured = [
        row("Symmetrising 400^3", symmetrising, cube.nbytes, "Bytes of the array", bytes_read),
        row("Beam steps on 400^3, k = 20", beam, rows, "Bytes of rows added", bytes_read),
        row(
            "Exact search of 200^3, t = 5", exact, candidates, "Candidates, as float32 sums", floats
        ),
        row(
            "Assigning 2,000,000 x 32 to 20",
            assigning,
            points.size * 20,
            "Float64 multiply-adds",
            doubles,
        ),
        row("The same", assigning, points.nbytes, "Bytes of the table", bytes_read),
    ]
    return table(
        ["Kernel", "Time", "Work", "Billions a second", "The machine's", "Share"], measured
    )
