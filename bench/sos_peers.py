"""SCS, CSDP, Clarabel and ncpol2sdpa on the relaxations that `planted sos` solves."""

import math
import re
from collections import Counter, defaultdict
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import clarabel
import ncpol2sdpa
import numpy as np
import scs
import sympy
from numpy.typing import NDArray
from processes import Finished, run_program
from scipy import sparse
from sos_instances import Instance, Monomial, Polynomial, monomials

TOLERANCE = 1e-6

Row = dict[int, float]


Solvable = tuple[dict[str, Any], dict[str, Any]]  # Data, and cones.


@dataclass
class Conic:
    """Minimises cost . y + y' squares y / 2, with rows y - right in the cones."""

    rows: list[Row]
    right: list[float]
    cones: dict[str, Any]
    cost: NDArray[np.float64]
    squares: NDArray[np.float64] | None = None

    def for_scs(self) -> Solvable:
        entries = [(at, *entry) for at, row in enumerate(self.rows) for entry in row.items()]
        places, columns, values = zip(*entries, strict=True)
        shape = (len(self.rows), len(self.cost))
        matrix = sparse.csc_matrix((values, (places, columns)), shape=shape)
        data = {"A": -matrix, "b": -np.array(self.right, dtype=float), "c": self.cost}
        if self.squares is not None:
            data["P"] = sparse.diags(self.squares, format="csc")
        return data, self.cones

    def for_clarabel(self) -> Solvable:
        """It lists a triangle by rows, and SCS by columns."""
        order = list(range(self.cones["z"] + self.cones.get("l", 0)))
        for side in self.cones["s"]:
            order += (len(order) + np.lexsort(np.triu_indices(side))).tolist()
        rows, right = [self.rows[at] for at in order], [self.right[at] for at in order]
        return Conic(rows, right, self.cones, self.cost, self.squares).for_scs()


class Moments:
    """Numbers an instance's moments, by the same rules and symmetry that planted uses."""

    def __init__(self, instance: Instance) -> None:
        self.instance = instance
        self.places: dict[Monomial, int] = {(): 0}

    def reduced(self, monomial: Monomial) -> Monomial | None:
        if self.instance.domain == "variables":
            return tuple(sorted(monomial))
        binary = self.instance.domain == "binary"
        kept = sorted(at for at, power in Counter(monomial).items() if binary or power % 2)
        pairs = ((first, second) for first in kept for second in kept)
        return tuple(kept) if self.instance.zero_pairs.isdisjoint(pairs) else None

    def row(self, polynomial: Polynomial, shift: Monomial = (), scale: float = 1) -> Row:
        row: Row = defaultdict(float)
        for term, coefficient in polynomial.items():
            if (monomial := self.reduced(term + shift)) is not None:
                row[self.places.setdefault(monomial, len(self.places))] += scale * coefficient
        return row

    def basis(self, degree: int) -> list[Monomial]:
        instance = self.instance
        every = monomials(range(instance.count), degree, repeats=instance.domain == "variables")
        if instance.objective and all(len(term) % 2 == 0 for term in instance.objective):
            every = [monomial for monomial in every if len(monomial) % 2 == 0]
        return [monomial for monomial in every if self.reduced(monomial) is not None]

    def block(self, weight: Polynomial, basis: list[Monomial]) -> list[Row]:
        on_sphere = self.instance.domain == "variables" and self.instance.equalities
        scales = [
            math.sqrt(len(set(monomial))) if on_sphere and monomial else 1 for monomial in basis
        ]
        return [
            self.row(
                weight,
                basis[row] + basis[column],
                scales[row] * scales[column] * packing(row, column),
            )
            for column in range(len(basis))
            for row in range(column, len(basis))
        ]


def packing(row: int, column: int) -> float:
    return 1 if row == column else math.sqrt(2)


