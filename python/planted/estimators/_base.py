"""What the estimators share."""

from typing import Any

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.utils.validation import check_is_fitted, validate_data

from planted._data import Dataset, Labelling, labelled
from planted._inputs import axis_keys, dense


class Estimator(BaseEstimator):  # type: ignore[misc]
    _takes_sparse = True

    def _options(self) -> dict[str, Any]:
        """The parameters, under the names that the functions give them."""
        options: dict[str, Any] = self.get_params(deep=False)
        for own, name in (("n_components", "components"), ("n_clusters", "k")):
            if own in options:
                options[name] = options.pop(own)
        state = options.pop("random_state")
        options["seed"] = state.randint(2**31) if hasattr(state, "randint") else state
        return options

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        tags.input_tags.sparse = self._takes_sparse
        return tags

    def _table(self, table: object, fitting: bool = False, least_rows: int = 1) -> Dataset:
        """Keeps scikit-learn's contract on the names and number of the features."""
        if not fitting:
            check_is_fitted(self)
        values = validate_data(
            self,
            dense(table) if np.ma.isMaskedArray(table) else table,
            reset=fitting,
            accept_sparse=self._takes_sparse and "csr",
            dtype=[np.float64, np.float32],
            # Fitting looks at every value anyway.
            ensure_all_finite=False if fitting else "allow-nan",
            ensure_min_samples=least_rows,
        )
        # Past fitting, scikit-learn has checked the columns, and takes them in their order.
        rows, columns = axis_keys(table)
        return labelled(values, Labelling(["", ""], [rows, columns if fitting else None]))
