import pytest


@pytest.fixture
def ring(data):
    return data / "myrinet" / "ring.map", "--with", data / "myrinet" / "clockwise.routes"


def test_hops_have_ports_deltas_and_route_bytes_both_ways(mmon, ring):
    outcome = mmon("route", *ring, "ash", "oak")
    rows = [line.split() for line in outcome.out.split("\n")]
    assert outcome.status == 0
    assert rows[2:6] == [
        ["ash", "0"],
        ["north", "0", "6", "+6", "0x86", "rack", "1"],
        ["east", "7", "1", "-6", "0xba", "rack", "2"],
        ["oak", "0"],
    ]
    assert "Back, oak to ash: 4 switches, from a file" in outcome.out


def test_json_lists_the_switches_crossed(mmon, ring):
    result = mmon("route", *ring, "0060dd7f0a01", "oak", "--json").json
    assert (result["complete"], result["origin"]) == (True, "file")
    assert [(hop["node"], hop["in"], hop["out"]) for hop in result["hops"]] == [("north", 0, 6), ("east", 7, 1)]


def test_a_lost_route_goes_as_far_as_it_can_and_exits_1(mmon, data, ring):
    outcome = mmon("route", data / "myrinet" / "ring-cut.map", *ring[1:], "box", "oak", "--json")
    assert (outcome.status, outcome.json["complete"]) == (1, False)
    assert [hop["node"] for hop in outcome.json["hops"]] == ["west", "north"]


def test_an_mcp_gives_its_own_route_and_the_way_back_is_said_to_be_computed(mmon):
    out = mmon("route", "demo", "--fabric", "clos:16", "h0", "h9").out
    assert "h0 to h9: 3 switches, from the MCP's memory" in out
    assert "h9 to h0: 3 switches, computed by mmon" in out


def test_a_route_file_takes_the_place_of_a_dumps_own_routes_and_is_dumped_with_it(mmon, data, ring, tmp_path):
    assert mmon("dump", data / "formats" / "board-1.mmondump", *ring[1:], "-o", tmp_path / "again").status == 0
    result = mmon("route", tmp_path / "again", "oak", "ash", "--json").json
    assert (result["origin"], len(result["hops"])) == ("file", 4)


def test_wrong_arguments_say_what_to_do(mmon, ring):
    assert "add `--with" in mmon("route", ring[2], "ash", "oak").err
    assert "is not a GM route file" in mmon("route", ring[0], "--with", ring[0], "ash", "oak").err
    assert mmon("route", *ring, "ash", "nobody").status == 2


def test_the_way_back_from_a_board_is_its_route_retraced(mmon):
    route = mmon("route", "demo", "alder", "yew", "--json").json
    assert (route["origin"], route["back"]["origin"], len(route["hops"])) == ("mcp", "computed", 3)
    retraced = [(hop["node"], -hop["delta"]) for hop in reversed(route["hops"])]
    assert [(hop["node"], hop["delta"]) for hop in route["back"]["hops"]] == retraced
