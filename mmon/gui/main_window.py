"""The main window: a start page or a workspace, and the commands that need no source.

It imports nothing that a source needs, so that an empty window appears quickly.
"""

import os
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Protocol

from PySide6.QtCore import QEvent, QSize, Qt
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent, QGuiApplication, QMoveEvent, QResizeEvent

from mmon.files.escaping import printable
from mmon.gui.autosave import geometry_autosave
from mmon.gui.fabrics.connector import Connector
from mmon.gui.fabrics.listing import FabricList
from mmon.gui.file_dialogs import ANY_FILE, MAPS, ask_to_open
from mmon.gui.frame import WindowFrame
from mmon.gui.start_page import StartPage
from mmon.gui.theme import current
from mmon.gui.theme.placement import on_screen
from mmon.gui.widgets import menu_text, read_state
from mmon.storage.saved_fabrics import name_of
from mmon.storage.settings import Settings
from mmon.xresources.values import SCHEMES

if TYPE_CHECKING:
    from mmon.files.input import Named
    from mmon.gui.launch import Launch
    from mmon.gui.workspace.workspace import Workspace
    from mmon.model.finding import Finding
    from mmon.monitor.baseline import Baseline
    from mmon.sources.registry import Opened
    from mmon.sources.source import Options

_OPENERS = {
    "open": ("Open", ANY_FILE),
    "open-image": ("Open mcp.dat", "LANai programs (*.dat *.coff *.dat.gz *.dat.xz *.dat.bz2)"),
    "open-dump": ("Open Dump", "Dumps (*.mmondump)"),
    "open-map": ("Open Map", MAPS),
}
_SIZE = QSize(1280, 800)
_CASCADE, _LEAST_HEIGHT = 36, 600


class WindowGroup(Protocol):
    """What a main window needs of `Windows`, which documents these."""

    settings: Settings
    windows: "list[MainWindow]"
    ending: bool

    def open(
        self, words: Sequence[str], origin: "MainWindow", options: "Options | None" = None, replace: bool = False
    ) -> None: ...
    def show(self, origin: "MainWindow", opened: "Opened", launch: "Launch | None", replace: bool) -> None: ...
    def drop(self, paths: Sequence[str], origin: "MainWindow") -> None: ...
    def show_lines(self, paths: "Sequence[Named]", finding: "Finding") -> None: ...
    def open_logs(self, paths: Sequence[str]) -> object: ...
    def add_recent(self, word: str) -> None: ...
    def activated(self, window: "MainWindow") -> None: ...
    def closed(self, window: "MainWindow") -> None: ...
    def close_all(self) -> None: ...


