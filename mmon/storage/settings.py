"""Keeps the window's settings between runs, in one JSON file that several processes may share."""

import fcntl
import json
import os
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, TypeVar

from platformdirs import user_config_path

from mmon.files.errors import MmonError, reason
from mmon.files.input import open_input
from mmon.files.writing import write_whole

T = TypeVar("T")
MAGIC = "mmon settings"
VERSION = 1
_LARGEST = 16 << 20
_RECENT_KEPT = 10
# The GUI thread waits this long for another process. A change that is not written then goes with the next.
_LOCK_SECONDS = 2.0

_Values = dict[str, Any]


def _typed(values: _Values, key: str, default: T) -> T:
    value = values.get(key)
    return value if isinstance(value, type(default)) else default


class Settings:
    """Reads the settings, and writes each change as it is made, on top of what the file holds by then.

    A damaged file is renamed, and `warning` says so.
    """

    def __init__(self, path: Path | None = None, writable: bool = True) -> None:
        self.path = path or user_config_path("mmon") / "settings.json"
        self.warning = ""
        self.failure = ""
        """Why the latest change is not in the file. It holds in this process, and is written with the next."""
        self._writable = writable
        self._unwritten: list[Callable[[_Values], None]] = []
        self._values: _Values = {}
        self._stamp: object = None
        self._load()

    def get(self, key: str, default: T) -> T:
        """Return a setting, or `default` if it is absent or of another type."""
        return _typed(self._values, key, default)

    def strings(self, key: str) -> list[str]:
        return [item for item in self.get(key, list[object]()) if isinstance(item, str)]

    def set(self, key: str, value: object) -> None:
        self.set_all({key: value})

    def set_all(self, new: Mapping[str, object]) -> None:
        """Replace several settings that belong together, in one write."""
        self._change(lambda values: values.update(new))

    def update(self, key: str, default: T, change: Callable[[T], object]) -> None:
        """Replace a setting by `change` of its newest value. `change` must not alter its argument."""

        def apply(values: _Values) -> None:
            values[key] = change(_typed(values, key, default))

        self._change(apply)

    def _change(self, apply: Callable[[_Values], None]) -> None:
        apply(self._values)
        self._unwritten.append(apply)
        try:
            self.save()
        except MmonError as error:
            self.failure = str(error)

    def add_recent(self, path: str) -> None:
        path = os.path.abspath(path)
        self.update("recent", list[object](), lambda old: [path, *(it for it in old if it != path)][:_RECENT_KEPT])

    def refresh(self) -> None:
        """Take in what other processes have written."""
        if self._writable and self._stamp != self._file_stamp():
            self._load()

    def save(self) -> None:
        """Write any changes that are not in the file yet, or raise MmonError."""
        if not self._unwritten or not self._writable:
            return
        with self._locked():
            self._load()
            if self._writable:
                write_whole(
                    self.path, json.dumps({"format": MAGIC, "version": VERSION, **self._values}, indent=1) + "\n"
                )
                self._stamp, self._unwritten, self.failure = self._file_stamp(), [], ""

    @contextmanager
    def _locked(self) -> Iterator[None]:
        # The settings file is replaced at each write, so it cannot hold the lock itself.
        try:
            self.path.parent.mkdir(parents=True, exist_ok=True)
            lock = self.path.with_suffix(".lock").open("a")
        except OSError as error:
            raise MmonError(f"{self.path}: cannot save: {reason(error)}") from None
        with lock:
            deadline = time.monotonic() + (0 if self.failure else _LOCK_SECONDS)
            while not _take_lock(lock.fileno()):
                if time.monotonic() > deadline:
                    raise MmonError(f"{self.path}: cannot save: another mmon has it locked")
                time.sleep(0.005)
            yield

    def _file_stamp(self) -> object:
        with suppress(OSError):
            status = self.path.stat()
            return status.st_ino, status.st_mtime_ns, status.st_size
        return None

    def _load(self) -> None:
        """Read the file, and apply the unwritten changes to it. Without a usable file, what is known stays."""
        self._stamp = self._file_stamp()
        if values := self._read():
            self._values = values
            for apply in self._unwritten:
                apply(values)

    def _read(self) -> _Values:
        if not os.path.exists(self.path):
            return {}
        try:
            values = json.loads(open_input(self.path).data(_LARGEST))
            if not isinstance(values, dict) or values.get("format") != MAGIC or type(values.get("version")) is not int:
                raise ValueError("it is not a settings file")
        except (MmonError, ValueError, RecursionError) as error:
            self.warning = f"{self.path} cannot be read ({getattr(error, 'cause', error)}); using the defaults"
            self._rename_damaged()
            return {}
        if values["version"] > VERSION:
            self.warning = f"{self.path} is from a newer mmon; using the defaults and leaving it alone"
            self._writable = False
            return {}
        return values

    def _rename_damaged(self) -> None:
        if self._writable:
            kept = self.path.with_suffix(".damaged")
            try:
                self.path.replace(kept)
                self.warning += f". It is kept as {kept.name}"
            except OSError:
                self._writable = False


def _take_lock(descriptor: int) -> bool:
    """Return False if another process has the lock. A file system that has no locks must do without."""
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except OSError as error:
        return not isinstance(error, BlockingIOError)
    return True
