import random
from collections import Counter
from dataclasses import replace

import numpy as np
import pytest

from mmon.checks.cabling.check import pattern_findings
from mmon.checks.cabling.rails import link_rails
from mmon.drawing.arranged import ArrangedMap
from mmon.drawing.flags import finding_flags
from mmon.drawing.geometry import geometry_of
from mmon.drawing.heat import Heat
from mmon.drawing.scene import Lines, Stamps, Texts
from mmon.drawing.svg import map_svg
from mmon.drawing.text_fitting import usual_width
from mmon.drawing.theme import LIGHT
from mmon.model.fabric import Arrangement
from mmon.model.finding import Cable, CableEnd, Finding, cable_between
from mmon.model.overlay import Overlay
from tests.checks.watched_fabric import SYMBOLS, Watched
from tests.drawing.layout.fabrics import read, two_levels
from tests.drawing.test_composing import drawn, words
from tests.generated_networks import fat_tree

SMALL = two_levels([4] * 3, 2)
GEOMETRY = geometry_of(Overlay.plain(SMALL))
UPLINK = next(link for link in SMALL.links if {link.a.node, link.b.node} == {"leaf0", "spine0"})
REAL = "infiniband/real/"


def end(node, port=None):
    return CableEnd(node, node, port)


def suspecting(*cables, suspect=True):
    return Finding("any", "warning", "", cables=cables, suspect=suspect)


@pytest.mark.parametrize(
    ("cable", "links", "absent"),
    [
        (cable_between(SMALL, UPLINK.b, UPLINK.a), [UPLINK], []),
        (cable_between(SMALL, UPLINK.a, None), [UPLINK], []),
        (Cable(end("spine0"), end("leaf0")), [UPLINK], []),
        (Cable(end("leaf0", 30), end("spine0", 30)), [], [["leaf0", "spine0"]]),
        (Cable(end("leaf0"), None), [], [["leaf0"]]),
        (Cable(CableEnd("gpu1 mlx5_3", "", None), end("leaf1", 30)), [], [["leaf1"]]),
        (Cable(CableEnd("gpu1 mlx5_3", "", None), None), [], []),
    ],
)
def test_a_suspect_in_an_echo_is_drawn_with_as_much_as_is_known_of_it(cable, links, absent):
    flags = finding_flags([Finding("cause", "error", "", echoes=(suspecting(cable),))], GEOMETRY)
    assert [GEOMETRY.links[link] for link in flags.marked.get("suspect", ((), ()))[1]] == links
    assert [[GEOMETRY.nodes[node].id for node in ends if node >= 0] for ends in flags.absent] == absent
    context = drawn(Overlay.plain(SMALL), flags=flags)
    lines = [layer for layer in context.scene if isinstance(layer, Lines) and layer.colour == LIGHT.suspect]
    assert (len(lines), "Suspected cable" in words(context)) == ((2, True) if links or absent else (0, False))


def test_a_cable_that_is_known_to_be_dead_is_not_also_a_suspect():
    geometry = geometry_of(replace(Overlay.plain(SMALL), link_marks={UPLINK.key: "dead"}))
    assert finding_flags([suspecting(cable_between(SMALL, UPLINK.a, UPLINK.b))], geometry).marked == {}


def test_a_picture_shows_suspects_and_not_cables_that_are_blamed_for_certain():
    cable = cable_between(SMALL, UPLINK.a, UPLINK.b)
    pictures = [
        map_svg(Overlay.plain(SMALL), Arrangement(), LIGHT, [suspecting(cable, suspect=it)]) for it in (True, False)
    ]
    assert [LIGHT.suspect in picture for picture in pictures] == [True, False]


