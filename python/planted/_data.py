"""Data with its names, and the sparse kinds of data that NumPy lacks."""

from collections.abc import Hashable, Iterable, Mapping, Sequence
from typing import Any, NamedTuple, Self, TypeAlias

import numpy as np

from planted._core import InputError
from planted._types import Integers

# A pandas Index or a list; a range for pandas' default numbers; None if there are no names.
Names: TypeAlias = Any


class Labelling(NamedTuple):
    """What the user calls things."""

    titles: Sequence[Any] = ()
    names: Sequence[Names] = ()
    positions: Sequence[int] = ()
    clusters: Sequence[Any] = ()

    def keys(self, mode: int) -> Names:
        """To align by."""
        return self.names[mode] if self.names else None

    def of_mode(self, mode: int) -> Names:
        """To show."""
        return None if isinstance(self.keys(mode), range) else self.keys(mode)


NO_LABELLING = Labelling()


def _integers(indices: object) -> Integers:
    array = np.asarray(indices)
    if array.ndim != 1 or (array.size > 0 and array.dtype.kind not in "iu"):
        raise InputError("indices must be flat lists of whole numbers")
    return array


def _edge(nodes: object) -> tuple[Any, ...]:
    if isinstance(nodes, str) or not isinstance(nodes, Iterable):
        raise InputError(f"an edge is a list of nodes, and not {nodes!r}")
    return tuple(nodes)


def _node(name: Any) -> Any:
    if name is None or (isinstance(name, float | np.floating) and not float(name).is_integer()):
        raise InputError(f"a node is {name}; give weights apart, and unequal edges as lists")
    return int(name) if isinstance(name, float | np.floating) else name


class Coordinates:
    """A sparse array, given by one list of indices per mode and the values there.

    Entries that are not listed are zero, repeated ones add up, and NaN is a missing entry.

    >>> Coordinates(([0, 2], [1, 1], [3, 0]), [1.5, -2.0], shape=(3, 2, 4))
    Coordinates(shape=(3, 2, 4), entries=2)
    """

    def __init__(self, indices: Iterable[object], values: object, shape: Iterable[int]) -> None:
        self.indices = tuple(map(_integers, indices))
        self.values = np.asarray(values)
        self.shape = tuple(map(int, shape))

    def __repr__(self) -> str:
        return f"Coordinates(shape={self.shape}, entries={len(self.values)})"


class Hypergraph:
    """Edges, each a set of nodes, with a weight each or none.

    Nodes that are whole numbers from 0 keep them. Others are numbered as they first appear, and
    come back in results as names.

    >>> Hypergraph([("ann", "bo", "cy"), ("bo", "dee")]).names
    ['ann', 'bo', 'cy', 'dee']
    """

    members: Integers
    ends: Integers
    names: Names = None

    def __init__(self, edges: Iterable[Iterable[Hashable]], weights: object = None) -> None:
        nodes: Any
        if {"weight", "count", "value"} & {
            str(one).lower() for one in getattr(edges, "columns", ())
        }:
            raise InputError("every column of the edges is a node; give their weights apart")
        if hasattr(edges, "to_numpy"):
            edges = edges.to_numpy()
        if isinstance(edges, np.ndarray) and edges.ndim == 2:
            self.ends = edges.shape[1] * np.arange(1, len(edges) + 1)
            nodes = edges.ravel() if edges.dtype.kind in "iu" else edges.ravel().tolist()
        else:
            if isinstance(edges, Mapping):
                raise InputError("give a mapping's keys or values as the edges, and weights apart")
            listed = list(map(_edge, edges))
            self.ends = np.cumsum([len(edge) for edge in listed], dtype=np.int64)
            nodes = [node for edge in listed for node in edge]
        self._number(nodes)
        self.weights = None if weights is None else np.asarray(weights)

    def _number(self, nodes: Any) -> None:
        nodes = nodes if isinstance(nodes, np.ndarray) else list(map(_node, nodes))
        whole = isinstance(nodes, np.ndarray) or all(isinstance(n, int | np.integer) for n in nodes)
        if whole and len(nodes) > 0 and np.min(nodes) >= 0 and np.max(nodes) < 10**9:
            self.members = np.asarray(nodes)
            self.nodes = int(self.members.max()) + 1
            return
        numbers: dict[Hashable, int] = {}
        self.members = np.array([numbers.setdefault(node, len(numbers)) for node in nodes], int)
        self.nodes = len(numbers)
        self.names = list(numbers)

    @classmethod
    def from_members(
        cls, members: object, ends: object, nodes: int, weights: object = None
    ) -> Self:
        """From the numbered nodes of each edge in turn, and where each edge ends among them."""
        graph = cls.__new__(cls)
        graph.members, graph.ends, graph.nodes = _integers(members), _integers(ends), nodes
        graph.weights = None if weights is None else np.asarray(weights)
        return graph

    def __repr__(self) -> str:
        return f"Hypergraph(nodes={self.nodes}, edges={len(self.ends)})"


class Dataset:
    """Values with names for their modes and indices. Every function takes one in place of an array.

    >>> Dataset(np.zeros((2, 3)), {"gene": ["TP53", "MYC"], "hour": [0, 6, 12]})
    Dataset(gene: 2, hour: 3)

    Attributes:
        values: An array, a SciPy sparse array, Coordinates or a Hypergraph.
        weights: Those of a table's rows, if it was read with them.
        set_aside: The columns of a file that were left out unasked.
        remarks: What else to know of how a file was read.
    """

    weights: object = None
    set_aside: Sequence[str] = ()
    remarks: Sequence[str] = ()
    # Where a table's columns are in its file.
    positions: Sequence[int] = ()

    def __init__(
        self, values: Any, names: dict[Any, Names] | Sequence[Names] | None = None
    ) -> None:
        """Names are a list for each mode, or None for one without; a dict also gives titles."""
        self.values = values
        self.labelling = NO_LABELLING
        if names is None:
            return
        given = list(names.values() if isinstance(names, dict) else names)
        lists = [None if one is None else np.asarray(one, dtype=object).tolist() for one in given]
        shape = values.shape if hasattr(values, "shape") else np.shape(values)
        sizes = tuple(
            size if one is None else len(one) for one, size in zip(lists, shape, strict=False)
        )
        if len(lists) != len(shape) or sizes != tuple(shape):
            raise InputError(f"the names do not fit an array of shape {tuple(shape)}")
        self.labelling = Labelling(
            list(names) if isinstance(names, dict) else [""] * len(lists), lists
        )

    @property
    def mode_names(self) -> list[Any]:
        """The title of each mode, if anything is named."""
        return list(self.labelling.titles)

    @property
    def names(self) -> list[Names]:
        """The names of each mode's indices, if anything is named."""
        return [self.labelling.of_mode(mode) for mode in range(len(self.labelling.names))]

    def __repr__(self) -> str:
        if not hasattr(self.values, "shape"):
            return f"Dataset({self.values!r})"
        titles = self.mode_names or [""] * len(self.values.shape)
        modes = zip(titles, self.values.shape, strict=True)
        described = ", ".join(f"{title}: {size}" if title else str(size) for title, size in modes)
        notes = [f"set aside {name}" for name in self.set_aside] + list(self.remarks)
        return "\n  ".join([f"Dataset({described})", *notes])


def labelled(values: object, labelling: Labelling) -> Dataset:
    """For names that are known to fit."""
    dataset = Dataset(values)
    dataset.labelling = labelling
    return dataset
