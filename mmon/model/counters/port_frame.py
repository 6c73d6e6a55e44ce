"""The readings of every port at one moment, as arrays, and the step from one moment to the next."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import repeat

import numpy as np
from numpy.typing import NDArray

from mmon.model.counters.ports import DATA_COUNTERS, WORD_BYTES, PortCounters
from mmon.model.counters.reading import Reading, ReadingState
from mmon.model.fabric import End
from mmon.model.snapshot import Snapshot

# RESUMED is a counter read again after a gap: its rise is known, but not the time that the rise took.
UNKNOWN, STALE, FIRST, RESET, SATURATED, RESUMED, OK = range(7)
_STATES: tuple[ReadingState, ...] = ("unknown", "stale", "first", "reset", "saturated", "ok", "ok")
_BY_DOUBT = (SATURATED, STALE, RESET, FIRST, RESUMED, OK)


@dataclass(frozen=True, eq=False)
class PortIndex:
    """Rows and columns are only ever added, so a port keeps its row for as long as mmon runs."""

    ends: tuple[End, ...] = ()
    names: tuple[str, ...] = ()
    rows: Mapping[End, int] = field(default_factory=dict)

    @cached_property
    def columns(self) -> Mapping[str, int]:
        return {name: column for column, name in enumerate(self.names)}

    @cached_property
    def ends_by_node(self) -> Mapping[str, list[End]]:
        found: dict[str, list[End]] = {}
        for end in self.ends:
            found.setdefault(end.node, []).append(end)
        return found

    def holding(self, sample: PortCounters) -> "PortIndex":
        ends = self.ends + tuple(end for end in sample.ends if end not in self.rows)
        names = self.names + tuple(name for name in sample.names if name not in self.names)
        if (len(ends), len(names)) == (len(self.ends), len(self.names)):
            return self
        return PortIndex(ends, names, {end: row for row, end in enumerate(ends)})


@dataclass(frozen=True, eq=False)
class PortFrame:
    """Never changed once made, so one thread can read it while another makes the next."""

    layout: PortIndex
    sample: PortCounters
    placed: NDArray[np.intp]
    """The row of each of the sample's ends."""
    time: float
    seconds: float
    """Since the sample before; 0 where that is not known."""
    state: NDArray[np.uint8]
    stuck: NDArray[np.bool_]
    """Saturated when last read, though it may be stale since."""
    value: NDArray[np.uint64]
    rise: NDArray[np.uint64]
    base: NDArray[np.uint64]
    """The value when first seen, or 0 after a reset. What lies above it came while mmon was watching."""
    lost: NDArray[np.uint64]
    """What resets have taken away."""
    clock: float | None = None
    """The snapshot's steady clock."""

    def reading(self, end: End, name: str) -> Reading:
        row, column = self.layout.rows.get(end), self.layout.columns.get(name)
        if row is None or column is None or (state := int(self.state[row, column])) == UNKNOWN:
            return Reading()
        value = int(self.value[row, column])
        rise = int(self.rise[row, column]) if state >= RESUMED else None
        rate = rise / self.seconds if rise is not None and state == OK and self.seconds > 0 else None
        return Reading(_STATES[state], value, rise, rate, value + int(self.lost[row, column]))

    def summed(self, ends: Sequence[End]) -> dict[str, Reading]:
        """Return each counter, added over those of the ports that have it. It is as doubtful as its worst part."""
        rows = self.placed
        if ends is not self.sample.ends:
            rows = np.fromiter(map(self.layout.rows.get, ends, repeat(-1)), np.intp, len(ends))
            rows = rows[rows >= 0]
        states = self.state.take(rows, axis=0)
        known = states != UNKNOWN
        met = np.bitwise_or.reduce(np.left_shift(np.uint8(1), states), axis=0).tolist()
        values, rises, lost = (_sums(cells.take(rows, axis=0), known) for cells in (self.value, self.rise, self.lost))
        sums = {}
        for name, bits, value, rise, gone in zip(self.layout.names, met, values, rises, lost, strict=True):
            state = next((state for state in _BY_DOUBT if bits >> state & 1), UNKNOWN)
            rate = rise / self.seconds if state == OK and self.seconds > 0 else None
            reading = Reading(_STATES[state], value, rise if state >= RESUMED else None, rate, value + gone)
            sums[name] = Reading() if state == UNKNOWN else reading
        return sums

    def values_and_rates(self) -> tuple[list[list[int | None]], list[list[float | None]]]:
        """Return what `reading` gives for each row and column, in a fraction of the time."""
        values, rates = self.value.astype(object), np.full(self.state.shape, None)
        values[self.state == UNKNOWN] = None
        if self.seconds > 0:
            timed = self.state == OK
            rates[timed] = self.rise[timed] / self.seconds
        return values.tolist(), rates.tolist()

    def traffic(self) -> NDArray[np.float64]:
        """Bytes per second sent and received, a row per port; NaN where unknown."""
        rates = np.full((len(self.layout.ends), 2), np.nan)
        for way, name in enumerate(DATA_COUNTERS):
            column = self.layout.columns.get(name)
            if column is not None and self.seconds > 0:
                timed = self.state[:, column] == OK
                rates[timed, way] = self.rise[timed, column] * (WORD_BYTES / self.seconds)
        return rates

    def traffic_rows(self, ends: Iterable[End]) -> NDArray[np.intp]:
        """Return the rows of those of these ports that have a data counter."""
        known = (end for end in ends if any(self.reading(end, name).value is not None for name in DATA_COUNTERS))
        return np.array([self.layout.rows[end] for end in known], np.intp)

    def gone_stale(self) -> "PortFrame":
        return replace(self, state=np.minimum(self.state, STALE))


