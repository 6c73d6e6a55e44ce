"""Lets long work say how far it is, and be cancelled from another thread."""

import threading
from collections.abc import Callable

from mmon.files.errors import MmonError


class Cancelled(MmonError):
    """The user stopped the work."""


class Progress:
    def __init__(self, listener: Callable[[str, float | None], None] | None = None) -> None:
        self._listener = listener
        self._cancelled = threading.Event()

    def cancel(self) -> None:
        self._cancelled.set()

    @property
    def cancelled(self) -> bool:
        return self._cancelled.is_set()

    def check(self) -> None:
        if self.cancelled:
            raise Cancelled("cancelled")

    def report(self, text: str, fraction: float | None = None) -> None:
        """Say what is being done and, if known, how much of it (0 to 1). Raises once cancelled."""
        self.check()
        if self._listener:
            self._listener(text, fraction)

    def sleep(self, seconds: float) -> None:
        self._cancelled.wait(seconds)
        self.check()
