import copy
import os
import pickle
import types
import typing

import numpy as np
import pytest
import tensorly

import planted
from planted import sos
from planted._documents import Record


def every_result():
    array, truth = planted.simulate_tensor((12,) * 3, 3, 25)
    points, mixture = planted.simulate_mixture(90, 3, 3, 15)
    clusters = planted.cluster(points, 3, method="sos")
    x = sos.variables("x")
    bound = sos.minimize(x**4 - x)
    return [
        truth,
        mixture,
        planted.recover(array, truth=truth),
        planted.recover(array, 3, method="brute-force"),
        planted.detect(array, 3, simulations=19),
        planted.sparse_pca(points, 2),
        clusters,
        clusters.certificate,
        planted.certify(points, mixture.labels),
        planted.predict(clusters, points),
        planted.verify(clusters.certificate, points),
        planted.limits(30, 3, 3, snr=9, spikes=2),
        planted.sweep("tensor", n=12, k=2, strength=[1, 8, 40], trials=3),
        bound,
        bound.certificate,
        sos.verify(bound.certificate, bound.problem),
    ]


def check_types(kind, value):
    origin, arguments = typing.get_origin(kind), typing.get_args(kind)
    if origin in (types.UnionType, typing.Union):
        return None if value is None else check_types(arguments[0], value)
    if origin is typing.Literal:
        assert value in arguments
    elif kind is not typing.Any:
        assert isinstance(value, origin or kind)
    for item in value if origin in (list, tuple) else ():
        check_types(arguments[0], item)
    if isinstance(value, Record):
        for name, declared in value._declared().items():
            check_types(declared, getattr(value, name))
    return None


@pytest.mark.parametrize("result", every_result(), ids=lambda result: type(result).__name__)
def test_a_result_is_typed_and_survives_storage(result):
    check_types(type(result), result)
    assert repr(result).startswith(type(result).__name__)
    assert len(repr(result)) < 2000
    for copied in (pickle.loads(pickle.dumps(result)), copy.deepcopy(result)):
        assert (copied, repr(copied), copied.to_json()) == (result, repr(result), result.to_json())
    result.save("saved.json")
    loaded = planted.load("saved.json")
    assert (type(loaded), loaded.to_json()) == (type(result), result.to_json())
    check_types(type(loaded), loaded)


def test_a_pickled_clustering_still_predicts_and_verifies():
    points, _ = planted.simulate_mixture(300, 2, 3, 15)
    result = planted.cluster(points, probabilities=True)
    copied = pickle.loads(pickle.dumps(result))
    assert np.array_equal(copied.probabilities, result.probabilities)
    assert np.array_equal(planted.predict(copied, points).labels, result.labels)
    assert planted.verify(copied.certificate, points)
    assert not planted.verify(copied.certificate, points[::-1])


def test_what_a_result_lacks_is_explained():
    points, _ = planted.simulate_mixture(300, 2, 3, 15)
    result = pickle.loads(pickle.dumps(planted.cluster(points, certificate=False)))
    assert not result.certificate.informative
    with pytest.raises(ValueError, match="there is no proof"):
        planted.verify(result.certificate, points)
    with pytest.raises(AttributeError, match="probabilities=True"):
        _ = result.probabilities
    with pytest.raises(AttributeError, match=r"planted\.predict"):
        _ = planted.loads(result.to_json()).labels
    with pytest.raises(ValueError, match="version 2"):
        planted.loads(result.to_json().replace('"version": 1', '"version": 2'))


def test_documents_of_earlier_releases_open(root):
    data = root / "tests/data"
    result = planted.load(data / "plants_result_v1.json")
    check_types(planted.ClusterResult, result)
    assert planted.predict(result, data / "plants.csv").sizes.tolist() == result.sizes.tolist()
    assert planted.verify(data / "plants_certificate_v1.json", data / "plants.csv")
    first = planted.load(data / "recover_first_v1.json")
    assert "strength 9.5, no p-value" in repr(first)
    assert first.factors[0][:, 0].tolist() == [0, 0.6, -0.8]
    proof = planted.load(data / "sos_certificate_v1.json")
    assert sos.verify(proof, proof.problem)


@pytest.mark.parametrize(("shape", "k"), [((9, 8, 7), (3, 2, 2)), ((9, 9, 9), 3)])
def test_the_cp_form_rebuilds_a_noiseless_array(shape, k):
    array, truth = planted.simulate_tensor(shape, k, (30, 20), sigma=0, dtype="float64")
    assert tensorly.cp_to_tensor(truth.to_cp()) == pytest.approx(array)
    result = planted.recover(array, k, components=2)
    assert tensorly.cp_to_tensor(result.to_cp()) + result.offset == pytest.approx(array, abs=1e-4)


def test_a_result_opens_from_any_kind_of_path(tmp_path):
    points, _ = planted.simulate_mixture(90, 2, 3, 15)
    (tmp_path / "saved").mkdir()
    planted.cluster(points, 3).save(tmp_path / "saved/result.json")
    [entry] = os.scandir(tmp_path / "saved")
    assert planted.predict(entry, points).k == 3
