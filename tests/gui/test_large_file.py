"""A large file is read in a second process while the window loads."""

import os
import signal
import subprocess
import time
from pathlib import Path

import pytest
from PySide6.QtGui import QImage

from tests.generated_networks import fat_tree
from tests.gui.test_application import screenshot
from tests.infiniband.ibnetdiscover_writer import format_ibnetdiscover
from tests.infiniband.samples import AFTER
from tests.xserver import MMON

PADDING = f"# {'x' * 97}\n" * 11_000


def padded(folder, text):
    folder.mkdir()
    (folder / "ibnetdiscover.txt").write_text(text + PADDING)
    return folder / "ibnetdiscover.txt"


def test_a_large_file_gives_the_same_window_as_a_small_one(tmp_path):
    large = padded(tmp_path / "large", (AFTER / "ibnetdiscover.txt").read_text())
    small, pictures = AFTER / "ibnetdiscover.txt", []
    for paths in ([small], [large], [small, large, large]):
        done = screenshot(tmp_path / "a.png", *paths, "--with", AFTER / "ibqueryerrors.txt")
        assert (done.returncode, done.stderr) == (0, "")
        pictures.append(QImage(str(tmp_path / "a.png")))
    assert pictures[0] == pictures[1] == pictures[2]


def test_a_large_files_error_keeps_its_place_and_comes_before_the_lack_of_a_display(tmp_path):
    text = (AFTER / "ibnetdiscover.txt").read_text()
    good, bad = padded(tmp_path / "once", text), padded(tmp_path / "twice", text + text)
    second_scan = f"mmon: {bad}:{text.count(chr(10)) + 4}: a second scan starts here"
    done = screenshot(tmp_path / "a.png", bad)
    assert (done.returncode, done.stderr.startswith(second_scan)) == (2, True)
    environment = {name: value for name, value in os.environ.items() if "DISPLAY" not in name and "QT_" not in name}
    for path, said in ((bad, second_scan), (good, "mmon: there is no display")):
        done = subprocess.run([*MMON, path], env=environment, capture_output=True, text=True, timeout=60)
        assert (done.returncode, done.stderr.startswith(said)) == (2, True)


@pytest.mark.parametrize(
    ("whom", "number", "status", "said"),
    [
        ("window", signal.SIGTERM, 143, ""),
        ("both", signal.SIGINT, 130, ""),
        ("reader", signal.SIGKILL, 2, "mmon: the process that reads for mmon ended. Check free memory\n"),
    ],
)
def test_a_signal_while_it_is_read_ends_both_processes(tmp_path, whom, number, status, said):
    path, spool = padded(tmp_path / "large", format_ibnetdiscover(fat_tree(100))), tmp_path / "spool"
    spool.mkdir()
    # The reader waits for the counters on standard input, which never come.
    command = [*MMON, path, "--with", "-", "--screenshot", tmp_path / "a.png"]
    environment, pipes = os.environ | {"TMPDIR": str(spool)}, {"stdin": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen(command, env=environment, text=True, process_group=0, **pipes) as window:
        while window.poll() is None and not any(spool.glob("mmon-*")):
            time.sleep(0.01)
        reader = int(Path(f"/proc/{window.pid}/task/{window.pid}/children").read_text())
        os.kill({"window": window.pid, "both": -window.pid, "reader": reader}[whom], number)
        assert window.wait(60) == status
        assert not Path(f"/proc/{reader}").exists()
        assert window.stderr.read() == said
    assert whom == "reader" or not any(spool.iterdir())
