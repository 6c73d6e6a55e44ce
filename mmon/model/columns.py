"""Turns named tuples into a list for each field, and back."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import repeat
from typing import Any, NamedTuple, TypeVar

Row = TypeVar("Row", bound=NamedTuple)
Columns = Mapping[str, Iterable[Any]]


def columns_of(kind: type[Row], rows: Sequence[Row]) -> dict[str, list[Any]]:
    return {name: [row[place] for row in rows] for place, name in enumerate(kind._fields)}


def rows_of(kind: type[Row], columns: Columns) -> Iterator[Row]:
    """Return the rows of these columns. It is several times quicker than the named tuple's own constructor."""
    return map(tuple.__new__, repeat(kind), zip(*(columns[name] for name in kind._fields), strict=True))
