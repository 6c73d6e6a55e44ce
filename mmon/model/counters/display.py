"""Counters as rows of words and as gauges, the same for the window and the terminal."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from itertools import chain, groupby
from typing import NamedTuple

from mmon.model.counters.history import History
from mmon.model.counters.mcp import INTERFACES, VARIABLES
from mmon.model.counters.ports import DATA_COUNTERS, PORT_COUNTER, RECEIVED, SENT, WORD_BYTES
from mmon.model.counters.reading import Reading, ReadingState
from mmon.model.fabric import End, Fabric
from mmon.model.overlay import Selection
from mmon.text import counted, per_second, scaled

NO_RATE: dict[ReadingState, tuple[str, str]] = {
    "unknown": ("", "The source does not have this counter."),
    "first": ("–", "One sample alone gives no rate."),
    "reset": ("reset", "The counter started again from 0, so this sample gives no rate."),
    "saturated": ("saturated", "The counter has stopped at its maximum, so its rate is unknown."),
    "ambiguous": ("unsure", "The period is too long to tell how often the counter wrapped. Shorten it."),
    "stale": ("stale", "The source did not answer. This is the last value that it gave."),
}
"""For each state with no rate: the word that stands in its place, and the reason."""
_MCP_DAMAGE = ("Freses", "NetReceiveBadCrcs")
_PORT_ORDER = {
    counter.name: (("traffic", "damage", "congestion", "detail").index(counter.meaning) + 1, index)
    for index, counter in enumerate(PORT_COUNTER.values())
}


class CounterRow(NamedTuple):
    name: str
    title: str
    value: str
    rate: str
    reason: str = ""
    """Why there is no value or no rate."""
    alarming: bool = False
    """It shows damage."""


def _row(name: str, title: str, reading: Reading, value: str, rate: str, alarming: bool = False) -> CounterRow:
    word, reason = NO_RATE.get(reading.state, (rate, ""))
    return CounterRow(name, title, "?" if reading.value is None else value, word, reason, alarming)


def mcp_rows(history: History) -> list[tuple[str, list[CounterRow]]]:
    """Return a row for each of the MCP's counters, by group."""
    groups = []
    for group, variables in groupby(VARIABLES, lambda variable: variable.group):
        rows = []
        for variable in variables:
            reading = history.counter(variable.name)
            rate, rising_damage = "", bool(reading.rise) and variable.name in _MCP_DAMAGE
            if reading.rate is not None:
                rate = scaled(reading.rate, "B/s") if variable.kind == "bytes" else per_second(reading.rate)
            row = _row(variable.name, variable.title, reading, f"{reading.value or 0:,}", rate, rising_damage)
            rows.append(row._replace(reason=f"The image has no {variable.name}.") if reading.value is None else row)
        groups.append((group, rows))
    return groups


def port_row(name: str, reading: Reading) -> CounterRow:
    counter, count = PORT_COUNTER.get(name), reading.value or 0
    if name in DATA_COUNTERS:
        value, rate = scaled(count * WORD_BYTES, "B"), scaled((reading.rate or 0) * WORD_BYTES * 8, "b/s")
    else:
        value, rate = f"{count:,}", per_second(reading.rate or 0)
    alarming = bool(count and counter and counter.meaning == "damage" and name != "LinkDownedCounter")
    return _row(name, name, reading, value, "–" if reading.rate is None else rate, alarming)


def port_rows(history: History, ends: Iterable[End]) -> list[CounterRow]:
    """Return the sums over these ports: damage that has been counted first, then traffic, then the rest."""
    rows = [port_row(name, reading) for name, reading in history.ports.summed(ends).items()]
    return sorted(rows, key=lambda row: (not row.alarming, _PORT_ORDER.get(row.name, (9, 0))))


_ENDS_APART = 4
# More ports than this get only the sum of their counters. Their traffic and far ends are found port by port on the GUI
# thread, with every sample, and a selection on a map is drawn in the same frame.
_MOST_ENDS, _MOST_SELECTED_ENDS = 1000, 200


