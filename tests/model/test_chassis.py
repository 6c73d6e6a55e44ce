from mmon.model.chassis import chassis_of
from mmon.model.fabric import Node
from mmon.model.search import search
from tests.drawing.layout.fabrics import read


def switch(id, name, system):
    return Node(id, name, "switch", details=(("System GUID", system),))


def test_chips_belong_together_by_name_or_else_by_system_guid():
    switches = [
        switch("a", "MF0;big:SX6536/L01/U1", "0x1"),
        switch("b", "MF0;big:SX6536/S01/U1", "0x2"),
        switch("c", "ISR9288 Voltaire sLB-24", "0x0008f10400401234"),
        switch("d", "ISR9288 Voltaire sFB-12", "0x0008f10400401234"),
        switch("e", "MF0;twin:MQM8700/U1", "0x3"),
        switch("f", "MF0;twin:MQM8700/U1", "0x4"),
        *(switch(f"{system}{n}", "unmanaged", system) for system in ("0x0000000000000000", "junk") for n in range(2)),
    ]
    assert chassis_of(switches) == {"big": ["a", "b"], "0x0008f10400401234": ["c", "d"]}


def test_a_real_fabric_has_four_directors_of_sixty_chips_each_found_by_its_system_guid(shared):
    fabric = read(shared / "infiniband/real/ufm-director.ibnd.gz")
    chassis = chassis_of(fabric.switches)
    assert [len(chips) for chips in chassis.values()] == [60] * 4
    assert search(fabric, "0x0c42a10300fbb954") in chassis.values()
