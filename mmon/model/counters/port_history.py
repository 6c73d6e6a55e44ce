"""Turns samples of port counters into rates and totals, from a baseline of our own."""

import math
from collections.abc import Iterable
from dataclasses import replace
from typing import TYPE_CHECKING

from mmon.model.counters.ports import PortCounters
from mmon.model.counters.reading import Reading
from mmon.model.fabric import End
from mmon.model.snapshot import Snapshot

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

    from mmon.model.counters.port_frame import PortFrame
    from mmon.model.counters.rises import Rises

DEFAULT_WINDOW = 600.0
"""For how many seconds a rise counts as recent, unless the user says otherwise."""
_TRAFFIC_SAMPLES = 600
_TRAFFIC_BYTES = 48 << 20


class PortHistory:
    """The readings of port counters. One stops at its maximum and never wraps, so a fall is a reset."""

    def __init__(self) -> None:
        self.frame: PortFrame | None = None
        """Every reading at once, for work on whole arrays."""
        self.last_good: PortFrame | None = None
        self.rises: Rises | None = None
        """When the error counters rose. None only where there is no `frame`."""
        self._traffic: tuple[tuple[float, NDArray[np.float64] | None], ...] = ()

    @property
    def latest(self) -> PortCounters | None:
        return self.frame.sample if self.frame else None

    def add(self, snapshot: Snapshot, window: float = DEFAULT_WINDOW) -> None:
        if snapshot.port_counters is None:
            return
        from mmon.model.counters.port_frame import next_frame
        from mmon.model.counters.rises import first_rises, next_rises

        before, sample = self.last_good, snapshot.port_counters
        if "ports" in snapshot.stale:
            frame = (before or next_frame(None, sample, snapshot.time, snapshot.clock)).gone_stale()
            self.rises, rates = self.rises if before else first_rises(frame), None
        else:
            frame = self.last_good = next_frame(before, sample, snapshot.time, snapshot.clock)
            self.rises = next_rises(self.rises, before, frame, window) if before and self.rises else first_rises(frame)
            rates = frame.traffic()
        kept = min(_TRAFFIC_SAMPLES, max(2, _TRAFFIC_BYTES // (16 * len(frame.layout.ends) + 1)))
        self._traffic = (*self._traffic, (snapshot.time, rates))[-kept:]
        self.frame = frame

    def restore(self, saved: "PortFrame", rises: "Rises | None", latest: Snapshot) -> None:
        """Go on from a frame that was saved after `latest`, with the names that the nodes have there."""
        from mmon.model.counters.rises import first_rises

        if latest.port_counters:
            saved = replace(
                saved, sample=replace(saved.sample, titles={**saved.sample.titles, **latest.port_counters.titles})
            )
        self.last_good, self.rises = saved, rises or first_rises(saved)
        self.frame = saved.gone_stale() if "ports" in latest.stale else saved
        self._traffic = ((latest.time, self.frame.traffic()),)

    def reading(self, end: End, name: str) -> Reading:
        """Return one reading, in the counter's own units: words for the data counters."""
        return self.frame.reading(end, name) if self.frame else Reading()

    def ends_of(self, node: str) -> list[End]:
        return sorted(self.frame.layout.ends_by_node.get(node, ())) if self.frame else []

    def summed(self, ends: Iterable[End]) -> dict[str, Reading]:
        """Return each counter, added over those of the ports that have it."""
        return self.frame.summed(tuple(ends)) if self.frame else {}

    def traffic(self, ends: Iterable[End]) -> list[tuple[float, float | None, float | None]]:
        """Return, for each recent sample, its time and the bytes per second that these ports sent and received."""
        frame = self.frame
        if frame is None:
            return []
        rows = frame.traffic_rows(ends)
        last = int(rows.max(initial=0))
        points: list[tuple[float, float | None, float | None]] = []
        for time, rates in self._traffic:
            if rates is None or not len(rows) or last >= len(rates):
                points.append((time, None, None))
            else:
                sent, received = (None if math.isnan(rate) else rate for rate in rates[rows].sum(axis=0).tolist())
                points.append((time, sent, received))
        return points
