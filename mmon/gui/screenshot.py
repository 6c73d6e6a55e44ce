"""`--screenshot`: waits until the first window shows its source, and saves it."""

from collections.abc import Callable
from typing import TYPE_CHECKING

from PySide6.QtCore import QBuffer, QTimer
from PySide6.QtWidgets import QApplication, QWidget

from mmon.files.errors import MmonError
from mmon.files.writing import write_whole

if TYPE_CHECKING:
    from mmon.gui.windows import Windows

_POLL_MS = 5
# Qt's PNG "quality" is the opposite of effort: this is zlib's level 2, at a third of the default's time.
_PNG_QUALITY = 75


def _first_window(windows: "Windows", failed: Callable[[MmonError], None]) -> tuple[QWidget, Callable[[], bool]]:
    """Return the first window, and a test of whether it has all that it was asked to show."""
    if not windows.windows:
        log, loaded = windows.log_windows[0], list[bool]()
        log.failed.connect(failed)
        log.loaded.connect(lambda: loaded.append(True))
        return log, lambda: bool(loaded)
    workspace = windows.windows[0].workspace
    if workspace:
        workspace.failed.connect(failed)
    return windows.windows[0], lambda: not workspace or workspace.settled


def take_screenshot(application: QApplication, windows: "Windows", path: str) -> int:
    errors: list[MmonError] = []
    window, ready = _first_window(windows, errors.append)
    timer = QTimer(interval=_POLL_MS)
    timer.timeout.connect(lambda: application.exit(0) if errors or ready() else None)
    timer.start()
    status = application.exec()
    timer.stop()
    if errors:
        raise errors[0]
    if status == 0:
        application.processEvents()
        if windows.windows and (workspace := windows.windows[0].workspace):
            workspace.map.sharpen()
        _save(window, path)
    return status


def _save(window: QWidget, path: str) -> None:
    png = QBuffer()
    png.open(QBuffer.OpenModeFlag.WriteOnly)
    window.grab().save(png, "PNG", _PNG_QUALITY)
    write_whole(path, bytes(png.data().data()))
