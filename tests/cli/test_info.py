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
