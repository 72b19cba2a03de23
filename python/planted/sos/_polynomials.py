"""Polynomials and constraints by operators. The arithmetic is the library's."""

import itertools
import numbers
from collections.abc import Iterable, Sequence
from decimal import Decimal
from fractions import Fraction
from functools import lru_cache
from typing import Any, NoReturn, TypeAlias, cast

import numpy as np

from planted import _core
from planted._core import InputError

REAL, BINARY, SPIN = range(3)
_declarations = itertools.count()

Operand: TypeAlias = "Polynomial | int | float | Fraction | Decimal | np.number[Any]"

# The number of a variable's declaration, which an array's entries share, and its place there.
Rank: TypeAlias = tuple[int, int]


class Scope:
    """The variables that a polynomial's numbers stand for. They go by their names."""

    def __init__(self, variables: Iterable[tuple[str, int]], ranks: Iterable[Rank] = ()) -> None:
        self.variables = list(variables)
        self.names = [name for name, _ in self.variables]
        self.places = {name: place for place, name in enumerate(self.names)}
        # Variables keep the order in which they were declared.
        self.ranks = list(ranks) or [(next(_declarations), 0) for _ in self.variables]

    def part(self, used: Sequence[int]) -> "Scope":
        """An array stays whole, so that a solution can be indexed like it."""
        declarations = {self.ranks[place][0] for place in used}
        kept = [place for place, rank in enumerate(self.ranks) if rank[0] in declarations]
        if len(kept) == len(self.names):
            return self
        return Scope((self.variables[at] for at in kept), (self.ranks[at] for at in kept))


_NO_VARIABLES = Scope(())


@lru_cache(maxsize=256)
def _union(scopes: frozenset[Scope]) -> Scope:
    ranked = (zip(scope.ranks, scope.variables, strict=True) for scope in scopes)
    first: dict[str, tuple[Rank, int]] = {}
    for rank, (name, domain) in sorted(itertools.chain.from_iterable(ranked)):
        if first.setdefault(name, (rank, domain))[1] != domain:
            raise InputError(f"'{name}' is declared twice, as different kinds of variable")
    variables = [(name, domain) for name, (_, domain) in first.items()]
    same = (scope for scope in scopes if scope.variables == variables)
    return next(same, None) or Scope(variables, (rank for rank, _ in first.values()))


def common_scope(polynomials: Iterable["Polynomial"]) -> Scope:
    scopes = frozenset(one._collected()._scope for one in polynomials) - {_NO_VARIABLES}
    return _union(scopes) if scopes else _NO_VARIABLES


