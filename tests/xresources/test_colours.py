import pytest

from mmon.xresources.colours import colour_names, parse_colour
from tests.xresources import libx11
from tests.xserver import XServer


def parsed(text):
    try:
        return parse_colour(text)
    except ValueError:
        return None


@pytest.mark.parametrize(
    ("text", "colour"),
    [("grey", "#bebebe"), ("green", "#00ff00"), ("maroon", "#b03060"), ("purple", "#a020f0"), ("#f80", "#f08000")],
)
def test_x11_wins_where_it_differs_from_qt(text, colour):
    assert parse_colour(text) == colour


def test_every_name_and_form_agrees_with_a_real_server():
    forms = ["Navy Blue", "LIGHTGREY", "#ABC", "#123456", "#123456789", "#123456789abc", "RGB:f/8/0", "rgb:12/345/6789"]
    bad = ["transparent", "#80ff0000", "#12", "#ggg", "rgb:1/2", "rgb:12345/0/0", '"red"', "grey101", "red ! why"]
    # Only Debian's own rgb.txt has this name.
    texts = [*(colour_names().keys() - {"debianred"}), *forms, *bad]
    with XServer("64x64") as x:
        theirs = libx11.parsed_colours(x.display, texts)
    assert {text: parsed(text) for text in texts} == theirs
    assert len(texts) > 680
