"""What the window calls nodes and ports: by the user's label where there is one."""

from collections.abc import Mapping

from mmon.model.fabric import End, Fabric


def node_label(fabric: Fabric, node: str, labels: Mapping[str, str]) -> str:
    return labels.get(node) or fabric.by_id[node].title


def end_label(fabric: Fabric, end: End, labels: Mapping[str, str]) -> str:
    return node_label(fabric, end.node, labels) + fabric.end_title(end).removeprefix(fabric.by_id[end.node].title)
