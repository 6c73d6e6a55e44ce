"""`mmon compare`."""

import pytest


@pytest.fixture
def scans(data):
    return data / "infiniband" / "simulated"


def test_a_difference_is_one_line_for_each_cause_and_status_1(mmon, scans):
    outcome = mmon("compare", scans / "before/ibnetdiscover.txt", scans / "after/iblinkinfo.txt")
    kinds = ["host-missing", "link-missing", "cables-swapped", "link-slower", "link-slower"]
    assert (outcome.status, [line.split()[0] for line in outcome.out.splitlines()], outcome.err) == (1, kinds, "")


def test_no_difference_says_what_was_compared(mmon, scans):
    outcome = mmon("compare", scans / "before/ibnetdiscover-p.txt", scans / "before/opensm-subnet.lst")
    assert (outcome.status, outcome.out) == (
        0,
        "No changes: both have the same 6 switches, 24 adapters and 40 cables.\n",
    )


def test_json_has_kind_nodes_and_text(mmon, scans):
    changes = mmon("compare", scans / "before/ibnetdiscover.txt", scans / "after/ibnetdiscover.txt", "--json").json[
        "changes"
    ]
    assert changes[1] == {
        "kind": "link-missing",
        "nodes": ["leaf01", "spine01"],
        "text": "cable leaf01/7 - spine01/1 is missing",
    }


@pytest.mark.parametrize(("side", "doubt"), [("OLD", "there all along"), ("NEW", "failed to answer")])
def test_an_incomplete_scan_is_said_plainly(mmon, scans, side, doubt):
    files = [scans / "lossy/iblinkinfo.txt", scans / "after/iblinkinfo.txt"][:: 1 if side == "OLD" else -1]
    outcome = mmon("compare", *files)
    assert doubt in outcome.err
    assert outcome.out.splitlines()[-1].startswith(f"The scan in {side} is incomplete")
    assert list(mmon("compare", *files, "--json").json["incomplete"]) == [side.lower()]


def test_two_equal_incomplete_scans_are_no_clean_bill(mmon, scans):
    outcome = mmon("compare", *[scans / "lossy/iblinkinfo.txt"] * 2)
    assert outcome.out == "No changes in what was seen, but the scan in OLD and in NEW is incomplete.\n"


def test_a_saved_maps_labels_name_the_switches_and_no_name_reaches_the_terminal_raw(mmon, tmp_path):
    (tmp_path / "old.map").write_text('s - "s0" 2 1 h - "ash" 0 4 h - "e\x1blm" 0 label "rack 4"\n')
    (tmp_path / "new.map").write_text('s - "other" 1 7 h - "ash" 0\n')
    outcome = mmon("compare", tmp_path / "old.map", tmp_path / "new.map")
    assert outcome.out == "host-missing  e\\x1blm is missing from rack 4/4\n"


def test_source_options_go_with_the_new_side(mmon, tmp_path):
    assert mmon("map", "demo", "--fabric", "clos:32", "-o", tmp_path / "good.mmonmap").status == 0
    outcome = mmon(
        "compare", tmp_path / "good.mmonmap", "demo", "--fabric", "clos:32", "--fault", "unplug=h9", "--json"
    )
    assert [(change["kind"], change["nodes"]) for change in outcome.json["changes"]] == [("host-missing", ["h9"])]


def test_a_file_without_a_map_is_refused(mmon, scans):
    outcome = mmon("compare", scans / "before/ibnetdiscover.txt", scans / "before/perfquery-leaf01-2.txt")
    assert (outcome.status, outcome.out, "perfquery-leaf01-2.txt" in outcome.err) == (2, "", True)


def test_standard_input_cannot_be_both_sides(mmon):
    assert "only one of the two" in mmon("compare", "-", "-").err
