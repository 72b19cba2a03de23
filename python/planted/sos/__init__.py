"""Bounds, refutations and proofs for polynomial problems, by the sum-of-squares method.

>>> from planted import sos
>>> x, y = sos.variables("x y")
>>> result = sos.minimize(x * y, [x**2 + y**2 <= 2])
>>> round(result.bound, 4), round(result.pseudoexpectation(x**2), 4)
(-1.0, 1.0)
>>> bool(sos.verify(result.certificate, result.problem))
True

Arithmetic is exact, and a float stands for the decimal that it prints as: 0.1 is one tenth.
"""

from planted.sos._polynomials import (
    Constraint,
    Polynomial,
    Polynomials,
    array,
    binary,
    psd,
    spin,
    variables,
)
from planted.sos._problem import Problem
from planted.sos._results import Certificate, Pseudoexpectation, SosResult
from planted.sos._solving import maximize, minimize, prove, solve, verify

__all__ = [
    "Certificate",
    "Constraint",
    "Polynomial",
    "Polynomials",
    "Problem",
    "Pseudoexpectation",
    "SosResult",
    "array",
    "binary",
    "maximize",
    "minimize",
    "prove",
    "psd",
    "solve",
    "spin",
    "variables",
    "verify",
]
