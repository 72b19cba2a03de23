"""Figures of results, on matplotlib. Each function takes a result or its file, and returns axes.

>>> array, _ = planted.simulate_tensor((40, 30, 20), k=(4, 3, 2), strength=25)
>>> planted.plot.loadings(planted.recover(array)).shape
(1, 3)
"""

from typing import Any

from planted._cluster_results import Certified
from planted._core import InputError
from planted._documents import Document, opened
from planted._recover_results import DetectResult, RecoverResult, Spikes
from planted._sparse_pca import SparsePcaResult
from planted._theory import LimitsResult, SweepResult
from planted._types import Data, PathLike
from planted.plot._block import block
from planted.plot._clusters import clusters, comembership
from planted.plot._evidence import p_values, solutions
from planted.plot._loadings import loadings
from planted.plot._phases import limits, phase, phase_parameter, success
from planted.sos import SosResult

__all__ = [
    "block",
    "clusters",
    "comembership",
    "draw",
    "limits",
    "loadings",
    "p_values",
    "phase",
    "solutions",
    "success",
]


def kind_for(result: Document, has_data: bool) -> str:
    """The name of the function that suits a result best."""
    if isinstance(result, RecoverResult) and has_data and result.components:
        return "block"
    if isinstance(result, SweepResult):
        return "phase" if phase_parameter([result]) else "success"
    kinds: dict[Any, str] = {
        Spikes | SparsePcaResult: "loadings",
        Certified: "clusters",
        LimitsResult: "limits",
        DetectResult: "p_values",
        SosResult: "solutions",
    }
    for kind, name in kinds.items():
        if isinstance(result, kind):
            return name
    raise InputError(f"a {type(result).__name__} has nothing to draw")


def draw(result: Document | PathLike, data: Data = None) -> Any:
    """The figure that suits the result, and the data that it came from if that is given."""
    document = opened(result, Document)
    kind = kind_for(document, data is not None)
    return globals()[kind](document, *([data] if kind in ("block", "clusters") else []))
