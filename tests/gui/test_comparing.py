from mmon.gui.launch import Launch
from tests.gui.windows import id_of


def kinds(workspace):
    return sorted(entry.kind for entry in workspace.feed.docks.panels["changes"].list.entries)


def test_two_files_compare_and_a_click_goes_to_the_change(windows, data):
    windows.open(data / "infiniband/simulated/before/opensm-subnet.lst")
    after = windows.open(data / "infiniband/simulated/after/ibnetdiscover.txt")
    places = {node: after.map.point_of(node) for node in after.session.survey.drawn.fabric.by_id}
    windows.do(after, "compare")
    assert kinds(after) == ["cables-swapped", "host-missing", "link-missing", "link-slower", "link-slower"]
    assert places.keys() <= after.session.survey.drawn.fabric.by_id.keys()
    missing = next(change for change in after.session.survey.drawn.changes if change.kind == "host-missing")
    after.feed.docks.panels["changes"].chosen.emit(missing)
    assert id_of(after, "node010") in after.map.selection.nodes


def test_compare_asks_for_a_map_and_follows_each_sample_even_without_continuous(windows, mmon, tmp_path):
    mmon("map", "demo", "-o", good := tmp_path / "good.map")
    live = windows.open("demo", Launch(period=60), faults=("off=oak@5",))
    windows.do(live, "continuous")
    windows.do(live, "compare")
    windows.choose_file(good)
    windows.until(lambda: live.session.survey.baseline)
    assert kinds(live) == []
    oak = live.map.point_of(id_of(live, "oak"))
    windows.sample(live, after=15)
    assert kinds(live) == ["host-missing"]
    assert live.map.point_of(id_of(live, "oak")) == oak
