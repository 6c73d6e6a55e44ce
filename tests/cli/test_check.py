import json

import pytest


def codes(outcome):
    return [finding["code"] for finding in outcome.json["findings"]]


def test_the_demo_is_healthy(mmon):
    outcome = mmon("check", "demo")
    assert (outcome.status, outcome.out.count("ok  "), "Nothing wrong found" in outcome.out) == (0, 4, True)


def test_a_noisy_cable_is_reported_with_the_promised_keys(mmon):
    outcome = mmon("check", "demo", "--fabric", "clos:16", "--fault", "noisy=h0", "--json")
    assert (outcome.status, codes(outcome)[0]) == (1, "crc-rising")
    assert outcome.json["findings"][0].keys() >= {"code", "severity", "nodes", "text", "fix", "evidence"}


@pytest.fixture
def after(data):
    folder = data / "infiniband/simulated/after"
    return folder / "ibnetdiscover.txt", "--with", folder / "ibqueryerrors.txt"


def test_findings_come_worst_first(mmon, after):
    severities = [finding["severity"] for finding in mmon("check", *after, "--json").json["findings"]]
    assert len(set(severities)) > 1
    assert severities == sorted(severities, key=["error", "warning", "note"].index)


def test_a_threshold_and_an_ignore_each_silence_their_cable(mmon, after):
    assert all(name in mmon("check", *after).out for name in ("node005", "leaf03/7"))
    quieter = mmon("check", *after, "--threshold", "PortRcvErrors=42", "--ignore", "leaf03/7").out
    assert not any(name in quieter for name in ("node005", "leaf03/7"))


def test_changes_against_a_baseline_are_findings(mmon, data, after):
    outcome = mmon("check", after[0], "--baseline", data / "infiniband/simulated/before/ibnetdiscover.txt", "--json")
    assert codes(outcome) == ["host-missing", "link-missing", "link-degraded", "link-degraded", "cables-swapped"]


def test_a_map_alone_is_not_called_healthy(mmon, data):
    assert "no counters here" in mmon("check", data / "infiniband/simulated/before/ibnetdiscover.txt").out


def test_two_networks_are_refused_with_the_right_option(mmon, after):
    outcome = mmon("check", after[0], after[2])
    assert (outcome.status, "--with" in outcome.err) == (2, True)


def test_an_ignore_that_fits_nothing_is_remarked_on(mmon, after):
    assert 'no node is called "laef03/7"' in mmon("check", *after, "--ignore", "laef03/7").err


def test_traffic_counters_alone_are_not_called_free_of_errors(mmon, data):
    assert "traffic only" in mmon("check", data / "infiniband/simulated/before/ibqueryerrors-counters.txt").out


def test_a_file_with_nothing_to_check_is_not_called_healthy(mmon, data):
    outcome = mmon("check", data / "infiniband/simulated/before/dump_fts.txt")
    assert (outcome.status, outcome.out, "--with" in outcome.err) == (2, "", True)


def test_the_all_clear_says_whether_routes_were_checked(mmon, data):
    folder = data / "infiniband/simulated/before"
    assert "routes were not checked" in mmon("check", folder / "ibnetdiscover.txt").out
    assert "in the map and routes" in mmon("check", folder / "ibnetdiscover.txt", "--with", folder / "dump_fts.txt").out


def test_two_counter_files_need_no_interval_to_be_checked(mmon, data):
    folder = data / "infiniband/odd/words"
    assert codes(mmon("check", folder / "t0.perfquery", "--with", folder / "t10.perfquery", "--json")) == []


def test_ports_whose_counters_cannot_be_read_are_not_said_to_have_any(mmon, data):
    assert "no counters here" in mmon("check", "hca", "--sysfs", data / "infiniband/odd/sysfs-fraction").out


@pytest.fixture
def real(shared):
    folder = shared / "infiniband/real"
    return folder / "ibdiagnet2-ndr/ibdiagnet2.ibnetdiscover.gz", "--with", folder / "ndr-counters.perfquery.gz"


def test_a_real_fabric_has_a_few_cables_blamed_and_the_worst_first(mmon, real):
    findings = mmon("check", *real, "--json").json["findings"]
    blamed = [cable["a"]["node"].removeprefix("is-north-7-compute-") for each in findings for cable in each["cables"]]
    saturated = {"27 mlx5_11", "25 mlx5_9", "1 mlx5_3", "7 mlx5_3", "8 mlx5_0", "10 mlx5_0"}
    assert (blamed[0], set(blamed[:6]), len(blamed)) == ("27 mlx5_11", saturated, 14)
    text = mmon("check", *real).out
    assert (text.count("\n") <= 150, "(0xfc6a1c03008a5c00)/27" in text) == (True, True)


def test_an_ignore_that_fits_several_nodes_lists_them(mmon, real):
    outcome = mmon("check", *real, "--ignore", "Quantum-2 Mellanox Technologies/27")
    assert (outcome.status, "fits 8 nodes" in outcome.err, "fc6a1c03008a5c00" in outcome.err) == (2, True, True)


