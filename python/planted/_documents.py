"""Results as typed views of the JSON documents that the library writes."""

import importlib
import json
import os
import types
import typing
import warnings
from collections.abc import Sequence
from fractions import Fraction
from functools import cache, cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar, Literal, Self

import numpy as np

from planted import _core
from planted._data import NO_LABELLING, Labelling
from planted._types import Floats, Integers, PathLike


def _converted(kind: Any, value: Any) -> Any:
    origin, arguments = typing.get_origin(kind), typing.get_args(kind)
    if value is None:
        return None
    if origin in (types.UnionType, typing.Union):
        return _converted(arguments[0], value)
    if kind in (Floats, Integers):
        return np.array(value, dtype=float if kind == Floats else int)
    if origin in (list, tuple):
        return origin(_converted(arguments[0], item) for item in value)
    if kind is Fraction or (isinstance(kind, type) and issubclass(kind, Record)):
        return kind(value)
    return value


def brief(value: object, most: int = 12) -> str:
    """Numbers to four digits, and the start of a long list."""
    if isinstance(value, float):
        return f"{value:.4g}"
    if isinstance(value, np.ndarray | list):
        items = [brief(item, most) for item in value[:most]]
        return "[" + ", ".join(items + [f"... {len(value)} in all"] * (len(value) > most)) + "]"
    return repr(value.item() if isinstance(value, np.generic) else value)


class Record:
    """A JSON object, whose fields take the types that a subclass declares when first used."""

    # The fields that its repr shows, if not all.
    _shown: ClassVar[Sequence[str]] = ()

    def __init__(self, fields: dict[str, Any]) -> None:
        self._fields = fields

    @classmethod
    @cache
    def _declared(cls) -> dict[str, Any]:
        hints = typing.get_type_hints(cls)
        return {name: kind for name, kind in hints.items() if not name.startswith("_")}

    if not TYPE_CHECKING:

        def __getattr__(self, name: str) -> object:
            if name not in self._declared():
                return object.__getattribute__(self, name)  # For its error, or a property's own.
            value = _converted(self._declared()[name], self._fields.get(name))
            setattr(self, name, value)
            return value

    def __dir__(self) -> list[str]:
        return sorted({*super().__dir__(), *self._declared()})

    def __eq__(self, other: object) -> bool:
        return isinstance(other, type(self)) and self._fields == other._fields

    def __repr__(self) -> str:
        values = {name: getattr(self, name) for name in self._shown or self._declared()}
        shown = (f"{name}={brief(value)}" for name, value in values.items() if value is not None)
        return f"{type(self).__name__}({', '.join(shown)})"


class Seconds(Record):
    read: float
    solve: float
    certify: float | None
    optimize: float | None


_KINDS: dict[str, type["Document"]] = {}


class Document(Record):
    """Something that the library made, with the JSON document that the command line writes."""

    format: str
    version: int
    _format: ClassVar[str]

    def __init_subclass__(cls, format: str = "") -> None:
        if format:
            cls._format = format
            _KINDS[format] = cls

    def __init__(self, parts: dict[str, Any], labelling: Labelling = NO_LABELLING) -> None:
        """The parts are the library's report, and whatever the document leaves out."""
        self._parts = parts
        self._labelling = labelling
        if warning := parts.pop("warning", None):
            warnings.warn(warning, RuntimeWarning, stacklevel=3)
        if interruption := parts.pop("interruption", None):
            interruption.result = self
            raise interruption

    @classmethod
    def _stored(cls, text: str, fields: dict[str, Any]) -> Self:
        document = cls({})
        document._text, document._fields = text, fields
        return document

    @cached_property
    def _text(self) -> str:
        return self._report.write(self._labelling)

    @cached_property
    def _fields(self) -> dict[str, Any]:  # type: ignore[override]
        fields = self.to_dict()
        self._restore_names(fields)
        return fields

    def _restore_names(self, fields: dict[str, Any]) -> None:
        """Puts the user's own objects in place of their text."""

    @cached_property
    def _report(self) -> _core.Report:
        report: _core.Report | None = self._parts.get("report")
        return report or _core.reopen(self._format, self._text)

    def _array(self, name: str, absence: str) -> Any:
        if self._parts.get(name) is None:
            raise AttributeError(f"this result has no {name}: {absence}")
        return self._parts[name]

    def to_json(self) -> str:
        """The document, as the command line's --json prints it."""
        return self._text

    def to_dict(self) -> dict[str, Any]:
        """The document, as plain lists and dicts."""
        fields: dict[str, Any] = json.loads(self._text)
        return fields

    def save(self, path: PathLike) -> None:
        """Writes the document atomically. `planted.load` and the command line read it."""
        _core.write(path, self._text.encode())

    def __getstate__(self) -> dict[str, Any]:
        native = _core.Report
        parts = {name: part for name, part in self._parts.items() if not isinstance(part, native)}
        return {"_text": self._text, "_parts": parts, "_labelling": self._labelling}


class Result(Document):
    """What a job found. One that was cut short holds the best so far."""

    status: Literal["done", "time_limit", "cancelled"]
    settings: dict[str, Any]
    seconds: Seconds

    def _heading(self, *facts: str) -> str:
        ending = [] if self.status == "done" else [f"stopped early ({self.status})"]
        return f"{type(self).__name__}: " + ", ".join([*facts, *ending])


class Verdict(Result, format="planted.verify"):
    """Whether a certificate holds. It is true if so."""

    accepted: bool
    reason: str | None
    bound_exact: Fraction | None
    epsilon: float | None
    informative: bool | None
    statement: str | None
    outcome: str | None
    degree: int | None
    _shown = ("accepted", "reason", "outcome", "bound_exact", "statement")

    def __bool__(self) -> bool:
        return self.accepted


def loads(text: str) -> Any:
    """Opens the JSON document of a result, a certificate or a truth.

    Returns an object of the type that the function which makes such documents returns. Arrays with
    an entry per row, such as labels, are not part of a document.
    """
    importlib.import_module("planted.sos")
    try:
        fields = json.loads(text)
        kind, version = _KINDS[fields["format"]], fields["version"]
    except (ValueError, KeyError, TypeError, RecursionError):
        raise _core.InputError("it is not the JSON of a result, certificate or truth") from None
    if version != 1:
        raise _core.InputError(f"it is version {version}; this release reads version 1 only")
    return kind._stored(text, fields)


def load(path: PathLike) -> Any:
    """Opens a file from a result's `save` or the command line, as `loads` opens its text."""
    try:
        return loads(Path(path).read_text("utf-8-sig"))
    except ValueError as error:
        raise _core.InputError(f"{path}: {error}") from None


def opened(given: object, kind: type[typing.Any]) -> Any:
    """A document of that kind, or the file that holds one."""
    document = load(given) if isinstance(given, str | os.PathLike) else given
    if not isinstance(document, kind):
        raise _core.InputError(f"a {kind.__name__} is needed, and not a {type(document).__name__}")
    return document
