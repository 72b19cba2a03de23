"""The files that the command line reads."""

import os
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any, Literal

from planted import _core
from planted._data import Coordinates, Dataset, Hypergraph, Labelling, labelled
from planted._documents import Record, Result
from planted._running import Parts, run_sized
from planted._types import PathLike

Columns = str | int | Iterable[str | int]
Form = Literal["matrix", "long", "coordinates", "edges"]


class ModeInfo(Record):
    name: str
    indices: list[str]


class FileInfo(Result, format="planted.info"):
    """How a file is read, and what it holds."""

    file_format: str
    storage: Literal["dense", "coordinates", "edges"]
    shape: tuple[int, ...]
    stored: int
    missing: int
    sum: float
    min: float | None
    max: float | None
    modes: list[ModeInfo]
    set_aside: list[str]
    remarks: list[str]
    _shown = ("file_format", "storage", "shape", "missing", "min", "max", "set_aside", "remarks")


def _interruptibly(reader: Callable[..., Parts], path: PathLike, *more: object) -> Parts:
    size = Path(path).stat().st_size if os.access(path, os.R_OK) else 0
    return run_sized(size, reader, path, *more)


def _dataset_from(parts: dict[str, Any], values: object) -> Dataset:
    titles = [title for title, _ in parts["names"]]
    names = [indices or None for _, indices in parts["names"]]
    dataset = labelled(values, Labelling(titles, names, parts.get("chosen", ())))
    dataset.set_aside, dataset.remarks = parts["set_aside"], parts["remarks"]
    return dataset


def read(
    path: PathLike,
    *,
    form: Form | None = None,
    names: PathLike | Iterable[PathLike] | None = None,
    variable: str | None = None,
    columns: Columns | None = None,
    ignore: Columns | None = None,
    delimiter: str | None = None,
    decimal: str | None = None,
    header: int | None = None,
    row_names: bool | None = None,
    encoding: str | None = None,
    threads: int | None = None,
) -> Dataset:
    """Reads an array, a wide or long table, coordinates or edges, for `recover` and `detect`.

    Args:
        path: A .npy, .npz, .mat, .mtx or .tns file, or delimited text, perhaps in gzip.
        form: What the rows of a text file are. It is found from the file unless given.
        names: Files with the names of the indices.

    The other arguments are those of `read_table`. A dense array is read-only.
    """
    parts = _interruptibly(_core.read, path, locals())
    values = parts["values"]
    if parts["storage"] == 1:
        indices, entries, shape = values
        values = Coordinates(indices.reshape(-1, len(shape)).T, entries, shape)
    elif parts["storage"] == 2:
        values = Hypergraph.from_members(*values)
    return _dataset_from(parts, values)


def read_table(
    path: PathLike,
    *,
    columns: Columns | None = None,
    ignore: Columns | None = None,
    weights: str | int | None = None,
    covariance: bool | None = None,
    variable: str | None = None,
    delimiter: str | None = None,
    decimal: str | None = None,
    header: int | None = None,
    row_names: bool | None = None,
    encoding: str | None = None,
    threads: int | None = None,
) -> Dataset:
    """Reads a table with a row for each point or sample, for `cluster` and `sparse_pca`.

    Args:
        path: Delimited text, or a matrix in any format that `read` takes.
        columns: Those to use, by name or by position from 0.
        ignore: Those to leave out.
        weights: The column that holds each row's weight.
        covariance: The table is square, and a column that is left out takes its row with it.
        variable: Which array of a .npz or .mat file.
        delimiter: Between cells. This and the next three are found from the file unless given.
        decimal: "." or ",".
        header: The line that names the columns, from 1; 0 if there is none.
        row_names: Whether the first column names the rows.
        encoding: Such as "windows-1252", for text that is not Unicode.
        threads: The most to use.
    """
    return table_like(path, None, locals())


def table_like(path: PathLike, like: Labelling | None, keywords: dict[str, Any]) -> Dataset:
    every = (read_table.__kwdefaults__ or {}) | keywords
    parts = _interruptibly(_core.read_table, path, like, every)
    table = _dataset_from(parts, parts["values"])
    table.weights, table.positions = parts["weights"], parts["positions"]
    return table


def info(
    path: PathLike,
    *,
    form: Form | None = None,
    variable: str | None = None,
    columns: Columns | None = None,
    ignore: Columns | None = None,
    delimiter: str | None = None,
    decimal: str | None = None,
    header: int | None = None,
    row_names: bool | None = None,
    encoding: str | None = None,
    threads: int | None = None,
) -> FileInfo:
    """Says how `read` takes a file with these arguments, and what the file holds."""
    return FileInfo(_interruptibly(_core.info, path, locals()))
