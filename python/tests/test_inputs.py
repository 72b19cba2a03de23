import numpy as np
import pandas as pd
import pytest
import scipy.sparse
import xarray

import planted

MEASURE = """
import resource, numpy as np, scipy.sparse, planted
def peak():
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024
"""


@pytest.fixture
def array():
    values, _ = planted.simulate_tensor((20, 15, 10), (4, 3, 2), 30, dtype="float64")
    return np.round(4 * values)


def supports(result):
    return [[mode.support.tolist() for mode in one.modes] for one in result.components]


def mapped(values):
    np.save("mapped.npy", values)
    return np.load("mapped.npy", mmap_mode="r")


def unaligned(values):
    return np.frombuffer(b"\0" + values.tobytes(), offset=1).reshape(values.shape)


@pytest.mark.parametrize(
    "form",
    [
        *(
            lambda values, kind=kind: values.astype(kind)
            for kind in ("i1", ">i2", "i8", "f2", "f4", ">f8", np.longdouble, object)
        ),
        np.asfortranarray,
        np.ndarray.tolist,
        lambda values: np.repeat(values, 2, axis=1)[:, ::2],
        lambda values: values[::-1].copy()[::-1],
        lambda values: values.transpose(1, 0, 2).copy().transpose(1, 0, 2),
        mapped,
        unaligned,
        scipy.sparse.coo_array,
        lambda values: planted.Coordinates(values.nonzero(), values[values != 0], values.shape),
    ],
)
def test_any_type_and_strides_give_one_answer(array, form):
    expected, found = planted.recover(array, (4, 3, 2)), planted.recover(form(array), (4, 3, 2))
    assert supports(found) == supports(expected) != []
    assert found.strengths == pytest.approx(expected.strengths, rel=1e-5)


def test_masked_and_absent_entries_are_missing(array):
    hidden = np.random.default_rng(0).random(array.shape) < 0.1
    expected = planted.recover(np.where(hidden, np.nan, array))
    assert expected.missing == hidden.sum()
    long = xarray.DataArray(array).to_series()[~hidden.ravel()]
    masked = np.ma.array(np.where(hidden, 99, array).astype(int), mask=hidden)
    for data in (masked, np.where(hidden, None, array), long):
        found = planted.recover(data)
        assert (found.missing, found.strengths) == (expected.missing, expected.strengths)


@pytest.mark.parametrize("order", ["C", "F"])
def test_an_array_is_not_copied(python, order):
    growth = python(f"""{MEASURE}
points = np.empty((1_000_000, 40), "f4", order="{order}")
np.random.default_rng(0).standard_normal(dtype="f4", out=points.ravel("K"))
points.flags.writeable = False
before = peak()
planted.sparse_pca(points, 3, nodes=0)
print((peak() - before) / points.nbytes)""")
    assert float(growth) < 0.3


def test_sparse_input_stays_sparse(python):
    growth = python(f"""{MEASURE}
random = np.random.default_rng(0)
cells = np.c_[random.integers(200_000, size=(2, 300_000)), np.mgrid[:8, 5:13].reshape(2, -1)]
matrix = scipy.sparse.csr_array((np.ones(cells.shape[1]), tuple(cells)), (200_000, 200_000))
table = scipy.sparse.random_array((400_000, 300), density=0.002, format="csr", rng=random)
before = peak()
assert planted.recover(matrix).components[0].modes[1].support.tolist() == list(range(5, 13))
planted.sparse_pca(table, 3, nodes=0)
print(peak() - before)""")
    assert int(growth) < 300e6


@pytest.mark.parametrize("form", [scipy.sparse.csr_array, scipy.sparse.csc_matrix])
def test_a_sparse_table_is_the_dense_one(form):
    points, _ = planted.simulate_mixture(400, 6, 3, 15, missing=0.01, dtype="float64")
    points[np.abs(points) < 1] = 0
    expected, found = planted.cluster(points), planted.cluster(form(points))
    assert found.to_dict()["model"] == expected.to_dict()["model"]
    assert planted.verify(expected.certificate, form(points))
    assert np.array_equal(planted.predict(expected, form(points)).labels, expected.labels)
    dense, sparse = (planted.sparse_pca(one, (3, 2), scores=True) for one in (points, form(points)))
    assert sparse.components == dense.components
    assert np.array_equal(sparse.scores, dense.scores)


def test_labels_come_back_as_they_were(array):
    days = pd.date_range("2020-01-01", periods=15)
    labels = {"gene": [f"g{at}" for at in range(20)], "day": days}
    result = planted.recover(xarray.DataArray(array, labels, ("gene", "day", "well")))
    gene, day, well = result.components[0].modes
    assert result.mode_names == ["gene", "day", "well"]
    assert gene.names == [f"g{at}" for at in gene.support]
    assert day.names == list(days[day.support])
    assert well.names is None
    assert result.to_frame().groupby("mode").size().to_dict() == {"gene": 4, "day": 3, "well": 2}
    named = planted.recover(planted.Dataset(array, labels | {"well": None}))
    assert named.components[0].modes[0].names == gene.names