@pytest.mark.parametrize("hosts", [100, 648, 3000])
@pytest.mark.parametrize("scale", [None, 0.3, 0.5, 1.0])
def test_badges_cover_no_text_when_a_tenth_of_the_cables_have_errors(hosts, scale):
    fabric = fat_tree(hosts)
    erring = {link.key: "error" for link in random.Random(1).sample(fabric.links, len(fabric.links) // 10)}
    context = drawn(Overlay.plain(fabric), scale, fabric.hosts[hosts // 2].id, size=(1366, 490), flags=erring)
    centres = np.concatenate([np.empty((0, 2)), *(it.centres for it in context.raised if isinstance(it, Stamps))])
    covered = [
        text
        for layer in context.scene
        if isinstance(layer, Texts)
        for x, y, text in layer.items
        for half in [np.array([usual_width(text, layer.bold), 1]) * layer.size / 2]
        if (np.abs(centres - (x + half[0], y)) < half + 4.5).all(axis=1).any()
    ]
    assert covered == []
    assert len(centres) or context.arranged.frames


@pytest.mark.parametrize("scale", [0.3, 0.34, 0.38, 0.42, 0.5])
def test_erring_hosts_keep_their_numbers_in_cells_too_narrow_for_a_badge_too(scale):
    fabric = fat_tree(3000)
    hosts = fabric.hosts[::7]
    pictures = [
        drawn(Overlay.plain(fabric), scale, fabric.hosts[1500].id, size=(910, 370), flags=flags)
        for flags in ({}, {host.id: "error" for host in hosts})
    ]
    plain, marked = (
        {node for nodes, boxes in each.named for node in nodes[boxes[:, 3] < 320].tolist()} for each in pictures
    )
    assert len(plain) > 100
    assert marked == plain


def test_the_map_marks_every_erring_cable_though_a_finding_lists_only_a_thousand():
    watched = Watched(groups=10, hosts=32)
    watched.sample()
    erring = [link for number, link in enumerate(watched.whole.links) if number % 9]
    for _ in range(4):
        for link in erring:
            watched.add(*link.b, SYMBOLS, 500)
        watched.sample()
    geometry = geometry_of(Overlay.plain(watched.fabric))
    marked = [links for _, links in finding_flags(watched.alarms(), geometry).marked.values()]
    assert len(erring) > 1200
    assert sorted(geometry.links[link].key for link in np.concatenate(marked)) == sorted(link.key for link in erring)


def test_pods_are_titled_by_their_hosts():
    assert "node00001…00324" in words(drawn(Overlay.plain(fat_tree(3000))))


def test_pods_of_one_size_have_one_form_of_title():
    overlay = Overlay.plain(fat_tree(3000))
    forms = [
        {len(word) for word in words(drawn(overlay, size=(width, 300))) if "…" in word} for width in range(390, 406, 2)
    ]
    assert max(map(len, forms)) == 1
    assert len(set().union(*forms)) > 1


def test_selene_says_which_hosts_and_rail_each_pod_has_in_a_small_window(shared):
    fabric = read(shared / REAL / "ufm-selene-compute.ibnd.gz")
    written = words(drawn(Overlay.plain(fabric), size=(1366, 490)))
    assert len({word for word in written if "mlx5_" in word}) >= 32
    assert any(word.endswith("0001…0140 mlx5_3") for word in written)
    geometry = geometry_of(Overlay.plain(fabric))
    heat = Heat.of_rails(geometry, link_rails(fabric))
    adapter = next(index for index, node in enumerate(geometry.nodes) if node.name == "luna-0250 mlx5_3")
    assert heat.rails[int(heat.nodes[adapter] * len(heat.rails))] == "mlx5_3"
    assert len(set(heat.scale(LIGHT))) == 8


def test_a_narrow_pod_with_warnings_still_says_which_hosts_it_has_and_keeps_its_tags(shared):
    fabric = read(shared / REAL / "ufm-selene-compute.ibnd.gz")
    overlay = Overlay.plain(fabric)
    flags = finding_flags(pattern_findings(fabric), geometry_of(overlay))
    context = drawn(overlay, size=(910, 670), flags=flags)
    titles = [word for word in words(context) if "mlx5_" in word]
    assert len(set(titles)) == len(titles) >= 32
    corners = context.camera.to_screen(context.geometry.frame_corners).reshape(-1, 4)
    texts = [layer for layer in context.scene if isinstance(layer, Texts)]
    tags = [(x, y, text, layer.size) for layer in texts for x, y, text in layer.items if text.startswith("LG")]
    assert len(tags) >= 10
    frames = {context.arranged.caption(node)[0]: frame for node, frame in enumerate(context.geometry.frames)}
    for x, _, text, size in tags:
        left, _, right, _ = corners[frames[text]]
        assert left <= x <= right - usual_width(text, False) * size


def test_switches_that_share_a_factory_name_are_told_apart(shared):
    fabric = read(shared / REAL / "ibdiagnet2-ndr/ibdiagnet2.ibnetdiscover.gz")
    written = Counter(word[-6:] for word in words(drawn(Overlay.plain(fabric), size=(980, 430))))
    leaves = [switch for switch in fabric.switches if switch.name.startswith("Quantum-2")]
    assert [written[f"{leaf.guid:x}"[-6:]] for leaf in leaves] == [1] * 8
    labelled = ArrangedMap(geometry_of(Overlay.plain(fabric)), Arrangement({leaves[0].id: "rack 7"}))
    assert labelled.caption(labelled.geometry.node_index[leaves[0].id]) == ("rack 7", "")
