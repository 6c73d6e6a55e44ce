import subprocess
import sys

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from mmon.model.counters.port_history import PortHistory
from mmon.model.counters.ports import PortCounters
from mmon.model.fabric import End
from mmon.model.snapshot import Snapshot

A, B, SENT = End("a", 1), End("a", 2), "PortXmitData"


def snapshot(time, values, stale=False):
    cells = [[value] for value in values.values()]
    array = np.array([[value or 0] for (value,) in cells], np.uint64)
    ports = PortCounters(tuple(values), (SENT,), array, np.not_equal(cells, None), array == 2**32 - 1, {"a": "a"})
    return Snapshot(time, port_counters=ports, stale=frozenset({"ports"} if stale else ()))


def after(*snapshots):
    history = PortHistory()
    for each in snapshots:
        history.add(each)
    return history


def test_one_sample_has_no_rate():
    assert after(snapshot(0, {A: 7})).reading(A, SENT) == ("first", 7, None, None, 7)


def test_rates_are_exact_near_the_top_of_64_bits():
    assert after(snapshot(0, {A: 2**64 - 12}), snapshot(2, {A: 2**64 - 2})).reading(A, SENT).rate == 5


def test_a_fall_is_a_reset_and_the_total_carries_on():
    samples = [snapshot(0, {A: 100}), snapshot(1, {A: 3}), snapshot(2, {A: 5})]
    assert after(*samples[:2]).reading(A, SENT) == ("reset", 3, None, None, 103)
    assert after(*samples).reading(A, SENT) == ("ok", 5, 2, 2, 105)


def test_reaching_the_ceiling_gives_no_rate():
    history = after(snapshot(0, {A: 5, B: 5}), snapshot(1, {A: 2**32 - 1, B: 9}))
    assert history.summed([A, B])[SENT][:4] == ("saturated", 2**32 + 8, None, None)
    assert history.traffic([A, B])[-1] == (1, None, None)
    assert history.traffic([B])[-1] == (1, 16, None)


def test_a_stale_sample_does_not_shorten_the_next_interval():
    samples = [snapshot(0, {A: 0}), snapshot(9, {A: 0}, stale=True), snapshot(10, {A: 50})]
    assert after(*samples[:2]).reading(A, SENT).state == "stale"
    assert after(*samples).reading(A, SENT).rate == 5


def test_a_port_that_missed_a_scan_is_stale_and_then_has_no_false_rate():
    samples = [snapshot(0, {A: 4, B: 0}), snapshot(1, {A: None, B: 1}), snapshot(2, {A: 104, B: 2})]
    assert after(*samples[:2]).reading(A, SENT) == ("stale", 4, None, None, 4)
    assert after(*samples).reading(A, SENT) == ("ok", 104, 100, None, 104)


def test_ports_can_come_go_and_change_order():
    history = after(snapshot(0, {A: 1}), snapshot(1, {B: 7, A: 3}))
    assert (history.reading(A, SENT).rise, history.reading(B, SENT).state, history.ends_of("a")) == (2, "first", [A, B])
    history.add(snapshot(2, {B: 8}))
    assert (history.reading(A, SENT).state, history.reading(B, SENT).rise) == ("unknown", 1)


def test_only_recent_traffic_is_kept():
    points = after(*(snapshot(time, {A: time}) for time in range(700))).traffic([A])
    assert (len(points), points[-1]) == (600, (699, 4, None))


@given(st.lists(st.integers(0, 1000), min_size=1, max_size=12))
def test_the_total_is_the_first_value_and_every_rise(values):
    rises = [new - old if new >= old else new for old, new in zip([0, *values], values, strict=False)]
    assert after(*(snapshot(time, {A: value}) for time, value in enumerate(values))).reading(A, SENT).total == sum(
        rises
    )


def test_a_map_opens_without_numpy():
    code = "import sys, mmon.model.counters.history, mmon.sources.infiniband.files; sys.exit('numpy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


def test_a_sum_may_pass_64_bits():
    history = after(snapshot(0, {A: 2**64 - 2, B: 2**64 - 3}))
    assert history.summed([A, B, End("unknown", 1)])[SENT].value == 2**65 - 5
