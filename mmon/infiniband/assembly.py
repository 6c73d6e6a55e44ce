"""Puts a fabric together from nodes and link ends as a reader meets them, and notices what is missing."""

from collections.abc import Callable
from typing import NamedTuple

from mmon.files.limits import MAX_NODES
from mmon.files.reading import Input
from mmon.infiniband.troubles import Troubles, some
from mmon.model.fabric import End, Fabric, Link, Node, Rate
from mmon.model.units import counted

UNDESCRIBED = ("Listed", "only as another node's neighbour")
_new = tuple.__new__


class Topology(NamedTuple):
    fabric: Fabric
    troubles: Troubles


class Assembly:
    def __init__(self, input: Input) -> None:
        self.input = input
        self.troubles = Troubles(input.name)
        self.nodes: dict[str, Node] = {}
        self._links: list[Link] = []
        self._link_at: dict[tuple[str, int], Link] = {}
        # By the end that has yet to list a link, the line where the other end did.
        self._awaited: dict[tuple[str, int], int] = {}

    def add_node(self, node: Node, line: int) -> None:
        self.nodes[node.id] = node
        if len(self.nodes) > MAX_NODES:
            raise self.input.error(f"has more than {MAX_NODES:,} nodes, the most that mmon reads", line)

    def add_link(self, node: str, port: int, peer: str, peer_port: int, rate: Rate | None, line: int) -> None:
        """One end's word that a link exists."""
        near, far = (node, port), (peer, peer_port)
        link = self._link_at.get(near)
        if link is None and far not in self._link_at and near != far:
            # The named tuples' own constructors would take a third of the time of reading a large fabric.
            a, b = _new(End, near), _new(End, far)
            link = self._link_at[a] = self._link_at[b] = _new(Link, (a, b, rate))
            self._links.append(link)
            self._awaited[b] = line
        elif link is None or (link[0] != far and link[1] != far) or near == far:
            self.troubles.add(f"port {port} is cabled differently here than on an earlier line, which was kept", line)
        else:
            self._awaited.pop(near, None)
            if rate is not link[2] and rate and link.rate and rate != link.rate:
                self._disagree(link, rate, line)

    def _disagree(self, link: Link, rate: Rate, line: int) -> None:
        assert link.rate
        self.troubles.add(f"this link is {rate.text} here but {link.rate.text} at its other end", line)

    @property
    def any_listed_twice(self) -> bool:
        return len(self._awaited) < len(self._links)

    def finish(
        self, own: str | None = None, both_ends: bool = True, neighbour: Callable[[End], Node] | None = None
    ) -> Topology:
        """`neighbour` makes a node that is known only from the line that leads to it."""
        if not self.nodes:
            raise self.input.error(no_data(self.troubles, "no node"))
        undescribed: dict[str, int] = {}
        one_sided: list[tuple[End, int]] = []
        for (node, port), line in self._awaited.items():
            if neighbour and node not in self.nodes:
                made = neighbour(End(node, port))
                self.add_node(made._replace(details=(UNDESCRIBED,)), line)
                undescribed[node] = line
            elif both_ends and node not in undescribed:
                one_sided.append((End(node, port), line))
        fabric = Fabric(
            tuple(self.nodes.values()), tuple(self._links), "infiniband", own if own in self.nodes else None
        )
        if undescribed:
            names = [self.nodes[node].title for node in undescribed]
            cause = f"links lead to {counted(len(names), 'node')} that the text never describes ({some(names)})"
            self.troubles.add(f"{cause}, so it is cut short or partial", min(undescribed.values()), names)
        if one_sided:
            ends = some([fabric.end_title(end) for end, _ in one_sided])
            cause = f"{counted(len(one_sided), 'link')} listed from one end only (not from {ends})"
            self.troubles.add(f"{cause}, so the text is cut short or partial", one_sided[0][1])
        if not fabric.links:
            self.troubles.add("no link is listed: the text is cut short, or the scanning port was down")
        return Topology(fabric, self.troubles)


def no_data(troubles: Troubles, what: str) -> str:
    """Why a text is refused, in the tool's own words if it left any."""
    if said := [*troubles.timeouts.values(), *troubles.warnings]:
        return f"holds {what}, because the tool failed. Mend that and run it again. It said: {said[-1].text}"
    if troubles.unread:
        return f"holds {what} that can be read, from line {troubles.unread[0].line} on. Save the tool's output again"
    return f"holds {what}, so it is cut short. Save the tool's whole output again"