class Polynomial:
    """A polynomial with exact coefficients. Comparing one makes a Constraint.

    >>> x, y = planted.sos.variables("x y")
    >>> (x + y / 2) ** 2
    x^2 + x*y + 1/4*y^2
    """

    __slots__ = ("_addends", "_native", "_scope")

    def __init__(self, native: _core.Polynomial, scope: Scope) -> None:
        self._native = native
        self._scope = scope
        # A sum waits until it is used, or adding n terms one by one would take n^2 steps.
        self._addends: tuple[Polynomial, Polynomial] | None = None

    def _collected(self) -> "Polynomial":
        if self._addends is not None:
            terms, waiting = [], [*self._addends]
            while waiting:
                part = waiting.pop()
                if part._addends is None:
                    terms.append(part)
                else:
                    waiting += part._addends
            scope = common_scope(terms)
            native = _core.Polynomial.sum([term.within(scope) for term in terms])
            self._native, self._scope, self._addends = native, scope, None
        return self

    def within(self, scope: Scope) -> _core.Polynomial:
        """The library's polynomial, in the numbers of that scope."""
        own = self._collected()._scope
        if own is scope or own is _NO_VARIABLES:
            return self._native
        for place in _core.Polynomial.variables_in([self._native]):
            if own.names[place] not in scope.places:
                raise InputError(f"'{own.names[place]}' is not a variable of the problem")
        return self._native.renumbered([scope.places.get(name, 0) for name in own.names])

    @property
    def degree(self) -> int:
        return self._collected()._native.degree()

    def __add__(self, other: Operand) -> "Polynomial":
        if not isinstance(other, _OPERANDS):
            return NotImplemented
        total = Polynomial(self._native, self._scope)
        # With one side collected, a sum that is added to itself cannot double the work each time.
        total._addends = (self, polynomial(other)._collected())
        return total

    def __neg__(self) -> "Polynomial":
        return Polynomial(self._collected()._native.negated(), self._scope)

    def __pos__(self) -> "Polynomial":
        return self

    def __sub__(self, other: Operand) -> "Polynomial":
        return self + -polynomial(other) if isinstance(other, _OPERANDS) else NotImplemented

    def __rsub__(self, other: Operand) -> "Polynomial":
        return -self + other

    def __mul__(self, other: Operand) -> "Polynomial":
        if not isinstance(other, _OPERANDS):
            return NotImplemented
        left, right = self._collected(), polynomial(other)._collected()
        if right._scope in (left._scope, _NO_VARIABLES):
            return Polynomial(left._native.times(right._native), left._scope)
        scope = common_scope((left, right))
        return Polynomial(left.within(scope).times(right.within(scope)), scope)

    def __truediv__(self, other: Operand) -> "Polynomial":
        if not isinstance(other, _OPERANDS):
            return NotImplemented
        divisor = polynomial(other)._collected()._native
        return Polynomial(self._collected()._native.over(divisor), self._scope)

    def __rtruediv__(self, other: Operand) -> "Polynomial":
        return polynomial(other) / self

    def __pow__(self, exponent: int) -> "Polynomial":
        return Polynomial(self._collected()._native.power(exponent), self._scope)

    def __xor__(self, exponent: object) -> NoReturn:
        raise TypeError("write a power with **, since ^ binds more loosely than + in Python")

    __radd__ = __add__
    __rmul__ = __mul__

    def _compared(self, other: Any, sign: int, is_equality: bool = False) -> Any:
        if isinstance(other, np.ndarray | list | tuple):
            compare = np.frompyfunc(lambda one: self._compared(one, sign, is_equality), 1, 1)
            return compare(np.array(other, dtype=object))
        if not isinstance(other, _OPERANDS):
            return NotImplemented
        difference = self - polynomial(other)
        return Constraint(is_equality, (difference if sign > 0 else -difference,))

    def __ge__(self, other: Any) -> "Constraint":
        return cast(Constraint, self._compared(other, 1))

    def __le__(self, other: Any) -> "Constraint":
        return cast(Constraint, self._compared(other, -1))

    def __eq__(self, other: Any) -> "Constraint":  # type: ignore[override]
        return cast(Constraint, self._compared(other, 1, is_equality=True))

    def __gt__(self, other: object) -> NoReturn:
        raise TypeError("a constraint cannot be strict; use <= or >=")

    __lt__ = __gt__
    __hash__ = object.__hash__

    def __repr__(self) -> str:
        return self._collected()._native.text(self._scope.names)

    def __reduce__(self) -> tuple[Any, ...]:
        return _restored, (repr(self), self._scope)


def _restored(text: str, scope: Scope) -> Polynomial:
    return Polynomial(_core.Polynomial.parse(text, scope.names), scope)


_OPERANDS = (Polynomial, int, float, numbers.Real, Decimal, np.bool_)


def polynomial(value: object) -> Polynomial:
    if isinstance(value, Polynomial):
        return value
    if not isinstance(value, _OPERANDS):
        raise InputError(f"a {type(value).__name__} is not a polynomial or a real number")
    number = value.item() if isinstance(value, np.generic) else value
    text = str(int(number) if isinstance(number, bool) else number)
    return Polynomial(_core.Polynomial.number(text), _NO_VARIABLES)


