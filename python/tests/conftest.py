"""The tests run against the installed wheel, and the command that came with it."""

import json
import subprocess
import sys
import sysconfig
import textwrap
from pathlib import Path

import matplotlib
import matplotlib.pyplot as plt
import pytest

matplotlib.use("agg")

ROOT = Path(__file__).parents[2]


@pytest.fixture(autouse=True)
def in_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    yield
    plt.close("all")


@pytest.fixture
def root():
    return ROOT


@pytest.fixture
def program():
    return Path(sysconfig.get_path("scripts")) / "planted"


@pytest.fixture
def command(program):
    """Runs the command line, and returns its document."""

    def run(line, *more):
        return json.loads(subprocess.check_output([program, *line.split(), *more, "--json"]))

    return run


@pytest.fixture
def python():
    """Runs code in a fresh interpreter, and returns what it prints."""

    def run(code, **options):
        arguments = [sys.executable, "-c", textwrap.dedent(code)]
        return subprocess.check_output(arguments, text=True, timeout=120, **options)

    return run
