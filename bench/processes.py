"""Running the command line, and Python functions in processes of their own."""

import contextlib
import json
import multiprocessing
import os
import re
import signal
import subprocess
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

import numpy as np

ROOT = Path(__file__).resolve().parent.parent
BUILD = ROOT / "build/release"
PROGRAM = BUILD / "planted"

Value = TypeVar("Value")


@dataclass(frozen=True)
class Finished:
    """A program's output, with the time and the peak memory of its whole process."""

    output: Any
    seconds: float
    megabytes: float


def run_program(words: Sequence[object], folder: Path | None = None) -> Finished:
    # A child's own count of its peak would start from this process's size.
    measured = ["/usr/bin/time", "--quiet", "--format=%M", *map(str, words)]
    began = time.perf_counter()
    ran = subprocess.run(measured, cwd=folder, capture_output=True, text=True, check=False)
    seconds = time.perf_counter() - began
    if ran.returncode != 0:
        raise ChildProcessError(f"{' '.join(measured[3:])}: {ran.stderr}")
    return Finished(ran.stdout, seconds, int(ran.stderr.split()[-1]) * 1024 / 1e6)


def flags(options: Mapping[str, object]) -> list[str]:
    """The command line's spelling of Python's keywords."""

    def flag(name: str, value: Any) -> str:
        if isinstance(value, bool):
            return f"--{name}" if value else f"--no-{name}"
        return f"--{name}={','.join(map(str, np.ravel(value)))}"

    return [flag(name.replace("_", "-"), value) for name, value in options.items()]


def run_planted(*words: object, **options: object) -> Finished:
    ran = run_program([PROGRAM, *words, *flags(options), "--json"])
    return Finished(json.loads(ran.output), ran.seconds, ran.megabytes)


def isolated(job: Callable[[], Value]) -> Value:
    """Runs a job in a fork, so that no thread pool outlives it. Its alarm is a TimeoutError."""
    context = multiprocessing.get_context("fork")
    receiver, sender = context.Pipe(duplex=False)

    def work() -> None:
        os.setpgrp()
        sender.send(job())

    process = context.Process(target=work)
    process.start()
    sender.close()
    try:
        value: Value = receiver.recv()
        return value
    except EOFError:
        process.join()
        if process.exitcode == -signal.SIGALRM:
            raise TimeoutError from None
        raise ChildProcessError(f"the job ended with status {process.exitcode}") from None
    finally:
        assert process.pid is not None
        with contextlib.suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
        process.join()


def resident_megabytes(field: str) -> float:
    status = Path("/proc/self/status").read_text()
    return int(re.findall(rf"{field}:\s*(\d+)", status)[0]) * 1024 / 1e6


def run_function(call: Callable[[], Any], limit: float = 0) -> Finished:
    """Its time, and the most memory that it adds. Past the limit, this process ends."""
    Path("/proc/self/clear_refs").write_text("5")  # Resets the peak.
    before = resident_megabytes("VmRSS")
    signal.setitimer(signal.ITIMER_REAL, limit)
    began = time.perf_counter()
    output = call()
    seconds = time.perf_counter() - began
    signal.setitimer(signal.ITIMER_REAL, 0)
    if isinstance(output, Finished):
        return Finished(output.output, seconds, output.megabytes)
    return Finished(output, seconds, resident_megabytes("VmHWM") - before)


def quickest(run: Callable[[], Finished], seconds: float) -> Finished:
    """The best of up to 20 runs, while they have taken under that long, with their peak."""
    runs = [run()]
    while len(runs) < 20 and sum(one.seconds for one in runs) < seconds:
        runs.append(run())
    least, peak = min(one.seconds for one in runs), max(one.megabytes for one in runs)
    return Finished(runs[0].output, least, peak)