class Constraint:
    """A polynomial that is zero or nonnegative, or a positive semidefinite matrix, row by row."""

    def __init__(self, is_equality: bool, entries: tuple[Polynomial, ...]) -> None:
        self.is_equality = is_equality
        self.entries = entries

    def __bool__(self) -> NoReturn:
        raise TypeError(
            "a constraint is not true or false; write a <= x <= b as two constraints, and make an "
            "array of polynomials with sos.array before comparing it"
        )

    def __repr__(self) -> str:
        side = int(len(self.entries) ** 0.5)
        if side > 1:
            return f"psd({np.array(self.entries).reshape(side, side).tolist()})"
        return f"{self.entries[0]} {'==' if self.is_equality else '>='} 0"


class Polynomials(np.ndarray[Any, np.dtype[np.object_]]):
    """An array of polynomials, with NumPy's arithmetic. Comparing gives an array of constraints."""

    def __ge__(self, other: Any) -> Any:
        return np.greater_equal(self, other, dtype=object)

    def __le__(self, other: Any) -> Any:
        return np.less_equal(self, other, dtype=object)

    def __eq__(self, other: Any) -> Any:
        return np.equal(self, other, dtype=object)

    def __array_function__(self, function: Any, types: Any, arguments: Any, keywords: Any) -> Any:
        made = super().__array_function__(function, types, arguments, keywords)
        return array(made) if isinstance(made, np.ndarray) and made.dtype == object else made

    def __array_wrap__(self, made: Any, context: Any = None, return_scalar: bool = False) -> Any:
        return made[()] if made.ndim == 0 else made.view(Polynomials)


def array(entries: object) -> Polynomials:
    """An array of polynomials and numbers, which can be compared entry by entry.

    >>> x, y = planted.sos.variables("x y")
    >>> list(planted.sos.array([x, y]) <= [1, 2])
    [-x + 1 >= 0, -y + 2 >= 0]
    """
    return np.asarray(entries, dtype=object).view(Polynomials)


def _declared(names: str | Iterable[str], shape: int | Sequence[int] | None, domain: int) -> Any:
    words = names.replace(",", " ").split() if isinstance(names, str) else list(names)
    cells = [()] if shape is None else list(np.ndindex(*np.atleast_1d(shape)))
    declarations = [next(_declarations) for _ in words]
    scope = Scope(
        (("_".join(map(str, (word, *cell))), domain) for word in words for cell in cells),
        itertools.product(declarations, range(len(cells))),
    )
    _core.Problem.build(scope.variables, "feasibility", [], [])
    made = [Polynomial(_core.Polynomial.variable(at), scope) for at in range(len(scope.names))]
    groups: Sequence[Any] = made
    if shape is not None:
        groups = list(np.array(made).reshape(len(words), *np.atleast_1d(shape)).view(Polynomials))
    return groups[0] if len(words) == 1 else tuple(groups)


def variables(names: str | Iterable[str], shape: int | Sequence[int] | None = None) -> Any:
    """Real variables: one for each name, or with a shape an array for each.

    >>> a, b = planted.sos.variables("a b")
    >>> x = planted.sos.variables("x", 3)
    >>> x @ x - a
    x_0^2 + x_1^2 + x_2^2 - a
    """
    return _declared(names, shape, REAL)


def binary(names: str | Iterable[str], shape: int | Sequence[int] | None = None) -> Any:
    """Like `variables`, but each is 0 or 1."""
    return _declared(names, shape, BINARY)


def spin(names: str | Iterable[str], shape: int | Sequence[int] | None = None) -> Any:
    """Like `variables`, but each is -1 or +1."""
    return _declared(names, shape, SPIN)


def psd(matrix: object) -> Constraint:
    """The constraint that a symmetric matrix of polynomials is positive semidefinite.

    >>> x = planted.sos.variables("x")
    >>> round(planted.sos.maximize(x, [planted.sos.psd([[1, x], [x, 4]])]).bound, 4)
    2.0
    """
    entries = np.array(matrix, dtype=object)
    if entries.ndim != 2 or entries.shape[0] != entries.shape[1]:
        raise InputError(f"the matrix has the shape {entries.shape}; it must be square")
    return Constraint(False, tuple(map(polynomial, entries.flat)))
