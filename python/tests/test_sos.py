import itertools
import pickle
from fractions import Fraction

import numpy as np
import pytest

import planted
from planted import sos


def test_arithmetic_is_exact():
    x, y = sos.variables("x y")
    assert repr((x + y) * (x - y) - x**2 + y**2) == "0"
    assert repr(0.1 * x + np.float64(0.2) * x - Fraction(3, 10) * x) == "0"
    assert repr(10**30 * x / 10**29 - np.int8(10) * x + True) == "1"
    assert (1 - x * y**2).degree == 3


def test_variables_keep_the_order_of_their_declaration():
    first, unused, second = sos.variables("b"), sos.variables("u"), sos.binary("a")
    result = sos.minimize((second - 1) ** 2 + (first + 2) ** 2 + 0 * unused)
    assert result.variables == ["b", "a"]
    assert result.minimizers[0] == pytest.approx([-2, 1], abs=1e-4)
    assert repr(sos.variables("b") - first) == "0"
    with pytest.raises(ValueError, match="'u' is not a variable of the problem"):
        result.pseudoexpectation(unused)


def test_an_array_stays_whole_and_compares_after_numpy():
    z = sos.binary("z", 4)
    best = sos.maximize(np.array([0, 3, 2, 5]) @ z, z[1] + z[3] <= 1)
    assert {tuple(point[1:]) for point in best.minimizers} == {(0, 1, 1)}
    for constraints in (np.outer(z, z) == np.eye(4), np.concatenate([z] * 4) >= 0):
        assert [type(one) for one in constraints.flat] == [sos.Constraint] * 16
    assert repr(list(z[0] >= np.array([1, 2]))) == "[z_0 - 1 >= 0, z_0 - 2 >= 0]"


def test_a_long_sum_and_a_doubled_one():
    x = sos.variables("x", 40)
    total = sum(a * b * c for a, b, c in itertools.product(x, repeat=3))
    assert repr(total - x.sum() ** 3) == "0"
    doubled = x[0]
    for _ in range(100):
        doubled = doubled + doubled
    assert repr(doubled) == f"{2**100}*x_0"


def test_max_cut_agrees_with_enumeration():
    weights = np.triu(np.random.default_rng(0).integers(5, size=(6, 6)), 1)
    s = sos.spin("s", 6)
    result = sos.maximize((weights.sum() - s @ weights @ s) / 2, degree=6)
    signs = np.array(list(itertools.product([-1, 1], repeat=6)))
    best = max((weights.sum() - one @ weights @ one) / 2 for one in signs)
    assert best <= result.bound_exact < best + 1e-4
    assert sos.verify(result.certificate, result.problem)
    assert not sos.verify(result.certificate, sos.Problem(maximize=s.sum()))


def test_array_and_matrix_constraints():
    x = sos.variables("x", 3)
    assert sos.maximize(x.sum(), [np.eye(3) @ x <= [1, 2, 3], x >= 0]).bound == pytest.approx(6)
    matrix = np.array([[2, 1, 0], [1, 3, 1], [0, 1, 4]])
    t = sos.variables("t")
    least = sos.maximize(t, sos.psd(matrix - t * np.eye(3)))
    assert least.bound == pytest.approx(np.linalg.eigvalsh(matrix)[0], abs=1e-5)
    norm = sos.solve(sos.Problem(x.sum() == 3, minimize_norm=x))
    assert norm.bound == pytest.approx(3**0.5, abs=1e-5)


def test_a_false_claim_has_a_counterexample():
    a, b = sos.variables("a b")
    proof = sos.prove(a * b <= (a**2 + b**2) / 2)
    assert proof
    assert "^2" in proof.certificate.written_out()
    failure = sos.prove(a * b <= 0.4, a**2 + b**2 <= 1)
    assert not failure
    assert failure.certificate is None
    assert np.prod(failure.best_point.coordinates) > 0.4


@pytest.mark.parametrize("name", ["max_cut_cycle", "stable_set", "camel", "least_norm"])
def test_a_pseudoexpectation_survives_pickling(root, name):
    result = sos.solve(root / f"examples/problems/{name}.txt")
    copied = pickle.loads(pickle.dumps(result))
    variables = pickle.loads(pickle.dumps(result.problem.variables))
    products = np.outer([1, *variables], [1, *variables])
    moments = result.pseudoexpectation(products)
    assert moments[0, 0] == pytest.approx(1)
    assert np.linalg.eigvalsh(moments)[0] > -1e-5
    assert np.array_equal(copied.pseudoexpectation(products), moments)
    assert planted.verify(copied.certificate, copied.problem)


@pytest.mark.parametrize(
    ("mistake", "error", "message"),
    [
        (lambda x: 0 <= x <= 1, TypeError, "two constraints"),
        (lambda x: x ^ 2, TypeError, r"\*\*"),
        (lambda x: x < 1, TypeError, "strict"),
        (lambda x: x**0.5, ValueError, "whole number"),
        (lambda x: 1 / x, ValueError, "only a constant"),
        (lambda x: x + float("nan"), ValueError, "nan"),
        (lambda x: x * sos.spin("x"), ValueError, "declared twice"),
        (lambda x: sos.variables("2x"), ValueError, "cannot name"),
        (lambda x: sos.minimize(x, [True]), ValueError, "not a constraint"),
        (lambda x: sos.minimize(x, sos.psd([[1, x], [0, 1]])), ValueError, "symmetric"),
        (lambda x: sos.minimize(x**2, degree=3), ValueError, "even"),
        (lambda x: sos.prove(x == 0), ValueError, "a claim is"),
        (lambda x: sos.minimize(x**2).pseudoexpectation(x**4), ValueError, "degree 4"),
    ],
)
def test_mistakes_are_named(mistake, error, message):
    with pytest.raises(error, match=message):
        mistake(sos.variables("x"))
