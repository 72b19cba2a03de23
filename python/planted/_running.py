"""Keeps Ctrl-C prompt on large data, where one step of a job can take seconds."""

import threading
from collections.abc import Callable
from typing import Any

Parts = dict[str, Any]

# Starting a thread takes a few percent of the quickest job on so many bytes.
LARGE_BYTES = 8 << 20
SECONDS_FOR_BEST_SO_FAR = 0.6


def _bytes_in(values: Any) -> int:
    if hasattr(values, "nbytes"):
        return int(values.nbytes)
    if hasattr(values, "indptr"):
        return int(8 * values.shape[0] * values.shape[1])
    return int(32 * len(values.ends if hasattr(values, "ends") else values.values))


def run(job: Callable[..., Parts], values: object, *arguments: Any) -> Parts:
    """Calls the library's job on the values. The last of the arguments holds the keywords."""
    limit = arguments[-1].get("program_limit")  # Such programs are on all pairs of points.
    pairs = limit * limit if isinstance(limit, int) else 0
    return run_sized(_bytes_in(values) + 8 * pairs, job, values, *arguments)


def run_sized(size: int, job: Callable[..., Parts], *arguments: Any) -> Parts:
    """A large job gets a thread, on which it is left to wind down if it is slow to stop."""
    if size < LARGE_BYTES or threading.current_thread() is not threading.main_thread():
        return job(*arguments)
    stop, finished = threading.Event(), threading.Event()
    outcome: list[Any] = []

    def work() -> None:
        try:
            outcome.append(job(*arguments[:-1], arguments[-1] | {"stop": stop}))
        except BaseException as error:
            outcome.append(error)
        finished.set()

    worker = threading.Thread(target=work, name="planted")
    try:
        worker.start()
        # A signal that another thread receives does not end a wait.
        while not finished.wait(0.1):
            pass
    except BaseException as interruption:
        stop.set()
        parts = outcome[0] if finished.wait(SECONDS_FOR_BEST_SO_FAR) else None
        if isinstance(parts, dict) and "interruption" in parts:
            return parts | {"interruption": interruption}
        interruption.result = None  # type: ignore[attr-defined]
        raise
    worker.join()
    if isinstance(outcome[0], BaseException):
        raise outcome.pop()
    return dict(outcome[0])
