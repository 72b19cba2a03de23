"""A polynomial problem, from operators or from text."""

from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import Any, Literal, Self, TypeAlias

import numpy as np

from planted import _core
from planted._core import InputError
from planted._types import PathLike
from planted.sos._polynomials import (
    Constraint,
    Operand,
    Polynomial,
    Scope,
    common_scope,
    polynomial,
)

Constraints: TypeAlias = "Constraint | Iterable[Constraints]"
Sparsity: TypeAlias = Literal["auto", "dense", "cliques"]


def _flattened(constraints: object) -> Iterator[Constraint]:
    if isinstance(constraints, Constraint):
        yield constraints
    elif isinstance(constraints, Iterable) and not isinstance(constraints, str):
        for part in constraints:
            yield from _flattened(part)
    else:
        raise InputError(f"{constraints!r} is not a constraint; compare a polynomial to make one")


def _objective(goal: str, given: object) -> list[Polynomial]:
    if goal == "minimize_norm":
        return [polynomial(entry) for entry in np.array(given, dtype=object).flat]
    if goal != "prove":
        return [polynomial(given)]
    if not isinstance(given, Constraint) or given.is_equality or len(given.entries) > 1:
        raise InputError("a claim is p >= q or p <= q")
    return list(given.entries)


class Problem:
    """Constraints, and at most one objective. Without one, the goal is to refute the constraints.

    Its variables are those that occur, with the rest of their arrays, in the order of their
    declaration. `str` gives the text that the command line reads.

    >>> x, y = planted.sos.variables("x y")
    >>> print(planted.sos.Problem([x**2 + y**2 <= 1], maximize=x + y))
    variables x y
    maximize x + y
    subject to
      -x^2 - y^2 + 1 >= 0

    Args:
        constraints: Comparisons of polynomials and `psd` matrices, in lists or arrays of any depth.
        minimize_norm: Polynomials whose pseudo-moments are to have the least Euclidean norm.
        prove: An inequality that is to follow from the constraints.
    """

    def __init__(
        self,
        constraints: Constraints = (),
        *,
        minimize: "Operand | None" = None,
        maximize: "Operand | None" = None,
        minimize_norm: object = None,
        prove: Constraint | None = None,
    ) -> None:
        goals = {"minimize": minimize, "maximize": maximize, "minimize_norm": minimize_norm}
        given = {goal: one for goal, one in (goals | {"prove": prove}).items() if one is not None}
        if len(given) > 1:
            raise InputError(f"a problem has one objective, and not {' and '.join(given)}")
        goal = next(iter(given), "feasibility")
        objective = _objective(goal, given[goal]) if given else []
        conditions = list(_flattened(constraints))
        every = objective + [entry for one in conditions for entry in one.entries]
        scope = common_scope(every)
        used = _core.Polynomial.variables_in([one.within(scope) for one in every])
        scope = scope.part(used)
        self._native = _core.Problem.build(
            scope.variables,
            goal,
            [one.within(scope) for one in objective],
            [(one.is_equality, [e.within(scope) for e in one.entries]) for one in conditions],
        )

    @classmethod
    def _of(cls, native: _core.Problem) -> Self:
        problem = cls.__new__(cls)
        problem._native = native
        return problem

    @classmethod
    def parse(cls, text: str) -> Self:
        """From the text that the command line reads."""
        return cls._of(_core.Problem.parse(text))

    @classmethod
    def read(cls, path: PathLike) -> Self:
        """From a file of that text."""
        return cls._of(_core.Problem.read(path))

    @cached_property
    def _scope(self) -> Scope:
        return Scope(self._native.variables())

    @property
    def variables(self) -> list[Polynomial]:
        """In the order of a point's coordinates."""
        count = len(self._scope.names)
        return [Polynomial(_core.Polynomial.variable(at), self._scope) for at in range(count)]

    def to_sdpa(self, degree: int | None = None, sparsity: Sparsity | None = None) -> str:
        """The relaxation in the sparse SDPA format, for other solvers."""
        return self._native.sdpa(locals())

    def __repr__(self) -> str:
        return self._native.text().rstrip()

    def __reduce__(self) -> tuple[Any, ...]:
        return Problem.parse, (self._native.text(),)
