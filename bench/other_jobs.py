"""The remaining commands, with a peer where there is one."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

import limits_peers as peers
import numpy as np
import sos_instances
from cluster import agreement, make_mixture
from hypergraphs import block_race
from processes import run_planted
from race import Input, Peer, Quality, Race
from recover import EXACT, Case, first_supports
from sklearn.datasets import make_blobs
from sklearn.metrics import pairwise_distances_argmin
from tables import Run

import planted

UNSCORED = Quality(lambda *_: 0, "", 0)
HOLDS = Quality(lambda _, verdict: bool(verdict), ".0%", 0)


def without_data(*words: str) -> Any:
    return lambda *_: Input(None, words)


def limits_race(n: int, order: int, k: int, degree: int) -> Race:
    def ours(_: None, **options: Any) -> float:
        result = planted.limits(**options)
        needs = (forecast.snr_50 + forecast.snr_90 for forecast in result.brute_force)
        return result.low_degree.threshold + sum(needs)

    def theirs(_: None) -> float:
        needs = (peers.needed_snr(q, n, order, k, t) for t in range(1, k + 1) for q in (0.5, 0.9))
        return peers.low_degree_threshold(n, order, k, degree) + sum(needs)

    return Race(
        *(f"`limits`, n = {n:,}, order {order}, k = {k}", without_data("limits"), ours),
        {"n": n, "order": order, "k": k, "degree": degree},
        *(Quality(lambda _, total: total, ".4g", 1e-3), {"Peer": Peer({"": theirs})}, 1),
    )


def detect_race(case: Case, test: Any, sigma: float | None) -> Race:
    def make(stem: Path, seed: int) -> Input:
        given = case.make(stem, seed)
        return Input(given.data, ["detect", given.words[1], f"--test={test}"])

    def ours(array: peers.Array, **options: Any) -> float:
        found = planted.detect(array, tests=test, **options).tests[0]
        return found.statistic if test == "polynomial" else found.p_value

    options: dict[str, Any] = {"k": case.k} | ({"sigma": sigma} if sigma else {})
    peer = Peer({"": partial(peers.trace_test, sigma=sigma)})
    if test == "polynomial":
        options["snr"] = case.strength
        peer = Peer({"": lambda array: peers.polynomial_test(array, case.k[0], case.strength)[0]})
    title = f"`detect`, {test}{', sigma given' * bool(sigma)}: {case}"
    quality = Quality(lambda _, value: value, ".3g", 0.02)
    return Race(title, make, ours, options, quality, {"Peer": peer}, 1)


def predict_race(n: int, tenth: str = "") -> Race:
    def make(stem: Path, seed: int) -> Input:
        given, saved = (
            make_mixture(stem, seed, n=n, d=24, k=13, separation=9),
            stem.with_suffix(".json"),
        )
        run_planted(*given.words, k=13, certificate=False, output=saved)
        return Input((saved, given.data), ["predict", saved, given.words[1]], given.truth)

    def with_centers(given: Input) -> Any:
        return given.data[1], planted.load(given.data[0]).centers.astype(np.float32)

    return Race(
        *(f"`predict`, {n:,} x 24, k = 13", make),
        lambda pair, **options: planted.predict(*pair, **options).labels,
        *({}, Quality(agreement, ".3f", 0.01)),
        {"Peer": Peer({"": lambda pair: pairwise_distances_argmin(*pair)}, with_centers)},
        *(1, tenth),
    )


def simulate_race(kind: str, title: str, peer: Any, **options: Any) -> Race:
    def make(stem: Path, _: int) -> Input:
        return Input(None, ["simulate", kind, "-o", stem.with_suffix(".npy" if peer else ".csv")])

    def ours(_: None, **given: Any) -> None:
        getattr(planted, f"simulate_{kind}")(**given)

    rivals = {"Peer": Peer({"": lambda _: len(peer())})} if peer else {}
    return Race(f"`simulate {kind}`, {title}", make, ours, options, UNSCORED, rivals, 1)


def with_peers(_: Run) -> Iterator[Race]:
    yield limits_race(200, 3, 8, 10)
    yield limits_race(10**9, 3, 5, 1000)
    yield detect_race(Case((4000,) * 2, (10,), 1), "degree-1", None)
    yield detect_race(Case((300,) * 3, (10,), 1), "degree-2", None)
    yield detect_race(Case((300,) * 3, (10,), 1), "degree-2", 1)
    yield detect_race(Case((60,) * 3, (3,), 6), "polynomial", 1)
    yield (short := predict_race(200_000))
    yield predict_race(2_000_000, short.title)
    normal = partial(np.random.default_rng(0).standard_normal, dtype=np.float32)
    yield simulate_race(
        "tensor", "300^3", partial(normal, 300**3), shape=[300] * 3, k=9, strength=30
    )
    samples = partial(normal, 27 * 10**6)
    yield simulate_race("samples", "270,000 x 100", samples, n=270_000, d=100, k=9, strength=3)
    blobs = partial(make_blobs, 10**6, 20, centers=9)
    yield simulate_race("mixture", "1,000,000 x 20", blobs, n=10**6, d=20, k=9)


def certificate_races(n: int, d: int, k: int, tenth: str = "") -> Iterator[Race]:
    """`tenth` is the size that the titles of the smaller case end with."""

    def make(stem: Path, seed: int, job: str) -> Input:
        given = make_mixture(stem, seed, n=n, d=d, k=k, separation=10)
        file, proof = given.words[1], stem.with_suffix(".json")
        labels = ["certify", file, "--labels", stem.with_suffix(".labels.npy")]
        if job == "verify":
            run_planted(*labels, certificate=proof)
            return Input((proof, given.data), ["verify", proof, file])
        if job == "certify":
            return Input((given.data, given.truth), labels)
        return Input((given.data,), given.words)

    def call(arguments: Any, job: str, **options: Any) -> bool:
        result = getattr(planted, job)(*arguments, **options)
        return bool(result if job == "verify" else result.certificate.informative)

    for job in ("cluster", "certify", "verify"):
        title, smaller = f"`{job}`, {n:,} x {d}, {k} clusters", tenth and f"`{job}`, {tenth}"
        yield Race(title, partial(make, job=job), partial(call, job=job), {}, HOLDS, {}, 1, smaller)


def proof_race() -> Race:
    def make(stem: Path, seed: int) -> Input:
        file, proof = stem.with_suffix(".txt"), stem.with_suffix(".json")
        file.write_text(sos_instances.sphere(20, np.random.default_rng(seed)).text())
        run_planted("sos", file, certificate=proof)
        return Input((proof, file), ["verify", proof, file])

    def ours(pair: Any, **options: Any) -> bool:
        return bool(planted.verify(*pair, **options))

    return Race("`verify`, a quartic on a sphere, 20", make, ours, {}, HOLDS, inputs=1)


def sweep_race() -> Race:
    options = {"n": 60, "k": 6, "strength": "6:24:x1.4", "method": "beam,power", "trials": 6}

    def ours(_: None, **given: Any) -> None:
        planted.sweep("tensor", **given)

    # The command would resume from its rows when run again.
    return Race("`sweep`, 60 trials of 60^3", without_data(), ours, options, UNSCORED, inputs=1)


def spike_race(case: Case, tenth: Case | None = None) -> Race:
    options, quality = {"k": case.k, "components": 1}, EXACT if case.strength else UNSCORED
    smaller = f"`recover`, {tenth}" if tenth else ""
    return Race(f"`recover`, {case}", case.make, first_supports, options, quality, {}, 1, smaller)


def alone(_: Run) -> Iterator[Race]:
    yield spike_race(Case((400,) * 3, (20,), 0))
    yield spike_race(small := Case((464,) * 3, (20,), 100))
    yield spike_race(Case((1000,) * 3, (20,), 100), small)
    yield spike_race(Case((700,) * 3, (20, 20, 20), 100))
    yield (few := block_race(400_000))
    yield block_race(4_000_000, few.title)
    yield from certificate_races(150, 4, 3)
    yield from certificate_races(100_000, 32, 20)
    yield from certificate_races(1_000_000, 32, 20, "100,000 x 32, 20 clusters")
    yield proof_race()
    yield sweep_race()
    yield simulate_race("hypergraph", "100,000 nodes", None, n=100_000, k=9)
