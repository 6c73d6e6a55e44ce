"""InfiniBand routes: each switch looks the destination's LID up in its forwarding table."""

from collections.abc import Mapping
from dataclasses import dataclass

from mmon.model.fabric import End, Fabric
from mmon.model.routes import Origin, Trace, walk

NO_ROUTE = 255
MAX_LID = 0xBFFF


@dataclass(frozen=True, eq=False)
class ForwardingTables:
    fabric: Fabric
    tables: Mapping[str, bytes]
    """By switch id, the exit port for each LID."""
    origin: Origin

    def knows(self, source: str) -> bool:
        """The tables serve every source. Where one is missing, the trace stops and says so."""
        return source in self.fabric.by_id

    def lid_of(self, node: str) -> int | None:
        """The address that traffic for a node is sent to: the base LID of its first port that has one."""
        ports = sorted(self.fabric.by_id[node].ports, key=lambda port: port.number)
        return next((port.lid for port in ports if port.lid and port.lid <= MAX_LID), None)

    def trace(self, source: str, destination: str) -> Trace:
        lid = self.lid_of(destination)
        target = self.fabric.by_id[destination].title
        crossed: set[str] = set()

        def choose_exit(entry: End, _: int) -> int | str:
            switch, table = self.fabric.by_id[entry.node].title, self.tables.get(entry.node)
            if lid is None:
                return f"{target} has no LID, so no table can hold a route to it"
            if entry.node in crossed:
                return f"the route comes back to {switch}: the tables form a loop"
            crossed.add(entry.node)
            if table is None:
                return f"the forwarding table of {switch} was not read"
            if lid >= len(table) or table[lid] == NO_ROUTE:
                return f"{switch} has no route to {target} (LID {lid})"
            return table[lid] or f"{switch} takes LID {lid} for its own"

        return walk(self.fabric, source, destination, self.origin, choose_exit)
