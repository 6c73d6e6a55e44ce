"""Starts Qt, opens the first windows, and runs until the last one closes."""

import builtins
import gc
import os
import signal
import socket
import sys
import traceback
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from importlib import import_module
from types import TracebackType
from typing import TYPE_CHECKING

from PySide6.QtCore import QMessageLogContext, QSocketNotifier, QTimer, QtMsgType, qInstallMessageHandler
from PySide6.QtWidgets import QApplication

from mmon.files.errors import MmonError
from mmon.files.escaping import printable
from mmon.files.input import Named
from mmon.files.signals import terminating_signals
from mmon.gui.launch import Launch
from mmon.gui.widgets import show_error, warn
from mmon.xresources.options import XOptions

if TYPE_CHECKING:
    from mmon.gui.windows import Windows
    from mmon.sources.registry import Opened

# A busy worker thread keeps the GUI thread waiting this long at each of its calls into Qt. Python's default is 5 ms.
_SWITCH_SECONDS = 0.0002
# A collection stops every thread, for about 1 ms per 4,000 objects. So young objects are looked at in small batches,
# and all of them only after some 20 million more.
_COLLECTION_THRESHOLDS = (10_000, 1, 700)
_NO_DISPLAY = "Text commands such as `mmon check` need no display, and neither does --screenshot."


def _remove_import_hook() -> None:
    """Remove PySide6's import hook, which reads the source of every module imported.

    It serves `from __feature__ import`, which mmon never uses.
    """
    builtins.__import__ = getattr(builtins, "__orig_import__", builtins.__import__)


def _print_qt_message(_: QtMsgType, __: QMessageLogContext, text: str) -> None:
    # The offscreen platform remarks on each thing that a window asks of a window manager.
    if not text.startswith("This plugin does not support"):
        print(printable(text), file=sys.stderr)


def start_qt(screenshot: bool) -> QApplication:
    if isinstance(running := QApplication.instance(), QApplication):
        return running
    if sys.platform == "linux" and not any(map(os.environ.get, ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM"))):
        if not screenshot:
            raise MmonError(f"there is no display to open the window on: DISPLAY is not set. {_NO_DISPLAY}")
        os.environ["QT_QPA_PLATFORM"] = "offscreen"
    messages: list[str] = []

    def listen(kind: QtMsgType, _: QMessageLogContext, text: str) -> None:
        # Qt aborts, with a core dump, as soon as this returns from a fatal message.
        if kind == QtMsgType.QtFatalMsg:
            warn(f"cannot open the window: {(messages or [text])[0].strip().rstrip('.')}. {_NO_DISPLAY}")
            os._exit(2)
        messages.append(text)

    qInstallMessageHandler(listen)
    try:
        application = QApplication(["mmon"])
    finally:
        qInstallMessageHandler(_print_qt_message)
    sys.setswitchinterval(_SWITCH_SECONDS)
    if not screenshot:
        gc.set_threshold(*_COLLECTION_THRESHOLDS)
    return application


@contextmanager
def _ending_on_signals(application: QApplication) -> Iterator[None]:
    """End the application on SIGINT, SIGTERM or SIGHUP.

    Python runs a signal's handler only between its own instructions, so a socket wakes Qt's loop.
    """

    def end(caught: int, _: object) -> None:
        # Before the event loop has started, `exit` does nothing.
        QTimer.singleShot(0, lambda: application.exit(128 + caught))

    reader, writer = socket.socketpair()
    writer.setblocking(False)
    notifier = QSocketNotifier(reader.fileno(), QSocketNotifier.Type.Read)
    notifier.activated.connect(lambda: reader.recv(64))
    old_wakeup = signal.set_wakeup_fd(writer.fileno())
    old = {number: signal.signal(number, end) for number in (signal.SIGINT, *terminating_signals())}
    try:
        yield
    finally:
        for number, handler in old.items():
            signal.signal(number, handler)
        signal.set_wakeup_fd(old_wakeup)
        notifier.setEnabled(False)
        reader.close()
        writer.close()


@contextmanager
def _showing_uncaught_errors(application: QApplication, fatal: bool) -> Iterator[None]:
    """Show an uncaught error to the user, once for each place that raises it."""
    shown: set[str] = set()

    def show(_: type[BaseException], error: BaseException, trace: TracebackType | None) -> None:
        where = "".join(traceback.format_tb(trace))
        if where not in shown:
            shown.add(where)
            traceback.print_exception(error)
            text = (
                f"mmon has met a fault in itself: {error!r}\n\nWhat is open stays open. The terminal has the details."
            )
            show_error(application.activeWindow(), "A fault in mmon", text)
        if fatal:
            application.exit(2)

    old, sys.excepthook = sys.excepthook, show
    try:
        yield
    finally:
        sys.excepthook = old


def _new_windows(application: QApplication, screenshot: bool, x_options: XOptions) -> "Windows":
    """Apply the settings and the X resources, and return an empty group of windows."""
    from mmon.gui.theme import current
    from mmon.gui.windows import Windows
    from mmon.storage.settings import Settings

    settings = Settings(writable=not screenshot)
    for warning in (*current.apply_look(application, x_options), *filter(None, [settings.warning])):
        warn(warning)
    if (scheme := settings.get("scheme", "")) in ("light", "dark"):
        current.set_scheme(scheme)
    return Windows(settings)


def prepare_windows(screenshot: bool, x_options: XOptions) -> "Windows":
    """Start Qt, and return a group with one hidden window that lacks only its source."""
    _remove_import_hook()
    import_module("mmon.gui.workspace.workspace")
    windows = _new_windows(start_qt(screenshot), screenshot, x_options)
    windows.new_window()
    return windows


def run_application(
    sources: "Sequence[Opened]",
    logs: Sequence[Named],
    unopened: Sequence[str],
    launch: Launch,
    x_options: XOptions,
    prepared: "Windows | None" = None,
) -> int:
    """Show the sources and logs, and return the exit status. A prepared window gets the first source."""
    _remove_import_hook()
    application = start_qt(bool(launch.screenshot))
    # The windows are shut down last, when a second Ctrl+C can interrupt that.
    with ExitStack() as last, _ending_on_signals(application):
        windows = prepared or _new_windows(application, bool(launch.screenshot), x_options)
        last.callback(windows.shut_down)
        with _showing_uncaught_errors(application, bool(launch.screenshot)):
            for number, opened in enumerate(sources):
                window = windows.windows[0] if prepared and not number else windows.new_window()
                window.show_source(opened, launch)
                window.show()
            if logs:
                windows.open_logs(logs)
            if not sources and not logs:
                windows.new_window().show()
            if unopened:
                windows.open(unopened, windows.windows[0])
            if launch.screenshot:
                from mmon.gui.screenshot import take_screenshot

                return take_screenshot(application, windows, launch.screenshot)
            return application.exec()
