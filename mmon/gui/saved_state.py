"""Keeps the bytes in which Qt saves a window's size or docks in the settings, as text."""

from PySide6.QtCore import QByteArray

from mmon.storage.settings import Settings


def read_state(settings: Settings, key: str) -> QByteArray:
    """Empty if there is none. Qt itself refuses bytes that make no sense."""
    return QByteArray.fromBase64(settings.get(key, "").encode("ascii", "ignore"))


def write_state(settings: Settings, key: str, state: QByteArray) -> None:
    settings.set(key, bytes(state.toBase64().data()).decode())
