"""Which of a fabric's nodes are counted."""

from mmon.model.fabric import Fabric, Node

UNDESCRIBED = ("Listed", "only as another node's neighbour")
"""The detail of a node that a link leads to, but that the source never describes."""


def described(fabric: Fabric) -> list[Node]:
    """The nodes that count. One that is only a link's far end is drawn and reported, and only its link counts."""
    return [node for node in fabric.nodes if UNDESCRIBED not in node.details]
