"""Stores what error counters gained in one sample. A few rises are JSON, and many are packed as arrays."""

import zlib
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from mmon.storage.recording.database import Database
from mmon.storage.recording.rows import RisesRecord
from mmon.storage.recording.stripes import Counters, pack_columns, unpack_columns
from mmon.storage.records import from_json, with_header

# A fabric that errs all over has megabytes of rises a sample, too many to make an object of each or to keep in memory.
_FEW = 256

PortRises = Sequence[Sequence[int]]
"""Row, column and amount."""


class Gained(NamedTuple):
    time: float
    total: int
    mcp: Mapping[str, int]
    ports: PortRises | None
    """None if they are many."""


def write_gained(database: Database, number: int, time: float, mcp: Mapping[str, int], ports: Counters) -> int:
    """Store a sample's rises, if it has any, and return their size. Each of `ports` is a row, column and amount."""
    record = RisesRecord(time, mcp=dict(mcp))
    if len(ports) > _FEW:
        record.packed = len(ports)
        return database.put("rises", number, zlib.compress(with_header(record, [pack_columns(ports)]), 1))
    record.ports = tuple(map(tuple, ports.tolist()))
    return database.put_record("rises", number, record) if record.ports or record.mcp else 0


def _read(database: Database, number: int) -> tuple[RisesRecord, Counters]:
    header, _, body = database.get_plain("rises", number).partition(b"\n")
    record = from_json(header, RisesRecord)
    return record, unpack_columns(body, (record.packed, 3)) if record.packed else np.zeros((0, 3), np.uint64)


def read_gained(database: Database, number: int) -> Gained:
    record, packed = _read(database, number)
    total = sum(amount for _, _, amount in record.ports) + sum(packed[:, 2].tolist()) + sum(record.mcp.values())
    return Gained(record.time, total, record.mcp, record.ports if len(record.ports) + len(packed) <= _FEW else None)


def read_port_rises(database: Database, number: int) -> PortRises:
    record, packed = _read(database, number)
    return [*record.ports, *zip(*packed.T.tolist(), strict=True)]
