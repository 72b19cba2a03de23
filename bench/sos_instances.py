"""Random polynomial problems, as text for `planted sos`. Coefficients are standard normal."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import combinations, combinations_with_replacement

import numpy as np

Monomial = tuple[int, ...]
Polynomial = dict[Monomial, float]


@dataclass
class Instance:
    """Minimises the objective or, without one, the Frobenius norm of the second moments."""

    domain: str
    count: int
    objective: Polynomial | None
    equalities: list[Polynomial] = field(default_factory=list)
    inequalities: list[Polynomial] = field(default_factory=list)
    zero_pairs: set[Monomial] = field(default_factory=set)

    def text(self) -> str:
        names = [f"x{at}" for at in range(self.count)]
        norm = f"frobenius(outer({', '.join(names)}))"
        lines = [
            f"{self.domain} {' '.join(names)}",
            f"minimize {norm if self.objective is None else written(self.objective)}",
            "subject to",
            *(f"{written(zero)} = 0" for zero in self.equalities),
            *(f"{written({pair: 1})} = 0" for pair in sorted(self.zero_pairs)),
            *(f"{written(positive)} >= 0" for positive in self.inequalities),
        ]
        return "\n".join(lines) + "\n"


def written(polynomial: Polynomial) -> str:
    return " ".join(
        "*".join([f"{coefficient:+}", *(f"x{at}" for at in monomial)])
        for monomial, coefficient in polynomial.items()
    )


def monomials(variables: Iterable[int], degree: int, *, repeats: bool) -> list[Monomial]:
    choose = combinations_with_replacement if repeats else combinations
    return [chosen for size in range(degree + 1) for chosen in choose(variables, size)]


def random_on(terms: list[Monomial], random: np.random.Generator) -> Polynomial:
    return {term: round(float(random.normal()), 6) for term in terms if term}


def sphere(count: int, random: np.random.Generator) -> Instance:
    equation: Polynomial = {(): -1, **{(at, at): 1 for at in range(count)}}
    quartic = random_on(monomials(range(count), 4, repeats=True), random)
    return Instance("variables", count, quartic, equalities=[equation])


def box(count: int, random: np.random.Generator) -> Instance:
    sides: list[Polynomial] = [{(): 1, (at, at): -1} for at in range(count)]
    quartic = random_on(monomials(range(count), 4, repeats=True), random)
    return Instance("variables", count, quartic, inequalities=sides)


def boolean(count: int, random: np.random.Generator) -> Instance:
    return Instance("spin", count, random_on(monomials(range(count), 2, repeats=False), random))


def cut_of(count: int, weights: Polynomial) -> Instance:
    halves = {edge: weight / 2 for edge, weight in weights.items()}
    return Instance("spin", count, {(): -sum(halves.values()), **halves})


def max_cut(count: int, random: np.random.Generator) -> Instance:
    return cut_of(
        count, {edge: 1 for edge in combinations(range(count), 2) if random.random() < 0.5}
    )


def near_complete_cut(count: int, random: np.random.Generator) -> Instance:
    """On an odd complete graph the relaxation has a gap, and an optimum of high rank."""
    edges = combinations(range(count), 2)
    return cut_of(count, {edge: round(1 + 0.01 * float(random.normal()), 6) for edge in edges})


def cliques(count: int, random: np.random.Generator) -> Instance:
    """Hopkins' objective over the 6-cliques of a random graph with disjoint ones planted."""
    size = 6
    absent: set[Monomial] = {
        (first, second)
        for first, second in combinations(range(count), 2)
        if first // size != second // size and random.random() < 0.5
    }
    total: Polynomial = {(): -size, **{(at,): 1 for at in range(count)}}
    return Instance("binary", count, None, equalities=[total], zero_pairs=absent)


def chain(count: int, random: np.random.Generator) -> Instance:
    """Unconstrained: fourth powers, and random cubics in each pair of neighbours."""
    objective: Polynomial = {(at,) * 4: 1 for at in range(count)}
    for at in range(count - 1):
        objective |= random_on(monomials((at, at + 1), 3, repeats=True), random)
    return Instance("variables", count, objective)
