"""What each dial shows: a bandwidth, a total, and their history."""

from dataclasses import dataclass

from mmon.model.focus import Focus
from mmon.model.history import History
from mmon.model.ports import RECEIVED, SENT, WORD_BYTES
from mmon.model.reading import Reading, State
from mmon.model.variables import INTERFACES


@dataclass(frozen=True)
class Gauge:
    """Rates are in `unit`s per second, and the total is in bytes."""

    title: str
    unit: str
    state: State
    rate: float | None
    total: int | None
    capacity: float | None
    past: tuple[tuple[float, float | None], ...]
    """Each sample's time and rate."""
    undercounted: bool = False
    """Whether the total may have missed whole wraps of the counter, or has stopped with it."""


def gauges_of(history: History, focus: Focus) -> list[Gauge]:
    latest = history.latest
    if latest and latest.counters is not None:
        return [_mcp_gauge(history, title, name, latest.link_rate) for title, name, _ in INTERFACES]
    if not focus.ends:
        return []
    sums, traffic = history.ports.summed(focus.ends), history.ports.traffic(focus.ends)
    # InfiniBand is sold and spoken of in bits.
    capacity = focus.capacity and 8 * focus.capacity
    gauges = []
    for column, (title, name) in enumerate((("Send", SENT), ("Receive", RECEIVED))):
        reading = sums.get(name, Reading())
        rate = None if reading.rate is None else 8 * WORD_BYTES * reading.rate
        total = None if reading.total is None else WORD_BYTES * reading.total
        past = tuple((time, None if (both := rates[column]) is None else 8 * both) for time, *rates in traffic)
        gauges.append(Gauge(title, "b", reading.state, rate, total, capacity, past, reading.state == "saturated"))
    return gauges


def _mcp_gauge(history: History, title: str, name: str, capacity: float | None) -> Gauge:
    reading = history.counter(name)
    past = tuple((time, readings.get(name, Reading()).rate) for time, readings in history.samples)
    return Gauge(title, "B", reading.state, reading.rate, reading.total, capacity, past, name in history.undercounted)
