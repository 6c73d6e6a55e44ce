"""The bar above the map that takes a host list, and stays in sight for as long as that narrows what is shown."""

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QColor, QKeyEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QHBoxLayout, QLineEdit, QSizePolicy, QToolButton, QWidget

from mmon.gui.theme import current
from mmon.gui.widgets import ElidedLabel, PlainLabel, tooltip


class HostBar(QWidget):
    dismissed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.field = QLineEdit(placeholderText="node[017-048]")
        self.field.setAccessibleName("Host list")
        self.field.setMaximumWidth(220)
        self.remark = ElidedLabel()
        self.show_all = QToolButton()
        self.show_all.setText("Show All")
        self.show_all.clicked.connect(self.dismissed)
        row = QHBoxLayout(self)
        row.setContentsMargins(12, 3, 6, 3)
        row.setSpacing(8)
        for widget, stretch in ((PlainLabel("Only", role="heading"), 0), (self.field, 1), (self.remark, 2)):
            row.addWidget(widget, stretch)
        row.addWidget(self.show_all)

    def say(self, text: str) -> None:
        self.remark.setText(text)
        self.remark.setToolTip(tooltip(text))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Escape:
            self.dismissed.emit()
        else:
            super().keyPressEvent(event)

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), QColor(current.surfaces().banner))
            painter.fillRect(0, 0, 3, self.height(), QColor(current.theme().warning))
