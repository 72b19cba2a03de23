import math
from typing import Self

import numpy as np
from sklearn.base import ClassNamePrefixFeaturesOutMixin, TransformerMixin

from planted import _core
from planted._inputs import as_table
from planted._sparse_pca import sparse_pca
from planted._types import Counts, Floats
from planted.estimators._base import Estimator


class SparsePCA(ClassNamePrefixFeaturesOutMixin, TransformerMixin, Estimator):  # type: ignore[misc]
    """Principal components on k variables each, with a proof that they are the best or a gap.

    >>> samples, _ = planted.simulate_samples(n=300, d=50, k=4, strength=(5, 3))
    >>> planted.SparsePCA(n_components=2, k=4).fit_transform(samples).shape
    (300, 2)

    Args:
        k: Variables in every component, or in each. Without it, the root of their number.

    The other parameters are those of `planted.sparse_pca`.

    Attributes:
        components_: Components by variables.
        explained_variance_: What each adds to those before it.
        explained_variance_ratio_: The same, as a share of the total.
        upper_bounds_: The most that any k variables could add.
        optimal_: Whether each is proved to be the best.
        mean_: Of each variable.
        scale_: What each is divided by.
        result_: What `planted.sparse_pca` returned.
    """

    def __init__(
        self,
        n_components: int | None = None,
        *,
        k: Counts | None = None,
        scale: bool | None = None,
        nodes: int | None = None,
        tolerance: float | None = None,
        random_state: int | np.random.RandomState | None = None,
        threads: int | None = None,
        time_limit: float | None = None,
    ) -> None:
        self.n_components = n_components
        self.k = k
        self.scale = scale
        self.nodes = nodes
        self.tolerance = tolerance
        self.random_state = random_state
        self.threads = threads
        self.time_limit = time_limit

    def fit(self, X: object, y: object = None) -> Self:
        """X has a row for each sample, with NaN for a missing cell."""
        table = self._table(X, fitting=True, least_rows=2)
        options = self._options()
        if self.k is None:
            options["k"] = math.ceil(math.sqrt(self.n_features_in_))
        self.result_ = sparse_pca(table, **options)
        found = self.result_.components
        self.n_components_ = self._n_features_out = len(found)
        self.components_ = np.zeros((len(found), self.n_features_in_))
        for row, component in zip(self.components_, found, strict=True):
            row[component.support] = component.weights
        self.explained_variance_ = np.array([one.variance for one in found])
        self.explained_variance_ratio_ = np.array([one.variance_share for one in found])
        self.upper_bounds_ = np.array([one.upper_bound for one in found])
        self.optimal_ = np.array([one.optimal for one in found])
        self.mean_, self.scale_ = self.result_.means, self.result_.scales
        return self

    def transform(self, X: object) -> Floats:
        """Each sample's scores. A missing cell takes its variable's mean."""
        values = as_table(self._table(X)).values
        scores: Floats = _core.project(values, self.result_, {"threads": self.threads})
        return scores
