"""From what users have in memory to what the library reads. No optional package is imported."""

import itertools
import math
import os
from typing import Any

import numpy as np

from planted import _reading
from planted._alignment import places_of
from planted._core import InputError
from planted._data import Coordinates, Dataset, Hypergraph, Labelling, Names, labelled

# Six keys and a value.
_WIDEST_LONG_TABLE = 7


def _is_frame(data: object) -> bool:
    return hasattr(type(data), "iloc")


def _index_names(index: Any) -> Names:
    is_default = type(index).__name__ == "RangeIndex" and (index.start, index.step) == (0, 1)
    return range(len(index)) if is_default else index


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


def _shared_levels(levels: list[Any], is_full: bool) -> list[Any]:
    """Modes that mostly hold the same names, such as the ends of pairs, get one list of them."""
    for first, second in itertools.combinations(range(len(levels)), 2):
        one, other = levels[first], levels[second]
        common, longest = len(one.intersection(other, sort=False)), max(len(one), len(other))
        are_alike = len(one) == len(other) or one.dtype.kind == "O"
        if common == longest or (2 * common > longest and are_alike and not is_full):
            united = one.append(other).unique()
            united = united.sort_values() if one.is_monotonic_increasing else united
            levels = [united if level is one or level is other else level for level in levels]
    return levels


def _unstacked(series: Any) -> Dataset:
    """A long table: each level of the index is a mode, and cells without a row are missing."""
    index = series.index.remove_unused_levels()
    if not index.is_unique or any((codes < 0).any() for codes in index.codes):
        raise InputError("each row of a long table needs a whole key of its own")
    levels = _shared_levels(list(index.levels), len(index) == math.prod(index.levshape))
    values = np.full([len(level) for level in levels], np.nan)
    parts = zip(levels, index.levels, index.codes, strict=True)
    cells = tuple(level.get_indexer(own)[codes] for level, own, codes in parts)
    values[cells] = _frame_values(series)
    return labelled(values, Labelling([_title(name) for name in index.names], levels))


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
        titles = [_title(axis.name) for axis in data.axes]
        return labelled(_frame_values(data), Labelling(titles, axis_keys(data)))
    if hasattr(type(data), "data_vars"):
        raise InputError(
            "an xarray Dataset holds several arrays; choose one, or use to_dataarray()"
        )
    if hasattr(type(data), "dims"):
        return labelled(dense(data.data), Labelling(list(data.dims), axis_keys(data)))
    if hasattr(type(data), "columns"):
        return labelled(dense(data), Labelling(["", ""], axis_keys(data)))
    return Dataset(dense(data))


def as_array(data: Any, threads: int | None = None) -> Dataset:
    """The values are a NumPy array, Coordinates or a Hypergraph."""
    if isinstance(data, str | os.PathLike):
        return _reading.read(data, threads=threads)
    columns = getattr(data, "columns", ())
    if len(columns) <= _WIDEST_LONG_TABLE and "value" in (str(name).lower() for name in columns):
        raise InputError("for a long table, give frame.set_index([its keys])['value']")
    dataset = _dataset(data)
    if hasattr(dataset.values, "tocoo"):
        listed = dataset.values.tocoo()
        dataset.values = Coordinates(listed.coords, listed.data, listed.shape)
    return dataset


def _with_columns(data: Any, wanted: Names) -> Any:
    """It comes before converting, since other columns may hold text."""
    if _is_frame(data) and data.ndim == 2:
        places = places_of(wanted, _index_names(data.columns), "column")
        return data if places is None else data.iloc[:, places]
    if hasattr(type(data), "columns"):
        places = places_of(wanted, data.columns, "column")
        return data if places is None else data[[data.columns[place] for place in places]]
    table = _dataset(data)
    if len(table.names) == 2 and (places := places_of(wanted, table.labelling.keys(1), "column")):
        table.values = table.values[:, places]
        table.labelling = table.labelling._replace(names=[table.labelling.keys(0), wanted])
    return table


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
    table = _dataset(_with_columns(data, like.keys(-1)) if like else data)
    if isinstance(table.values, Hypergraph):
        raise InputError("a hypergraph is not a table")
    if not isinstance(table.values, np.ndarray):
        table.values = _compressed(table.values)
    elif table.values.ndim == 1:
        table.values = table.values[:, None]
        table.labelling = Labelling(["", ""], [table.labelling.keys(0), None])
    return table


def axis_keys(table: Any) -> list[Names]:
    """The names along a table's rows and its columns."""
    if _is_frame(table):
        return list(map(_index_names, table.axes))
    if hasattr(type(table), "dims"):
        return [table.indexes.get(dim) for dim in table.dims]
    return [None, getattr(table, "columns", None)]


def row_keys(column: Any) -> Names:
    """The names along a Series, a DataArray or a Dataset of one value per row."""
    return column.labelling.keys(0) if isinstance(column, Dataset) else axis_keys(column)[0]


def taken_from(table: Any, column: Any) -> tuple[Any, Any]:
    """A frame's own column of labels or weights, or its name, is no coordinate."""
    if not _is_frame(table) or table.ndim != 2:
        return table, column
    if isinstance(column, str) and column in table.columns:
        return table.drop(columns=column), table[column]
    name = getattr(column, "name", None)
    is_own = _is_frame(column) and name in table.columns and table[name].equals(column)
    return table.drop(columns=[name]) if is_own else table, column
