def test_a_variable_that_the_image_lacks_is_null_and_a_question_mark(mmon, data):
    assert mmon("counters", data / "lanai/vars.dat", "--json").json["counters"]["Freses"] is None
    assert ["FRESes", "?"] in [line.split() for line in mmon("counters", data / "lanai/vars.dat").out.splitlines()]


def test_myricom_tools_image_has_every_counter_and_they_move(mmon, data):
    result = mmon("counters", data / "lanai/mcp.dat", "--json").json
    assert None not in result["counters"].values()
    assert 0 < result["rates"]["NetSendBytes"] <= 160e6


def test_a_long_interval_says_that_wraps_cannot_be_counted(mmon):
    assert "too long to tell how often" in mmon("counters", "demo", "--interval", "60").err


def test_data_counters_are_words(mmon, data):
    folder = data / "infiniband/odd/words"
    assert (
        "8 Gb/s" in mmon("counters", folder / "t0.perfquery", "--with", folder / "t10.perfquery", "--interval", 10).out
    )


def test_a_saturated_counter_has_no_rate(mmon, data):
    folder = data / "infiniband/odd/saturated"
    words = ("counters", folder / "t0.perfquery", "--with", folder / "t10.perfquery", "--interval", 10)
    (port,) = mmon(*words, "--json").json["ports"]
    assert (port["port"], port["counters"]["LinkDownedCounter"], len(port["saturated"])) == (3, 255, 3)
    assert set(port["rates"].values()) == {None}


def test_a_map_has_no_counters(mmon, data):
    outcome = mmon("counters", data / "infiniband/odd/multi-rail.ibnd")
    assert (outcome.status, "holds no counters" in outcome.err) == (2, True)


def test_without_an_interval_a_rise_is_shown_and_the_option_is_named(mmon, data):
    before, after = (data / "infiniband/simulated" / name for name in ("before", "after"))
    files = ("--with", before / "ibqueryerrors.txt", "--with", after / "ibqueryerrors.txt")
    outcome = mmon("counters", after / "ibnetdiscover.txt", *files)
    assert ("PortRcvErrors 42 (up 42)" in outcome.out, "--interval" in outcome.err) == (True, True)
    ports = mmon("counters", after / "ibnetdiscover.txt", *files, "--interval", 2, "--json").json["ports"]
    (port,) = (port for port in ports if port["node"] == "node005 mlx5_0")
    assert (port["counters"]["PortRcvErrors"], port["rates"]["PortRcvErrors"]) == (42, 21)


def test_errors_that_were_not_read_are_not_shown_as_none(mmon, data):
    folder = data / "infiniband/simulated/before"
    words = ("counters", folder / "ibnetdiscover.txt", "--with", folder / "ibqueryerrors-counters.txt")
    assert mmon(*words).out.splitlines()[1].endswith("?")
    assert "?" not in mmon(*words, "--with", folder / "ibqueryerrors.txt").out
