"""Matching rows, columns and modes by their names, as users of pandas and xarray expect."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from planted._core import InputError
from planted._data import Labelling, Names


def places_of(wanted: Names, present: Names, what: str) -> list[int] | None:
    """Where each wanted name is among those present. None if order alone must or can tell.

    Names are compared as text, which is all that a document keeps. Pandas' default numbers count
    as names only if the other side has some of them.
    """
    if wanted is None or present is None or wanted is present:
        return None
    if isinstance(wanted, range) and isinstance(present, range) and wanted == present:
        return None  # Spares turning every row number into text.
    texts, found = list(map(str, wanted)), list(map(str, present))
    if texts == found:
        return None
    places: dict[str, int | None] = {}
    for place, text in enumerate(found):
        places[text] = None if text in places else place
    is_numbered = isinstance(wanted, range) or isinstance(present, range)
    if "" in texts or (is_numbered and not places.keys() & texts):
        return None
    matches = [places.get(text) for text in texts]
    if None in matches:
        name = texts[matches.index(None)]
        raise InputError(f"one {what} must be called {name!r}, and {found.count(name)} are")
    return matches  # type: ignore[return-value]


def by_row(values: Any, own: Names, rows: Names) -> Any:
    """Values with a name each, in the order of a table's rows."""
    if own is None or rows is None or (hasattr(own, "equals") and own.equals(rows)):
        return values
    try:
        places = places_of(rows, own, "label or weight")
    except InputError as error:
        raise InputError(f"{error}; give a plain array to go by position") from None
    return values if places is None else np.asarray(values)[places]


def check_titles(fitted: Sequence[Any], given: Sequence[Any]) -> None:
    before, now = list(map(str, fitted)), list(map(str, given))
    if before != now and all(before) and sorted(before) == sorted(now):
        raise InputError(f"the modes are in the order {now}; transpose them to {before}")


def check_symmetric_order(labelling: Labelling) -> None:
    """The symmetric model takes one index for one thing in every mode."""
    lists = [labelling.of_mode(mode) for mode in range(len(labelling.names))]
    if not lists or any(names is None or len(names) != len(labelling.names[0]) for names in lists):
        return
    first, *others = map(list, labelling.names)
    if all(set(names) == set(first) for names in others) and any(one != first for one in others):
        raise InputError(
            "the modes have the same names in different orders; give them one order, "
            "or use model='general'"
        )


def modes_by_title(modes: Any, titles: Sequence[Any]) -> Any:
    """Puts its number in place of a mode's title."""
    if isinstance(modes, str):
        return list(titles).index(modes) if modes in titles else modes
    return [modes_by_title(one, titles) for one in modes] if isinstance(modes, Iterable) else modes
