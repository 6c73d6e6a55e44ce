"""The rows of a frame of counters as people know them: by name, paired into cables, and grouped by switch and host."""

from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from itertools import groupby
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mmon.checks.links.cabling import Cabling
from mmon.checks.links.serials import serials_at
from mmon.checks.policy import Policy
from mmon.infiniband.report import ALL_PORTS
from mmon.model.counters.history import History
from mmon.model.counters.port_frame import PortFrame, PortIndex
from mmon.model.fabric import End, Fabric
from mmon.model.finding import Cable, CableEnd, MoreLinks, cable_end
from mmon.model.names import Namer
from mmon.model.overlay import Selection
from mmon.topology.scope import scope_of

NO_FABRIC = Fabric((), ())
# A finding about more ports than this lists the worst of them, though its text counts them all.
_MOST_BLAMED, _MOST_PLACED = 1000, 200
_LONGEST_REPEATED = 24

Rows = Sequence[int] | NDArray[np.intp]


class Wiring:
    """How a layout's rows are cabled. A cable goes by its `leader`, the first of its rows."""

    def __init__(self, layout: PortIndex, cabling: Cabling) -> None:
        self._layout, self._cabling = layout, cabling
        rows, every = cabling.port_rows(layout), np.arange(len(layout.ends))
        self.partner = np.full(len(every), -1)
        """By row, that of the cable's other end, or -1."""
        self.link = np.full(len(every), -1)
        """By row, its cable's place in `cabling.links`, or -1."""
        for side in (0, 1):
            has = np.flatnonzero(rows[:, side] >= 0)
            self.partner[rows[has, side]], self.link[rows[has, side]] = rows[has, 1 - side], has
        self.leader = np.where(self.partner < 0, every, np.minimum(every, self.partner))
        self.leads = self.leader == every
        self.numbers = np.array([end.port for end in layout.ends], np.intp)

    def far(self, by_port: np.ndarray) -> np.ndarray:
        """Return each port's far end's value, or 0."""
        return np.asarray(np.append(by_port, np.zeros(1, by_port.dtype))[self.partner])

    def both(self, by_port: np.ndarray) -> np.ndarray:
        """Return for each port the sum of its cable's two ends; for truth values, whether either is true."""
        return np.asarray(by_port + self.far(by_port))

    def more_links(self, rows: Rows) -> MoreLinks:
        """Return the cables of those of these ports that have one."""
        links = self.link[np.asarray(rows, np.intp)]
        return MoreLinks(self._cabling.keys, links[links >= 0])

    @cached_property
    def inside(self) -> list[int]:
        """The rows of the links between a switch and its own aggregation node, which have no cable."""
        fabric, rows = self._cabling.fabric, self._layout.rows
        links = (
            fabric.link_at[End(node.id, port)]
            for node in fabric.nodes
            if node.kind == "aggregator"
            for port in fabric.peers[node.id]
        )
        return [rows[end] for link in links for end in link.key if end in rows]

    @cached_property
    def switches(self) -> Mapping[str, tuple[list[int], list[int]]]:
        """For each switch, the leaders of its cables to other switches, and of those to anything else."""
        found: dict[str, tuple[list[int], list[int]]] = {node.id: ([], []) for node in self._cabling.fabric.switches}
        for row, a, b in self._cables:
            for node in {a.node, b.node} & found.keys():
                found[node][b.node not in found].append(row)
        return found

    @cached_property
    def hosts(self) -> Mapping[str, list[int]]:
        """For each host, the leaders of its cables. An adapter whose name tells no host goes by its id."""
        found: dict[str, list[int]] = {}
        for row, _, end in self._cables:
            if (node := self._cabling.fabric.by_id[end.node]).kind == "host":
                found.setdefault(node.host or node.id, []).append(row)
        return found

    @cached_property
    def sibling_groups(self) -> list[NDArray[np.intp]]:
        """Arrays with a line of leaders for each switch's cables of one kind, and after those for each host's."""
        of_switches = [rows for kinds in self.switches.values() for rows in kinds if len(rows) > 2]
        of_hosts = [rows for rows in self.hosts.values() if len(rows) > 1]
        by_size = (groupby(sorted(groups, key=len), len) for groups in (of_switches, of_hosts))
        return [np.array(list(same), np.intp) for sizes in by_size for _, same in sizes]

    @cached_property
    def end_nodes(self) -> tuple[list[str], NDArray[np.intp]]:
        """The sorted node ids, and two lines of places in them: each row's own node, and its far node or -1."""
        ends, link_at = self._layout.ends, self._cabling.fabric.link_at
        own = [end.node for end in ends]
        far = [link.other(end).node if (link := link_at.get(end)) else None for end in ends]
        ids = sorted({node for node in (*own, *far) if node is not None})
        places: dict[str | None, int] = {node: place for place, node in enumerate(ids)}
        return ids, np.array([[places.get(node, -1) for node in nodes] for nodes in (own, far)], np.intp)

    @cached_property
    def host_of(self) -> Mapping[int, str]:
        return {row: host for host, rows in self.hosts.items() for row in rows}

    @cached_property
    def _cables(self) -> list[tuple[int, End, End]]:
        rows, links = np.flatnonzero(self.leads & (self.link >= 0)), self._cabling.links
        return [
            (row, links[at].a, links[at].b) for row, at in zip(rows.tolist(), self.link[rows].tolist(), strict=True)
        ]


