"""Signals, progress, threads and processes."""

import os
import pty
import subprocess
import sys
import threading

import joblib
import numpy as np
import pytest
from jupyter_client.manager import KernelManager

import planted

# It would take years.
ENDLESS = "planted.recover(planted.simulate_tensor((90,) * 3, 12)[0], 12, method='brute-force', t=9"


@pytest.mark.parametrize(
    "interrupt", ["os.kill(os.getpid(), signal.SIGINT)", "_thread.interrupt_main()"]
)
@pytest.mark.parametrize("side", [90, 140], ids=["here", "on a thread"])
def test_ctrl_c_raises_with_the_best_so_far(python, interrupt, side):
    printed = python(f"""
        import _thread, os, signal, threading, planted
        signal.signal(signal.SIGINT, signal.default_int_handler)
        planted._running.SECONDS_FOR_BEST_SO_FAR = 60
        array, _ = planted.simulate_tensor(({side},) * 3, 12)
        threading.Timer(0.5, lambda: {interrupt}).start()
        try:
            planted.recover(array, 12, method="brute-force", t=9)
        except KeyboardInterrupt as stop:
            print(stop.result.status, planted.limits(9, 2, 2).status)
        try:
            signal.raise_signal(signal.SIGINT)
        except KeyboardInterrupt:
            print("restored")
        """)
    assert printed.split() == ["cancelled", "done", "restored"]


def test_ctrl_c_does_not_wait_for_a_job_that_is_slow_to_stop(python):
    printed = python("""
        import os, signal, threading, planted
        signal.signal(signal.SIGINT, signal.default_int_handler)
        raised = threading.Event()
        def stall(now):
            os.kill(os.getpid(), signal.SIGINT)
            raised.wait()
        try:
            planted.recover(planted.simulate_tensor((140,) * 3, 12)[0], progress=stall)
        except KeyboardInterrupt as stop:
            print(stop.result)
        raised.set()
        """)
    assert printed.strip() == "None"


def endless(progress):
    array, _ = planted.simulate_tensor((90,) * 3, 12)
    return planted.recover(array, 12, method="brute-force", t=9, progress=progress)


def test_a_callback_stops_the_job():
    assert endless(lambda now: now.stage != "exact search").status == "cancelled"
    with pytest.raises(ZeroDivisionError):
        endless(lambda now: 1 / 0)


def test_python_runs_beside_a_job():
    started, released = threading.Event(), threading.Event()

    def progress(now):
        started.set()
        return not released.is_set()

    worker = threading.Thread(target=endless, args=[progress])
    # With so long an interval, only a job that gives up the lock lets this thread go on.
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1000)
    try:
        worker.start()
        assert started.wait(60)
        assert worker.is_alive()
    finally:
        released.set()
        sys.setswitchinterval(interval)
        worker.join()


def test_progress_shows_on_a_terminal_alone():
    arguments = [sys.executable, "-c", f"import planted; {ENDLESS}, time_limit=1.6)"]
    assert subprocess.run(arguments, capture_output=True, check=True).stderr == b""
    reader, terminal = pty.openpty()
    subprocess.run(arguments, stderr=terminal, check=True)
    shown = os.read(reader, 10_000).decode()
    os.close(reader)
    os.close(terminal)
    assert shown.startswith("\rexact search: 0%")
    assert shown.endswith(" \r")


def test_a_notebook_shows_progress_and_interrupts(monkeypatch, tmp_path):
    monkeypatch.setenv("IPYTHONDIR", str(tmp_path))
    kernel = KernelManager(transport="ipc", ip="kernel")
    kernel.start_kernel()
    client = kernel.client()
    client.start_channels()
    shown = []

    def watch(message):
        if message["msg_type"] == "stream" and "exact search" in message["content"]["text"]:
            if not shown:
                kernel.interrupt_kernel()
            shown.append(message)

    try:
        client.wait_for_ready(60)
        code = f"import planted; {ENDLESS})"
        reply = client.execute_interactive(code, output_hook=watch, timeout=60)
    finally:
        client.stop_channels()
        kernel.shutdown_kernel(now=True)
    assert shown
    assert reply["content"]["ename"] == "KeyboardInterrupt"


def test_a_forked_child_has_threads_and_the_same_answer(python):
    printed = python(
        """
        import multiprocessing, os, planted
        array, _ = planted.simulate_tensor((80,) * 3, 6, 20)
        points, _ = planted.simulate_mixture(5000, 8, 4)
        def job(_):
            found = planted.recover(array).components, planted.cluster(points).model
            names = os.listdir("/proc/self/task")
            return found, len(names) > 1 or len(os.sched_getaffinity(0)) == 1
        expected = job(0)
        for _ in range(5):
            with multiprocessing.get_context("fork").Pool(2) as pool:
                assert pool.map(job, range(2)) == [expected] * 2
            assert job(0) == expected
        print(expected[1])
        """,
        env=os.environ | {"OPENBLAS_NUM_THREADS": "1"},
    )
    assert printed.strip() == "True"


@pytest.mark.parametrize("backend", ["loky", "threading"])
def test_joblib(backend):
    points, _ = planted.simulate_mixture(40_000, 8, 4)
    jobs = (joblib.delayed(planted.cluster)(points, 4, seed=seed) for seed in range(4))
    for seed, result in enumerate(joblib.Parallel(2, backend=backend)(jobs)):
        assert np.array_equal(result.labels, planted.cluster(points, 4, seed=seed).labels)
