def test_an_image_tells_its_symbols(mmon, data):
    result = mmon("info", data / "lanai/stripped.coff", "--json").json
    assert (result["kind"], result["symbols"]) == ("mcp", 0)


def test_adapters_of_one_machine_count_as_one_host(mmon, data):
    result = mmon("info", data / "infiniband/odd/multi-rail.ibnd", "--json").json
    assert [result[key] for key in ("kind", "switches", "host_adapters", "hosts", "links")] == ["map", 2, 3, 2, 4]


def test_a_trace_tells_its_ranks(mmon, data):
    result = mmon("info", data / "logs/clog2/ring4.clog2", "--json").json
    assert (result["kind"], result["ranks"]) == ("trace", 4)
    assert result.keys() >= {"format", "messages", "bytes"}


def test_a_dangling_peer_is_reported_and_only_its_link_is_counted(mmon, data, tmp_path):
    text = (data / "infiniband/odd/multi-rail.ibnd").read_text()
    (tmp_path / "cut").write_text(text[: text.rindex("caguid")])
    mmon("map", tmp_path / "cut", "-o", tmp_path / "saved.mmonmap")
    for file in (tmp_path / "cut", tmp_path / "saved.mmonmap"):
        info, listed = mmon("info", file, "--json"), mmon("map", file, "--json").json
        assert (info.json["host_adapters"], info.json["links"], "never described" in info.err) == (2, 4, True)
        assert (len(listed["nodes"]), len(listed["undescribed"]), len(listed["links"])) == (4, 1, 4)


def test_an_empty_file_is_not_taken_for_a_log(mmon, tmp_path):
    (tmp_path / "mcp.dat").touch()
    outcome = mmon("info", tmp_path / "mcp.dat")
    assert (outcome.status, "mcp.dat: is empty" in outcome.err) == (2, True)
