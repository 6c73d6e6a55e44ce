import errno
import os
import signal
import subprocess
import sys

import pytest

from mmon.files.errors import MmonError
from mmon.files.writing import write_whole


@pytest.fixture
def old(tmp_path):
    path = tmp_path / "good.mmonmap"
    path.write_text("old")
    return path


def test_a_save_keeps_the_mode_and_goes_through_a_link(old):
    old.chmod(0o640)
    (link := old.with_name("link")).symlink_to(old)
    write_whole(link, "new")
    assert (old.read_text(), old.stat().st_mode & 0o777, link.is_symlink()) == ("new", 0o640, True)


def test_a_full_disk_leaves_the_old_file_and_no_litter(old, monkeypatch):
    def full(_):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(MmonError, match=r"good\.mmonmap: cannot save: No space left"):
        write_whole(old, "new")
    assert [path.read_text() for path in old.parent.iterdir()] == ["old"]


def _child(code, *arguments):
    return subprocess.run([sys.executable, "-c", code, *arguments], capture_output=True, text=True)


def test_a_write_that_the_kernel_cuts_short_leaves_the_old_file(old):
    code = """if True:
        import resource, sys
        from mmon.files.writing import write_whole
        resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000))
        write_whole(sys.argv[1], bytes(100_000))"""
    assert "cannot save: File too large" in _child(code, old).stderr
    assert [path.read_text() for path in old.parent.iterdir()] == ["old"]


def test_a_read_only_folder_leaves_the_old_file(old):
    # Root may write anywhere, so the child becomes nobody once it is inside the folder.
    code = """if True:
        import os, sys
        from mmon.files.writing import write_whole
        os.chdir(sys.argv[1])
        if os.getuid() == 0:
            os.setuid(65534)
        write_whole("good.mmonmap", "new")"""
    old.chmod(0o666)
    old.parent.chmod(0o555)
    assert "cannot save: Permission denied" in _child(code, old.parent).stderr
    assert old.read_text() == "old"


def test_a_kill_in_mid_save_leaves_the_old_file(old):
    code = """if True:
        import os, signal, sys
        from mmon.files.writing import replacing
        with replacing(sys.argv[1]) as stream:
            stream.write(bytes(100_000))
            stream.flush()
            os.kill(os.getpid(), signal.SIGKILL)"""
    assert _child(code, old).returncode == -signal.SIGKILL
    assert old.read_text() == "old"


def test_a_pipe_is_written_to_and_not_replaced(tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    reader = os.open(pipe, os.O_RDONLY | os.O_NONBLOCK)
    write_whole(pipe, "map")
    assert (os.read(reader, 10), pipe.is_fifo()) == (b"map", True)
    os.close(reader)