@dataclass(frozen=True)
class Focus:
    title: str = ""
    ends: tuple[End, ...] = ()
    """The ports whose traffic is meant. For a link it is one end, since the other sees the same bytes."""
    groups: tuple[tuple[str, tuple[End, ...]], ...] = ()
    """Titled sets of ports to show counters for: each end of a link, or a whole switch."""
    capacity: float | None = None
    """Bytes per second each way; None if any rate is unknown."""
    refusal: str = ""
    """Why there are no `ends`, though the selection has counters."""
    far_ends: tuple[End, ...] = ()
    """The other ends of its cables. A cable's errors are counted by whichever end receives."""


def focus_groups(history: History, focus: Focus) -> list[tuple[str, list[CounterRow]]]:
    """Return the titled rows for a selection. If the far ends of its cables have errors, the total comes first."""
    groups = [(title, port_rows(history, ends)) for title, ends in focus.groups]
    if any(row.alarming for row in port_rows(history, focus.far_ends)):
        total = [row for row in port_rows(history, (*focus.ends, *focus.far_ends)) if row.alarming]
        groups.insert(0, ("Errors, with the far ends of its cables", total))
    return [(title, rows) for title, rows in groups if rows]


def focus_on(history: History, place: Selection, labels: Mapping[str, str]) -> Focus:
    """Return the ports to show for a selection: with none, those of the scanning host, or else all."""
    counters, fabric = history.ports.latest, history.latest.fabric if history.latest else None
    if counters is None:
        return Focus()

    def name(node: str) -> str:
        known = fabric.by_id.get(node) if fabric else None
        return labels.get(node) or (known.title if known else counters.titles.get(node) or node)

    def port_title(end: End) -> str:
        known = fabric.by_id.get(end.node) if fabric else None
        return f"{name(end.node)}/{known.port_title(end.port) if known else end.port}"

    def apart(ends: tuple[End, ...]) -> tuple[tuple[str, tuple[End, ...]], ...]:
        if len(ends) > _ENDS_APART:
            return ((f"Sum of {counted(len(ends), 'port')}", ends),)
        return tuple((port_title(end), (end,)) for end in ends)

    if place.links:
        groups = apart(place.links[0])
        near = place.links[0][:1]
        return Focus(f"{groups[0][0]} to {groups[1][0]}", near, groups, _capacity(fabric, near))
    nodes = place.nodes or ((fabric.own,) if fabric and fabric.own and history.ports.ends_of(fabric.own) else ())
    by_node = history.ports.frame.layout.ends_by_node if nodes and history.ports.frame else {}
    ends = tuple(chain.from_iterable(filter(None, map(by_node.get, nodes)))) if nodes else counters.ends
    title = "All ports" if not nodes else name(nodes[0]) if len(nodes) == 1 else counted(len(nodes), "node")
    if len(ends) > (_MOST_SELECTED_ENDS if nodes and fabric else _MOST_ENDS):
        advice = "Select a host, switch or link on the map." if fabric else "`mmon counters` lists each of them."
        refusal = f"{len(ends):,} ports are too many to follow over time. {advice}"
        return Focus(title, groups=apart(ends), refusal=refusal)
    ends = tuple(end for node in nodes for end in history.ports.ends_of(node)) if nodes else ends
    far_ends = {fabric.link_at[end].other(end) for end in ends if end in fabric.link_at} if fabric else set()
    return Focus(title, ends, apart(ends), _capacity(fabric, ends), far_ends=tuple(sorted(far_ends.difference(ends))))


def _capacity(fabric: Fabric | None, ends: tuple[End, ...]) -> float | None:
    links = [fabric.link_at[end] for end in ends if end in fabric.link_at] if fabric else []
    rates = [link.rate.bits for link in links if link.rate and link.rate.bits]
    return sum(rates) / 8 if rates and len(rates) == len(links) else None


@dataclass(frozen=True)
class Gauge:
    """Rates are in `unit`s per second, and the total is in bytes."""

    title: str
    unit: str
    state: ReadingState
    rate: float | None
    total: int | None
    capacity: float | None
    past: tuple[tuple[float, float | None], ...]
    """Each sample's time and rate."""
    undercounted: bool = False
    """Whether the total may have missed whole wraps of the counter, or has stopped with it."""


def gauges_of(history: History, focus: Focus) -> list[Gauge]:
    latest = history.latest
    if latest and latest.mcp_counters is not None:
        return [_mcp_gauge(history, title, name, latest.link_rate) for title, name in INTERFACES]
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