class Ports:
    """The ports of one sample, and which of them the policy leaves to be judged."""

    def __init__(self, history: History, frame: PortFrame, policy: Policy) -> None:
        self.frame, self.ends, self._snapshot = frame, frame.layout.ends, history.latest
        self.fabric = fabric = (history.latest and history.latest.fabric) or NO_FABRIC
        cabling = history.cache.get(Cabling, fabric)
        self.wiring = history.cache.get(Wiring, frame.layout, cabling)
        self._namer = history.cache.get(Namer, fabric, policy.labels)
        self.judged = np.ones(len(self.ends), np.bool_)
        if policy.hosts and fabric.nodes:
            scope = history.cache.get(scope_of, fabric, policy.hosts, policy.labels)
            self.judged[:] = [
                end in scope.ends if end in fabric.link_at else end.node in scope.nodes for end in self.ends
            ]
        if fabric.nodes:
            rows = frame.layout.rows
            self.judged[[rows[end] for end in cabling.ignored(policy.ignored) if end in rows]] = False
            self.judged[self.wiring.inside] = False
        elif policy.ignored:
            self.judged[:] = [self._words_for(end).isdisjoint(policy.ignored) for end in self.ends]

    def _words_for(self, end: End) -> set[str]:
        name = self.name(end.node)
        names = {name, name.partition(" ")[0], end.node}
        return names | {f"{name}/{end.port}" for name in names}

    def name(self, node: str) -> str:
        """Return a node's plain name, as a finding's `nodes` has it."""
        known = self.fabric.by_id.get(node)
        return known.title if known else self.frame.sample.titles.get(node, node)

    def node_title(self, node: str) -> str:
        if node in self.fabric.by_id:
            return self._namer.node(node)
        name = self.name(node)
        return f"{name} ({node})" if self._names.count(name) > 1 else name

    @cached_property
    def _names(self) -> list[str]:
        return list(self.frame.sample.titles.values())

    def title(self, end: End) -> str:
        if end.port == ALL_PORTS:
            return self.node_title(end.node)
        return self._namer.end(end) if end.node in self.fabric.by_id else f"{self.node_title(end.node)}/{end.port}"

    def cable(self, row: int) -> list[End]:
        """Return this port, and the far one if it is known."""
        end = self.ends[row]
        link = self.fabric.link_at.get(end)
        return [end, link.other(end)] if link else [end]

    def side(self, row: int) -> str:
        """Return a port's name; or `the adapter` or `the switch`, where that tells which end and the name is long."""
        kinds = [self.fabric.by_id[end.node].kind for end in self.cable(row) if end in self.fabric.link_at]
        title = self.title(self.ends[row])
        if len(title) <= _LONGEST_REPEATED or sorted(kinds) != ["host", "switch"]:
            return title
        return "the adapter" if kinds[0] == "host" else "the switch"

    def cable_title(self, row: int) -> str:
        return " - ".join(map(self.title, self.cable(row)))

    def brief_title(self, row: int) -> str:
        """Return the name of a port's cable for a headline."""
        ends = self.cable(row)
        return self._namer.cable_briefly(*ends) if len(ends) == 2 else self.title(ends[0])

    def serials(self, row: int) -> list[str]:
        """Return the serial numbers of a cable's plugs, where the source has them."""
        return serials_at(self._snapshot.port_status if self._snapshot else None, self.cable(row))

    def is_unplugged(self, row: int) -> bool:
        end = self.ends[row]
        peers = self.fabric.peers.get(end.node) if self.fabric.links else None
        return peers is not None and end.port not in peers and self.has_socket(row)

    def has_socket(self, row: int) -> bool:
        """Return whether a row is a port that takes a cable: neither a switch's own port 0 nor a sum of ports."""
        return self.ends[row].port not in (0, ALL_PORTS)

    def where(self, rows: Rows, blamed: bool = True) -> dict[str, Any]:
        """Return the fields of a finding that say where it is, for one about these ports' cables."""
        more = self.wiring.more_links(rows[_MOST_BLAMED:]) if blamed and len(rows) > _MOST_BLAMED else None
        cables = [self.cable(int(row)) for row in rows[: _MOST_BLAMED if blamed else _MOST_PLACED]]
        links = {self.fabric.link_at[ends[0]].key: None for ends in cables if len(ends) > 1}
        loose = {ends[0].node: None for ends in cables if len(ends) == 1 and ends[0].node in self.fabric.by_id}
        named = (ends for ends in cables if blamed and ends[0].port != 0)
        return {
            "nodes": tuple(dict.fromkeys(self.name(end.node) for ends in cables for end in ends)),
            "place": Selection(tuple(loose), tuple(links)),
            "cables": tuple(Cable(self._end(ends[0]), self._end(ends[1]) if ends[1:] else None) for ends in named),
            "more_links": more,
        }

    def at_nodes(self, nodes: Iterable[str]) -> dict[str, Any]:
        """Return the `nodes` and `place` of a finding that is about some nodes, and none of their cables."""
        ids = tuple(dict.fromkeys(nodes))
        return {"nodes": tuple(map(self.name, ids)), "place": Selection(ids)}

    def _end(self, end: End) -> CableEnd:
        port = None if end.port == ALL_PORTS else end.port
        if end.node in self.fabric.by_id:
            return cable_end(self.fabric, end.node, port)
        return CableEnd(self.name(end.node), end.node, port)

    def some(self, rows: Rows, most: int = 3) -> str:
        """Return the first few of these ports by name, and how many more there are."""
        return first_few((self.title(self.ends[row]) for row in rows[:most]), len(rows))


def first_few(names: Iterable[str], count: int) -> str:
    """Join the names of the first few of `count` things, as `a; b; and 5 more`. A name may hold commas."""
    words = list(names)
    return "; ".join([*words, f"and {count - len(words):,} more"] if count > len(words) else words)


def worst_rows(chosen: NDArray[np.bool_], *scores: np.ndarray) -> list[int]:
    """Return the chosen rows, the highest score first. Later scores break ties."""
    return list(worst_row_array(chosen, *scores).tolist())


def worst_row_array(chosen: NDArray[np.bool_], *scores: np.ndarray) -> NDArray[np.intp]:
    rows = np.flatnonzero(chosen)
    return rows[np.lexsort([-score[rows].astype(np.float64) for score in reversed(scores)])]