def moment_program(instance: Instance) -> Conic:
    """The relaxation of degree 4."""
    moments = Moments(instance)
    rows = [moments.row({(): 1})]
    for zero in instance.equalities:
        rows += [moments.row(zero, shift) for shift in moments.basis(4 - max(map(len, zero)))]
    cones: dict[str, Any] = {"z": len(rows), "s": []}
    weights: list[Polynomial] = [{(): 1}, *instance.inequalities]
    for at, weight in enumerate(weights):
        basis = moments.basis(1 if at else 2)
        rows += moments.block(weight, basis)
        cones["s"].append(len(basis))
    program = Conic(rows, [1.0] + [0.0] * (len(rows) - 1), cones, np.zeros(len(moments.places)))
    if instance.objective is None:
        program.squares = np.array(
            [len(monomial) * (len(monomial) <= 2) for monomial in moments.places], dtype=float
        )
    else:
        for place, coefficient in moments.row(instance.objective).items():
            program.cost[place] = coefficient
    return program


def kmeans_program(points: NDArray[np.float64], k: int) -> Conic:
    """Peng and Wei's relaxation."""
    count = len(points)
    cells = [(row, column) for column in range(count) for row in range(column, count)]
    sums: list[Row] = [{} for _ in range(count)]
    for place, (row, column) in enumerate(cells):
        sums[row][place] = sums[column][place] = 1
    trace: Row = {place: 1 for place, (row, column) in enumerate(cells) if row == column}
    signs: list[Row] = [{place: 1} for place in range(len(cells)) if place not in trace]
    rows = [*sums, trace, *signs, *({place: packing(*cell)} for place, cell in enumerate(cells))]
    cost = np.array([np.sum((points[row] - points[column]) ** 2) for row, column in cells])
    right = [1.0] * count + [k] + [0] * (len(rows) - count - 1)
    return Conic(rows, right, {"z": count + 1, "l": len(signs), "s": [count]}, cost)


def objective_of(data: dict[str, Any], value: float) -> float:
    return math.sqrt(2 * value) if "P" in data else value


def scs_value(program: Solvable, scale: float | None, tolerance: float = TOLERANCE) -> float:
    fixed = {} if scale is None else {"scale": scale, "adaptive_scale": False}
    accuracy = {"eps_abs": tolerance, "eps_rel": tolerance, "max_iters": 10**7}
    info = scs.SCS(*program, verbose=False, **accuracy, **fixed).solve()["info"]
    return objective_of(program[0], info["pobj"]) if info["status"] == "solved" else math.nan


def clarabel_value(program: Solvable) -> float:
    data, sizes = program
    settings = clarabel.DefaultSettings()
    settings.verbose = False
    settings.tol_gap_abs = settings.tol_gap_rel = settings.tol_feas = TOLERANCE
    cones = [clarabel.ZeroConeT(sizes["z"]), clarabel.NonnegativeConeT(sizes.get("l", 0))]
    cones += map(clarabel.PSDTriangleConeT, sizes["s"])
    squares = data.get("P", sparse.csc_matrix((len(data["c"]),) * 2))
    solver = clarabel.DefaultSolver(squares, data["c"], data["A"], data["b"], cones, settings)
    solution = solver.solve()
    return objective_of(data, solution.obj_val) if "Solved" in str(solution.status) else math.nan


def csdp_value(file: Path, constant: float = 0) -> Finished:
    """The whole program, on every core."""
    settings = [f"{name}={TOLERANCE}" for name in ("axtol", "atytol", "objtol")]
    (file.parent / "param.csdp").write_text("\n".join(settings) + "\n")
    ran = run_program(["csdp", file.name], file.parent)
    value = float(re.findall(r"Dual objective value: (\S+)", ran.output)[0])
    return Finished(value + constant, ran.seconds, ran.megabytes)


def ncpol2sdpa_value(instance: Instance, file: Path) -> Finished:
    """Builds the relaxation from SymPy's polynomials, and gives it to CSDP."""
    x = ncpol2sdpa.generate_variables("x", instance.count, commutative=True)

    def written(polynomial: Polynomial) -> Any:
        terms = (sympy.Mul(factor, *(x[at] for at in term)) for term, factor in polynomial.items())
        return sympy.Add(*terms)

    relaxation = ncpol2sdpa.SdpRelaxation(x)
    relaxation.get_relaxation(
        2,
        objective=written(instance.objective or {}),
        equalities=list(map(written, instance.equalities)),
        inequalities=list(map(written, instance.inequalities)),
        substitutions={one**2: 1 for one in x} if instance.domain == "spin" else None,
    )
    relaxation.write_to_file(str(file))
    return csdp_value(file, relaxation.constant_term)
