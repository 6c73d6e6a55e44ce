"""A fabric: nodes, and the links between their ports.

Nodes and links are named tuples because a large fabric makes some hundred thousand of them.
"""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain, islice
from typing import Any, Literal, NamedTuple

from mmon.model.columns import Columns, columns_of, rows_of

Kind = Literal["host", "switch", "router", "aggregator"]
Network = Literal["myrinet", "infiniband"]


class Port(NamedTuple):
    """The addresses of one InfiniBand port. A switch has one of these, numbered 0."""

    number: int
    guid: int | None = None
    lid: int | None = None
    lmc: int = 0


class Node(NamedTuple):
    """A switch, router or aggregation node, or one adapter of a host."""

    id: str
    """Unique in its fabric. Only `match` says whether nodes of two fabrics are the same."""
    name: str
    kind: Kind
    guid: int | None = None
    address: int | None = None
    """A Myrinet board's address."""
    host: str = ""
    """The machine that an adapter sits in, where its name tells: `node007` for `node007 mlx5_0`."""
    port_count: int = 0
    """0 where it is not known."""
    ports: tuple[Port, ...] = ()
    details: tuple[tuple[str, str], ...] = ()
    """Other facts from the source, by name."""
    port_labels: tuple[tuple[int, str], ...] = ()
    """What the front panel calls its ports, by number, where that is known."""

    @property
    def title(self) -> str:
        """What to call the node in front of a person; a name may be empty."""
        return self.name.strip() or self.id

    def port_title(self, port: int) -> str:
        """Return a port's number, with its panel label if it has one: `27 (1/14/1)`."""
        label = dict(self.port_labels).get(port) if self.port_labels else None
        return f"{port} ({label})" if label and label != str(port) else str(port)


class End(NamedTuple):
    node: str
    port: int


class Rate(NamedTuple):
    text: str
    """As the tools spell it: `4xEDR`."""
    bits: float | None
    """Data bits per second each way; None for a speed that mmon does not know."""


class Link(NamedTuple):
    a: End
    b: End
    rate: Rate | None = None

    @property
    def key(self) -> "LinkKey":
        """The same whichever end was listed first."""
        a, b, _ = self
        return (a, b) if a <= b else (b, a)

    def other(self, end: End) -> End:
        return self.b if end == self.a else self.a


LinkKey = tuple[End, End]


@dataclass(frozen=True)
class Fabric:
    """Each link is listed once, and both its ends are on listed nodes."""

    nodes: tuple[Node, ...]
    links: tuple[Link, ...]
    network: Network = "myrinet"
    own: str | None = None
    """The node that the fabric was seen from."""

    def __reduce__(self) -> tuple[Any, ...]:
        # Fabrics cross from worker processes, and named tuples take five times as long to pickle as their columns.
        nodes, links = columns_of(Node, self.nodes), columns_of(Link, self.links)
        ports = columns_of(Port, list(chain.from_iterable(nodes["ports"])))
        nodes["ports"] = list(map(len, nodes["ports"]))
        ends = {side: columns_of(End, links.pop(side)) for side in "ab"}
        return _from_columns, (nodes, ports, links, ends, self.network, self.own)

    @cached_property
    def by_id(self) -> Mapping[str, Node]:
        return {node.id: node for node in self.nodes}

    @cached_property
    def link_at(self) -> Mapping[End, Link]:
        return {end: link for link in self.links for end in (link.a, link.b)}

    @cached_property
    def peers(self) -> Mapping[str, Mapping[int, End]]:
        """For each node, the far end of each cabled port."""
        peers: dict[str, dict[int, End]] = {node.id: {} for node in self.nodes}
        for a, b, _ in self.links:
            peers[a.node][a.port] = b
            peers[b.node][b.port] = a
        return peers

    @cached_property
    def hosts(self) -> tuple[Node, ...]:
        return tuple(node for node in self.nodes if node.kind == "host")

    @cached_property
    def switches(self) -> tuple[Node, ...]:
        return tuple(node for node in self.nodes if node.kind == "switch")

    @cached_property
    def aggregator_ids(self) -> frozenset[str]:
        return frozenset(node.id for node in self.nodes if node.kind == "aggregator")

    @cached_property
    def cables(self) -> tuple[Link, ...]:
        """The links, without those inside a switch, to its aggregation node."""
        if not (inside := self.aggregator_ids):
            return self.links
        return tuple(link for link in self.links if link.a.node not in inside and link.b.node not in inside)

    @cached_property
    def shared_titles(self) -> frozenset[str]:
        """The titles that several nodes have."""
        return frozenset(title for title, count in Counter(node.title for node in self.nodes).items() if count > 1)

    @cached_property
    def lower_titles(self) -> tuple[str, ...]:
        """Each node's title in lower case, for searching."""
        return tuple(node.title.casefold() for node in self.nodes)

    @cached_property
    def lower_hosts(self) -> tuple[str, ...]:
        return tuple(node.host.casefold() for node in self.nodes)

    def port_label(self, end: End) -> str | None:
        """Return what the front panel calls a port, if that is known."""
        node = self.by_id.get(end.node)
        return dict(node.port_labels).get(end.port) if node and node.port_labels else None

    def end_title(self, end: End) -> str:
        """Return a port's name, as `leaf01/27 (1/14/1)` with a panel label. A Myrinet host goes by its name alone."""
        node = self.by_id[end.node]
        if self.network == "myrinet" and node.kind == "host":
            return node.title
        return f"{node.title}/{node.port_title(end.port)}"

    def link_title(self, link: Link) -> str:
        return f"{self.end_title(link.a)} - {self.end_title(link.b)}"


