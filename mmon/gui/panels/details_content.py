"""Works out what the Details panel says of a switch, a host or a cable."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from itertools import chain, islice
from typing import NamedTuple

from mmon.checks.links.cables import CONDITIONS, CableTable
from mmon.gui.panels.cables_model import ERRORS, LOAD, cell_text
from mmon.gui.state.view_state import ViewState
from mmon.infiniband.devices import chip_of
from mmon.model.chassis import managed_name
from mmon.model.counters.ports import PORT_COUNTER
from mmon.model.fabric import End, Fabric, Link, LinkKey, Node
from mmon.model.finding import Severity
from mmon.model.names import Namer, end_label, guid_text, node_label
from mmon.model.overlay import Selection
from mmon.model.port_status import CableModule, PortStatus
from mmon.text import counted, natural

Fact = tuple[str, str]
_MOST_PORTS = 500
_PRODUCT = re.compile(r"MF0;[^:]*:([^/]+)/")
_UNKNOWN = PortStatus()
_FIRST_FACTS = ("Firmware", "PSID")


class PortRow(NamedTuple):
    end: End
    title: str
    state: str
    rate: str
    peer: str
    link: LinkKey | None
    severity: Severity | None = None
    entry: int | None = None
    """Its cable's place in the table of cables, which has the load and the errors."""
    errors: int | None = None
    """What a port with no cable has counted."""


@dataclass(frozen=True)
class Details:
    title: str
    facts: tuple[Fact, ...]
    """A fact with no value is a heading."""
    ports: tuple[PortRow, ...]
    cables: CableTable | None
    ends: tuple[tuple[Fact, ...], ...] = ()
    """For a cable, the facts about each of its ends, which stand in place of `ports`."""


def details_of(state: ViewState, selection: Selection, labels: Mapping[str, str]) -> Details | None:
    """Return what is known of a selection, or None if none of it is on the map."""
    drawn, selection = state.map.overlay, state.map.drawn_part(selection)
    if drawn is None or not selection:
        return None
    reader = _Reader(state, drawn.fabric, labels)
    nodes = [reader.node(id) for id in selection.nodes]
    if len(selection.links) == 1 and {node.id for node in nodes} <= {end.node for end in selection.links[0]}:
        return reader.cable(selection.links[0])
    if not selection.links and len({(node.kind == "host" and node.host) or node.id for node in nodes}) == 1:
        return reader.host(nodes[0]) if nodes[0].kind == "host" else reader.switch(nodes[0])
    return reader.several(nodes, selection.links)


