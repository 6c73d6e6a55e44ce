"""Counters as rows of words, the same for the window and the terminal."""

from collections.abc import Iterable
from itertools import groupby
from typing import NamedTuple

from mmon.model.fabric import End
from mmon.model.history import History
from mmon.model.ports import DATA_COUNTERS, PORT_COUNTER, WORD_BYTES
from mmon.model.reading import Reading, State
from mmon.model.units import per_second, scaled
from mmon.model.variables import VARIABLES

NO_RATE: dict[State, tuple[str, str]] = {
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


class Row(NamedTuple):
    name: str
    title: str
    value: str
    rate: str
    reason: str = ""
    """Why there is no value or no rate."""
    alarming: bool = False
    """It shows damage."""


def _row(name: str, title: str, reading: Reading, value: str, rate: str, alarming: bool = False) -> Row:
    word, reason = NO_RATE.get(reading.state, (rate, ""))
    return Row(name, title, "?" if reading.value is None else value, word, reason, alarming)


def mcp_rows(history: History) -> list[tuple[str, list[Row]]]:
    """By group."""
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


def port_row(name: str, reading: Reading) -> Row:
    counter, count = PORT_COUNTER.get(name), reading.value or 0
    if name in DATA_COUNTERS:
        value, rate = scaled(count * WORD_BYTES, "B"), scaled((reading.rate or 0) * WORD_BYTES * 8, "b/s")
    else:
        value, rate = f"{count:,}", per_second(reading.rate or 0)
    alarming = bool(count and counter and counter.meaning == "damage")
    return _row(
        name, counter.title if counter else name, reading, value, "–" if reading.rate is None else rate, alarming
    )


def port_rows(history: History, ends: Iterable[End]) -> list[Row]:
    """The sums over these ports: damage that has been counted first, then traffic, then the rest."""
    rows = [port_row(name, reading) for name, reading in history.ports.summed(ends).items()]
    return sorted(rows, key=lambda row: (not row.alarming, _PORT_ORDER.get(row.name, (9, 0))))
