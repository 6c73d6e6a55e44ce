import json

import pytest
from PySide6.QtGui import QImage
from PySide6.QtWidgets import QCheckBox, QFileDialog

from mmon.files.progress import Progress
from mmon.gui.launch import Launch
from mmon.model.fabric import Arrangement
from mmon.monitor.baseline import read_baseline
from tests.gui.windows import counter_rows, id_of


def edit(workspace, name="oak", label="by the door"):
    workspace.map.set_arrangement(Arrangement({id_of(workspace, name): label}, {id_of(workspace, name): (7.0, 9.0)}))
    workspace.map.arranged.emit()


def labels(workspace):
    nodes = workspace.state.map.overlay.fabric.by_id
    return {nodes[node].name: label for node, label in workspace.map.arrangement.labels.items()}


def test_closing_with_edits_asks_and_cancel_keeps_the_window(windows):
    live = windows.open("demo")
    edit(live)
    live.window.close()
    assert "not been saved" in windows.answer("Cancel")
    assert windows.group.windows == [live.window]
    live.window.close()
    windows.answer("Discard")
    windows.until(lambda: not windows.group.windows)


def test_saving_on_close_writes_the_map_and_then_closes(windows, tmp_path):
    live = windows.open("demo")
    edit(live)
    live.window.close()
    windows.answer("Save")
    windows.choose_file(tmp_path / "good")
    windows.until(lambda: not windows.group.windows)
    saved = windows.open(tmp_path / "good.mmonmap")
    assert (labels(saved), list(saved.map.arrangement.positions.values())) == ({"oak": "by the door"}, [(7, 9)])
    assert not saved.window.isWindowModified()


def test_a_failed_save_says_why_and_keeps_the_edits(windows, tmp_path):
    live = windows.open("demo")
    edit(live)
    live.saving.save_map(str(tmp_path / "absent" / "a.mmonmap"))
    assert "No such file or directory" in windows.answer("OK")
    assert live.window.isWindowModified()


def test_a_saved_map_leaves_out_what_is_dead_but_keeps_its_label(windows, tmp_path, mmon):
    live = windows.open("demo", faults=("unplug=oak@5",))
    windows.sample(live, after=15)
    edit(live)
    live.saving.save_map(str(path := tmp_path / "a.mmonmap"))
    windows.settle(live)
    assert mmon("info", path, "--json").json["hosts"] == 19
    saved = json.loads(path.read_text())
    assert [(node["name"], node["label"]) for node in saved.pop("absent")] == [("oak", "by the door")]
    assert "oak" not in json.dumps(saved)
    healed = windows.open("demo", Launch(read_baseline(str(path), Progress()), period=60))
    assert (labels(healed), list(healed.map.arrangement.positions.values())) == ({"oak": "by the door"}, [(7, 9)])
    assert not healed.window.isWindowModified()


def test_export_writes_the_picture_on_screen(windows, tmp_path):
    live = windows.open("demo")
    windows.do(live, "export")
    windows.choose_file(tmp_path / "picture")
    assert QImage(str(tmp_path / "picture.png")).size() == live.map.size()


def test_a_dump_keeps_labels_across_renumbering_and_every_panel_works_on_it(windows, tmp_path):
    live = windows.open("demo")
    fabric = live.state.map.overlay.fabric
    leaf = fabric.peers[fabric.own][0].node
    uplink = next(port for port, peer in sorted(fabric.peers[leaf].items()) if fabric.by_id[peer.node].kind == "switch")
    live.map.set_arrangement(Arrangement({fabric.peers[id_of(live, "yew")][0].node: "last leaf"}))
    live.session.act(lambda watcher, _: watcher.plant("unplug", leaf, uplink), lambda _: None, pytest.fail)
    windows.sample(live, after=10)
    live.saving.save_dump(str(path := tmp_path / "a.mmondump"), handshake=True)
    windows.until(path.exists)
    dump = windows.open(path, Launch(panels=("counters", "dials", "registers", "debug"), route="yew"))
    dumped = dump.state.map.overlay.fabric
    assert dump.map.arrangement.labels == {dumped.peers[id_of(dump, "yew")][0].node: "last leaf"}
    assert (counter_rows(dump)["Routes are Valid"][0], dump.state.traced.origin) == ("1", "mcp")
    assert dump.panels.docks.panels["dials"].dials[0].gauge.total > 0


def test_only_a_source_with_a_mapper_offers_the_handshake(windows, data):
    for word, boxes in ("demo", 1), (data / "infiniband/simulated/after", 0):
        windows.do(windows.open(word), "save-dump")
        dialog = windows.shown(QFileDialog)
        assert len(dialog.findChildren(QCheckBox)) == boxes
        dialog.reject()


def test_no_export_replaces_an_input_but_an_open_map_can_be_saved_again(windows, tmp_path, mmon):
    mmon("map", "demo", "-o", path := tmp_path / "a.mmonmap")
    (link := tmp_path / "cables.csv").symlink_to(path)
    opened, before = windows.open(path), path.read_bytes()
    windows.do(opened, "export")
    windows.choose_file(link)
    assert (f"is the input {path}" in windows.answer("OK"), path.read_bytes()) == (True, before)
    windows.shown(QFileDialog).reject()
    edit(opened)
    windows.do(opened, "save-map")
    windows.shown(QFileDialog).setOption(QFileDialog.Option.DontConfirmOverwrite)
    windows.choose_file(path)
    windows.settle(opened)
    assert "by the door" in path.read_text()


