import subprocess
from pathlib import Path

import matplotlib.image
import numpy as np
import pandas as pd
import pytest
import scipy.sparse

import planted
from planted import plot, sos


def texts(labels):
    return [label.get_text() for label in labels]


def test_loadings_show_the_heaviest_names_as_text():
    samples, _ = planted.simulate_samples(200, 60, 30, 20, flatness=3)
    frame = pd.DataFrame(samples, columns=[f"$\\bad{at}_$" for at in range(60)])
    result = planted.sparse_pca(frame, 30)
    (axes,) = plot.loadings(result, most=5).flat
    axes.figure.canvas.draw()
    heaviest = dict(result.components[0].heaviest(5))
    names = [text.replace("\\$", "$") for text in texts(axes.get_yticklabels())]
    assert dict(zip(names, (bar.get_width() for bar in axes.patches), strict=True)) == heaviest


@pytest.mark.parametrize("form", [np.asarray, scipy.sparse.coo_array])
def test_the_block_is_the_contracted_array(form):
    array, _ = planted.simulate_tensor((40, 6, 30), (4, 2, 3), 30, dtype="float64")
    result = planted.recover(array, (4, 2, 3), sigma=1)
    axes = plot.block(result, form(array))
    rows, columns = (
        list(map(int, texts(labels))) for labels in (axes.get_yticklabels(), axes.get_xticklabels())
    )
    assert sorted(rows[:4]) == result.components[0].modes[0].support.tolist()
    expected = np.einsum("ijk,j->ik", array, result.factors[1][:, 0])[np.ix_(rows, columns)]
    assert axes.images[0].get_array().data == pytest.approx(expected)
    swapped = plot.block(result, form(array), modes=(2, 0))
    assert swapped.images[0].get_array().data == pytest.approx(expected.T)


def test_a_hypergraphs_block_counts_shared_edges():
    graph, _ = planted.simulate_hypergraph(200, 8)
    axes = plot.block(planted.recover(graph), graph)
    first, second = map(int, texts(axes.get_xticklabels())[:2])
    shared = sum(first in edge and second in edge for edge in graph.members.reshape(-1, 3))
    assert axes.images[0].get_array()[0, 1] == shared


@pytest.mark.parametrize(("d", "k"), [(1, 2), (2, 50), (5, 1), (5, 2), (300, 3)])
def test_clusters_show_every_point_and_overlap(d, k):
    points, truth = planted.simulate_mixture(1500, d, k, 3, outliers=0.02, missing=0.001 * (d > 1))
    result = planted.certify(points, truth.labels)
    axes = plot.clusters(result, points)
    outliers, inside = (len(one.get_offsets()) for one in axes.collections)
    assert (outliers, inside) == (30, 1470)
    assert len(axes.lines) == len(result.certificate.overlapping)
    assert texts(axes.texts) == [str(number) for number in range(k)]
    assert all([axes.get_xlabel(), axes.get_ylabel()])


def test_the_plane_finds_the_direction_that_separates():
    points, truth = planted.simulate_mixture(2000, 10, 2, 12, pancakes=30)
    flat = plot.clusters(planted.certify(points, truth.labels), points).collections[0].get_offsets()
    assert np.abs(flat[:, 0]).min() > 1
    assert np.abs(flat[:, 0]).mean() == pytest.approx(6, rel=0.1)


def test_a_phase_diagram_has_thresholds_and_limits():
    result = planted.sweep("tensor", n=16, k=[2, 4], strength="2:32:x2", trials=6)
    (axes,) = plot.draw(result)
    lines = {line.get_label(): line.get_ydata() for line in axes.lines}
    assert lines["information limit (asymptotic)"] == pytest.approx(
        [planted.limits(16, 3, k).information_limit for k in (2, 4)]
    )
    drawn = axes.containers[0].lines[0].get_ydata()
    assert list(drawn) == [one.at_50.value for one in result.thresholds]
    assert len(plot.success(result)) == 2


def test_the_command_draws_every_kind(program, command):
    command("simulate tensor --shape 30,20,10 --k 3 --strength 30 -o a.npy")
    command("simulate mixture --n 120 --d 3 --k 3 -o p.csv")
    command("recover a.npy -o recover.json")
    command("detect a.npy -o detect.json")
    command("cluster p.csv --k 3 --method sos -o cluster.json")
    command("certify p.csv --labels p.labels.csv -o certify.json")
    command("limits --n 50 --order 3 --k 4 --snr 9 -o limits.json")
    command("sweep mixture --n 100 --separation 2,9 --trials 2 -o s.csv --summary sweep.json")
    sos.minimize(sos.variables("x") ** 2).save("sos.json")
    pictures = set()
    for line in [
        "recover.json",
        "recover.json --data a.npy --modes 0,2",
        "detect.json",
        "cluster.json",
        "cluster.json --data p.csv --axes 0,2",
        "cluster.json --data p.csv --kind comembership",
        "certify.json --data p.csv --labels p.labels.csv",
        "limits.json",
        "sweep.json",
        "sos.json",
    ]:
        subprocess.run([program, "plot", *line.split(), "-o", "figure.png"], env={}, check=True)
        assert matplotlib.image.imread("figure.png")[..., :3].std() > 0.05
        pictures.add(Path("figure.png").read_bytes())
    assert len(pictures) == 10


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("absent.json -o f.png", "absent.json"),
        ("r.json -o r.json", "would overwrite"),
        ("r.json -o f.png --kind block", "needs --data"),
        ("r.json -o f.png --component 4", "1 components"),
        ("r.json -o f.word", "not supported"),
    ],
)
def test_the_command_explains_a_mistake(program, line, message):
    planted.recover(planted.simulate_tensor((20, 20), 3, 20)[0]).save("r.json")
    ran = subprocess.run([program, "plot", *line.split()], capture_output=True, text=True)
    assert (ran.returncode, ran.stderr.count("\n")) == (2, 1)
    assert message in ran.stderr
    assert [path.name for path in Path().iterdir()] == ["r.json"]


def test_the_program_alone_says_how_to_install_the_package():
    bare = Path(planted.__file__).parent / "planted"
    ran = subprocess.run([bare, "plot", "r.json"], env={"PATH": "."}, capture_output=True)
    assert ran.returncode == 2
    assert b"pip install" in ran.stderr
