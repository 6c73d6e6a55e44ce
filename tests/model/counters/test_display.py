from mmon.model.counters.display import focus_groups, focus_on
from mmon.model.overlay import Selection
from tests.checks.watched_fabric import SYMBOLS, Watched


def test_a_selections_error_total_includes_the_far_ends_of_its_cables():
    net = Watched()
    net.add("leaf0", 1, SYMBOLS, 5)
    net.add("spine0", 1, SYMBOLS, 500)
    net.add("spine0", 2, SYMBOLS, 9000)
    history = net.sample(0).history
    (_, total), (_, own) = focus_groups(history, focus_on(history, Selection(("leaf0",)), {}))
    assert [(row.title, row.value) for row in (*total, own[0])] == [(SYMBOLS, "505"), (SYMBOLS, "5")]


def test_many_selected_ports_are_added_up():
    net = Watched(groups=4, hosts=16)
    net.add("leaf0", 1, SYMBOLS, 5)
    net.add("leaf15", 20, SYMBOLS, 60_000)
    net.add("spine0", 1, SYMBOLS, 500)
    history, leaves = net.sample(0).history, Selection(tuple(f"leaf{number}" for number in range(16)))
    ((title, rows),) = focus_groups(history, focus_on(history, leaves, {}))
    assert (title, rows[0].title, rows[0].value) == ("Sum of 320 ports", SYMBOLS, "60,005")
