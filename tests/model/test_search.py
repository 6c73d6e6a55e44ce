import pytest

from mmon.model.fabric import Fabric, Node, Port
from mmon.model.search import search

HOSTS = [
    Node(
        f"n{n}",
        f"node{n:03} mlx5_0",
        "host",
        0xABCD0000 + n,
        host=f"node{n:03}",
        ports=(Port(1, 0xEE000 + n, 100 + 2 * n, 1),),
    )
    for n in range(1, 21)
]
OTHERS = [Node(name, name, "switch") for name in ("s1", "s10", "r1n2", "r12n3", "odd [name]")]
FABRIC = Fabric((*HOSTS, *OTHERS, Node("m", "alder", "host", address=0x0060DD7FEA01)), (), "infiniband")


@pytest.mark.parametrize(
    ("query", "found"),
    [
        ("node007", "n7"),
        (" NODE007 mlx5_0 ", "n7"),
        ("s1", "s1"),
        ("node02", "n20"),
        ("node[001-003]", "n1 n2 n3"),
        ("node[009-010,020]", "n9 n10 n20"),
        ("node0[18-99]", "n18 n19 n20"),
        ("node[1-3]", ""),
        ("node[001-002],s10 alder", "n1 n2 s10 m"),
        ("r[1-12]n[3-4]", "r12n3"),
        ("s[0-999999999999]", "s1 s10"),
        ("0x00000000abcd0005", "n5"),
        ("abcd0005", "n5"),
        ("0xee003", "n3"),
        ("00:60:dd:7f:ea:01", "m"),
        ("7fea01", "m"),
        ("104", "n2"),
        ("lid 105", "n2"),
        ("LID 0x68", "n2"),
        ("rack 4", "s10"),
        ("", ""),
        ("node[", ""),
        ("node[3-1]", ""),
        (".*", ""),
        ("9" * 6000, ""),
        ("[1-9]" * 800, ""),
    ],
    ids=lambda value: value[:24],
)
def test_a_query_finds_its_nodes(query, found):
    assert search(FABRIC, query, {"s10": "rack 4"}) == found.split()


def test_brackets_in_a_name_are_not_a_host_list():
    assert search(FABRIC, "odd [name]") == ["odd [name]"]
