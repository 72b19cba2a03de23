"""SCS and CSDP on the relaxations that `planted sos` solves."""

import math
import re
import subprocess
import time
from collections import Counter, defaultdict
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import scs
from numpy.typing import NDArray
from scipy import sparse
from sos_instances import Instance, Monomial, Polynomial, monomials

TOLERANCE = 1e-6

Row = dict[int, float]


@dataclass
class Timing:
    seconds: float
    value: float | None  # None if the solver ran out of time.


@dataclass
class Conic:
    """Minimises cost . y + y' squares y / 2, with rows y - right in the cones."""

    rows: list[Row]
    right: list[float]
    cones: dict[str, Any]
    cost: NDArray[np.float64]
    squares: NDArray[np.float64] | None = None

    def data(self) -> dict[str, Any]:
        entries = [(at, *entry) for at, row in enumerate(self.rows) for entry in row.items()]
        places, columns, values = zip(*entries, strict=True)
        shape = (len(self.rows), len(self.cost))
        matrix = sparse.csc_matrix((values, (places, columns)), shape=shape)
        data = {"A": -matrix, "b": -np.array(self.right, dtype=float), "c": self.cost}
        if self.squares is not None:
            data["P"] = sparse.diags(self.squares, format="csc")
        return data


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


def run_scs(program: Conic, data: dict[str, Any], scale: float | None, limit: float) -> Timing:
    fixed = {} if scale is None else {"scale": scale, "adaptive_scale": False}
    accuracy = {"eps_abs": TOLERANCE, "eps_rel": TOLERANCE, "max_iters": 10**7}
    start = time.perf_counter()
    solver = scs.SCS(data, program.cones, verbose=False, time_limit_secs=limit, **accuracy, **fixed)
    info = solver.solve()["info"]
    seconds = time.perf_counter() - start
    if info["status"] != "solved" or seconds >= limit:
        return Timing(limit, None)
    return Timing(seconds, info["pobj"] if program.squares is None else math.sqrt(2 * info["pobj"]))


def tuned_scs(program: Conic, limit: float, first_scale: float) -> Timing:
    """The fastest on this very instance: of the adaptive default and of fixed scales.

    The scale moves by factors of ten from `first_scale`, each way for as long as that gains.
    """
    data = program.data()
    best = run_scs(program, data, first_scale, limit)
    for factor in (0.1, 10):
        scale = first_scale * factor
        while (run := run_scs(program, data, scale, best.seconds)).value is not None:
            best, scale = run, scale * factor
    adaptive = run_scs(program, data, None, best.seconds)
    return best if adaptive.value is None else adaptive


def write_kmeans_sdpa(points: NDArray[np.float64], k: int, path: Path) -> None:
    """With Z as CSDP's primal matrix, which it maximizes over, and a slack for each sign."""
    count = len(points)
    pairs = [(row, column) for column in range(count) for row in range(column)]
    lines = [
        f"{count + 1 + len(pairs)}",
        "2",
        f"{count} -{len(pairs)}",
        " ".join(["1"] * count + [f"{k}"] + ["0"] * len(pairs)),
    ]
    for at in range(1, count + 1):
        lines += [f"{at} 1 {at} {at} 1", f"{count + 1} 1 {at} {at} 1"]
    for at, (row, column) in enumerate(pairs, 1):
        cell = f"1 {row + 1} {column + 1}"
        lines += [
            f"0 {cell} {-np.sum((points[row] - points[column]) ** 2) / 2}",
            f"{row + 1} {cell} 0.5",
            f"{column + 1} {cell} 0.5",
        ]
        lines += [f"{count + 1 + at} {cell} 0.5", f"{count + 1 + at} 2 {at} {at} -1"]
    path.write_text("\n".join(lines) + "\n")


def csdp(file: Path, limit: float) -> Timing:
    """The whole program, on every core."""
    settings = [f"{name}={TOLERANCE}" for name in ("axtol", "atytol", "objtol")]
    (file.parent / "param.csdp").write_text("\n".join(settings) + "\n")
    start = time.perf_counter()
    try:
        run = subprocess.run(
            ["csdp", file.name],
            cwd=file.parent,
            capture_output=True,
            text=True,
            timeout=limit,
            check=False,
        )
    except subprocess.TimeoutExpired:
        return Timing(limit, None)
    found = re.search(r"Success.*Dual objective value: (\S+)", run.stdout, re.DOTALL)
    return Timing(time.perf_counter() - start, float(found[1])) if found else Timing(limit, None)
