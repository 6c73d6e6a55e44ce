"""Says which signals end mmon, and holds them back while that would do harm."""

import signal
from collections.abc import Iterator
from contextlib import contextmanager


def terminating_signals() -> list[signal.Signals]:
    """Return the signals that end mmon as Ctrl+C does. Under nohup, SIGHUP stays ignored."""
    return [signal.SIGTERM, *([] if signal.getsignal(signal.SIGHUP) == signal.SIG_IGN else [signal.SIGHUP])]


@contextmanager
def holding_signals() -> Iterator[None]:
    """Hold back Ctrl+C and its like until the block ends. PySide6 aborts if one is raised while it is imported."""
    before = signal.pthread_sigmask(signal.SIG_BLOCK, (signal.SIGINT, *terminating_signals()))
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)
