"""Saves a window's size, or the layout of its panels, shortly after each change."""

from collections.abc import Callable, Mapping

from PySide6.QtCore import QObject, Qt, QTimer
from PySide6.QtWidgets import QApplication, QWidget

from mmon.gui.widgets import state_text
from mmon.storage.settings import Settings

# A drag changes the layout with every frame, and each write waits for the disk.
_QUIET_MS = 400


class Autosave(QObject):
    """Writes `values` when they differ from this window's last, so that an idle window undoes nothing of another's.

    Qt and the window manager go on adjusting a new window. Until it first rests, only a change of `outline` counts.
    """

    def __init__(
        self,
        parent: QObject,
        settings: Settings,
        values: Callable[[], Mapping[str, object]],
        outline: Callable[[], object],
    ) -> None:
        super().__init__(parent)
        self._settings, self._values, self._outline = settings, values, outline
        self._first_outline = outline()
        self._known: Mapping[str, object] | None = None
        self._closed = False
        self._timer = QTimer(self, singleShot=True, interval=_QUIET_MS)
        self._timer.timeout.connect(self._rested)
        self._timer.start()

    def schedule(self) -> None:
        """Note that the values may have changed."""
        if not self._closed:
            self._timer.start()

    def close(self) -> None:
        """Save what is waiting, and nothing after that."""
        if not self._closed:
            self._closed = True
            self._timer.stop()
            self._save()

    def _rested(self) -> None:
        if QApplication.mouseButtons() != Qt.MouseButton.NoButton:
            self._timer.start()
        elif self._known is None and self._outline() == self._first_outline:
            self._known = self._values()
        else:
            self._save()

    def _save(self) -> None:
        if (values := self._values()) != self._known:
            self._known = values
            self._settings.set_all(values)


def geometry_autosave(window: QWidget, settings: Settings, key: str) -> Autosave:
    """Return the Autosave of a window that has been given its first size."""
    return Autosave(window, settings, lambda: {key: state_text(window.saveGeometry())}, window.size)
