"""Sparse signals in a multiway array."""

from collections.abc import Iterable
from typing import Any, Literal

import numpy as np

from planted import _core
from planted._alignment import check_symmetric_order, modes_by_title
from planted._data import Dataset
from planted._documents import opened
from planted._inputs import as_array
from planted._recover_results import DetectResult, RecoverResult, Truth
from planted._running import run
from planted._types import (
    Contraction,
    Counts,
    Data,
    Model,
    Modes,
    PathLike,
    Prior,
    ShowProgress,
    Sign,
)

Method = Literal[
    "beam",
    "brute-force",
    "spectral",
    "unfolding",
    "partial-trace",
    "power",
    "diagonal-thresholding",
    "covariance-thresholding",
    "entrywise-thresholding",
    "sdp",
    "sos",
]
DetectionTest = Literal["recovery", "degree-1", "degree-2", "polynomial"]


def report_of_truth(truth: Truth | PathLike | None) -> _core.Report | None:
    return None if truth is None else opened(truth, Truth)._report


def _prepared(array: Data, keywords: dict[str, Any]) -> tuple[Dataset, dict[str, Any]]:
    data = as_array(array, keywords["threads"])
    if data.labelling.names:
        if keywords["model"] != "general" and np.size(keywords["k"]) == 1:
            check_symmetric_order(data.labelling)
        for name in keywords.keys() & {"nonnegative", "center", "scale"}:
            keywords[name] = modes_by_title(keywords[name], data.labelling.titles)
    return data, keywords


def recover(
    array: Data,
    k: Counts | None = None,
    *,
    components: int | None = None,
    model: Model | None = None,
    method: Method | None = None,
    sign: Sign | None = None,
    nonnegative: Modes | None = None,
    center: Modes | None = None,
    scale: Modes | None = None,
    alpha: float | None = None,
    test: Literal["bound", "holdout", "permutation"] | None = None,
    permutations: int | None = None,
    sigma: float | None = None,
    effort: float | None = None,
    t: Counts | Literal["auto"] | None = None,
    snr: float | None = None,
    split: bool | None = None,
    contraction: Contraction | None = None,
    checkpoint: PathLike | None = None,
    checkpoint_every: float | None = None,
    restarts: int | None = None,
    shrinkage: float | None = None,
    truth: Truth | PathLike | None = None,
    seed: int | None = None,
    threads: int | None = None,
    time_limit: float | None = None,
    progress: ShowProgress = None,
) -> RecoverResult:
    """Finds the few indices per mode that carry each signal, with their weights and a p-value.

    >>> array, _ = planted.simulate_tensor((40, 30, 20), k=(4, 3, 2), strength=25)
    >>> result = planted.recover(array)
    >>> [component.k for component in result.components]
    [[4, 3, 2]]

    Args:
        array: Of order 2 to 6, with NaN for a missing entry: a NumPy or SciPy sparse array, a
            DataFrame, a DataArray, a Series with a MultiIndex, a Hypergraph or a file.
        k: Indices to keep: 12, or per mode (12, 8, "all"). They are chosen unless given.
        components: How many to list. Without it, the significant ones are.
        model: On a cube, one k means the symmetric model, and none leaves it to the data.
        method: The beam, Choo and d'Orsi's "brute-force", or a baseline.
        sign: Of the strength, for a symmetric model of even order.
        nonnegative: Modes with no negative weight, by number from 0 or by title, or "all".
        center: First subtract the mean across these modes.
        scale: First give each slice of these modes mean square 1.
        alpha: The largest p-value that is listed unasked.
        test: How the p-value accounts for the search.
        permutations: Shuffled copies, for that test.
        sigma: Declares the noise Gaussian about 0, at this level.
        effort: Multiplies the beam's work, to find weaker signals.
        t: Brute force: the size of the vectors searched, given like k.
        snr: For t="auto": the strength expected, over sigma.
        split: Brute force: search one noisy copy, and read the support from another.
        contraction: Brute force: score indices over every mode, or over the last.
        checkpoint: Brute force: save the search in this file as it goes, and resume from it.
        checkpoint_every: Seconds between saves.
        restarts: Random starts of truncated power.
        shrinkage: The constant in covariance thresholding.
        truth: From a simulation. The result then has a `score`.
        seed: The same one gives the same result on any number of threads.
        threads: The most to use.
        time_limit: Seconds, after which the best so far is returned.
        progress: True or False, or a function of a Progress, which returns False to stop the job.
    """
    data, keywords = _prepared(array, locals())
    parts = run(_core.recover, data.values, report_of_truth(truth), keywords)
    return RecoverResult(parts, data.labelling)


def detect(
    array: Data,
    k: Counts | None = None,
    *,
    tests: DetectionTest | Iterable[DetectionTest] | None = None,
    alpha: float | None = None,
    model: Model | None = None,
    sign: Sign | None = None,
    sigma: float | None = None,
    effort: float | None = None,
    center: Modes | None = None,
    scale: Modes | None = None,
    degree: int | None = None,
    snr: float | None = None,
    prior: Prior | None = None,
    samples: int | None = None,
    simulations: int | None = None,
    seed: int | None = None,
    threads: int | None = None,
    time_limit: float | None = None,
    progress: ShowProgress = None,
) -> DetectResult:
    """Tests whether an array holds any signal.

    >>> noise, _ = planted.simulate_tensor((30, 30, 30), k=4)
    >>> planted.detect(noise).detected
    False

    Args:
        tests: Those to use, in place of all that apply.
        alpha: The level of the verdict.
        degree: Of the polynomial test, which needs k.
        snr: The strength that the polynomial is best for.
        prior: As in `limits`.
        samples: The most vectors of the prior to average over.
        simulations: Arrays of noise to rank the polynomial among.

    The other arguments are those of `recover`.
    """
    data, keywords = _prepared(array, locals())
    return DetectResult(run(_core.detect, data.values, keywords))
