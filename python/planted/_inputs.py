"""From what users have in memory to what the library reads. No optional package is imported."""

import os
from collections.abc import Sequence
from typing import Any

import numpy as np

from planted import _reading
from planted._core import InputError
from planted._data import Coordinates, Dataset, Hypergraph, Labelling, Names, labelled


def _is_frame(data: object) -> bool:
    return hasattr(type(data), "iloc")


def _index_names(index: Any) -> Names:
    is_default = type(index).__name__ == "RangeIndex" and (index.start, index.step) == (0, 1)
    return None if is_default else index


def _title(name: object) -> object:
    return "" if name is None else name


def _floats(values: Any, what: str) -> Any:
    """Objects are numbers, with None or pandas' NA for a missing one."""
    try:
        if not _is_frame(values):
            return values.astype(float)
        if values.dtype.kind in "biufO":
            return values.to_numpy(dtype=float, na_value=np.nan)
    except (TypeError, ValueError) as error:
        raise InputError(f"{what} must hold real numbers: {error}") from None
    raise InputError(f"{what} must hold real numbers, and not {values.dtype}")


def _frame_values(frame: Any) -> Any:
    values = frame.to_numpy()
    if values.dtype.kind in "biuf":
        return values
    if values.ndim == 1:
        return _floats(frame, "the series")
    return np.array([_floats(cells, f"column {name!r}") for name, cells in frame.items()]).T


def dense(data: Any) -> Any:
    if _is_frame(data):
        return _frame_values(data)
    if hasattr(data, "filled") and data.dtype.kind in "biuf":
        return data.astype(np.result_type(data.dtype, 0.0)).filled(np.nan)
    values = np.asarray(data)
    return _floats(values, "the array") if values.dtype.kind == "O" else values


def _unstacked(series: Any) -> Dataset:
    """A long table: each level of the index is a mode, and cells without a row are missing."""
    index = series.index.remove_unused_levels()
    if not index.is_unique or any((codes < 0).any() for codes in index.codes):
        raise InputError("each row of a long table needs a whole key of its own")
    values = np.full(index.levshape, np.nan)
    values[tuple(index.codes)] = _frame_values(series)
    return labelled(values, Labelling([_title(name) for name in index.names], list(index.levels)))


def _dataset(data: Any) -> Dataset:
    if type(data) is np.ndarray:
        return Dataset(dense(data))
    if isinstance(data, Dataset):
        dataset = labelled(_dataset(data.values).values, data.labelling)
        dataset.weights, dataset.positions = data.weights, data.positions
        return dataset
    if isinstance(data, Hypergraph):
        return labelled(data, Labelling([""], [data.names]))
    if isinstance(data, Coordinates) or hasattr(type(data), "tocoo"):
        return Dataset(data)
    if _is_frame(data):
        if data.ndim == 1 and data.index.nlevels > 1:
            return _unstacked(data)
        axes = data.axes
        titles = [_title(axis.name) for axis in axes]
        return labelled(_frame_values(data), Labelling(titles, list(map(_index_names, axes))))
    if hasattr(type(data), "dims"):
        names = [data.indexes.get(dim) for dim in data.dims]
        return labelled(dense(data.data), Labelling(list(data.dims), names))
    if hasattr(type(data), "columns"):
        return labelled(dense(data), Labelling(["", ""], [None, list(data.columns)]))
    return Dataset(dense(data))


def as_array(data: Any, threads: int | None = None) -> Dataset:
    """The values are a NumPy array, Coordinates or a Hypergraph."""
    if isinstance(data, str | os.PathLike):
        return _reading.read(data, threads=threads)
    dataset = _dataset(data)
    if hasattr(dataset.values, "tocoo"):
        listed = dataset.values.tocoo()
        dataset.values = Coordinates(listed.coords, listed.data, listed.shape)
    return dataset


def _places(wanted: Sequence[Any], present: Sequence[Any]) -> list[int] | None:
    """Where a result's columns are in a table, if the names tell that and they have moved."""
    texts, found = list(map(str, wanted)), list(map(str, present))
    if texts == found or "" in texts or len(set(texts)) < len(texts):
        return None
    for name in texts:
        if found.count(name) != 1:
            raise InputError(f"the table needs one column {name!r}, and has {found.count(name)}")
    return [found.index(name) for name in texts]


def _compressed(values: Any) -> Any:
    if isinstance(values, Coordinates):
        from scipy.sparse import coo_array

        values = coo_array((values.values, values.indices), values.shape)
    if values.ndim != 2 or values.shape[1] >= 2**31 or values.dtype.kind not in "biuf":
        raise InputError("a sparse table has two modes, real values and under 2^31 columns")
    return values.tocsr().astype(float, copy=False)


def as_table(
    data: Any, threads: int | None = None, like: Labelling | None = None, covariance: object = None
) -> Dataset:
    """The values are a NumPy or CSR array. With `like`, it has the columns of an earlier result."""
    if type(data) is np.ndarray and data.ndim == 2 and data.dtype.kind == "f":
        return Dataset(data)
    if isinstance(data, str | os.PathLike):
        return _reading.table_like(data, like, {"threads": threads, "covariance": covariance})
    wanted = like.of_mode(-1) if like else None
    if wanted is not None and _is_frame(data) and data.ndim == 2:
        # Before converting, since other columns may hold text.
        named = _index_names(data.columns) is not None
        places = _places(wanted, data.columns) if named else None
        data, wanted = data if places is None else data.iloc[:, places], None
    table = _dataset(data)
    if isinstance(table.values, Hypergraph):
        raise InputError("a hypergraph is not a table")
    if not isinstance(table.values, np.ndarray):
        table.values = _compressed(table.values)
    elif table.values.ndim == 1:
        table.values = table.values[:, None]
        table.labelling = Labelling(["", ""], [table.labelling.of_mode(0), None])
    present = table.labelling.of_mode(-1)
    if wanted is not None and present is not None and (places := _places(wanted, present)):
        table.values = table.values[:, places]
    return table
