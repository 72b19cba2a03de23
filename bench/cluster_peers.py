"""scikit-learn, faiss and bkmeans in place of `planted cluster`. Each returns labels."""

from functools import partial
from typing import Any

import faiss
import numpy as np
from bkmeans import BKMeans
from numpy.typing import NDArray
from race import Input, Peer
from sklearn.cluster import KMeans
from sklearn.mixture import GaussianMixture
from sklearn.neighbors import NearestNeighbors

Array = NDArray[Any]

NEIGHBOURS = 10
# A little more than the outliers' true share, which an analyst would have to guess.
TRIMMED = 0.12


def kmeans(points: Array, k: int, starts: int) -> Any:
    return KMeans(k, n_init=starts, random_state=0).fit(points).labels_


def faiss_kmeans(points: Array, k: int, starts: int) -> Any:
    """It trains on at most 256 points per cluster."""
    floats = np.ascontiguousarray(points, dtype=np.float32)
    seeding = faiss.ClusteringInitMethod_KMEANS_PLUS_PLUS
    model = faiss.Kmeans(
        floats.shape[1], k, nredo=starts, init_method=seeding, min_points_per_centroid=1
    )
    model.train(floats)
    return model.assign(floats)[1]


def breathing_kmeans(points: Array, k: int) -> Any:
    model = BKMeans(n_clusters=k, random_state=0)
    model.fit(points)
    return model.labels_


def filtered_kmeans(points: Array, k: int, starts: int) -> Any:
    search = NearestNeighbors(n_neighbors=NEIGHBOURS, n_jobs=-1).fit(points)
    reach = search.kneighbors(points)[0][:, -1]
    kept = points[reach <= np.quantile(reach, 1 - TRIMMED)]
    return KMeans(k, n_init=starts, random_state=0).fit(kept).predict(points)


def mixture(points: Array, k: int, kind: str, starts: int) -> Any:
    model = GaussianMixture(k, covariance_type=kind, n_init=starts, random_state=0)
    return model.fit_predict(points)


def standardised(given: Input) -> Array:
    return np.asarray(given.data / given.data.std(axis=0))


def peers_for(k: int, outliers: bool, mixed_units: bool, mixtures: bool) -> dict[str, Peer]:
    prepare = standardised if mixed_units else None

    def by_starts(fit: Any) -> Peer:
        names = {1: "1 start", 3: "3 starts", 10: "10 starts"}
        return Peer({names[starts]: partial(fit, k=k, starts=starts) for starts in names}, prepare)

    peers = {
        "faiss": by_starts(faiss_kmeans),
        "KMeans": by_starts(kmeans),
        "bkmeans": Peer({"": partial(breathing_kmeans, k=k)}, prepare),
    }
    if outliers:
        peers["Filter, then KMeans"] = by_starts(filtered_kmeans)
    if mixtures:
        settings = {
            f"{kind}{', 3 starts' * (starts > 1)}": partial(mixture, k=k, kind=kind, starts=starts)
            for starts in (1, 3)
            for kind in ("spherical", "diag", "tied", "full")
        }
        peers["GaussianMixture"] = Peer(settings, prepare, ascending=False)
    return peers
