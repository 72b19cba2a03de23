"""What Python adds to each C++ call, how soon Ctrl-C acts, and the time to import."""

import argparse
import contextlib
import json
import os
import signal
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path
from statistics import median
from typing import Any

import numpy as np
from tables import PROGRAM, print_sections

import planted
from planted import sos

Rows = Iterator[Sequence[object]]
# The call, and the command that does the same.
Cases = dict[str, tuple[Callable[[], Any], str]]


def quartic(count: int, seed: int) -> sos.Problem:
    x = sos.variables("x", count)
    mixed = np.random.default_rng(seed).normal(size=(count, count)).round(3) @ x
    return sos.Problem(x @ x == 1, minimize=(mixed**2 * x * x[::-1]).sum())


def cases(large: bool, seed: int) -> Cases:
    """Also writes the commands' files."""
    side, rows, variables = (400, 2_000_000, 24) if large else (8, 40, 2)
    k, width = (12, 32) if large else (2, 3)
    tensor = {"shape": (side,) * 3, "k": k, "strength": 25, "seed": seed}
    mixture = {"n": rows, "d": width, "k": k, "separation": 12, "seed": seed}
    samples = {"n": rows, "d": width, "k": 2, "strength": 3, "seed": seed}
    graph = {"n": rows // 10 + 20, "k": 9, "seed": seed}
    calls: dict[str, Any] = {"tensor": tensor, "mixture": mixture, "samples": samples}
    calls["hypergraph"] = graph
    made = {name: partial(getattr(planted, f"simulate_{name}"), **calls[name]) for name in calls}
    array, (points, truth), edges = made["tensor"]()[0], made["mixture"](), made["hypergraph"]()[0]
    clusters = planted.cluster(points, k)
    problem = quartic(variables, seed)
    proof = sos.solve(problem).certificate
    assert proof is not None
    for name, values in {"a": array, "p": points, "l": truth.labels}.items():
        np.save(f"{name}.npy", values)
    np.savetxt("e.csv", edges.members.reshape(-1, 3), "%d", ",")
    for name, document in {"r": clusters, "c": clusters.certificate, "s": proof}.items():
        document.save(f"{name}.json")
    Path("q.txt").write_text(str(problem))

    def flags(options: dict[str, Any]) -> str:
        texts = {name: ",".join(map(str, np.ravel(value))) for name, value in options.items()}
        return " ".join(f"--{name}={text}" for name, text in texts.items())

    return {
        "recover": (lambda: planted.recover(array, k), f"recover a.npy -k {k}"),
        "recover, hypergraph": (lambda: planted.recover(edges), "recover e.csv"),
        "detect": (lambda: planted.detect(array), "detect a.npy"),
        "sparse_pca": (lambda: planted.sparse_pca(points, 2), "sparse-pca p.npy -k 2"),
        "cluster": (lambda: planted.cluster(points, k), f"cluster p.npy -k {k}"),
        "certify": (lambda: planted.certify(points, truth.labels), "certify p.npy --labels l.npy"),
        "predict": (lambda: planted.predict(clusters, points), "predict r.json p.npy"),
        "verify": (lambda: planted.verify(clusters.certificate, points), "verify c.json p.npy"),
        "sos.solve": (lambda: sos.solve(problem), "sos q.txt"),
        "sos.verify": (lambda: sos.verify(proof, problem), "verify s.json q.txt"),
        "limits": (lambda: planted.limits(side, 3, k), f"limits -n {side} --order 3 -k {k}"),
        **{
            f"simulate_{name}": (
                made[name],
                f"simulate {name} {flags(calls[name])} -o {file}",
            )
            for name, file in zip(calls, ["o.npy"] * 3 + ["o.csv"], strict=True)
        },
    }


def timed(call: Callable[[], Any]) -> tuple[float, float]:
    """The seconds of the Python call, and of the C++ call within it by the library's own clock."""
    began = time.perf_counter()
    result = call()
    seconds = time.perf_counter() - began
    return seconds, (result[1] if isinstance(result, tuple) else result).seconds.solve


def overheads(seed: int) -> Rows:
    small = {}
    for name, (call, _) in cases(False, seed).items():
        runs = [timed(call) for _ in range(15 if name == "limits" else 101)]
        small[name] = median(inner for _, inner in runs), median(a - b for a, b in runs)
    for name, (call, command) in cases(True, seed).items():
        runs, program = [], []
        for _ in range(5):
            runs.append(timed(call))
            printed = subprocess.check_output([PROGRAM, *command.split(), "--json"])
            program.append(json.loads(printed)["seconds"]["solve"])
        yield (
            *(name, f"{1e6 * small[name][0]:,.0f}", f"{1e6 * small[name][1]:.0f}"),
            *(f"{median(program):.3f}", f"{median(whole for whole, _ in runs):.3f}"),
            f"{median(whole / inner - 1 for whole, inner in runs):.1%}",
        )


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


def interruptions(seed: int) -> Rows:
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
    for name, call in calls.items():
        delays = [delay_of_ctrl_c(call, after) for after in (0.05, 0.3, 1, 2.5)]
        yield name, *("finished" if delay is None else f"{delay:.2f}" for delay in delays)


def imports() -> Rows:
    code = (
        "import time; a = time.perf_counter(); import numpy; b = time.perf_counter(); "
        "import planted; print(b - a, time.perf_counter() - b)"
    )
    runs = [subprocess.check_output([sys.executable, "-c", code]).split() for _ in range(21)]
    yield [f"{1000 * value:.0f}" for value in np.median(np.array(runs, dtype=float), axis=0)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sections", nargs="*", help="calls, interrupt, import (default: all)")
    parser.add_argument("--first-seed", type=int, default=int(time.time()))
    arguments = parser.parse_args()
    seed = arguments.first_seed
    columns = ["Function", "Small: C++ µs", "Python adds, µs", "Large: command's solve, s"]
    columns += ["Python call, s", "Over the C++ call within it"]
    after = ["Job", "Sent at 0.05 s", "0.3 s", "1 s", "2.5 s"]
    sections = {
        "calls": ("What Python adds", columns, overheads(seed)),
        "interrupt": ("Seconds from Ctrl-C to KeyboardInterrupt", after, interruptions(seed)),
        "import": ("Importing", ["NumPy, ms", "Then planted, ms"], imports()),
    }
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        print_sections(parser, sections, arguments.sections, seed)


if __name__ == "__main__":
    main()