def _sums(cells: NDArray[np.uint64], known: NDArray[np.bool_]) -> list[int]:
    """Return the sum of each column's known cells, which may pass 64 bits. `cells` is overwritten."""
    cells *= known
    if int(cells.max(initial=0)) * len(cells) < 1 << 64:
        return list(cells.sum(axis=0).tolist())
    high, low = (cells >> np.uint64(32)).sum(axis=0).tolist(), cells.astype(np.uint32).sum(axis=0).tolist()
    return [(upper << 32) + lower for upper, lower in zip(high, low, strict=True)]


def next_frame(before: PortFrame | None, sample: PortCounters, time: float, clock: float | None = None) -> PortFrame:
    if before and before.sample.names == sample.names and before.sample.ends == sample.ends:
        layout, placed = before.layout, before.placed
    else:
        layout = (before.layout if before else PortIndex()).holding(sample)
        placed = np.fromiter(map(layout.rows.__getitem__, sample.ends), np.intp, len(sample.ends))
    shape = (len(layout.ends), len(layout.names))
    columns = np.array([layout.columns[name] for name in sample.names], np.intp)
    in_place = np.array_equal(columns, np.arange(shape[1])) and np.array_equal(placed, np.arange(shape[0]))

    def spread(cells: NDArray[np.generic]) -> np.ndarray:
        if in_place:
            return cells
        whole = np.zeros(shape, cells.dtype)
        whole[np.ix_(placed, columns)] = cells
        return whole

    def carried(cells: NDArray[np.generic] | None) -> np.ndarray:
        if cells is None:
            return np.zeros(shape, np.uint64)
        return cells if cells.shape == shape else np.pad(cells, [(0, shape[i] - cells.shape[i]) for i in (0, 1)])

    new, known = spread(sample.values), spread(sample.known)
    old_state, old, base, lost = map(
        carried, (before.state, before.value, before.base, before.lost) if before else [None] * 4
    )
    seen = old_state != UNKNOWN
    # A port that has left the scan keeps its last value here, so that a clearing while it was away is seen.
    first, fell = known & ~seen, known & (new < old)
    state = np.where(old_state > STALE, np.uint8(OK), np.uint8(RESUMED))
    state[first] = FIRST
    state[fell] = RESET
    stuck = spread(sample.saturated)
    state[stuck] = SATURATED
    np.copyto(state, seen, where=~known)
    absent = np.ones(shape[0], np.bool_)
    absent[placed] = False
    state[absent] = UNKNOWN
    if before:
        stuck = stuck | (carried(before.stuck) & (state == STALE))
    if first.any():
        base = np.where(first, new, base)
    if fell.any():
        base, lost = np.where(fell, np.uint64(0), base), lost + old * fell
    value = new if known.all() else np.where(known, new, old)
    seconds = (
        max(Snapshot(time, clock=clock).seconds_since(Snapshot(before.time, clock=before.clock)), 0.0)
        if before
        else 0.0
    )
    return PortFrame(layout, sample, placed, time, seconds, state, stuck, value, value - old, base, lost, clock)
