"""What Python adds to each C++ call, how soon Ctrl-C acts, and the time to start."""

import os
import signal
import sys
import threading
import time
from collections.abc import Callable
from functools import partial
from statistics import median
from typing import Any

import numpy as np
from processes import PROGRAM, quickest, run_program
from tables import Run, duration, table

import planted
from planted import sos


def quartic(count: int, seed: int) -> sos.Problem:
    x = sos.variables("x", count)
    mixed = np.random.default_rng(seed).normal(size=(count, count)).round(3) @ x
    return sos.Problem(x @ x == 1, minimize=(mixed**2 * x * x[::-1]).sum())


def small_calls(seed: int) -> dict[str, Callable[[], Any]]:
    tensor = partial(planted.simulate_tensor, (8, 8, 8), 2, 25, seed=seed)
    mixture = partial(planted.simulate_mixture, 40, 3, 2, 12, seed=seed)
    array, (points, truth), problem = tensor()[0], mixture(), quartic(2, seed)
    edges, _ = planted.simulate_hypergraph(24, 9, seed=seed)
    clusters, proof = planted.cluster(points, 2), sos.solve(problem).certificate
    return {
        "recover": partial(planted.recover, array, 2),
        "recover, hypergraph": partial(planted.recover, edges),
        "detect": partial(planted.detect, array),
        "sparse_pca": partial(planted.sparse_pca, points, 2),
        "cluster": partial(planted.cluster, points, 2),
        "certify": partial(planted.certify, points, truth.labels),
        "predict": partial(planted.predict, clusters, points),
        "verify": partial(planted.verify, clusters.certificate, points),
        "sos.solve": partial(sos.solve, problem),
        "sos.verify": partial(sos.verify, proof, problem),
        "limits": partial(planted.limits, 8, 3, 2),
        "simulate_tensor": tensor,
        "simulate_mixture": mixture,
    }


def timed(call: Callable[[], Any]) -> tuple[float, float]:
    """The seconds of the C++ call by the library's own clock, and those that Python adds."""
    began = time.perf_counter()
    result = call()
    seconds = time.perf_counter() - began
    inner = (result[1] if isinstance(result, tuple) else result).seconds.solve
    return inner, seconds - inner


def overheads(run: Run) -> str:
    def row(name: str, call: Callable[[], Any]) -> list[str]:
        columns = zip(*(timed(call) for _ in range(51)), strict=True)
        return [name, *(f"{1e6 * median(column):,.0f}" for column in columns)]

    rows = (row(*pair) for pair in small_calls(run.seed).items())
    return table(["Function", "C++, µs", "Python adds, µs"], rows)


def delay_of_ctrl_c(call: Callable[[], Any], after: float) -> float | None:
    timer = threading.Timer(after, os.kill, (os.getpid(), signal.SIGINT))
    began = time.perf_counter()
    try:
        timer.start()
        call()
        timer.cancel()
    except KeyboardInterrupt:
        delay = time.perf_counter() - began - after
        while threading.active_count() > 1:
            time.sleep(0.05)
        return delay
    return None


def interruptions(run: Run) -> str:
    seed = run.seed
    signal.signal(signal.SIGINT, signal.default_int_handler)
    noise, _ = planted.simulate_tensor((600,) * 3, 20, seed=seed)
    points, truth = planted.simulate_mixture(5_000_000, 32, 30, 6, seed=seed)
    wide, _ = planted.simulate_mixture(300, 100_000, 3, 50, seed=seed)
    edges, _ = planted.simulate_hypergraph(1_000_000, 9, seed=seed)
    problem = quartic(36, seed)
    calls: dict[str, Callable[[], Any]] = {
        "recover, 600^3": lambda: planted.recover(noise),
        "recover, brute force": lambda: planted.recover(noise, 20, method="brute-force", t=6),
        "recover, 7e6 edges": lambda: planted.recover(edges),
        "detect, 600^3": lambda: planted.detect(noise, 20),
        "sparse_pca, 300 x 1e5": lambda: planted.sparse_pca(wide, 30),
        "cluster, 5e6 x 32": lambda: planted.cluster(points),
        "cluster, 300 x 1e5": lambda: planted.cluster(wide),
        "cluster, sos": lambda: planted.cluster(points[:600], 9, method="sos", moment=8),
        "certify, programs on 2,000 points": lambda: planted.certify(
            points[:2000], truth.labels[:2000] % 3, program_limit=2000
        ),
        "sos, 36 variables": lambda: sos.solve(problem),
        "sweep": lambda: planted.sweep("tensor", n=300, k=20, strength=5),
    }
    rows = []
    for name, call in calls.items():
        delays = [delay_of_ctrl_c(call, after) for after in (0.1, 0.8)]
        rows.append([name, *("finished" if delay is None else duration(delay) for delay in delays)])
    return table(["Job", "Sent at 0.1 s", "At 0.8 s"], rows)


def starts(_: Run) -> str:
    modules = ["numpy", "planted", "faiss", "scs", "tensorly", "sklearn.cluster", "abess"]
    programs = {"planted --version": [PROGRAM, "--version"]}
    programs |= {f"import {name}": [sys.executable, "-c", f"import {name}"] for name in modules}
    seconds = [quickest(partial(run_program, words), 1).seconds for words in programs.values()]
    return table([f"`{name}`" for name in programs], [list(map(duration, seconds))])