def test_a_healthy_scan_alone_is_an_all_clear_with_its_coverage(mmon, data):
    scan = data / "infiniband/simulated/before/ibqueryerrors.txt"
    assert mmon("check", scan, "--json").json == {"findings": [], "coverage": {"ports": 96, "ports_read": 96}}
    assert mmon("check", scan).out.startswith("Nothing wrong in 96 of 96 ports.")


@pytest.mark.parametrize(
    ("files", "words", "cables"),
    [
        (["only-all"], "at leaf03, on a port that the scan does not name", [None]),
        (["port0"], "at leaf01, at its port 0", []),
        (["reset-t0", "reset-t1"], "5,900 (cleared at 5,000, and 900 since)", [7]),
    ],
)
def test_counts_that_are_easily_misread(mmon, data, shared, files, words, cables):
    scans = [word for name in files for word in ("--with", shared / f"infiniband/traps/{name}.ibqueryerrors")]
    outcome = mmon("check", data / "infiniband/simulated/before/ibnetdiscover.txt", *scans, "--json")
    finding = outcome.json["findings"][0]
    assert (finding["code"], words in finding["text"]) == ("link-errors", True)
    assert [cable["a"]["port"] for cable in finding["cables"]] == cables


def test_a_window_says_when_old_errors_count_as_quiet(mmon, after):
    twice = (*after, "--with", after[2], "--interval", "120", "--json")

    def severity(*more):
        return next(
            each["severity"] for each in mmon("check", *twice, *more).json["findings"] if "node005" in each["text"]
        )

    assert (severity(), severity("--window", "60")) == ("warning", "note")
    assert mmon("check", *after, "--window", "nan").status == 2


def test_hosts_narrow_the_check(mmon, after):
    outcome = mmon("check", *after, "--hosts", "node[004-006]", "--json")
    assert (codes(outcome), outcome.json["coverage"]["ports"]) == (["link-errors"], 6)
    assert "not on the map: node010" in mmon("check", *after, "--hosts", "node[009-011]").out


def test_routes_lost_to_a_swap_are_its_echoes(mmon, data, after):
    before = data / "infiniband/simulated/before"
    outcome = mmon(
        "check", after[0], "--with", before / "dump_fts.txt", "--baseline", before / "ibnetdiscover.txt", "--json"
    )
    assert codes(outcome) == ["host-missing", "link-missing", "cables-swapped", "link-degraded", "link-degraded"]
    swap = outcome.json["findings"][2]
    assert (swap["severity"], [echo["code"] for echo in swap["echoes"]]) == ("error", ["route-lost"] * 2)


def test_a_machines_own_adapters_are_not_compared_with_a_baseline(mmon, data):
    folder = data / "infiniband"
    baseline = folder / "simulated/before/ibnetdiscover.txt"
    outcome = mmon("check", "hca", "--sysfs", folder / "odd/sysfs-fraction", "--baseline", baseline, "--json")
    assert "switch-missing" not in codes(outcome)


def test_a_kept_dump_with_a_log_of_rises_gives_the_verdict_that_it_gave(mmon, data):
    """A generated fabric: a leaf died, a cable flapped, one counts errors, one has a stray, and a host restarted."""
    dump = data / "formats/rises-1.mmondump"
    found = codes(mmon("check", dump, "--json"))
    assert found[:5] == ["switch-missing", "link-flap", "link-errors", "link-errors", "host-restarted"]
    assert "stopped at" in mmon("check", dump).out
    assert "stopped at" not in mmon("check", dump, "--window", "3600").out


def test_the_real_fabrics_verdict_fits_150_lines_of_a_narrow_terminal(mmon, shared, monkeypatch):
    monkeypatch.setenv("COLUMNS", "80")
    real = shared / "infiniband/real"
    files = (real / "ibdiagnet2-ndr/ibdiagnet2.ibnetdiscover.gz", "--with", real / "ndr-counters.perfquery.gz")
    for source in files, (real / "ibdiagnet2-ndr",):
        lines = mmon("check", *source).out.splitlines()
        assert lines.count("error: link-errors") == 6
        assert len(lines) <= 150


def test_a_headline_names_only_the_hosts_end_of_a_cable_with_long_names(mmon, shared):
    findings = json.loads(mmon("check", shared / "infiniband/real/ibdiagnet2-ndr", "--json").out)["findings"]
    assert findings[0]["headline"] == "Saturated errors: is-north-7-compute-27 mlx5_11/1"
    assert "0xfc6a1c03008a5c00" in findings[0]["text"]
    assert max(len(finding["headline"]) for finding in findings) <= 70


def test_counters_of_traffic_alone_are_not_called_free_of_errors(mmon, data):
    outcome = mmon("check", data / "infiniband/simulated/after/ibqueryerrors-counters.txt")
    assert outcome.out.startswith("No errors could be checked.")
