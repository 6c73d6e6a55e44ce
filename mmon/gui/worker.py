"""Runs slow work on one thread, and hands each result to the GUI thread."""

import threading
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeVar

from PySide6.QtCore import QObject, Qt, Signal

from mmon.files.errors import MmonError
from mmon.files.progress import Progress

T = TypeVar("T")


@dataclass
class _Job:
    work: Callable[[Progress], Any]
    done: Callable[[Any], None]
    failed: Callable[[MmonError], None]
    progress: Progress


class Worker(QObject):
    """Jobs run in order, one at a time, and a new one replaces a waiting one with the same key.

    The owner must call `stop` before it goes.
    """

    progressed = Signal(str, object)
    """What the running job is doing, and how much of it is done (0 to 1, or None)."""
    idle = Signal()
    _ended = Signal()
    _reported = Signal(str, object)

    def __init__(self, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self._waiting: dict[object, _Job] = {}
        self._running: _Job | None = None
        self._thread: threading.Thread | None = None
        self._outcome: tuple[Any, Exception | None] = (None, None)
        self._stopped = False
        self._ended.connect(self._deliver, Qt.ConnectionType.QueuedConnection)
        self._reported.connect(self._relay, Qt.ConnectionType.QueuedConnection)

    @property
    def busy(self) -> bool:
        return self._running is not None

    def submit(
        self,
        work: Callable[[Progress], T],
        done: Callable[[T], None],
        failed: Callable[[MmonError], None],
        key: str | None = None,
    ) -> None:
        """`failed` gets any MmonError, Cancelled among them. Other errors are raised on the GUI thread."""
        if not self._stopped:
            self._waiting[key or object()] = _Job(work, done, failed, Progress(self._reported.emit))
            self._start_next()

    def cancel(self) -> None:
        """Cancel the running job."""
        if self._running:
            self._running.progress.cancel()

    def stop(self) -> None:
        """Cancel everything and wait for the thread. Nothing is delivered afterwards."""
        self._stopped = True
        self._waiting.clear()
        self.cancel()
        if self._thread:
            self._thread.join()
        self._running = self._thread = None

    def _start_next(self) -> None:
        if self._running is None and self._waiting:
            self._running = self._waiting.pop(next(iter(self._waiting)))
            self._thread = threading.Thread(target=self._run, args=(self._running,), name="mmon worker", daemon=True)
            self._thread.start()

    def _run(self, job: _Job) -> None:
        try:
            self._outcome = (job.work(job.progress), None)
        except Exception as error:
            self._outcome = (None, error)
        self._ended.emit()

    def _relay(self, text: str, fraction: float | None) -> None:
        if self._running:
            self.progressed.emit(text, fraction)

    def _deliver(self) -> None:
        job, (result, error) = self._running, self._outcome
        if job is None or self._thread is None:
            return
        self._thread.join()
        self._running, self._thread, self._outcome = None, None, (None, None)
        try:
            if error is None:
                job.done(result)
            elif isinstance(error, MmonError):
                job.failed(error)
            else:
                job.failed(MmonError(f"a fault in mmon itself: {error!r}"))
                raise error
        finally:
            if not self._stopped:
                self._start_next()
                if not self.busy:
                    self.idle.emit()