def _from_columns(
    nodes: Columns, ports: Columns, links: Columns, ends: Mapping[str, Columns], network: Network, own: str | None
) -> Fabric:
    all_ports = rows_of(Port, ports)
    nodes = {**nodes, "ports": [tuple(islice(all_ports, count)) for count in nodes["ports"]]}
    links = {**links, **{side: rows_of(End, columns) for side, columns in ends.items()}}
    return Fabric(tuple(rows_of(Node, nodes)), tuple(rows_of(Link, links)), network, own)


class AbsentNode(NamedTuple):
    """A node that is not on a map, with the label and position that it gets when it comes back."""

    node: Node
    label: str | None
    position: tuple[float, float] | None


@dataclass(frozen=True)
class Arrangement:
    """What the user did to a map, by node id: the labels typed and the positions of the nodes moved."""

    labels: Mapping[str, str] = field(default_factory=dict)
    positions: Mapping[str, tuple[float, float]] = field(default_factory=dict)
    absent: tuple[AbsentNode, ...] = ()

    def under(self, ids: Mapping[str, str]) -> "Arrangement":
        """Return the same for another fabric, given its id for each node that it has."""
        return Arrangement(
            {ids[node]: label for node, label in self.labels.items() if node in ids},
            {ids[node]: position for node, position in self.positions.items() if node in ids},
            self.absent,
        )

    def over(self, other: "Arrangement") -> "Arrangement":
        """Return both together; this one wins where they differ."""
        absent = tuple(dict.fromkeys((*self.absent, *other.absent)))
        return Arrangement({**other.labels, **self.labels}, {**other.positions, **self.positions}, absent)


UNDESCRIBED = ("Listed", "only as another node's neighbour")
"""The detail of a node that a link leads to, but that the source never describes."""


def described(fabric: Fabric) -> list[Node]:
    """Return the nodes that count. One that is only a link's far end is drawn and reported, but not counted."""
    return [node for node in fabric.nodes if UNDESCRIBED not in node.details]


def kinds_of(fabric: Fabric) -> Counter[Kind]:
    """Return how many described nodes there are of each kind. Each adapter is a host here."""
    return Counter(node.kind for node in described(fabric))


def machines_of(fabric: Fabric) -> int:
    """Count the hosts. Adapters of one host count once."""
    return len({node.host or node.id for node in described(fabric) if node.kind == "host"})
