"""What can be worked out once for a fabric's cables, and kept while the fabric is the same object."""

from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from mmon.checks.links.degraded import Slowness, slow_links
from mmon.infiniband.report import ALL_PORTS
from mmon.model.cache import Cache
from mmon.model.counters.port_frame import PortIndex
from mmon.model.fabric import End, Fabric, Link, LinkKey, Node
from mmon.model.names import ambiguity, nodes_called, split_port
from mmon.text import natural


class Cabling:
    """A fabric's cables. The link to a switch's own aggregation node is inside the chip, and is left out."""

    def __init__(self, fabric: Fabric) -> None:
        self.fabric = fabric
        switches = {node.id for node in fabric.switches}

        def switch_first(link: Link) -> Link:
            a, b, rate = link
            a_is_switch, b_is_switch = a.node in switches, b.node in switches
            in_order = a <= b if a_is_switch == b_is_switch else a_is_switch
            return link if in_order else Link(b, a, rate)

        self.links = list(map(switch_first, fabric.cables))
        self._cache = Cache()

    def slow(self, baseline: Fabric | None) -> dict[LinkKey, Slowness]:
        """Return the links that are slower than in the baseline, or than others of their kind."""
        return self._cache.get(slow_links, self.fabric, self.links, baseline)

    def port_rows(self, index: PortIndex) -> NDArray[np.intp]:
        """Return the rows of each link's two ends in a frame, or -1."""
        return self._cache.get(Cabling._port_rows, self, index)

    def ignored(self, words: tuple[str, ...]) -> frozenset[End]:
        """Return both ends of each cable that a policy's words name."""
        return self._cache.get(ignored_ends, self.fabric, words)

    @cached_property
    def keys(self) -> list[LinkKey]:
        return [link.key for link in self.links]

    @cached_property
    def index(self) -> dict[LinkKey, int]:
        return {key: index for index, key in enumerate(self.keys)}

    @cached_property
    def bits(self) -> NDArray[np.float64]:
        return np.array([link.rate.bits if link.rate and link.rate.bits else np.nan for link in self.links])

    @cached_property
    def search_texts(self) -> list[str]:
        title = self.fabric.end_title
        return [
            f"{title(a)} {title(b)} {rate.text if rate else ''} {a.node} {b.node}".casefold()
            for a, b, rate in self.links
        ]

    @cached_property
    def node_places(self) -> NDArray[np.intp]:
        """For each link's two ends, the place of its node in `fabric.nodes`."""
        places = {node.id: place for place, node in enumerate(self.fabric.nodes)}
        return np.array([places[end.node] for link in self.links for end in link[:2]], np.intp).reshape(-1, 2)

    @cached_property
    def longest_titles(self) -> tuple[str, str]:
        """As long as the title of any first end, and of any second end."""

        def longest(node: Node) -> str:
            return f"{node.title}/88 (8/88/8)" if node.port_labels else f"{node.title}/88"

        sides = ({link.a.node for link in self.links}, {link.b.node for link in self.links})
        first, second = (
            max((longest(self.fabric.by_id[node]) for node in side), key=len, default="") for side in sides
        )
        return first, second

    @cached_property
    def name_ranks(self) -> NDArray[np.int64]:
        """For each link's two ends, a number that sorts as a person would: h2 before h10, port 9 before port 10."""
        nodes = sorted(self.fabric.nodes, key=lambda node: natural(node.title))
        rank = {node.id: place << 16 for place, node in enumerate(nodes)}
        return np.array([rank[end.node] + end.port for link in self.links for end in link[:2]], np.int64).reshape(-1, 2)

    def _port_rows(self, layout: PortIndex) -> NDArray[np.intp]:
        rows = [layout.rows.get(end, -1) for link in self.links for end in (link.a, link.b)]
        return np.array(rows, np.intp).reshape(-1, 2)


def ignored_ends(fabric: Fabric, words: tuple[str, ...]) -> frozenset[End]:
    """Return both ends of each cable that a policy's words name."""
    ends = {end for word in words for end in ends_called(fabric, word)}
    return frozenset(ends | {link.other(end) for end in ends if (link := fabric.link_at.get(end))})


def ends_called(fabric: Fabric, word: str) -> list[End]:
    """Return the ports that NODE or NODE/PORT names. A name that several nodes share names none."""
    name, port = split_port(fabric, word)
    return [
        End(node.id, number)
        for node in ([] if ambiguity(fabric, name) else nodes_called(fabric, name))
        for number in ({*range(node.port_count + 1), ALL_PORTS, *fabric.peers[node.id]} if port is None else [port])
    ]
