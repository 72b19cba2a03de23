"""Labelled data in another order gives the same answer, or an error."""

import numpy as np
import pandas as pd
import pytest
import xarray

import planted
from planted import plot


@pytest.fixture
def frame():
    points, truth = planted.simulate_mixture(200, 2, 2, 15, dtype="float64")
    return pd.DataFrame(points * [1, 50]).assign(kind=truth.labels + 5)


@pytest.mark.parametrize("names", [list(range(30)), [f"n{at:02}" for at in range(30)]])
def test_the_ends_of_pairs_share_their_names(names):
    array, truth = planted.simulate_tensor((30, 30), 5, 30, symmetric_noise=True)
    long = pd.DataFrame(array, names, names).stack()
    planted_names = [names[at] for at in truth.components[0].modes[0].support]
    once = long[[first < second for first, second in long.index]]
    shuffled = long.sample(frac=1, random_state=0).groupby(level=[0, 1], sort=False).mean()
    for pairs in (once, shuffled):
        result = planted.recover(pairs, 5, components=1)
        assert result.shape == (30, 30)
        assert sorted(result.components[0].modes[0].names) == planted_names


def test_labels_go_by_their_index_and_are_no_coordinate(frame):
    points, kinds = frame[[0, 1]], frame["kind"]
    expected = planted.certify(points.to_numpy(), kinds.to_numpy())
    frame.to_csv("t.csv", index=False, header=["a", "b", "kind"], float_format="%.17g")
    for result in (
        planted.certify(frame, "kind"),
        planted.certify(frame, kinds),
        planted.certify(points, kinds.sort_values()),
        planted.certify(xarray.DataArray(points), kinds.sort_values().to_xarray()),
        planted.certify("t.csv", "t.csv", label_column="kind"),
    ):
        assert result.centers == pytest.approx(expected.centers)
        assert result.to_frame()["name"].astype(int).tolist() == kinds.tolist()
    with pytest.raises(ValueError, match="plain array"):
        planted.certify(points, kinds.rename({0: 999}))


def test_a_result_keeps_its_own_labels():
    points, truth = planted.simulate_mixture(90, 2, 3, 15)
    given = truth.labels.astype("int32")
    result = planted.certify(points, given)
    given[:] = 0
    assert result.labels.tolist() == truth.labels.tolist()


def test_weights_go_by_their_index(frame):
    points, weights = frame[[0, 1]], frame[0].rank().rename("weight")
    expected = planted.cluster(points.to_numpy(), 2, weights=weights.to_numpy()).centers
    assert planted.cluster(points.assign(w=weights), 2, weights="w").centers == pytest.approx(
        expected
    )
    model = planted.MomentClustering(2).fit(points, weights=weights.sort_values())
    assert model.cluster_centers_ == pytest.approx(expected)


def test_numbered_columns_go_by_their_numbers(frame):
    straight, swapped = pd.DataFrame(frame[[0, 1]].to_numpy()), frame[[1, 0]]
    for fitted, new in ((straight, swapped), (swapped, straight)):
        result = planted.cluster(fitted, 2)
        assert np.array_equal(planted.predict(result, new).labels, result.labels)
        assert np.array_equal(planted.predict(result, fitted.to_numpy()).labels, result.labels)


def test_estimators_keep_masks_and_labels(frame):
    masked = np.ma.masked_equal([[1, 2], [3, -9999], [8, 4]], -9999)
    assert planted.SparsePCA(k=1).fit(masked).mean_.tolist() == [4, 3]
    named = frame[[0, 1]].rename(columns={0: 400, 1: 410}, index=str)
    assert planted.SparsePCA(k=1).fit(named).result_.components[0].names == [410]
    assert planted.MomentClustering(2).fit(named).result_.to_frame().index.equals(named.index)


def test_a_figure_follows_sorted_rows(frame):
    points = frame[[0, 1]]
    drawn = plot.clusters(planted.cluster(points, 2), points.sort_values(0)).collections[-1]
    sides = drawn.get_offsets()[:, 0] > points[0].mean()
    assert len(set(zip(sides, map(tuple, drawn.get_facecolors()), strict=True))) == 2


def test_modes_and_indices_go_by_their_names():
    array, _ = planted.simulate_tensor((30, 12, 12), (4, 3, 2), 40)
    genes = {"gene": [f"g{at}" for at in range(30)]}
    data = xarray.DataArray(array, genes, ("gene", "row", "column"))
    assert planted.recover(data, center="row").settings["center"] == [1]
    result = planted.recover(data)
    blocks = [
        plot.block(result, one, modes=("gene", "row")).images[0].get_array()[:4, :3]
        for one in (data, data.sortby("gene"))
    ]
    assert np.array_equal(*blocks)
    with pytest.raises(ValueError, match="transpose"):
        planted.SparseTensorPCA().fit(data).transform(data.transpose("gene", "column", "row"))
