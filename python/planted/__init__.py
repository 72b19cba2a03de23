"""Finds structure hidden in noisy high-dimensional data, and says how sure it is.

>>> import planted
>>> array, truth = planted.simulate_tensor((60, 60, 60), k=5, strength=20)
>>> planted.recover(array, truth=truth).score.exact
True

An option left as None has the default of the command line, whose documents the results hold.
"""

import importlib
import os
from typing import TYPE_CHECKING

from planted import _core
from planted._cluster import certify, cluster, predict, verify
from planted._cluster_results import (
    CertifyResult,
    ClusterCertificate,
    ClusterResult,
    Prediction,
)
from planted._core import InputError, Progress, __version__
from planted._data import Coordinates, Dataset, Hypergraph
from planted._documents import Document, Verdict, load, loads
from planted._reading import FileInfo, info, read, read_table
from planted._recover import detect, recover
from planted._recover_results import Component, DetectResult, Mode, RecoverResult, Truth
from planted._simulate import (
    MixtureTruth,
    simulate_hypergraph,
    simulate_mixture,
    simulate_samples,
    simulate_tensor,
)
from planted._sparse_pca import SparseComponent, SparsePcaResult, sparse_pca
from planted._theory import LimitsResult, SweepResult, limits, sweep

if TYPE_CHECKING:
    from planted import plot, sos
    from planted.estimators import MomentClustering, SparsePCA, SparseTensorPCA
else:

    def __getattr__(name: str) -> object:
        # scikit-learn and matplotlib take most of a second to import.
        if name in ("plot", "sos"):
            return importlib.import_module(f"planted.{name}")
        if name in __all__:
            return getattr(importlib.import_module("planted.estimators"), name)
        raise AttributeError(f"module 'planted' has no attribute {name!r}")

    def __dir__() -> list[str]:
        return __all__


__all__ = [
    "CertifyResult",
    "ClusterCertificate",
    "ClusterResult",
    "Component",
    "Coordinates",
    "Dataset",
    "DetectResult",
    "Document",
    "FileInfo",
    "Hypergraph",
    "InputError",
    "LimitsResult",
    "MixtureTruth",
    "Mode",
    "MomentClustering",
    "Prediction",
    "Progress",
    "RecoverResult",
    "SparseComponent",
    "SparsePCA",
    "SparsePcaResult",
    "SparseTensorPCA",
    "SweepResult",
    "Truth",
    "Verdict",
    "__version__",
    "certify",
    "cluster",
    "detect",
    "info",
    "limits",
    "load",
    "loads",
    "plot",
    "predict",
    "read",
    "read_table",
    "recover",
    "simulate_hypergraph",
    "simulate_mixture",
    "simulate_samples",
    "simulate_tensor",
    "sos",
    "sparse_pca",
    "sweep",
    "verify",
]

os.register_at_fork(before=_core.stop_worker_threads)
