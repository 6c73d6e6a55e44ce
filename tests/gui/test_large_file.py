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
    for name, path in (("large.png", large), ("small.png", AFTER / "ibnetdiscover.txt")):
        done = screenshot(tmp_path / name, path, "--with", AFTER / "ibqueryerrors.txt")
        assert (done.returncode, done.stderr) == (0, "")
    assert QImage(str(tmp_path / "large.png")) == QImage(str(tmp_path / "small.png"))


def test_a_large_files_error_keeps_its_place_and_cause(tmp_path):
    text = (AFTER / "ibnetdiscover.txt").read_text()
    done = screenshot(tmp_path / "a.png", path := padded(tmp_path / "twice", text + text))
    assert done.returncode == 2
    assert done.stderr.startswith(f"mmon: {path}:{text.count(chr(10)) + 4}: a second scan starts here")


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
