"""The container of a recording: SQLite tables of numbered rows, with every row under a checksum."""

import math
import os
import sqlite3
import threading
import zlib
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Literal, TypeVar, get_args

from mmon.files.errors import MmonError, ReadError, reason
from mmon.storage.recording.detection import APPLICATION_ID
from mmon.storage.records import Malformed, Record, from_json, to_json

T = TypeVar("T")
VERSION = 1
Table = Literal["head", "entries", "samples", "sections", "stripes", "readings", "rises", "events"]
_SCHEMA = {f"CREATE TABLE {table} (id INTEGER PRIMARY KEY, data BLOB NOT NULL)" for table in get_args(Table)}
_WAIT_SECONDS = 20
_MOST_JSON = 64 << 20
# An old SQLite takes at most 999 values in a statement.
_ROWS_AT_ONCE = 400
_DAMAGE = ("SQLITE_CORRUPT", "SQLITE_NOTADB", "SQLITE_ERROR")


class Busy(MmonError):
    """Another process held the file for too long."""


def inflated(packed: bytes, limit: int) -> bytes:
    """Return what zlib's bytes unpack to, or raise Malformed if that is more than `limit`."""
    unpacker = zlib.decompressobj()
    plain = unpacker.decompress(packed, limit + 1)
    if len(plain) > limit or not unpacker.eof:
        raise Malformed(f"a row does not unpack to {limit:,} bytes or fewer")
    return plain


def _checksum(table: Table, number: int, data: bytes) -> bytes:
    return zlib.crc32(data, zlib.crc32(f"{table} {number}".encode())).to_bytes(4)


