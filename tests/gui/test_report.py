"""File > Save Report writes what `mmon report` does."""

from dataclasses import replace

from PySide6.QtWidgets import QCheckBox, QFileDialog

from mmon.files.progress import Progress
from mmon.gui.launch import Launch
from mmon.model.fabric import Arrangement
from mmon.monitor.job_logs import job_logs
from mmon.sources.logs import open_logs
from tests.checks.jobs.placed import MAP, TABLES
from tests.gui.windows import id_of
from tests.logs.fabric.samples import FOLDER


def save(windows, workspace, path):
    windows.do(workspace, "save-report")
    windows.choose_file(path)
    windows.settle(workspace)
    return path.read_text()


def test_the_report_is_the_command_s_and_takes_the_window_s_labels(windows, mmon, data, tmp_path):
    mmon("dump", data / "infiniband/simulated/after", "-o", dump := tmp_path / "a.mmondump")
    scan = windows.open(dump)
    mmon("report", dump, "-o", expected := tmp_path / "expected.csv")
    reworded = expected.read_text().replace("give them with --with", "give them to File > Add Routes or Counters")
    assert save(windows, scan, tmp_path / "a.csv") == reworded
    scan.map.rearrange(Arrangement({id_of(scan, "leaf03"): "by <the> door"}))
    windows.settle(scan)
    assert "by &lt;the&gt; door" in save(windows, scan, tmp_path / "a.html")


def test_the_report_covers_the_chosen_span_unless_told_not_to(windows, mmon, tmp_path):
    night = windows.open("night", Launch(panels=()))
    start = night.state.recording.start
    night.store.change(span=(start, night.state.recording.end))
    mmon("report", "night", "--from", "+0", "-o", expected := tmp_path / "expected.csv")
    assert save(windows, night, tmp_path / "a.csv") == expected.read_text()
    windows.do(night, "save-report")
    windows.shown(QFileDialog).findChild(QCheckBox).click()
    windows.choose_file(moment := tmp_path / "b.csv")
    windows.settle(night)
    assert moment.read_text() != expected.read_text()


def test_the_report_has_the_logs_that_are_laid_on(windows, tmp_path):
    scan = windows.open(MAP, with_files=(str(TABLES),))
    assert "retry-exceeded" not in save(windows, scan, tmp_path / "a.csv")
    logs = job_logs(open_logs([str(FOLDER / "nccl-uplink.log")], Progress()), scan.session.source)
    scan.store.change(policy=replace(scan.options.policy, logs=logs))
    windows.settle(scan)
    assert "retry-exceeded" in save(windows, scan, tmp_path / "b.csv")