class MainWindow(WindowFrame):
    def __init__(self, group: WindowGroup) -> None:
        super().__init__(group.settings)
        self.setObjectName("mainWindow")
        self.setWindowTitle("mmon")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setAcceptDrops(True)
        self._group = group
        self.workspace: Workspace | None = None
        self._connect_commands()
        self.connector = Connector(self, partial(group.show, self))
        start = StartPage(self.commands, self.settings.strings("recent"), FabricList(self.connector))
        start.recent_chosen.connect(lambda path: group.open([path], self))
        self.setCentralWidget(start)
        start.setFocus()
        self._place()
        self._autosave = geometry_autosave(self, self.settings, "geometry")

    def _place(self) -> None:
        remembered = read_state(self.settings, "geometry")
        if QGuiApplication.platformName() == "offscreen" or not self.restoreGeometry(remembered):
            self.resize(on_screen(_SIZE, self))
        current.place_main_window(self)
        if self._group.windows:
            # Lower and smaller than the last one, so that both can be seen and neither leaves the screen.
            last = self._group.windows[-1].geometry()
            self.setGeometry(last.adjusted(_CASCADE, _CASCADE, 0, 0) if last.height() > _LEAST_HEIGHT else last)

    def _connect_commands(self) -> None:
        handle = self.commands.handle
        for name, (title, kinds) in _OPENERS.items():
            handle(name, partial(ask_to_open, self, self.settings, title, kinds, self._open, many=True))
        handle("open-log", partial(ask_to_open, self, self.settings, "Open Log", ANY_FILE, self._open_logs, many=True))
        handle("demo", partial(self._open, ["demo"]))
        handle("beacon", partial(self._open, ["beacon"]))
        handle("night", partial(self._open, ["night"]))
        handle("hca", partial(self._open, ["hca"]))
        handle("close", self.close)
        handle("quit", self._group.close_all)
        handle("manual", self._show_manual)
        handle("about", self._show_about)
        for scheme in SCHEMES:
            handle(f"scheme-{scheme}", partial(self._set_scheme, scheme))
        self.commands.menus["Colour Scheme"].aboutToShow.connect(self._show_scheme)
        self.commands.menus["File"].aboutToShow.connect(self._list_recent)

    def show_source(self, opened: "Opened", launch: "Launch | None" = None) -> "Workspace":
        from mmon.gui.launch import Launch
        from mmon.gui.workspace.context import Application
        from mmon.gui.workspace.workspace import Workspace

        self._group.add_recent(opened.word)
        launch = launch or Launch()
        title = name_of(self.settings, launch.saved_fabric) or opened.source.description.title
        self.setWindowTitle(printable(title).replace("[*]", "[*][*]") + "[*] – mmon")
        self.tool_bar.show()
        application = Application(
            self._group.add_recent,
            partial(self._reopen_with, opened),
            self._other_maps,
            partial(self._execute_image, opened),
            self._group.show_lines,
        )
        self.workspace = Workspace(self, application, opened, launch)
        self.connector.follow(self.workspace, opened, launch)
        return self.workspace

    def _reopen_with(self, opened: "Opened", paths: Sequence[str]) -> None:
        options = replace(opened.options, with_files=(*opened.options.with_files, *paths))
        self._group.open([opened.word], self, options, replace=True)

    def _execute_image(self, opened: "Opened", network_fits: bool) -> None:
        options = replace(opened.options, run=True, board=None)
        if not (network_fits and options.fabric):
            options = replace(options, fabric=None, faults=())
        self._group.open([opened.word], self, options, replace=True)

    def _other_maps(self) -> "dict[object, Baseline | None]":
        others = (window.workspace for window in reversed(self._group.windows) if window is not self)
        return {other: other.as_baseline() for other in others if other}

    def _open(self, words: list[str]) -> None:
        self._group.open(words, self)

    def _open_logs(self, paths: list[str]) -> None:
        self._group.open_logs(paths)

    def _list_recent(self) -> None:
        self.settings.refresh()
        menu, recent = self.commands.menus["Open Recent"], self.settings.strings("recent")
        menu.clear()
        for path in recent:
            folder, name = os.path.split(path)
            menu.addAction(menu_text(f"{name}  ({folder})"), partial(self._open, [path]))
        if recent:
            menu.addSeparator()
            menu.addAction("&Clear List", lambda: self.settings.set("recent", []))
        else:
            menu.addAction("No file has been opened yet").setEnabled(False)

    def _show_scheme(self) -> None:
        scheme = self.settings.get("scheme", "system")
        for each in SCHEMES:
            self.commands.set_checked(f"scheme-{each}", each == (scheme if scheme in SCHEMES else "system"))

    def _set_scheme(self, scheme: str) -> None:
        self.settings.set("scheme", scheme)
        current.set_scheme(scheme)
        self._show_scheme()

    def _show_manual(self) -> None:
        from mmon.gui.help.window import open_manual

        open_manual(self)

    def _show_about(self) -> None:
        from mmon.gui.help.about import AboutDialog

        AboutDialog(self).open()

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if any(url.isLocalFile() for url in event.mimeData().urls()):
            event.acceptProposedAction()

    def dropEvent(self, event: QDropEvent) -> None:
        self._group.drop([url.toLocalFile() for url in event.mimeData().urls() if url.isLocalFile()], self)
        event.acceptProposedAction()

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.ActivationChange and self.isActiveWindow():
            self._group.activated(self)
        super().changeEvent(event)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._autosave.schedule()

    def moveEvent(self, event: QMoveEvent) -> None:
        super().moveEvent(event)
        self._autosave.schedule()

    def closeEvent(self, event: QCloseEvent) -> None:
        if self.workspace and self.workspace.saving.unfinished and not self._group.ending:
            event.ignore()
            self.workspace.saving.finish(self.close)
            return
        self.opener.stop()
        self.connector.close()
        if self.workspace:
            self.workspace.close()
            self.workspace = None
        self._autosave.close()
        self._group.closed(self)
