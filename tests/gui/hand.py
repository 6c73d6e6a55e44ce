"""Moves the X server's real pointer and presses its real keys, through xdotool."""

import subprocess

from PySide6.QtCore import QPoint
from PySide6.QtGui import QCursor
from PySide6.QtWidgets import QApplication, QFileDialog, QLineEdit, QMenu


class Hand:
    def __init__(self, windows):
        self._windows = windows

    def _xdotool(self, *words):
        with subprocess.Popen(["xdotool", *map(str, words)]) as process:
            self._windows.until(lambda: process.poll() is not None)
        assert process.returncode == 0
        QApplication.sync()

    def move(self, widget, point=None):
        there = widget.mapToGlobal(widget.rect().center() if point is None else point)
        self._xdotool("mousemove", there.x(), there.y())
        assert QCursor.pos() == there

    def click(self, widget, point=None, button=1, times=1, holding=None):
        self.move(widget, point)
        clicks = ("click", "--repeat", times, "--delay", 40, button)
        self._xdotool(*(("keydown", holding, *clicks, "keyup", holding) if holding else clicks))

    def drag(self, widget, start, step):
        self.move(widget, start)
        self._xdotool("mousedown", 1)
        for part in (0.5, 1):
            self.move(widget, start + QPoint(round(step.x() * part), round(step.y() * part)))
        self._xdotool("mouseup", 1)

    def type(self, text):
        """Each line is followed by Return."""
        for line in text.splitlines():
            self._xdotool("type", "--delay", 4, "--", line)
            self.key("Return")

    def key(self, key):
        self._xdotool("key", key)

    def raise_window(self, window):
        self._xdotool("windowactivate", "--sync", int(window.winId()))
        self._windows.until(window.isActiveWindow)

    def pick(self, text):
        """Click an item of the menu that is open."""
        menu = self._windows.shown(QMenu)
        action = next(action for action in menu.actions() if text in action.text().replace("&", ""))
        assert action.isEnabled()
        self.click(menu, menu.actionGeometry(action).center())

    def menu(self, window, title, item):
        bar = window.menuBar()
        action = next(action for action in bar.actions() if action.text().replace("&", "") == title)
        self.click(bar, bar.actionGeometry(action).center())
        self.pick(item)

    def button(self, window, command):
        self.click(window.tool_bar.widgetForAction(window.commands[command]))

    def dialog(self, kind):
        """Wait until a dialog has the keyboard, and the window manager has put it in its place."""
        dialog = self._windows.shown(kind)
        self.raise_window(dialog)
        return dialog

    def enter_file(self, path):
        """Without completions, whose list pops up when it likes and would take the Return."""
        dialog = self.dialog(QFileDialog)
        name, closed = dialog.findChild(QLineEdit, "fileNameEdit"), []
        name.setCompleter(None)
        dialog.accepted.connect(lambda: closed.append(True))
        QApplication.clipboard().setText(str(path))
        self.click(name)
        self.key("ctrl+a")
        self.key("ctrl+v")
        self._windows.until(lambda: name.text() == str(path))
        self.key("Return")
        self._windows.until(lambda: closed)