class _Reader:
    def __init__(self, state: ViewState, drawn: Fabric, labels: Mapping[str, str]) -> None:
        self._drawn, self._labels, self._cables = drawn, labels, state.cables
        self._alive = (state.snapshot and state.snapshot.fabric) or drawn
        self._status = (state.snapshot and state.snapshot.port_status) or {}
        self._namer = Namer(drawn, labels)
        self._counters = state.history.ports

    def node(self, id: str) -> Node:
        return self._fabric_with(id).by_id[id]

    def switch(self, node: Node) -> Details:
        rows = [self._row(end, node.port_title(end.port)) for end in self._ends(node)]
        up = sum(row.end in self._alive.link_at for row in rows)
        facts = list(self._node_facts(node))
        facts.insert(1, ("Ports", f"{up:,} of {len(rows):,} have a link"))
        return Details(self._name(node), tuple(facts), tuple(rows), self._cables)

    def host(self, node: Node) -> Details:
        others = [each for each in self._drawn.hosts if each.host == node.host] if node.host else [node]
        adapters = sorted((self.node(each.id) for each in others), key=lambda each: natural(each.title))
        facts: list[Fact] = [("Adapters", str(len(adapters)))] if len(adapters) > 1 else []
        for adapter in sorted(adapters, key=lambda each: each.id != node.id):
            facts += [(self._name(adapter), "")] if node.host else []
            facts += self._node_facts(adapter)
        ends = [end for adapter in adapters for end in self._ends(adapter)]
        rows = (self._row(end, self._end_name(end).removeprefix(f"{node.host} ")) for end in ends)
        title = self._labels.get(node.id) or node.host or node.title
        return Details(title, tuple(facts), tuple(rows), self._cables)

    def cable(self, link: LinkKey) -> Details:
        ends = sorted(link, key=lambda end: self.node(end.node).kind != "switch")
        rows = tuple(self._row(end, self._end_name(end), link) for end in ends)
        facts = [("State", rows[0].state), *([("Rate", rows[0].rate)] if rows[0].rate else [])]
        if (cables := self._cables) and (entry := rows[0].entry) is not None:
            if cables.diagnosis:
                facts += [("Load", cell_text(cables, entry, LOAD)), ("Errors", cell_text(cables, entry, ERRORS))]
            facts += (("Remark", remark) for remark in cables.remarks(entry))
        return Details("Cable", tuple(facts), (), cables, tuple(tuple(self._end_facts(end)) for end in ends))

    def _end_facts(self, end: End) -> Iterator[Fact]:
        node, status = self.node(end.node), self._status.get(end, _UNKNOWN)
        yield end_label(self._fabric_with(end.node), end, self._labels), ""
        if status.module:
            yield from _module_facts(status.module)
        elif self._drawn.network == "infiniband":
            yield "Module", "not in this source"
        yield from (*islice(self._node_facts(node), 1), *self._address(node), *_signal(status))

    def several(self, nodes: list[Node], links: tuple[LinkKey, ...]) -> Details:
        of_links = ((min(link, key=lambda end: self.node(end.node).kind != "switch"), link) for link in links)
        of_nodes = ((end, None) for node in nodes for end in self._ends(node))
        ports = list(islice(chain(of_links, of_nodes), _MOST_PORTS + 1))
        rows = tuple(self._row(end, self._end_name(end), link) for end, link in ports[:_MOST_PORTS])
        hosts = {node.host or node.id for node in nodes if node.kind == "host"}
        kinds = Counter(node.kind for node in nodes)
        counts = ((len(hosts), "host", ""), (kinds["switch"], "switch", "switches"), (len(links), "cable", ""))
        title = ", ".join(counted(*count) for count in counts if count[0]) or counted(len(nodes), "node")
        facts = [(state, counted(count, "port")) for state, count in Counter(row.state for row in rows).most_common()]
        if len(ports) > _MOST_PORTS:
            facts.insert(0, (f"Of the first {_MOST_PORTS} ports", ""))
        return Details(title, tuple(facts), rows, self._cables)

    def _fabric_with(self, node: str) -> Fabric:
        return self._alive if node in self._alive.by_id else self._drawn

    def _name(self, node: Node) -> str:
        return node_label(self._fabric_with(node.id), node.id, self._labels)

    def _end_name(self, end: End) -> str:
        """Return a port's name, with a managed switch called as on the map and in findings."""
        title = self._drawn.by_id[end.node].title
        return self._namer.end(end).replace(title, "/".join(filter(None, managed_name(title) or ())) or title, 1)

    def _ends(self, node: Node) -> list[End]:
        """Return a node's ports, with those that have no cable. Myrinet numbers them from 0."""
        first = int(self._drawn.network == "infiniband")
        numbers = {*range(first, first + node.port_count), *self._drawn.peers[node.id]}
        numbers.update(port.number for port in node.ports if port.number)
        return [End(node.id, number) for number in sorted(numbers)]

    def _row(self, end: End, title: str, key: LinkKey | None = None) -> PortRow:
        live, status = self._alive.link_at.get(end), self._status.get(end, _UNKNOWN)
        if key and live and live.key != key:
            live = None
        link = live or (Link(*key) if key else self._drawn.link_at.get(end))
        rate = (live and live.rate) or (status.rate if status.state != "down" else None)
        state = _port_state(status, live is not None)
        if link is None:
            return PortRow(end, title, state, rate.text if rate else "", "", None, errors=self._own_errors(end))
        row = PortRow(end, title, state, rate.text if rate else "", self._end_name(link.other(end)), link.key)
        entry = self._cables.cabling.index.get(link.key) if self._cables else None
        if self._cables is None or entry is None:
            return row if live else row._replace(state="Missing", severity="error")
        condition = CONDITIONS[self._cables.condition[entry]].title
        state = state if live and status.state in ("init", "armed") else condition
        return row._replace(state=state, severity=self._cables.severity_at(entry), entry=entry)

    def _own_errors(self, end: End) -> int | None:
        names = (name for name, counter in PORT_COUNTER.items() if counter.meaning == "damage")
        values = [self._counters.reading(end, name).value for name in names if name != "LinkDownedCounter"]
        return None if all(value is None for value in values) else sum(value or 0 for value in values)

    def _address(self, node: Node) -> list[Fact]:
        number = guid_text(node)
        return [("GUID" if self._drawn.network == "infiniband" else "Address", number)] if number else []

    def _node_facts(self, node: Node) -> Iterator[Fact]:
        """Yield a node's model, and then all else that is known of it."""
        details, product = dict(node.details), _PRODUCT.match(node.name)
        model = ", ".join(filter(None, (product and product[1], chip_of(node))))
        yield ("Model", model) if model else ("Kind", f"{_NETWORKS[self._drawn.network]} {_KINDS[node.kind]}")
        if node.id not in self._alive.by_id:
            yield "State", "Missing"
        yield from ((name, details.pop(name)) for name in _FIRST_FACTS if name in details)
        if node.id in self._labels:
            yield "Name", node.title
        yield from self._address(node)
        if lids := [str(port.lid) for port in node.ports if port.lid]:
            yield "LID", ", ".join(lids)
        yield from ((name, value) for name, value in details.items() if value and value != guid_text(node))


