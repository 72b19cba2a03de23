import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import planted
from planted import sos


def timeless(document):
    fields = document.to_dict() if isinstance(document, planted.Document) else document
    return {name: value for name, value in fields.items() if name != "seconds"}


def flags(options):
    words = []
    for name, value in options.items():
        name = name.replace("_", "-")
        text = ",".join(map(str, value)) if isinstance(value, tuple) else value
        switch = {True: f"--{name}", False: f"--no-{name}"}
        words.append(switch[value] if isinstance(value, bool) else f"--{name}={text}")
    return words


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"k": (3, "all", 2), "components": 2, "nonnegative": 1, "effort": 0.5, "seed": 7},
        {"k": 3, "center": (0, 1), "scale": 2, "alpha": 0.2, "test": "holdout"},
        {"k": 3, "test": "permutation", "permutations": 19, "model": "general"},
        {"k": 3, "method": "brute-force", "t": 2, "split": False, "contraction": "last"},
        {"k": 3, "method": "brute-force", "t": "auto", "snr": 30, "sigma": 1},
        {"k": 3, "method": "power", "restarts": 7, "time_limit": 100},
    ],
)
def test_recover(command, options):
    truth = command("simulate tensor --n 16 --k 3 --strength 25 --seed 2 -o a.npy")
    array, own_truth = planted.simulate_tensor((16,) * 3, 3, 25, seed=2)
    assert np.array_equal(array, np.load("a.npy"))
    assert timeless(own_truth) == timeless(truth)
    expected = timeless(command("recover a.npy --truth a.truth.json", *flags(options)))
    assert timeless(planted.recover(array, truth=own_truth, **options)) == expected
    assert timeless(planted.recover("a.npy", truth="a.truth.json", **options)) == expected


def test_recover_with_names_and_a_checkpoint(command):
    array, _ = planted.simulate_tensor((12, 12), 3, 12, dtype="float64")
    frame = pd.DataFrame(array, [f"g{at}" for at in range(12)], list("abcdefghmnop"), copy=False)
    frame.to_csv("wide.csv", float_format="%.17g")
    options = {"k": 3, "method": "brute-force", "t": 2, "sign": "positive"}
    expected = timeless(command("recover wide.csv --checkpoint c.json", *flags(options)))
    assert timeless(planted.recover(frame, checkpoint="p.json", **options)) == expected
    assert json.loads(Path("p.json").read_text())["format"] == "planted.checkpoint"


def test_hypergraph(command):
    options = {"n": 300, "k": 9, "order": 3, "hubs": 3, "hub_rate": 4, "inside": 0.9}
    options |= {"density": 0.0005, "power_law": 3, "seed": 1}
    truth = command("simulate hypergraph -o edges.csv", *flags(options))
    graph, own_truth = planted.simulate_hypergraph(**options)
    assert timeless(own_truth) == timeless(truth)
    expected = timeless(command("recover edges.csv"))
    edges = np.loadtxt("edges.csv", dtype=int, delimiter=",")
    for data in (graph, "edges.csv", planted.Hypergraph(edges), planted.Hypergraph(edges.tolist())):
        assert timeless(planted.recover(data)) == expected

    named = [[f"node {node}" for node in edge] for edge in edges]
    Path("named.csv").write_text("".join(",".join(edge) + "\n" for edge in named))
    expected = timeless(command("recover named.csv"))
    assert timeless(planted.recover(planted.Hypergraph(named))) == expected


def test_detect(command):
    np.save("a.npy", planted.simulate_tensor((12,) * 3, 3, 9)[0])
    options = {"k": 3, "degree": 2, "snr": 5, "prior": "bernoulli", "samples": 50}
    options |= {"simulations": 19, "alpha": 0.1, "seed": 3}
    expected = command("detect a.npy --test recovery,polynomial", *flags(options))
    found = planted.detect("a.npy", tests=["recovery", "polynomial"], **options)
    assert timeless(found) == timeless(expected)


