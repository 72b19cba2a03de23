import math
from typing import Any, Self

import numpy as np
from scipy.linalg import khatri_rao
from scipy.sparse import csr_array
from sklearn.base import ClassNamePrefixFeaturesOutMixin, TransformerMixin
from sklearn.utils.validation import check_is_fitted

from planted._alignment import check_titles
from planted._core import InputError
from planted._data import Coordinates
from planted._inputs import as_array
from planted._recover import Method, recover
from planted._types import Counts, Floats, Model, Modes, Sign
from planted.estimators._base import Estimator


def _cells(values: Any, kept: list[Any]) -> tuple[Any, Any]:
    """Each slice's entries at the kept indices as a row, with 0 for NaN, and where those were."""
    if not isinstance(values, Coordinates):
        block = values[:, *np.ix_(*kept)].reshape(len(values), -1).astype(float)
        missing = np.isnan(block)
        return np.where(missing, 0, block), csr_array(missing)
    modes = list(zip(kept, values.indices[1:], strict=True))
    inside = np.logical_and.reduce([np.isin(indices, some) for some, indices in modes])
    sizes = [len(some) for some in kept]
    places = [np.searchsorted(some, indices[inside]) for some, indices in modes]
    cells = (values.indices[0][inside], np.ravel_multi_index(places, sizes))
    rows = csr_array(
        (values.values[inside].astype(float), cells), (values.shape[0], math.prod(sizes))
    )
    missing = rows.copy()
    missing.data = np.isnan(rows.data)
    rows.data[missing.data] = 0
    return rows, missing


class SparseTensorPCA(ClassNamePrefixFeaturesOutMixin, TransformerMixin, Estimator):  # type: ignore[misc]
    """Sparse rank-one components of a multiway array, whose first mode holds the samples.

    >>> array, _ = planted.simulate_tensor((50, 30, 20), k=("all", 3, 2), strength=40)
    >>> model = planted.SparseTensorPCA(k=("all", 3, 2)).fit(array)
    >>> model.transform(array[:5]).shape
    (5, 1)

    Args:
        n_components: Without it, the significant ones are kept.

    The other parameters are those of `planted.recover`.

    Attributes:
        factors_: For each mode, a matrix with a column for each component.
        strengths_: Of each component.
        p_values_: Of each component.
        offset_: The constant that is fitted beside them.
        result_: What `planted.recover` returned.
    """

    def __init__(
        self,
        n_components: int | None = None,
        *,
        k: Counts | None = None,
        model: Model | None = None,
        method: Method | None = None,
        sign: Sign | None = None,
        nonnegative: Modes | None = None,
        alpha: float | None = None,
        sigma: float | None = None,
        effort: float | None = None,
        t: Counts | None = None,
        random_state: int | np.random.RandomState | None = None,
        threads: int | None = None,
        time_limit: float | None = None,
    ) -> None:
        self.n_components = n_components
        self.k = k
        self.model = model
        self.method = method
        self.sign = sign
        self.nonnegative = nonnegative
        self.alpha = alpha
        self.sigma = sigma
        self.effort = effort
        self.t = t
        self.random_state = random_state
        self.threads = threads
        self.time_limit = time_limit

    def fit(self, X: object, y: object = None) -> Self:
        """X is anything that `planted.recover` takes."""
        data = as_array(X, self.threads)
        self.result_ = recover(data, **self._options())
        self._names = data.names
        self.factors_, self.strengths_ = self.result_.factors, self.result_.strengths
        self.p_values_ = np.array([one.p_value for one in self.result_.components])
        self.offset_ = self.result_.offset
        self.n_components_ = self._n_features_out = len(self.strengths_)
        return self

    def _samples(self, array: object) -> Any:
        check_is_fitted(self)
        data = as_array(array, self.threads)
        check_titles(self.result_.mode_names or (), data.mode_names)
        shape = self.result_.shape
        if tuple(getattr(data.values, "shape", ()))[1:] != shape[1:]:
            raise InputError(f"each sample must have the shape {shape[1:]}")
        for mode, (fitted, given) in enumerate(zip(self._names, data.names, strict=False)):
            if (
                mode > 0
                and fitted is not None
                and given is not None
                and list(fitted) != list(given)
            ):
                raise InputError(f"the names of mode {mode} differ from those that were fitted")
        return data.values

    def transform(self, X: object) -> Floats:
        """Each sample's coefficients on the other modes' factors, by least squares."""
        values = self._samples(X)
        if self.n_components_ == 0:
            return np.zeros((values.shape[0], 0))
        kept = [np.flatnonzero(factor.any(axis=1)) for factor in self.factors_[1:]]
        design = np.ones((1, self.n_components_))
        for factor, some in zip(self.factors_[1:], kept, strict=True):
            design = khatri_rao(design, factor[some])
        rows, missing = _cells(values, kept)
        sums = rows @ design - self.offset_ * (design.sum(axis=0) - missing @ design)
        if not np.isfinite(sums).all():
            raise InputError("entries must be finite, or NaN if missing")
        gram = design.T @ design
        scores: Floats = sums @ np.linalg.pinv(gram)
        for row in np.flatnonzero(missing.sum(axis=1)):
            present = design[~missing[[row]].toarray()[0]]
            scores[row] = np.linalg.pinv(present.T @ present) @ sums[row]
        return scores

    def to_cp(self) -> Any:
        """TensorLy's CPTensor of the components. Add `offset_` to rebuild the array."""
        check_is_fitted(self)
        return self.result_.to_cp()

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.three_d_array = True
        return tags
