"""Which of a fabric's nodes are counted."""

from collections import Counter

from mmon.model.fabric import Fabric, Kind, Node

UNDESCRIBED = ("Listed", "only as another node's neighbour")
"""The detail of a node that a link leads to, but that the source never describes."""


def described(fabric: Fabric) -> list[Node]:
    """The nodes that count. One that is only a link's far end is drawn and reported, and only its link counts."""
    return [node for node in fabric.nodes if UNDESCRIBED not in node.details]


def kinds_of(fabric: Fabric) -> Counter[Kind]:
    """How many described nodes there are of each kind. Each adapter is a host here."""
    return Counter(node.kind for node in described(fabric))


def machines_of(fabric: Fabric) -> int:
    """Adapters of one host count once."""
    return len({node.host or node.id for node in described(fabric) if node.kind == "host"})
