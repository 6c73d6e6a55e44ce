"""Turns samples of port counters into rates and totals."""

from mmon.model.snapshot import Snapshot


class PortHistory:
    def __init__(self) -> None:
        self.latest: Snapshot | None = None

    def add(self, snapshot: Snapshot) -> None:
        if snapshot.ports is not None:
            self.latest = snapshot
