"""The types that the functions' signatures share."""

import os
from collections.abc import Callable, Iterable
from typing import Any, Literal, SupportsIndex, TypeAlias

import numpy as np

from planted._core import Progress

Floats: TypeAlias = np.ndarray[Any, np.dtype[np.floating[Any]]]
Integers: TypeAlias = np.ndarray[Any, np.dtype[np.integer[Any]]]
PathLike: TypeAlias = str | os.PathLike[str]

# An array, DataFrame, DataArray, SciPy sparse array or Dataset, or the path of a file.
Data: TypeAlias = object
Counts: TypeAlias = SupportsIndex | Literal["all"] | Iterable[SupportsIndex | Literal["all"]]
# By number from 0 or by title, or "all".
Modes: TypeAlias = SupportsIndex | str | Iterable[SupportsIndex | str]
ShowProgress: TypeAlias = bool | Callable[[Progress], bool | None] | None

Model: TypeAlias = Literal["auto", "symmetric", "general", "hypergraph"]
Sign: TypeAlias = Literal["any", "positive", "negative"]
Contraction: TypeAlias = Literal["sym", "last"]
Prior: TypeAlias = Literal["exact", "bernoulli"]
Rivals: TypeAlias = Literal["auto", "common", "matched"]
Precision: TypeAlias = Literal["float32", "float64"]
