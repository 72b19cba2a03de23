"""`sos` beside SCS, CSDP, Clarabel and ncpol2sdpa."""

import math
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import sos_instances as instances
import sos_peers as peers
from processes import BUILD, Finished, run_planted, run_program
from race import Input, Peer, Quality, Race
from sklearn.datasets import load_iris
from tables import Run

from planted import sos

Maker = Callable[[int, np.random.Generator], instances.Instance]

# Each solver stops at 1e-6 by its own measure.
BOUND = Quality(lambda _, value: value, ".6g", 3e-5)
CLUSTERS = 3


def conic_peers(program: Callable[[Input], peers.Conic], scales: list[float]) -> dict[str, Peer]:
    """SCS's likeliest scale comes first, since its time limits the others'."""
    tuning = {f"scale {scale:g}": partial(peers.scs_value, scale=scale) for scale in scales}
    tuning["adaptive"] = partial(peers.scs_value, scale=None)
    return {
        "SCS": Peer(tuning, lambda given: program(given).for_scs(), ascending=False),
        "Clarabel": Peer({"": peers.clarabel_value}, lambda given: program(given).for_clarabel()),
    }


def our_bound(text: str, **options: Any) -> float:
    result = sos.solve(text, **options)
    return result.bound if result.bound is not None and result.certificate else math.nan


def exported(given: Input) -> Path:
    file = Path(str(given.words[1])).with_suffix(".dat-s")
    run_planted(*given.words, degree=4, export=file, time_limit=1e-9)
    return file


def polynomial(name: str, maker: Maker, count: int, scale: float = 1, tenth: str = "") -> Race:
    def make(stem: Path, seed: int) -> Input:
        instance, file = maker(count, np.random.default_rng(seed)), stem.with_suffix(".txt")
        file.write_text(instance.text())
        return Input(instance.text(), ["sos", file], instance)

    rivals = {"CSDP": Peer({"": peers.csdp_value}, exported)}
    if maker is not instances.chain:  # Without its sparsity the relaxation would not fit.
        scales = [scale, scale / 10, scale * 10]
        rivals = conic_peers(lambda given: peers.moment_program(given.truth), scales) | rivals
    if maker not in (instances.cliques, instances.chain):
        whole = {"": lambda pair: peers.ncpol2sdpa_value(*pair)}
        rivals["ncpol2sdpa"] = Peer(whole, lambda given: (given.truth, exported(given)))
    return Race(f"{name}, {count}", make, our_bound, {"degree": 4}, BOUND, rivals, 1, tenth)


def relaxed_kmeans(file: Path, threads: int | None) -> Finished:
    ran = run_program([BUILD / "bench/kmeans_relaxation", file, CLUSTERS, threads or 0])
    return Finished(float(ran.output), ran.seconds, ran.megabytes)


def kmeans() -> Race:
    points = load_iris().data

    def make(stem: Path, _: int) -> Input:
        np.save(stem.with_suffix(".npy"), points)
        return Input(stem.with_suffix(".npy"), [])

    rivals = conic_peers(lambda _: peers.kmeans_program(points, CLUSTERS), [1000, 100, 10_000])
    return Race("k-means on iris", make, relaxed_kmeans, {}, BOUND, rivals, 1)


def races(_: Run) -> Iterator[Race]:
    yield polynomial("Sphere", instances.sphere, 5)
    yield (small := polynomial("Sphere", instances.sphere, 10))
    yield polynomial("Sphere", instances.sphere, 20, tenth=small.title)
    yield polynomial("Sphere", instances.sphere, 27)
    yield polynomial("Boolean", instances.boolean, 9, 0.01)
    yield polynomial("Boolean", instances.boolean, 20, 0.01)
    yield polynomial("Boolean", instances.boolean, 28, 0.01)
    yield polynomial("Box", instances.box, 13)
    yield polynomial("Max-cut", instances.max_cut, 21, 0.01)
    yield polynomial("Near-complete cut", instances.near_complete_cut, 13, 0.01)
    yield polynomial("Cliques", instances.cliques, 24)
    yield polynomial("Chain", instances.chain, 200)
    yield kmeans()
