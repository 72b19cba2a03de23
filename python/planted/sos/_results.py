"""What the sum-of-squares method returns."""

from collections.abc import Iterable
from fractions import Fraction
from functools import cached_property
from typing import Any, Literal, overload

import numpy as np

from planted import _core
from planted._documents import Document, Record, Result, brief
from planted._types import Floats
from planted.sos._polynomials import Operand, polynomial
from planted.sos._problem import Problem


class Certificate(Document, format="planted.sos-certificate"):
    """An exact proof, which `verify` checks and `save` writes. With no bound, it refutes."""

    bound_exact: Fraction | None
    _shown = ("bound_exact",)

    @property
    def problem(self) -> Problem:
        """The one that the certificate says it is about."""
        return Problem.parse(self._fields["problem"])

    def written_out(self) -> str | None:
        """The identity, square by square, unless it is too long to read."""
        return _core.readable_proof(self._report)


class Pseudoexpectation:
    """Acts like an expectation over the solutions, up to the solver's tolerance.

    Call it on a polynomial, on its text, or on an array of polynomials.

    >>> s = planted.sos.spin("s", 2)
    >>> E = planted.sos.minimize(s[0] * s[1]).pseudoexpectation
    >>> E(np.outer(s, s)).round(3).tolist()
    [[1.0, -1.0], [-1.0, 1.0]]
    """

    def __init__(self, moments: Document, problem: Problem) -> None:
        self._moments = moments
        self._problem = problem

    @overload
    def __call__(self, of: "Operand | str") -> float: ...
    @overload
    def __call__(self, of: Iterable[Any]) -> Floats: ...
    def __call__(self, of: object) -> float | Floats:
        scope = self._problem._scope
        if isinstance(of, str):
            return _core.expect(self._moments._report, _core.Polynomial.parse(of, scope.names))
        if isinstance(of, Iterable):
            return np.array([self(part) for part in of], dtype=float)
        return _core.expect(self._moments._report, polynomial(of).within(scope))

    def __repr__(self) -> str:
        return f"Pseudoexpectation(variables={brief(self._problem._scope.names)})"


class Moments(Document):
    _format = "planted.pseudoexpectation"


class Point(Record):
    coordinates: Floats
    value: float
    violation: float


class Relaxation(Record):
    cliques: int
    blocks: int
    largest_block: int
    moments: int


class SosResult(Result, format="planted.sos"):
    """Only `bound` and `bound_exact` are proved. `estimate` is the solver's value, and no bound."""

    goal: Literal["feasibility", "minimize", "maximize", "minimize_norm", "prove"]
    outcome: Literal["proven_bound", "proven_infeasible", "numerical_only", "no_certificate"]
    variables: list[str]
    bound: float | None
    bound_exact: Fraction | None
    estimate: float | None
    minimizers: list[Floats]
    best_point: Point | None
    relaxation: Relaxation
    steps: dict[str, int]

    @property
    def proved(self) -> bool:
        """Whether there is an exact proof: of the claim or a bound, or a refutation."""
        return self.outcome.startswith("proven")

    def __bool__(self) -> bool:
        return self.proved

    @property
    def problem(self) -> Problem:
        problem: Problem = self._array("problem", "a document does not hold it")
        return problem

    @cached_property
    def certificate(self) -> Certificate | None:
        """None unless something is proved, and in a result that was loaded from its document."""
        return Certificate({"report": self._parts["proof"]}) if "proof" in self._parts else None

    @cached_property
    def pseudoexpectation(self) -> Pseudoexpectation | None:
        """None unless the solver found one, and in a result that was loaded from its document."""
        if "moments" not in self._parts:
            return None
        return Pseudoexpectation(Moments({"report": self._parts["moments"]}), self.problem)

    def __getstate__(self) -> dict[str, Any]:
        made = {"certificate": self.certificate, "pseudoexpectation": self.pseudoexpectation}
        return super().__getstate__() | made

    def _finding(self) -> str:
        if self.outcome == "proven_infeasible":
            return "proved that the constraints have no solution"
        if self.outcome == "proven_bound":
            side = "at most" if self.goal == "maximize" else "at least"
            claim = (
                "wherever the constraints hold"
                if self.goal == "prove"
                else f"{side} {self.bound!r}"
            )
            return f"proved {claim}"
        if self.estimate is not None:
            return f"not proved; the solver's value, which is no bound, is {self.estimate:.9g}"
        return "no certificate"

    def __repr__(self) -> str:
        lines = [self._heading(self.goal, f"degree {self.settings['degree']}", self._finding())]
        names = brief(self.variables).replace("'", "")
        lines += [f"  at {names} = {brief(point)}" for point in self.minimizers[:8]]
        if self.best_point and not self.minimizers:
            kind = "counterexample" if self.goal == "prove" else "best point found"
            point = self.best_point
            lines += [f"  {kind}: {point.value:.9g} at {names} = {brief(point.coordinates)}"]
        return "\n".join(lines)