@pytest.mark.parametrize(
    "options",
    [{"k": 3}, {"k": (4, 2), "scale": True, "nodes": 50, "tolerance": 1e-4, "seed": 5}],
)
def test_sparse_pca(command, options):
    truth = command("simulate samples --n 80 --d 20 --k 3 --strength 4,2 --flatness 2 -o s.npy")
    samples, own_truth = planted.simulate_samples(80, 20, 3, (4, 2), flatness=2)
    assert timeless(own_truth) == timeless(truth)
    expected = command("sparse-pca s.npy --truth s.truth.json --scores z.npy", *flags(options))
    result = planted.sparse_pca(samples, truth=own_truth, scores=True, **options)
    assert timeless(result) == timeless(expected)
    assert np.array_equal(result.scores, np.load("z.npy"))


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"k": 3, "covariance": "full", "effort": 0.5, "rivals": "matched", "slack": 1.2, "seed": 4},
        {"min_share": 0.1, "size_share": 0.8, "program_limit": 0},
        {"k": 3, "method": "sos", "moment": 2, "certificate": False},
    ],
)
def test_cluster(command, options):
    mixture = {"n": 240, "d": 3, "k": 3, "separation": 14, "outliers": 0.05, "elongation": 2}
    truth = command("simulate mixture -o p.npy", *flags(mixture))
    points, own_truth = planted.simulate_mixture(**mixture)
    assert timeless(own_truth) == timeless(truth)
    assert np.array_equal(own_truth.labels, np.load("p.labels.npy"))

    line = "cluster p.npy --labels l.npy --probabilities c.npy -o r.json"
    expected = command(line, *flags(options))
    result = planted.cluster(points, probabilities=True, **options)
    assert timeless(result) == timeless(expected)
    assert np.array_equal(result.labels, np.load("l.npy"))
    assert np.array_equal(result.probabilities, np.load("c.npy"))
    expected = timeless(command("predict r.json p.npy"))
    assert timeless(planted.predict(result, points)) == expected
    assert timeless(planted.predict("r.json", points)) == expected


def test_certificates_pass_both_ways(command):
    points, truth = planted.simulate_mixture(300, 3, 3, 14, dtype="float64")
    frame = pd.DataFrame(points, columns=["a", "b", "c"])
    frame["kind"] = np.array(["oak", "ash", "elm"])[truth.labels]
    frame.to_csv("t.csv", index=False, float_format="%.17g")
    expected = command("certify t.csv --labels t.csv --label-column kind --certificate c.json")
    result = planted.certify(planted.read_table("t.csv", ignore="kind"), frame["kind"])
    assert timeless(result) == timeless(expected)
    assert result.certificate.to_json() == Path("c.json").read_text()

    result.certificate.save("p.json")
    verdict = timeless(command("verify p.json t.csv"))
    assert verdict["accepted"]
    for table in ("t.csv", frame, frame.iloc[:, ::-1], points):
        assert timeless(planted.verify("c.json", table)) == verdict


def test_sos(command, root):
    file = root / "examples/problems/motzkin_disc.txt"
    expected = timeless(command("sos --degree 6 --certificate c.json --export r.dat", file))
    problem = sos.Problem.read(file)
    for given in (file, problem, file.read_text()):
        assert timeless(sos.solve(given, 6)) == expected
    assert problem.to_sdpa(6) == Path("r.dat").read_text()
    assert timeless(planted.verify("c.json", file)) == timeless(command("verify c.json", file))

    x, y = sos.variables("x y")
    built = sos.minimize(x**4 + 0.1 * y**2 - x * y, [x**2 + y**2 <= 2, x + y == 0.5])
    Path("p.txt").write_text(
        "variables x y\nminimize x^4 + 0.1*y^2 - x*y\nsubject to\nx^2 + y^2 <= 2\nx + y = 0.5\n"
    )
    assert timeless(built) == timeless(command("sos p.txt"))


def test_limits(command):
    options = {"n": 1e6, "order": 3, "k": 5, "snr": 20, "degree": 6, "prior": "bernoulli"}
    options |= {"contraction": "last", "split": False, "flatness": 1.5, "spikes": 2, "ratio": 2}
    documents = timeless(planted.limits(**options)), timeless(command("limits", *flags(options)))
    for document in documents:
        for row in document["brute_force"]:
            del row["seconds"], row["log10_seconds"]
    assert documents[0] == documents[1]


def test_sweep(command):
    line = "sweep tensor -o c.csv --n 12x10x8 --k 2x2x2 --strength 4:32:x2 --method beam,power"
    expected = command(line, "--trials=3")
    grid = {"n": [(12, 10, 8)], "k": [(2, 2, 2)], "strength": "4:32:x2"}
    found = planted.sweep("tensor", method=["beam", "power"], trials=3, rows="p.csv", **grid)
    for document in (expected, found := found.to_dict()):
        for cell in document["cells"]:
            del cell["medians"]["seconds"]
    assert timeless(found) == timeless(expected)
    assert len(pd.read_csv("p.csv")) == 24


@pytest.mark.parametrize(
    ("name", "variable"),
    [("arrays_v73.mat", "cube"), ("arrays_v5.mat", "cube"), ("sparse.npz", None)],
)
def test_files_that_need_a_module(command, root, name, variable):
    file = root / "tests/data" / name
    expected = command("info", file, *[f"--variable={variable}"] * bool(variable))
    assert timeless(planted.info(file, variable=variable)) == timeless(expected)
    values = planted.read(file, variable=variable).values
    assert list(values.shape) == expected["shape"]
    assert np.nansum(getattr(values, "values", values)) == pytest.approx(expected["sum"])
