"""No message that can reach the window advises a command-line flag."""

import ast
import re
import tomllib
from dataclasses import replace
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QAbstractItemView, QApplication, QLabel, QTextBrowser

import mmon
from mmon.cli.commands import COMMANDS
from mmon.cli.main import parser_for
from mmon.gui.launch import Launch
from mmon.gui.panel_table import PANELS
from mmon.gui.panels.finding_text import as_text, headline, summary
from mmon.gui.widgets import tooltip
from mmon.gui.wording import WINDOW_WORDS, for_window
from mmon.model.event import Event
from mmon.model.finding import Finding
from mmon.model.overlay import Selection
from mmon.model.snapshot import Snapshot
from mmon.monitor.monitor import state_after
from mmon.monitor.watcher import save_state
from tests.checks.watched_fabric import rail_fabric

ADVICE = "Check the command in --via. If not, use --via 'ssh HOST'."
PACKAGE = Path(mmon.__file__).parent
FLAGS = {flag for command in (*COMMANDS, "window") for flag in parser_for(command)._option_string_actions}
# These are about a flag that was typed, and end the command before a window opens; or about another mmon to start.
ONLY_ON_A_TERMINAL = re.compile(
    r"^--(on-finding|fault|until|fabric|board|with$|node-name-map names|run executes the image on emulated)"
    r"|--after gives|mmon sim --board|neither does --screenshot|^--route: $"
)


def texts_in(value):
    """Yield the texts of a table of causes, each on one line as its reader makes them."""
    if isinstance(value, str):
        yield " ".join(value.split())
    elif isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from texts_in(item)


def flags_in(text):
    return FLAGS & set(re.findall("--[a-z-]+", text))


def messages():
    for path in PACKAGE.rglob("*.py"):
        if "cli" not in path.relative_to(PACKAGE).parts and path.name != "wording.py":
            nodes = list(ast.walk(ast.parse(path.read_text())))
            docstrings = {node.value for node in nodes if isinstance(node, ast.Expr)}
            yield from (str(node.value) for node in nodes if isinstance(node, ast.Constant) and node not in docstrings)
    for path in (PACKAGE.parent / "resources").glob("*.toml"):
        yield from texts_in(tomllib.loads(path.read_text()))
    yield "--with does not go with a recording"


def test_every_flag_has_words_for_the_window_and_none_of_those_is_unused():
    advising = [text for text in messages() if "--" in text and not ONLY_ON_A_TERMINAL.search(text)]
    assert [text for text in advising if flags_in(for_window(text))] == []
    assert [phrase for phrase in WINDOW_WORDS if not any(phrase in text for text in advising)] == []


def test_a_file_without_a_map_advises_the_menu(windows, data):
    counters = windows.open(data / "infiniband/simulated/after/ibqueryerrors.txt")
    assert "give this file to File > Add Routes or Counters" in counters.map_controller.message


def test_a_recording_refuses_added_files_in_the_menus_words(windows, data, mmon, tmp_path):
    mmon("record", "demo", "--duration", 2, "-o", path := tmp_path / "a.mmonrec")
    recording = windows.open(path)
    recording.saving._application.reopen_with([str(data / "myrinet/ring.map")])
    assert windows.answer("OK").startswith("File > Add Routes or Counters does not go with a recording")


def test_another_programs_longer_flag_is_left_alone():
    quoted = "It was configured with --with-verbs; use --runtime=nvidia."
    assert for_window(quoted) == quoted


def shown_texts(window):
    """Yield what every widget of a window says: its text, its tooltip, and those of its actions and rows."""
    yield from (action.toolTip() for action in window.findChildren(QAction))
    for widget in QApplication.allWidgets():
        yield widget.toolTip()
        if isinstance(widget, QLabel | QTextBrowser):
            yield widget.text() if isinstance(widget, QLabel) else widget.toPlainText()
        elif isinstance(widget, QAbstractItemView) and (model := widget.model()):
            roles = Qt.ItemDataRole.DisplayRole, Qt.ItemDataRole.ToolTipRole, Qt.ItemDataRole.AccessibleTextRole
            yield from (str(model.index(row, 0).data(role)) for row in range(model.rowCount()) for role in roles)


def test_a_dump_in_the_terminals_words_is_shown_and_saved_in_the_windows(windows, tmp_path):
    place = Selection(("leaf0",))
    echo = Finding("tool-warning", "warning", ADVICE, ADVICE, headline=ADVICE, place=place)
    problems = (replace(echo, code="scan-incomplete", echoes=(echo,)),)
    stale = Snapshot(1.0, rail_fabric(), problems=problems, no_map=ADVICE, stale=frozenset({"fabric"}))
    state = state_after([Snapshot(0.0, stale.fabric), stale])
    state = replace(state, events=state.events.with_events([Event(0, 1.0, "stale", ADVICE, place)]))
    save_state(str(tmp_path / "a.mmondump"), state, "a subnet")
    dump = windows.open(tmp_path / "a.mmondump", Launch(panels=tuple(row.name for row in PANELS)))
    for row in PANELS:
        dump.panels.docks.show(row.name)
        windows.settle(dump)
    for name in "report.html", "report.csv":
        dump.report.save(str(tmp_path / name))
    dump.panels.docks.panels["events"].save(str(tmp_path / "events.txt"))
    windows.settle(dump)
    (finding,) = (each for each in dump.state.findings if each.echoes)
    reworded = [(tmp_path / name).read_text() for name in ("report.html", "report.csv", "events.txt")]
    reworded += [headline(finding), summary(finding), as_text(finding), tooltip(dump.map.describe(place))]
    assert [text for text in reworded if "Via" not in text] == []
    assert [text for text in (*reworded, *shown_texts(dump.window)) if flags_in(text)] == []
