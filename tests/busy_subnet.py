"""A source of a generated subnet whose counters move at every port."""

import random
import time
from dataclasses import replace

import numpy as np

from mmon.model.counters.ports import PORT_COUNTERS, PortCounters
from mmon.model.fabric import Fabric
from mmon.model.snapshot import Snapshot
from mmon.sources.source import Description, Request


def with_faults(fabric: Fabric) -> Fabric:
    """Without six of its cables."""
    pulled = set(random.Random(1).sample(fabric.links, 6))
    return replace(fabric, links=tuple(link for link in fabric.links if link not in pulled))


class BusySubnet:
    """New counters for every port in each sample. Six cables die after the first."""

    description = Description("subnet", "generated", "Generated subnet")
    recorded = ()

    def __init__(self, fabric: Fabric) -> None:
        self.samples = 0
        self.erring = False
        """Whether every port counts symbol errors."""
        self.later = with_faults(fabric)
        """The map of each sample but the first."""
        self._first = fabric
        ends = tuple(end for link in fabric.links for end in (link.a, link.b))
        names = tuple(counter.name for counter in PORT_COUNTERS)
        traffic = np.array([counter.meaning == "traffic" for counter in PORT_COUNTERS])
        chance, shape = np.random.default_rng(1), (len(ends), len(names))
        self._traffic = (chance.integers(0, 10**9, shape) * traffic).astype(np.uint64)
        self._errors = (chance.integers(20, 200, shape) * (np.array(names) == "SymbolErrorCounter")).astype(np.uint64)
        known = np.ones(shape, dtype=bool)
        self._ports = PortCounters(
            ends, names, self._traffic, known, ~known, {node.id: node.title for node in fabric.nodes}
        )

    def sample(self, request: Request) -> Snapshot:
        self.samples += 1
        values = self._ports.values + self._traffic
        self._ports = replace(self._ports, values=values + self._errors if self.erring else values)
        return Snapshot(time.time(), self.later if self.samples > 1 else self._first, port_counters=self._ports)

    def close(self) -> None:
        """It holds nothing open."""