_NETWORKS = {"myrinet": "Myrinet", "infiniband": "InfiniBand"}
_KINDS = {"host": "adapter", "switch": "switch", "router": "router", "aggregator": "aggregation node"}


def _port_state(status: PortStatus, linked: bool) -> str:
    if status.ethernet:
        return "Ethernet"
    if status.state == "down":
        return f"Down, {status.physical}" if status.physical else "Down"
    return {"init": "Initializing", "armed": "Armed", "active": "Up"}.get(status.state, "Up" if linked else "No link")


def _known(facts: Iterable[Fact]) -> list[Fact]:
    return [fact for fact in facts if fact[1]]


def _signal(status: PortStatus) -> list[Fact]:
    ratios = {"Raw BER": status.raw_ber, "Effective BER": status.effective_ber, "Symbol BER": status.symbol_ber}
    facts = _known([("FEC", status.fec), ("Could run at", status.best_rate.text if status.best_rate else "")])
    return facts + [(name, f"{ber:.1e}" if ber else "none seen") for name, ber in ratios.items() if ber is not None]


def _module_facts(module: CableModule) -> list[Fact]:
    def lanes(powers: tuple[float, ...]) -> str:
        return ", ".join(f"{power:.1f}" for power in powers) + " dBm" if powers else ""

    limit = "" if module.celsius_limit is None else f" (limit {module.celsius_limit:g} C)"
    return _known(
        [
            ("Module", " ".join(filter(None, (module.vendor, module.part)))),
            ("Serial", module.serial),
            ("Type", ", ".join(filter(None, (module.kind, module.length)))),
            ("Module firmware", module.firmware),
            ("Temperature", "" if module.celsius is None else f"{module.celsius:g} C{limit}"),
            ("Receives", lanes(module.rx_dbm)),
            ("Sends", lanes(module.tx_dbm)),
            ("Alarms", "; ".join(module.alarms)),
        ]
    )
