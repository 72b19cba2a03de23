"""The wheel, its documentation and its examples."""

import ast
import doctest
import importlib
import pkgutil
import re
import runpy
import subprocess
from pathlib import Path

import numpy as np
import pytest

import planted

ROOT = Path(__file__).parents[2]
MODULES = ["planted", *(one.name for one in pkgutil.walk_packages(planted.__path__, "planted."))]


@pytest.mark.parametrize("name", [name for name in MODULES if "libplanted" not in name])
def test_docstrings(name):
    found = doctest.testmod(
        importlib.import_module(name), extraglobs={"planted": planted, "np": np}
    )
    assert found.failed == 0


@pytest.mark.parametrize(
    ("name", "check"),
    [
        ("cytokines", lambda ran: ran["unexplained"] < 0.05),
        ("tumours", lambda ran: ran["search"].best_score_ > 0.9),
        (
            "wines",
            lambda ran: len(set(zip(ran["result"].labels, ran["cultivars"], strict=True))) < 9,
        ),
    ],
)
def test_examples(name, check):
    assert check(runpy.run_path(ROOT / f"examples/python/{name}.py"))
    assert Path(f"{name}.png").stat().st_size > 10_000


def test_the_stub_matches_the_module():
    stub = ast.parse((Path(planted.__file__).parent / "_core.pyi").read_text())

    def compare(body, made):
        named = {one.name: one for one in body if isinstance(one, ast.FunctionDef | ast.ClassDef)}
        assert set(named) == {name for name in vars(made) if not name.startswith("_")}
        for name, declared in named.items():
            if isinstance(declared, ast.ClassDef):
                compare(declared.body, getattr(made, name))
            elif signatures := getattr(getattr(made, name), "__nb_signature__", None):
                arguments = re.findall(r"\b(self|arg\d*)[:,)]", signatures[0][0])
                assert len(arguments) == len(declared.args.posonlyargs + declared.args.args), name

    compare(stub.body, planted._core)
    assert (Path(planted.__file__).parent / "py.typed").exists()


def test_importing_loads_no_large_package(python):
    loaded = python("import sys, planted; print(*sys.modules)").split()
    assert not {"matplotlib", "pandas", "scipy", "sklearn"} & set(loaded)


@pytest.mark.parametrize("order", ["planted, sklearn.cluster", "sklearn.cluster, planted"])
def test_either_import_order(python, order):
    printed = python(f"""
        import {order}, numpy as np, threadpoolctl
        points, _ = planted.simulate_mixture(3000, 5, 3, 15)
        threads = threadpoolctl.threadpool_info()
        ours = planted.cluster(points, 3).labels
        assert threadpoolctl.threadpool_info() == threads
        theirs = sklearn.cluster.KMeans(3, n_init=5, random_state=0).fit_predict(points)
        print(sklearn.metrics.adjusted_rand_score(ours, theirs))
        """)
    assert float(printed) > 0.99


def test_the_wheel_needs_no_system_package():
    package = Path(planted.__file__).parent
    always_there = re.compile(r"lib(c|m|dl|pthread|gcc_s|stdc\+\+|z|resolv)\.so")
    for part in [package / "planted", *package.glob("*.so")]:
        needed = re.findall(r"(\S+) => (\S+)", subprocess.check_output(["ldd", part], text=True))
        foreign = [name for name, path in needed if "planted.libs" not in path]
        assert needed
        assert all(map(always_there.match, foreign)), foreign


def test_a_build_names_the_package_that_it_lacks():
    hidden = ["-DCMAKE_DISABLE_FIND_PACKAGE_TBB=ON", "-DCMAKE_DISABLE_FIND_PACKAGE_CLI11=ON"]
    ran = subprocess.run(
        ["cmake", "-G", "Ninja", "-S", ROOT, "-B", ".", *hidden], capture_output=True, check=False
    )
    assert b"sudo apt-get install libtbb-dev libcli11-dev\n" in ran.stderr
