"""Estimators that follow scikit-learn. A parameter left as None has the library's default."""

from planted.estimators._clustering import MomentClustering
from planted.estimators._sparse_pca import SparsePCA
from planted.estimators._tensor_pca import SparseTensorPCA

__all__ = ["MomentClustering", "SparsePCA", "SparseTensorPCA"]
