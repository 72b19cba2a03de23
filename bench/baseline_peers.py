"""The baselines as a careful NumPy, SciPy or SCS user would write them, for the symmetric model."""

import itertools
import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import scs
from recover_peers import Floats, Indices, largest_entries, symmetrised, truncated_power
from scipy import sparse
from scipy.sparse.linalg import eigsh
from sos_instances import Instance, Polynomial
from sos_peers import moment_program, scs_value

NOISE_SAMPLE = 16384
EIGEN_TOLERANCE = 1e-5
SDP_TOLERANCE = 1e-4
SOS_TOLERANCE = 1e-5


@dataclass
class Task:
    array: Floats
    k: int
    sigma: float
    restarts: int
    shrinkage: float


def noise_level(array: Floats) -> float:
    """From as many entries as planted samples."""
    step = max(1, array.size // NOISE_SAMPLE) | 1
    return float(np.median(np.abs(array.ravel()[::step]))) / 0.6745


def leading(matrix: Floats, which: str = "LM") -> Floats:
    """LAPACK is the quicker on a small matrix, and ARPACK on a large one."""
    if len(matrix) > 64:
        vector: Floats = eigsh(matrix, k=1, which=which, tol=EIGEN_TOLERANCE)[1][:, 0]
        return vector
    values, vectors = np.linalg.eigh(matrix)
    return np.array(vectors[:, np.argmax(np.abs(values) if which == "LM" else values)])


def leading_along_first(array: Floats) -> Floats:
    unfolded = array.reshape(len(array), -1)
    return leading(unfolded @ unfolded.T)


def block_of(array: Floats, support: Indices) -> Floats:
    block = np.asarray(array[np.ix_(*[support] * array.ndim)], dtype=np.float64)
    return symmetrised(block) / math.factorial(array.ndim)


def strength_on(array: Floats, support: Indices) -> float:
    """Fits the weights by power iteration from the block's leading singular vector."""
    block = block_of(array, support)
    weights = leading_along_first(block)
    for _ in range(100):
        slope = block
        for _ in range(array.ndim - 1):
            slope = slope @ weights
        strength = float(slope @ weights)
        if abs(strength) >= (1 - 1e-10) * (length := math.sqrt(slope @ slope)):
            break
        weights = slope / length
    return abs(strength)


def top(vector: Floats, task: Task) -> Indices:
    return largest_entries(vector, task.k).support


def spectral(task: Task) -> Indices:
    if task.array.ndim == 2:
        return top(leading(task.array + task.array.T), task)
    return top(leading_along_first(symmetrised(task.array)), task)


def unfolding(task: Task) -> Indices:
    """Order 4."""
    side = len(task.array)
    square = symmetrised(task.array).reshape(side**2, side**2)
    return top(leading(leading(square).reshape(side, side)), task)


def partial_trace(task: Task) -> Indices:
    """Order 3. Three products take far less time than symmetrising."""
    array, side = task.array, len(task.array)
    traces = array.trace(0, 0, 1) + array.trace(0, 0, 2) + array.trace(0, 1, 2)
    matrix = (traces @ array.reshape(side, -1)).reshape(side, side) + traces @ array
    matrix += (array.reshape(-1, side) @ traces).reshape(side, side)
    return top(leading(matrix + matrix.T, "LA"), task)


def power(task: Task) -> Indices:
    return np.array(truncated_power(task.array, [task.k], task.restarts)[0])


def diagonal_thresholding(task: Task) -> Indices:
    return top(task.array[(np.arange(len(task.array)),) * task.array.ndim], task)


def covariance_thresholding(task: Task) -> Indices:
    twice = task.array + task.array.T
    sparsity = len(twice) / task.k**2
    level = task.shrinkage * task.sigma * math.sqrt(2 * max(1, math.log(sparsity)))
    twice -= np.clip(twice, -level, level)
    return top(leading(twice), task)


def entrywise_thresholding(task: Task) -> Indices:
    magnitudes = np.abs(task.array).ravel()
    count = task.k**task.array.ndim
    floor = np.partition(magnitudes, -count)[-count]
    cells = np.unravel_index(np.flatnonzero(magnitudes >= floor), task.array.shape)
    return top(np.bincount(np.concatenate(cells), minlength=len(task.array)).astype(float), task)


def sdp(task: Task) -> Indices:
    """For a positive strength. The unknowns are X's triangle, and bounds on its magnitudes."""
    side = len(task.array)
    rows, columns = np.triu_indices(side)
    copies = np.where(rows == columns, 1.0, 2.0)
    every = sparse.identity(len(rows))
    constraints = sparse.bmat(
        [
            [sparse.csr_matrix(2 - copies), None],
            [None, sparse.csr_matrix(copies)],
            [every, -every],
            [-every, -every],
            [sparse.diags(-np.sqrt(copies)), None],
        ],
        format="csc",
    )
    right = np.zeros(constraints.shape[0])
    right[:2] = 1, task.k
    cost = np.concatenate(
        [-copies * symmetrised(task.array)[rows, columns] / 2, np.zeros(len(rows))]
    )
    cones = {"z": 1, "l": 1 + 2 * len(rows), "s": [side]}
    accuracy = {"eps_abs": SDP_TOLERANCE, "eps_rel": SDP_TOLERANCE, "verbose": False}
    unknowns = scs.SCS({"A": constraints, "b": right, "c": cost}, cones, **accuracy).solve()["x"]
    solution = np.zeros((side, side))
    solution[rows, columns] = solution[columns, rows] = unknowns[: len(rows)]
    return top(leading(solution), task)


def sos(task: Task) -> Indices:
    """Order 3, on the support that truncated power finds."""
    support = power(task)
    block = block_of(task.array, support)
    objective: Polynomial = {
        cell: -block[cell] * len(set(itertools.permutations(cell)))
        for cell in itertools.combinations_with_replacement(range(task.k), block.ndim)
    }
    sphere: Polynomial = {(): -1, **{(at, at): 1 for at in range(task.k)}}
    program = moment_program(Instance("variables", task.k, objective, [sphere]))
    scs_value(program.for_scs(), None, SOS_TOLERANCE)
    return support


METHODS: dict[str, Callable[[Task], Indices]] = {
    method.__name__.replace("_", "-"): method
    for method in (
        *(spectral, unfolding, partial_trace, power, diagonal_thresholding),
        *(covariance_thresholding, entrywise_thresholding, sdp, sos),
    )
}
