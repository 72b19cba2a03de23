import numpy as np
import pandas as pd
import pytest
import scipy.sparse
from sklearn.base import clone
from sklearn.decomposition import PCA
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import adjusted_rand_score
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils import estimator_checks

import planted

TABULAR = [planted.SparsePCA(), planted.MomentClustering()]


@pytest.mark.parametrize("estimator", TABULAR, ids=repr)
@pytest.mark.filterwarnings("ignore::sklearn.exceptions.SkipTestWarning")
@pytest.mark.filterwarnings("ignore:Can't check dok sparse matrix")
def test_scikit_learns_checks(estimator):
    results = estimator_checks.check_estimator(estimator, on_fail=None)
    assert len(results) > 40
    assert [one for one in results if one["status"] == "failed"] == []
    name = type(estimator).__name__
    estimator_checks.check_dataframe_column_names_consistency(name, estimator)
    estimator_checks.check_transformer_get_feature_names_out(name, estimator)
    estimator_checks.check_transformer_get_feature_names_out_pandas(name, estimator)
    estimator_checks.check_set_output_transform(name, estimator)


def test_with_every_variable_it_is_pca():
    samples, _ = planted.simulate_samples(200, 6, 2, (9, 4), dtype="float64")
    ours, theirs = planted.SparsePCA(2, k=6).fit(samples[:150]), PCA(2).fit(samples[:150])
    assert ours.explained_variance_ratio_ == pytest.approx(theirs.explained_variance_ratio_)
    assert ours.components_ == pytest.approx(theirs.components_, abs=1e-7)
    assert ours.transform(samples[150:]) == pytest.approx(theirs.transform(samples[150:]), abs=1e-6)
    assert ours.transform(np.full((1, 6), np.nan)).tolist() == [[0, 0]]


def test_a_grid_search_finds_the_clusters():
    points, truth = planted.simulate_mixture(900, 3, 4, 12)
    frame = pd.DataFrame(points, columns=["a", "b", "c"])
    pipeline = make_pipeline(StandardScaler(), planted.MomentClustering(certificate=False))
    grid = {"momentclustering__n_clusters": [2, 3, 4]}
    search = GridSearchCV(pipeline.set_output(transform="pandas"), grid, cv=3, n_jobs=2).fit(frame)
    assert adjusted_rand_score(search.predict(frame), truth.labels) > 0.99
    chances = search.transform(frame)
    assert list(chances) == ["cluster_0", "cluster_1", "cluster_2", "cluster_3", "outlier"]
    assert chances.sum(axis=1).to_numpy() == pytest.approx(1)


@pytest.mark.parametrize("form", [np.asarray, scipy.sparse.coo_array])
def test_tensor_scores_are_least_squares(form):
    array, _ = planted.simulate_tensor((30, 9, 8), (14, 4, 3), (60, 40), overlap=1)
    array = array + 3.0
    array[np.random.default_rng(0).random(array.shape) < 0.01] = np.nan
    model = planted.SparseTensorPCA(2, k=("all", 4, 3)).fit(array)
    design = np.einsum("jr,kr->jkr", *model.factors_[1:]).reshape(-1, 2)
    for sample, scores in zip(array.reshape(30, -1), model.transform(form(array)), strict=True):
        seen = ~np.isnan(sample)
        expected = np.linalg.lstsq(design[seen], sample[seen] - model.offset_)[0]
        assert scores == pytest.approx(expected, abs=1e-5)
    assert list(model.get_feature_names_out()) == ["sparsetensorpca0", "sparsetensorpca1"]
    with pytest.raises(ValueError, match="shape"):
        model.transform(array[:, 1:])


def test_tensor_scores_feed_a_classifier():
    array, truth = planted.simulate_tensor((100, 20, 10), ("all", 4, 3), 60)
    model = clone(planted.SparseTensorPCA(k=("all", 4, 3)))
    signs = truth.components[0].modes[0].weights > 0
    assert cross_val_score(make_pipeline(model, LogisticRegression()), array, signs).min() == 1
