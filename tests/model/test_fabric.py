import pickle

import pytest

from mmon.model.fabric import End, Fabric, Link, Node, Port
from mmon.sources.registry import open_source
from mmon.topology.generate import clos
from tests.generated_networks import fat_tree
from tests.infiniband.samples import AFTER

ODD = Node("a", "", "router", ports=(Port(1), Port(2, 7, 8, 1)), details=(("x", "y"),), port_labels=((1, "1/1"),))


@pytest.mark.parametrize(
    "make",
    [
        lambda: Fabric((), ()),
        lambda: Fabric((Node("b", "b", "host"), ODD), (Link(End("a", 1), End("a", 2)),), "infiniband", "b"),
        lambda: clos(64),
        lambda: fat_tree(100),
        lambda: open_source(AFTER / "ibnetdiscover.txt").recorded[-1].fabric,
    ],
)
def test_a_fabric_is_the_same_after_pickling_down_to_its_types(make):
    assert repr(pickle.loads(pickle.dumps(fabric := make()))) == repr(fabric)
