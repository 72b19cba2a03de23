"""Solving polynomial problems, and checking the proofs."""

import os
from typing import TypedDict, Unpack

from planted import _core
from planted._documents import Verdict, opened
from planted._types import PathLike, ShowProgress
from planted.sos._polynomials import Constraint, Operand
from planted.sos._problem import Constraints, Problem, Sparsity
from planted.sos._results import Certificate, SosResult


class Options(TypedDict, total=False):
    degree: int | None
    sparsity: Sparsity | None
    tolerance: float | None
    seed: int | None
    threads: int | None
    time_limit: float | None
    progress: ShowProgress


def _problem(given: Problem | PathLike) -> Problem:
    if isinstance(given, Problem):
        return given
    if not isinstance(given, str | os.PathLike):
        raise _core.InputError(f"a Problem or its file is needed, and not a {type(given).__name__}")
    return Problem.parse(given) if isinstance(given, str) and "\n" in given else Problem.read(given)


def solve(
    problem: Problem | PathLike,
    degree: int | None = None,
    *,
    sparsity: Sparsity | None = None,
    tolerance: float | None = None,
    seed: int | None = None,
    threads: int | None = None,
    time_limit: float | None = None,
    progress: ShowProgress = None,
) -> SosResult:
    """Bounds, refutes or proves a problem.

    >>> x = planted.sos.variables("x")
    >>> planted.sos.solve(planted.sos.Problem([x**2 + 1 == 0])).outcome
    'proven_infeasible'

    Args:
        problem: A Problem, its file, or its lines of text.
        degree: Of the pseudoexpectation, even. Without it, the least that states the problem.
        sparsity: "cliques" keeps only the moments of variables that share terms.
        tolerance: The relative distance of the bound from the relaxation's value.

    The other arguments are those of `planted.recover`.
    """
    stated = _problem(problem)
    return SosResult(_core.sos(stated._native, locals()) | {"problem": stated})


def minimize(
    objective: Operand, subject_to: Constraints = (), **options: Unpack[Options]
) -> SosResult:
    """Proves a lower bound, and looks for points that attain it. The options are `solve`'s."""
    return solve(Problem(subject_to, minimize=objective), **options)


def maximize(
    objective: Operand, subject_to: Constraints = (), **options: Unpack[Options]
) -> SosResult:
    """Proves an upper bound, and looks for points that attain it. The options are `solve`'s."""
    return solve(Problem(subject_to, maximize=objective), **options)


def prove(claim: Constraint, subject_to: Constraints = (), **options: Unpack[Options]) -> SosResult:
    """Proves an inequality from the constraints. The result is true only if it has.

    >>> a, b = planted.sos.variables("a b")
    >>> planted.sos.prove(a**2 + b**2 >= 2 * a * b).proved, planted.sos.prove(a**2 >= a).proved
    (True, False)
    """
    return solve(Problem(subject_to, prove=claim), **options)


def verify(certificate: Certificate | PathLike | None, problem: Problem | PathLike) -> Verdict:
    """Checks a certificate, or its file, against the problem in exact arithmetic."""
    proof = opened(certificate, Certificate)
    return Verdict(_core.verify_proof(proof._report, _problem(problem)._native))
