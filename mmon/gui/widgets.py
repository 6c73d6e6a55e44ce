"""Labels, tooltips and message boxes that read no text as markup and advise no flag, and a widget's saved state."""

import html
import sys

from PySide6.QtCore import QByteArray, Qt
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QLabel, QMessageBox, QSizePolicy, QWidget

from mmon.files.errors import MmonError
from mmon.files.escaping import printable
from mmon.files.progress import Cancelled
from mmon.gui.wording import for_window
from mmon.storage.settings import Settings


def _lines(text: str) -> list[str]:
    return [printable(line) for line in for_window(text).split("\n")]


def tooltip(text: str) -> str:
    """Return text as escaped rich text, since Qt would otherwise guess whether a tooltip is markup."""
    if not text:
        return ""
    lines = _lines(text)
    spacing = "pre" if max(map(len, lines)) <= 70 else "pre-wrap"
    return f'<p style="white-space:{spacing}">{"<br>".join(map(html.escape, lines))}</p>'


def menu_text(text: str) -> str:
    return printable(text).replace("&", "&&")


class PlainLabel(QLabel):
    """A label that never reads its text as markup. `role` picks a look from the style sheet, such as "muted"."""

    def __init__(self, text: str = "", wrap: bool = False, parent: QWidget | None = None, role: str = "") -> None:
        super().__init__(parent)
        if role:
            self.setProperty("role", role)
        self.setTextFormat(Qt.TextFormat.PlainText)
        self.setWordWrap(wrap)
        self.setText(text)

    def setText(self, text: str) -> None:
        super().setText("\n".join(_lines(text)))


class ElidedLabel(PlainLabel):
    """One line that asks for no room. Where it gets too little it shows `short`, if there is one, or an ellipsis."""

    def __init__(self, mode: Qt.TextElideMode = Qt.TextElideMode.ElideRight, role: str = "") -> None:
        super().__init__(role=role)
        self._mode = mode
        self.short = ""
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)

    def shown_text(self) -> str:
        metrics, width = self.fontMetrics(), self.contentsRect().width()
        text = self.short if self.short and metrics.horizontalAdvance(self.text()) > width else self.text()
        return metrics.elidedText(text, self._mode, width)

    def paintEvent(self, event: QPaintEvent) -> None:
        QPainter(self).drawText(self.contentsRect(), self.alignment(), self.shown_text())


def message_box(parent: QWidget | None, icon: QMessageBox.Icon, title: str, text: str) -> QMessageBox:
    box = QMessageBox(icon, title, "\n".join(_lines(text)), parent=parent)
    box.setTextFormat(Qt.TextFormat.PlainText)
    box.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
    box.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    return box


def show_error(parent: QWidget | None, title: str, error: BaseException | str) -> None:
    """Show an error in a message box. It returns at once, so that sampling goes on behind the message."""
    message_box(parent, QMessageBox.Icon.Warning, title, str(error)).open()


def show_failure(parent: QWidget | None, title: str, error: MmonError) -> None:
    """Show the error of a Worker's job, unless the user cancelled the job."""
    if not isinstance(error, Cancelled):
        show_error(parent, title, error)


def warn(text: str) -> None:
    """Print a warning on the terminal, where there is no window to show it in."""
    print(f"mmon: {printable(text)}", file=sys.stderr)


def read_state(settings: Settings, key: str) -> QByteArray:
    """Return a saved geometry or dock layout, empty if there is none. Qt itself refuses bytes that make no sense."""
    return QByteArray.fromBase64(settings.get(key, "").encode("ascii", "ignore"))


def state_text(state: QByteArray) -> str:
    """Return a geometry or dock layout as the setting that `read_state` reads."""
    return bytes(state.toBase64().data()).decode()
