def test_written_routes_pass_the_check(mmon, tmp_path):
    fabric, routes = tmp_path / "clos.map", tmp_path / "clos.routes"
    mmon("map", "demo", "--fabric", "clos:256", "-o", fabric)
    assert mmon("routes", fabric, "-o", routes, "--json").json["pairs"] == 256 * 255
    assert routes.stat().st_size > 1 << 20, "large enough to be read in several blocks"
    assert mmon("info", routes, "--json").json["routes"] == 256 * 256
    assert mmon("check", fabric, "--with", routes, "--json").json["findings"] == []


def test_a_network_in_pieces_gets_the_routes_that_exist_and_exit_1(mmon, tmp_path):
    (tmp_path / "m").write_text('h - "a" 1 0 h - "b" 0 s - "s" 1 2 h - "c" 0')
    outcome = mmon("routes", tmp_path / "m", "-o", tmp_path / "r")
    assert (outcome.status, "4 pairs have no route; c is cut off" in outcome.err) == (1, True)
    assert (tmp_path / "r").read_text() == '3 1\n"a" (2 2)\n"a" \n"b" \n"b" (2 2)\n"b" \n"a" \n"c" (1 2)\n"c" 0\n'