class Database:
    """Any thread may use it, inside `reading` or `writing`. `name` is what errors call the file."""

    def __init__(self, path: str, name: str, durable: bool = True) -> None:
        self.name = name
        self.added: Counter[str] = Counter()
        """The rows that each table has gained in this transaction."""
        self.path = os.path.abspath(path)
        self._lock = threading.RLock()
        with self._translating("read"):
            # Even a reader asks to write, to undo a sample that a crash left half-written. SQLite falls back itself.
            uri = f"{Path(self.path).as_uri()}?mode=rw"
            self._sql = sqlite3.connect(uri, _WAIT_SECONDS, isolation_level=None, check_same_thread=False, uri=True)
            self._sql.text_factory = bytes
            if not durable:
                self._sql.execute("PRAGMA synchronous = OFF")

    def close(self) -> None:
        with self._lock:
            self._sql.close()

    @contextmanager
    def _translating(self, verb: str) -> Iterator[None]:
        try:
            yield
        except (Malformed, zlib.error, sqlite3.Error, UnicodeDecodeError) as error:
            code = getattr(error, "sqlite_errorname", "")
            if code.startswith("SQLITE_BUSY"):
                raise Busy(f"{self.name}: another program has held the recording for {_WAIT_SECONDS} s") from None
            if code == "SQLITE_READONLY_ROLLBACK":
                cause = "its recorder died while writing; copy it and its -journal file to a folder that you can write"
            elif not isinstance(error, sqlite3.Error) or code.startswith(_DAMAGE):
                cause = f"the recording is damaged or cut short ({error}); copy the file again, as binary"
            elif verb == "write":
                cause = f"cannot write the recording: {error}. Is the disk full? The earlier samples are safe"
            else:
                cause = f"cannot read the recording: {error}"
            raise ReadError(self.name, cause) from None

    @contextmanager
    def _transaction(self, verb: str, begin: str) -> Iterator[None]:
        with self._lock, self._translating(verb):
            if self._sql.in_transaction:
                yield
                return
            try:
                self._sql.execute(begin)
                self.added.clear()
                yield
                self._sql.execute("COMMIT")
            finally:
                self._sql.rollback()

    @contextmanager
    def reading(self) -> Iterator[None]:
        """Hold the file still for a block, which should be short: a recorder waits for it."""
        with self._transaction("read", "BEGIN"):
            yield

    @contextmanager
    def writing(self) -> Iterator[None]:
        """Write all of a block's rows or none. An empty file gets its tables."""
        # BEGIN IMMEDIATE would make the first page, after which auto_vacuum cannot be set.
        with self._transaction("write", "BEGIN IMMEDIATE" if self._has_pages() else "BEGIN"):
            if self.is_empty():
                self._sql.execute("PRAGMA auto_vacuum = INCREMENTAL")
                self._sql.execute(f"PRAGMA application_id = {int.from_bytes(APPLICATION_ID)}")
                self._sql.execute(f"PRAGMA user_version = {VERSION}")
                for statement in sorted(_SCHEMA):
                    self._sql.execute(statement)
            yield

    def _has_pages(self) -> bool:
        try:
            return os.path.getsize(self.path) > 0
        except OSError as error:
            raise ReadError(self.name, f"cannot write the recording: {reason(error)}") from None

    def _pragma(self, name: str) -> int:
        return int(self._sql.execute(f"PRAGMA {name}").fetchone()[0])

    def is_empty(self) -> bool:
        return self._sql.execute("SELECT 1 FROM sqlite_master").fetchone() is None

    def verify(self) -> None:
        """Raise unless this is a whole file, of a version that mmon reads, with mmon's tables and no others."""
        schema = {row[0] for row in self._sql.execute("SELECT sql FROM sqlite_master")}
        if (version := self._pragma("user_version")) > VERSION:
            cause = f"this recording is of version {version}, and this mmon reads up to {VERSION}; upgrade mmon"
            raise ReadError(self.name, cause)
        if schema != {statement.encode() for statement in _SCHEMA}:
            raise Malformed("its tables are not those of a recording")
        if os.path.getsize(self.path) < self.file_bytes():
            raise Malformed("its last page is not whole")

    def file_bytes(self) -> int:
        return self._pragma("page_count") * self._pragma("page_size")

    def used_bytes(self) -> int:
        return self.file_bytes() - self._pragma("freelist_count") * self._pragma("page_size")

    def shrink(self, size: int) -> None:
        """Give free pages back until the file is no larger than `size`."""
        while self.file_bytes() > size and self._pragma("freelist_count") and self._pragma("auto_vacuum"):
            self._sql.execute("PRAGMA incremental_vacuum(1)").fetchall()

    def put(self, table: Table, number: int, data: bytes) -> int:
        """Add a row, and return its size."""
        return self.put_all(table, number, [data])

    def put_all(self, table: Table, first: int, rows: Sequence[bytes]) -> int:
        """Add rows with consecutive numbers, and return their size."""
        for start in range(0, len(rows), _ROWS_AT_ONCE):
            batch = list(enumerate(rows[start : start + _ROWS_AT_ONCE], first + start))
            values = [value for number, data in batch for value in (number, _checksum(table, number, data) + data)]
            self._sql.execute(f"INSERT INTO {table} VALUES {', '.join(['(?, ?)'] * len(batch))}", values)
        self.added[table] += len(rows)
        return sum(map(len, rows)) + 4 * len(rows)

    def get(self, table: Table, number: int) -> bytes:
        row = self._sql.execute(f"SELECT data FROM {table} WHERE id = ?", (number,)).fetchone()
        if row is None:
            raise Malformed(f"row {number} of its {table} is missing")
        if not isinstance(data := row[0], bytes) or data[:4] != _checksum(table, number, data[4:]):
            raise Malformed(f"row {number} of its {table} fails its checksum")
        return data[4:]

    def delete(self, table: Table, first: int, last: int | None = None) -> int:
        """Delete a row or a range of them, and return their size."""
        rows, bounds = f"FROM {table} WHERE id BETWEEN ? AND ?", (first, first if last is None else last)
        size = self._sql.execute(f"SELECT total(length(data)) {rows}", bounds).fetchone()[0]
        self.added[table] -= self._sql.execute(f"DELETE {rows}", bounds).rowcount
        return int(size)

    def numbers(self, table: Table, after: float = -math.inf) -> list[int]:
        return [row[0] for row in self._sql.execute(f"SELECT id FROM {table} WHERE id > ? ORDER BY id", (after,))]

    def first_number(self, table: Table) -> int | None:
        number: int | None = self._sql.execute(f"SELECT min(id) FROM {table}").fetchone()[0]
        return number

    def put_record(self, table: Table, number: int, record: Record) -> int:
        return self.put(table, number, zlib.compress(to_json(record).encode()))

    def get_plain(self, table: Table, number: int) -> bytes:
        return inflated(self.get(table, number), _MOST_JSON)

    def get_record(self, table: Table, number: int, kind: type[T]) -> T:
        return from_json(self.get_plain(table, number), kind)
