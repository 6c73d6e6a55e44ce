"""The window as a whole process."""

import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest
from PySide6.QtGui import QImage

from mmon.files.progress import Progress
from mmon.sources.registry import open_all
from mmon.sources.source import Options
from tests.xserver import MMON, XServer


def screenshot(path, *words):
    environment = {
        name: value for name, value in os.environ.items() if name not in ("QT_QPA_PLATFORM", "WAYLAND_DISPLAY")
    }
    command = [*MMON, *map(str, words), "--screenshot", path]
    return subprocess.run(command, env=environment, capture_output=True, text=True, timeout=120)


def test_a_screenshot_needs_no_display_and_has_the_geometry(tmp_path):
    done = screenshot(tmp_path / "a.png", "demo", "-geometry", "1000x640-0+0", "--route", "elm", "--show", "dials")
    assert (done.returncode, done.stderr) == (0, "")
    assert QImage(str(tmp_path / "a.png")).size().toTuple() == (1000, 640)
    assert not Path(os.environ["XDG_CONFIG_HOME"], "mmon").exists()


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (("demo", "--route", "nobody"), 'no node is called "nobody"'),
        (("ib", "--via", "false"), "ibnetdiscover printed nothing"),
    ],
)
def test_a_screenshot_that_cannot_show_what_was_asked_fails(tmp_path, words, cause):
    done = screenshot(tmp_path / "a.png", *words)
    assert (done.returncode, cause in done.stderr, (tmp_path / "a.png").exists()) == (2, True, False)


def test_a_damaged_settings_file_does_not_stop_the_window(tmp_path):
    (folder := Path(os.environ["XDG_CONFIG_HOME"], "mmon")).mkdir(parents=True)
    (folder / "settings.json").write_text('{"format": "mmon settings", "vers')
    done = screenshot(tmp_path / "a.png", "demo")
    assert (done.returncode, "settings.json cannot be read" in done.stderr) == (0, True)


def test_settings_of_the_wrong_shape_are_passed_over(tmp_path):
    (folder := Path(os.environ["XDG_CONFIG_HOME"], "mmon")).mkdir(parents=True)
    (folder / "settings.json").write_text(
        '{"format": "mmon settings", "version": 1, "geometry": "é!", "docks/board": "AAAA", "recent": [1, "\\u0000"],'
        ' "thresholds": {"Freses": "many", "x": -1}, "ignored": [null, "/"], "scheme": 3, "debug": {"rows": 1}}'
    )
    done = screenshot(tmp_path / "a.png", "demo")
    assert (done.returncode, done.stderr) == (0, "")


@pytest.mark.parametrize("ending", ["close", "terminate"])
def test_ending_the_window_while_a_tool_hangs_leaves_no_process(tmp_path, ending):
    os.mkfifo(started := tmp_path / "started")
    (tool := tmp_path / "hang").write_text(f"#!/bin/sh\necho $$ > {started}\nexec sleep 600\n")
    tool.chmod(0o755)
    with XServer() as x:
        x.start_window_manager()
        program = x.start(*MMON, "ib", "--via", tool)
        hung = int(started.read_text())
        window = x.window("InfiniBand")
        if ending == "close":
            x.xdotool("windowactivate", "--sync", window, "key", "ctrl+q")
        else:
            program.terminate()
        assert program.wait(60) == (0 if ending == "close" else 128 + signal.SIGTERM)
        assert "Traceback" not in program.stderr.read()
    with pytest.raises(ProcessLookupError):
        os.kill(hung, 0)


@pytest.mark.parametrize("module", ["PySide6.QtGui", "mmon.gui.windows", "mmon.gui.workspace.workspace"])
def test_ctrl_c_is_not_lost_while_the_window_loads(module):
    program = f"""
import signal, sys
from mmon.cli.main import main
class Interrupter:
    def find_spec(self, name, *_):
        if name == "{module}":
            signal.raise_signal(signal.SIGINT)
sys.meta_path.insert(0, Interrupter())
sys.exit(main(["demo"]))
"""
    environment = os.environ | {"QT_QPA_PLATFORM": "offscreen"}
    done = subprocess.run([sys.executable, "-c", program], env=environment, capture_output=True, text=True, timeout=60)
    assert (done.returncode, done.stderr) == (130, "")


def test_a_log_from_a_pipe_is_read_once_and_shown(windows, data, monkeypatch):
    with open(data / "logs/mercury/2.0.1-port-in-use.log") as log:
        monkeypatch.setattr("sys.stdin", log)
        _, logs = open_all(["-"], Options(), Progress())
    view = windows.group.open_logs(logs).run_view
    assert windows.until(lambda: view.loaded).run.findings[0].code == "port-in-use"
