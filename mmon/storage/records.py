"""Converts between JSON and the declared records of mmon's own files, and names the field types that they share.

To extend a format, add a field with a default to its record. Older files then still open, and older readers ignore it.
"""

import json
from collections.abc import Iterable
from typing import Annotated, TypeVar

import msgspec
from msgspec import Meta, Struct

from mmon.files.escaping import printable
from mmon.model.fabric import End, LinkKey
from mmon.model.overlay import Selection

T = TypeVar("T")
# Each takes thirty times as much memory as text.
_MOST_CONTAINERS = 3_000_000
_LONGEST_HEADER = 48 << 20
SHORTEST_INTERVAL = 1e-9
"""In seconds. A rate over less time than this could overflow."""

Count = Annotated[int, Meta(ge=0, le=(1 << 63) - 1)]
# Up to the start of the year 9999, which has a date in every time zone.
Time = Annotated[float, Meta(ge=0, le=253_370_764_800)]
# Other values are divided by a speed.
Speed = Annotated[float, Meta(ge=1, le=1e18)]
PortNumber = Annotated[int, Meta(ge=0, le=255)]
_Coordinate = Annotated[float, Meta(ge=-1e9, le=1e9)]
Position = tuple[_Coordinate, _Coordinate]
EndRecord = tuple[str, PortNumber]
# The monitor keeps a Myrinet switch's first port numbers when the mapper shifts them, so a later port can be below 0.
StableEndRecord = tuple[str, Annotated[int, Meta(ge=-255, le=510)]]
LinkKeyRecord = tuple[StableEndRecord, StableEndRecord]


class Malformed(ValueError):
    """Holds only the cause of an error. The reader that catches it adds the file and the place."""

    def __init__(self, cause: str) -> None:
        # It may quote a name, and JSON lets a name hold a line end.
        super().__init__(printable(cause))


class Record(Struct, omit_defaults=True):
    """The base of every record. A field at its default is not written, and an unknown field is ignored."""


class SelectionRecord(Record):
    nodes: tuple[str, ...] = ()
    links: tuple[LinkKeyRecord, ...] = ()

    def selection(self) -> Selection:
        return Selection(self.nodes, tuple(map(link_key, self.links)))


def link_key(record: LinkKeyRecord) -> LinkKey:
    return End(*record[0]), End(*record[1])


def convert(value: object, kind: type[T], what: str = "") -> T:
    """Return parsed JSON as a `kind`, or raise Malformed. The message names `what`, and the field within it."""
    try:
        return msgspec.convert(value, kind)
    except msgspec.ValidationError as error:
        cause, _, field = str(error).partition(" - at `$")
        place = " of ".join(filter(None, [field and f'"{field.strip(".`")}"', what]))
        raise Malformed(f"{place or 'its JSON'} is not valid: {cause[0].lower()}{cause[1:]}") from None
    except UnicodeError:
        raise Malformed(f"{what or 'its JSON'} has a key or a fixed word that is not valid Unicode") from None


def to_json(record: Record) -> str:
    """Return a record as one line of ASCII JSON."""
    # msgspec refuses NumPy's numbers, which positions and times can be.
    return json.dumps(msgspec.to_builtins(record, enc_hook=lambda number: number.item()), allow_nan=False)


def from_json(plain: bytes, kind: type[T]) -> T:
    """Return the record in this JSON, or raise Malformed."""
    if plain.count(b"[") + plain.count(b"{") > _MOST_CONTAINERS:
        raise Malformed(f"it has more than {_MOST_CONTAINERS:,} lists and objects, the most that mmon reads")
    try:
        value = json.loads(plain)
    except (ValueError, RecursionError):
        raise Malformed("it is not valid JSON") from None
    return convert(value, kind)


def with_header(header: Record, pieces: Iterable[bytes]) -> bytes:
    """Return a line of JSON followed by the bytes that it describes."""
    return b"".join([to_json(header).encode(), b"\n", *pieces])


def split_header(plain: bytes, kind: type[T]) -> tuple[T, "Body"]:
    """Return the record and the bytes that `with_header` joined."""
    start = plain.find(b"\n", 0, _LONGEST_HEADER) + 1
    return from_json(plain[:start], kind), Body(plain, start)


class Body:
    """Reads the bytes after a header in order, and checks each length against what is there."""

    def __init__(self, plain: bytes, start: int) -> None:
        self._plain = plain
        self._at = start

    def take(self, size: int) -> bytes:
        if self._at + size > len(self._plain):
            raise Malformed("it holds fewer bytes than its first line describes")
        self._at += size
        return self._plain[self._at - size : self._at]

    def finish(self) -> None:
        """Raise Malformed if any bytes are left."""
        if self._at < len(self._plain):
            raise Malformed("it holds more bytes than its first line describes")
