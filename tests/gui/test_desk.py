import os

from PySide6.QtCore import QMimeData, QPointF, Qt, QUrl
from PySide6.QtGui import QDropEvent

from mmon.storage.settings import Settings


def drop(window, *paths):
    mime = QMimeData()
    mime.setUrls([QUrl.fromLocalFile(str(path)) for path in paths])
    window.dropEvent(QDropEvent(QPointF(), Qt.CopyAction, mime, Qt.LeftButton, Qt.NoModifier))


def test_the_start_page_runs_the_demo_in_its_own_window(windows):
    window = windows.desk.new_window()
    window.centralWidget().buttons["demo"].click()
    windows.settle(windows.until(lambda: window.workspace))
    assert (windows.desk.windows, "simulated" in window.windowTitle()) == ([window], True)


def test_dropped_files_open_by_content_and_become_recent(windows, data):
    live = windows.open("demo")
    network, log = data / "infiniband/odd/multi-rail.ibnd", data / "logs/mercury/2.0.1-port-in-use.log"
    drop(live.window, network, log)
    windows.until(lambda: len(windows.desk.windows) == 2 and windows.desk.log_windows)
    assert live.window.workspace is live
    windows.close()
    assert Settings().strings("recent") == [os.path.abspath(log), os.path.abspath(network)]


def test_a_bad_file_gets_a_message_and_what_was_open_stays(windows, data, tmp_path):
    live = windows.open("demo")
    (cut := tmp_path / "cut.dat").write_bytes((data / "lanai/mcp.dat").read_bytes()[:300])
    drop(live.window, cut)
    assert "cut.dat:" in windows.answer("OK")
    windows.sample(live, after=1)
    assert (windows.desk.windows, len(live.session.history.samples) > 1) == ([live.window], True)
