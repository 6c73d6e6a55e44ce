from dataclasses import replace
from xml.etree import ElementTree

from mmon.drawing.svg import map_svg
from mmon.drawing.theme import LIGHT
from mmon.model.fabric import Arrangement
from mmon.model.overlay import Overlay
from mmon.topology.generate import clos

SVG = "{http://www.w3.org/2000/svg}"


def test_names_and_fonts_are_only_ever_text():
    labels = {"h1": "<img src=x>", "h2": 'a"b\\&', "h3": "\x1b[0m", "h4": "]]>"}
    theme = replace(LIGHT, map_font="\"><script>'")
    root = ElementTree.fromstring(map_svg(Overlay.plain(clos(16)), Arrangement(labels), theme))
    assert {"<img src=x>", 'a"b\\&', "\\x1b[0m", "]]>", "h5"} <= {text.text for text in root.iter(f"{SVG}text")}
    assert {element.tag.removeprefix(SVG) for element in root.iter()} <= {
        "svg",
        "rect",
        "g",
        "polyline",
        "defs",
        "use",
        "text",
    }
