"""Packs tables of 64-bit counters. Each column is cut to the bytes that it needs, and like bytes are put together."""

import zlib
from collections.abc import Iterable, Iterator

import numpy as np
from numpy.typing import NDArray

from mmon.storage.recording.database import inflated
from mmon.storage.records import Malformed

STRIPE_PORTS = 256
"""One port's series reads one stripe of each sample."""
STRIPE_BITS = 20
"""A stripe's row is its sample's number shifted by this, plus its own."""
Counters = NDArray[np.uint64]
Flags = NDArray[np.uint8]
_BYTES = np.arange(8)
_WIDTH_STARTS = np.uint64(1) << (8 * _BYTES).astype(np.uint64)


def deflated(plain: bytes) -> bytes:
    """Compress bytes that are noise and runs. Looking for longer matches in those gains nothing."""
    packer = zlib.compressobj(1, strategy=zlib.Z_RLE)
    return packer.compress(plain) + packer.flush()


def pack_columns(counters: Counters) -> bytes:
    """Return a byte for each column's width, then for each column its lowest bytes, its next, and so on."""
    return _pack_tables(counters[None])[0]


def _pack_tables(tables: Counters) -> list[bytes]:
    """Pack several tables of one shape. Each call into NumPy makes the GUI thread wait, so they go together."""
    columns = np.ascontiguousarray(tables.transpose(0, 2, 1), "<u8")
    widths = np.searchsorted(_WIDTH_STARTS, columns.max(axis=2, initial=0), "right").astype(np.uint8)
    planes = columns.view(np.uint8).reshape(*columns.shape, 8).transpose(0, 1, 3, 2)
    packed = planes[widths[:, :, None] > _BYTES].tobytes()
    ends = (widths.sum(axis=1).cumsum() * tables.shape[1]).tolist()
    return [row.tobytes() + packed[start:end] for row, start, end in zip(widths, [0, *ends], ends, strict=False)]


def unpack_columns(plain: bytes, shape: tuple[int, int]) -> Counters:
    rows, columns = shape
    data = np.frombuffer(plain, np.uint8)
    present = data[:columns, None] > _BYTES
    count = np.count_nonzero(present)
    if len(data) != columns + rows * count:
        raise Malformed("a table of counters does not have a value for each port")
    planes = np.zeros((columns, rows, 8), np.uint8)
    planes.transpose(0, 2, 1)[present] = data[columns:].reshape(count, rows)
    return planes.view("<u8").reshape(columns, rows).T


def stripe_count(rows: int) -> int:
    return -(-rows // STRIPE_PORTS)


def pack_stripes(counters: Counters, flags: Flags) -> Iterator[bytes]:
    rows, columns = counters.shape
    whole = rows - rows % STRIPE_PORTS
    for part, height in ((slice(0, whole), STRIPE_PORTS), (slice(whole, rows), rows - whole)):
        if part.stop > part.start:
            shape = ((part.stop - part.start) // height, height, columns)
            turned = np.ascontiguousarray(flags[part].reshape(shape).transpose(0, 2, 1))
            for its_flags, packed in zip(turned, _pack_tables(counters[part].reshape(shape)), strict=True):
                yield deflated(its_flags.tobytes() + packed)


def _inflated_stripe(packed: bytes, rows: int, columns: int) -> bytes:
    plain = inflated(packed, columns * (1 + 9 * rows))
    if len(plain) < columns * (1 + rows):
        raise Malformed("a stripe does not have a flag for each port")
    return plain


def unpack_stripes(stripes: Iterable[bytes], shape: tuple[int, int]) -> tuple[Counters, Flags]:
    counters, flags = np.empty(shape, np.uint64), np.empty(shape, np.uint8)
    for start, packed in zip(range(0, shape[0], STRIPE_PORTS), stripes, strict=True):
        rows, columns = min(STRIPE_PORTS, shape[0] - start), shape[1]
        plain = _inflated_stripe(packed, rows, columns)
        flags[start : start + rows] = np.frombuffer(plain, np.uint8, rows * columns).reshape(columns, rows).T
        counters[start : start + rows] = unpack_columns(plain[rows * columns :], (rows, columns))
    return counters, flags


def stripe_cells(packed: bytes, shape: tuple[int, int], rows: Iterable[int], column: int) -> list[tuple[int, int]]:
    """Return the value and flags of one counter of some ports, all of which are in this stripe of a whole `shape`."""
    rows = list(rows)
    first = rows[0] - rows[0] % STRIPE_PORTS
    height, columns = min(STRIPE_PORTS, shape[0] - first), shape[1]
    plain = _inflated_stripe(packed, height, columns)
    widths = plain[height * columns : (height + 1) * columns]
    start = (height + 1) * columns + height * sum(widths[:column])
    planes = plain[start : start + height * widths[column]]
    return [
        (int.from_bytes(planes[row - first :: height], "little"), plain[height * column + row - first]) for row in rows
    ]
