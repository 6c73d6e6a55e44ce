"""Takes out what PySide6 adds to every later import."""

import builtins

import PySide6.QtCore  # noqa: F401


def remove_import_hook() -> None:
    """The hook reads the source of each module imported, to serve `from __feature__ import`, which mmon never uses."""
    builtins.__import__ = getattr(builtins, "__orig_import__", builtins.__import__)