def test_a_frame_keeps_its_columns_and_rows():
    points, truth = planted.simulate_mixture(300, 3, 3, 15)
    frame = pd.DataFrame(points, [f"r{at}" for at in range(300)], [10, 20, 30])
    frame = frame.astype({20: "Float64"})
    frame.iloc[0, 1] = pd.NA
    result = planted.cluster(frame, 3, probabilities=True)
    assert result.columns == [10, 20, 30]
    assert result.to_frame().index.equals(frame.index)
    assert planted.sparse_pca(frame, 3).components[0].names == [10, 20, 30]

    shuffled = frame.iloc[:, ::-1].assign(note="text")
    assert np.array_equal(planted.predict(result, shuffled).labels, result.labels)
    with pytest.raises(ValueError, match="one column must be called '20'"):
        planted.predict(result, frame.rename(columns={20: 21}))

    kinds = pd.Series(np.array(["b", "c", "a"])[truth.labels], frame.index, dtype="category")
    kinds.iloc[1] = None
    certified = planted.certify(frame, kinds[::-1])
    assert (certified.cluster_names, certified.outliers) == (["a", "b", "c"], 1)
    assert certified.certificate.informative
    assert planted.certify(frame, 5 * truth.labels + 5).cluster_names == [5, 10, 15]
    assert planted.certify(frame, 2 * truth.labels).cluster_names == [0, 2, 4]


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda a: planted.recover(a, 99), "k .*99"),
        (lambda a: planted.recover(a, -1), "k is -1; it must be a whole number"),
        (lambda a: planted.recover(a, 2.5), "k is 2.5"),
        (lambda a: planted.recover(a, center=-1), "center is -1"),
        (lambda a: planted.recover(a, center=False), "center is False"),
        (lambda a: planted.recover(xarray.Dataset()), "choose one"),
        (lambda a: planted.recover(pd.DataFrame({"i": [0, 1], "Value": 1})), "long table"),
        (lambda a: planted.recover(pd.DataFrame(np.eye(2), list("ab"), list("ba"))), "orders"),
        (lambda a: planted.Hypergraph([(1, 2, 0.5)]), "a node is 0.5"),
        (lambda a: planted.Hypergraph(["ab", "bc"]), "list of nodes"),
        (lambda a: planted.Hypergraph({(1, 2): 5}), "mapping"),
        (lambda a: planted.Hypergraph(pd.DataFrame({"a": [1], "count": 2})), "weights apart"),
        (lambda a: planted.recover(a, method="best"), "method is 'best'; it must be one of beam"),
        (lambda a: planted.recover(a, effort="high"), "effort is 'high'; it must be a number"),
        (lambda a: planted.recover(a, time_limit=0), "time limit"),
        (lambda a: planted.recover(a + 1j), "real numbers"),
        (lambda a: planted.recover(a.astype(str)), "real numbers"),
        (lambda a: planted.recover(a.astype(int).astype("M8[s]")), "real numbers"),
        (lambda a: planted.recover(a.astype(int) + 2**60), "float64 would round"),
        (lambda a: planted.recover(np.where(a > 3, np.inf, a)), "finite"),
        (lambda a: planted.recover(a[:0]), "0"),
        (lambda a: planted.recover(a[0, 0]), "order"),
        (lambda a: planted.recover(None), "order"),
        (lambda a: planted.recover("absent.npy"), "absent.npy"),
        (lambda a: planted.recover(planted.Coordinates([[0], [5]], [1], (2, 2))), "5"),
        (lambda a: planted.recover(planted.Coordinates([[0], [-1]], [1], (2, 2))), "-1"),
        (lambda a: planted.recover(planted.Coordinates([[0], [0, 1]], [1], (2, 2))), "lists"),
        (lambda a: planted.Dataset(a, [["x"], None, None]), "do not fit"),
        (lambda a: planted.cluster(a), "table"),
        (lambda a: planted.cluster(a[0], weights=[1, 2]), "weights"),
        (lambda a: planted.cluster(pd.DataFrame({"x": [1, 2], "y": ["a", "b"]})), "column 'y'"),
        (lambda a: planted.certify(a[0], [0, 1]), "labels"),
        (lambda a: planted.certify(a[0], np.full(15, 0.5)), "whole number"),
        (lambda a: planted.sparse_pca(a[0], 2, scale="no"), "True or False"),
        (lambda a: planted.predict(planted.recover(a), a[0]), "ClusterResult is needed"),
        (lambda a: planted.sweep("tensor", n=9, k=2, strength=5, colour=1), "no parameter colour"),
    ],
)
def test_bad_input_is_a_value_error(array, call, message):
    with pytest.raises(ValueError, match=message):
        call(array)