def test_saving_over_a_map_keeps_its_labels_until_the_user_removes_them(windows, tmp_path):
    first, second, path = windows.open("demo"), windows.open("demo"), tmp_path / "a.mmonmap"
    edit(first)
    for workspace in first, second, second:
        workspace.saving.save_map(str(path))
        windows.settle(workspace)
        assert "by the door" in path.read_text()
    assert (labels(second), second.window.isWindowModified()) == ({"oak": "by the door"}, False)
    edit(second, label="moved")
    second.map.rearrange(Arrangement())
    second.saving.save_map(str(path))
    windows.settle(second)
    assert '"label"' not in path.read_text()


def test_an_incomplete_scan_replaces_a_map_only_when_the_user_insists(windows, ibsim, tmp_path):
    ibsim.mute("leaf04")
    live = windows.open("ib", via=ibsim.via)
    (path := tmp_path / "a.mmonmap").write_text("good")
    for answer, kept in ("Cancel", True), ("Replace Anyway", False):
        live.saving.save_map(str(path))
        assert "incomplete scan" in windows.answer(answer)
        windows.settle(live)
        assert (path.read_text() == "good") is kept


def test_counters_can_be_added_to_an_open_map_without_losing_its_edits(windows, data):
    folder = data / "infiniband/simulated/after"
    first = windows.open(folder / "ibnetdiscover.txt")
    edit(first, "node005")
    windows.do(first, "attach")
    windows.choose_file(folder / "ibqueryerrors.txt")
    windows.until(lambda: first.window not in windows.group.windows)
    (window,) = windows.group.windows
    windows.settle(window.workspace)
    assert window.workspace.state.history.ports.latest
    assert (labels(window.workspace), window.isWindowModified()) == ({"node005 mlx5_0": "by the door"}, True)


def test_a_reopened_dump_shows_what_was_lost_and_its_events_until_they_are_cleared(windows, tmp_path):
    live = windows.open("demo", faults=("unplug=elm@5",))
    windows.sample(live, after=15)
    live.saving.save_dump(str(path := tmp_path / "a.mmondump"), handshake=True)
    windows.until(path.exists)
    dump = windows.open(path)
    assert dump.state.map.overlay.node_marks == {id_of(dump, "elm"): "dead"}
    windows.do(dump, "events")
    panel = dump.panels.docks.panels["events"]
    assert [entry.kind for entry in panel.list.entries] == ["host-missing"]
    panel.clear_requested.emit()
    windows.do(dump, "forget")
    assert (list(panel.list.entries), dump.state.map.overlay.node_marks) == ([], {})
    assert not dump.window.commands["events"].isEnabled()


def absent_labels(path):
    return {node["name"]: node.get("label") for node in json.loads(path.read_text()).get("absent", ())}


def dump_of(windows, workspace, path):
    # Without the handshake, a live board's map may be caught half-written.
    workspace.saving.save_dump(str(path), handshake=workspace.state.source.live)
    windows.until(lambda: not workspace.saving.unfinished)
    return path


def map_of(windows, workspace, path):
    workspace.saving.save_map(str(path))
    windows.settle(workspace)
    return path


def test_a_dump_keeps_the_label_of_a_host_that_is_down(windows, tmp_path, mmon):
    live = windows.open("demo", faults=("unplug=oak@5",))
    edit(live)
    good = read_baseline(str(map_of(windows, live, tmp_path / "good.mmonmap")), Progress())
    windows.sample(live, after=15)
    bad = map_of(windows, live, tmp_path / "bad.mmonmap")
    compared = windows.open("demo", Launch(good, period=60), faults=("unplug=oak",))
    windows.sample(compared, after=15)
    mmon("dump", bad, "-o", tmp_path / "command.mmondump")
    for name, workspace in ("lost", live), ("absent", windows.open(bad)), ("baseline", compared):
        dump_of(windows, workspace, tmp_path / f"{name}.mmondump")
    for dump in [tmp_path / f"{name}.mmondump" for name in ("command", "lost", "absent", "baseline")]:
        mmon("dump", dump, "-o", again := dump.with_suffix(".again"))
        mmon("map", again, "-o", by_command := dump.with_suffix(".command.mmonmap"))
        by_window = map_of(windows, windows.open(dump), dump.with_suffix(".window.mmonmap"))
        assert absent_labels(by_window) == absent_labels(by_command) == {"oak": "by the door"}, dump.name


def test_the_label_of_a_dumps_lost_host_can_be_removed(windows, tmp_path):
    live = windows.open("demo", faults=("unplug=oak@5",))
    windows.sample(live, after=15)
    edit(live)
    dump = windows.open(dump_of(windows, live, tmp_path / "a.mmondump"))
    dump.map.rearrange(Arrangement())
    assert absent_labels(map_of(windows, dump, tmp_path / "a.mmonmap")) == {}
