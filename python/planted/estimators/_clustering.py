from typing import Any, Self, cast

import numpy as np
from sklearn.base import ClusterMixin, TransformerMixin
from sklearn.utils.validation import _check_feature_names_in, check_is_fitted

from planted._cluster import Covariance, Method, cluster, predict
from planted._cluster_results import Prediction, probability_names
from planted._types import Floats, Integers, Rivals
from planted.estimators._base import Estimator


class MomentClustering(ClusterMixin, TransformerMixin, Estimator):  # type: ignore[misc]
    """Clusters with outliers, and a certificate that no set with comparable moments mixes them.

    >>> points, _ = planted.simulate_mixture(n=900, d=2, k=3, separation=15)
    >>> model = planted.MomentClustering().fit(points)
    >>> model.n_clusters_, model.certificate_.informative
    (3, True)

    Args:
        n_clusters: It is found unless given.

    The other parameters are those of `planted.cluster`.

    Attributes:
        labels_: Each row's cluster, or -1 for an outlier.
        n_clusters_: Their number.
        cluster_centers_: Clusters by variables.
        certificate_: What is guaranteed, and its proof.
        result_: What `planted.cluster` returned.
    """

    # scikit-learn's checks take whatever has both this and predict_proba for a classifier.
    _takes_sparse = False

    def __init__(
        self,
        n_clusters: int | None = None,
        *,
        method: Method | None = None,
        moment: int | None = None,
        covariance: Covariance | None = None,
        min_share: float | None = None,
        effort: float | None = None,
        certificate: bool | None = None,
        rivals: Rivals | None = None,
        slack: float | None = None,
        size_share: float | None = None,
        program_limit: int | None = None,
        random_state: int | np.random.RandomState | None = None,
        threads: int | None = None,
        time_limit: float | None = None,
    ) -> None:
        self.n_clusters = n_clusters
        self.method = method
        self.moment = moment
        self.covariance = covariance
        self.min_share = min_share
        self.effort = effort
        self.certificate = certificate
        self.rivals = rivals
        self.slack = slack
        self.size_share = size_share
        self.program_limit = program_limit
        self.random_state = random_state
        self.threads = threads
        self.time_limit = time_limit

    def fit(self, X: object, y: object = None, weights: object = None) -> Self:
        """X has a row for each point, with NaN for a missing cell.

        Only the ratios of the weights matter. Unlike a sample_weight, one of 2 is not a row twice.
        """
        self.result_ = cluster(self._table(X, fitting=True), weights=weights, **self._options())
        self.labels_ = self.result_.labels
        self.n_clusters_ = self.result_.k
        self.cluster_centers_ = self.result_.centers
        self.certificate_ = self.result_.certificate
        return self

    def _predict(self, points: object, probabilities: bool = False) -> Prediction:
        table = self._table(points)
        return predict(self.result_, table, probabilities=probabilities, threads=self.threads)

    def predict(self, X: object) -> Integers:
        """Each row's cluster, or -1 for an outlier."""
        return self._predict(X).labels

    def predict_proba(self, X: object) -> Floats:
        """Each row's chance of each cluster, and last that of being an outlier."""
        return self._predict(X, probabilities=True).probabilities

    def transform(self, X: object) -> Floats:
        """Those chances, as features."""
        return self.predict_proba(X)

    def score(self, X: object, y: object = None) -> float:
        """The rows' mean log-likelihood, by which a grid search chooses."""
        prediction = self._predict(X)
        return cast(float, prediction.log_likelihood) / len(prediction.labels)

    def get_feature_names_out(self, input_features: object = None) -> Any:
        """The names of `transform`'s columns."""
        check_is_fitted(self)
        _check_feature_names_in(self, input_features, generate_names=False)
        return np.array(probability_names(self.n_clusters_), dtype=object)
