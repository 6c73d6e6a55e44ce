import pytest
from hypothesis import given
from hypothesis import strategies as st

from mmon.xresources.fonts import Font
from mmon.xresources.syntax import parse
from mmon.xresources.table import RESOURCES, WITHOUT_COUNTERPART
from mmon.xresources.theming import theme_of
from mmon.xresources.values import Geometry, Offset
from tests.xresources.given import settings


def test_every_line_of_the_original_file_sets_its_resource_or_is_listed_as_having_no_counterpart(shared):
    text = (shared / "xresources" / "original.ad").read_text()
    whole, entries = settings(text), list(parse(text, "original.ad"))
    assert len(entries) == text.count(":")
    assert whole.warnings == ()
    for entry in entries:
        key = entry.spelling.removeprefix("Mmon*")
        if key not in WITHOUT_COUNTERPART:
            assert whole.values[key] == RESOURCES[key].kind.parse(entry.value.strip()), key


@pytest.mark.parametrize("key", RESOURCES)
def test_the_documented_spelling_reaches_its_resource(key):
    kind = RESOURCES[key].kind
    assert settings(f"Mmon*{key}: {kind.example} \n").values[key] == kind.parse(kind.example)
    assert len(settings(f"Mmon*{key}: bad!\n").warnings) == 1


def test_a_bad_value_gets_one_warning_with_its_origin_and_the_default():
    found = settings("\nMmon*background: blurple\n*highlightThickness: -1\n*liveLink.width: 3\n")
    assert found.warnings == (
        'test.ad:2: Mmon*background: "blurple" is not an X11 colour name, #rrggbb or rgb:rr/gg/bb; using the default',
        'test.ad:3: *highlightThickness: "-1" is not a whole number from 0 to 32; using the default',
    )
    assert found.get("background", str) is None
    assert (found.get("highlightThickness", int), found.get("liveLink.width", int)) == (2, 3)


def test_a_family_that_is_not_installed_keeps_its_size_and_gets_a_warning():
    found = settings("*fontList: -*-catfood-bold-r-*-*-*-140-*-*-*-*-*-*", is_installed=lambda family: False)
    assert found.get("fontList", Font) == Font("", 14, bold=True)
    assert "not installed" in found.warnings[0]


def test_classes_match_and_the_applications_own_colour_counts():
    found = settings("Mmon.background: red\n*XmLabel.Foreground: blue\n*Link.Width: 5\n")
    assert [found.values.get(key) for key in ("background", "countDialog*fres.foreground", "deadLink.width")] == [
        "#ff0000", "#0000ff", 5,
    ]  # fmt: skip


@pytest.mark.parametrize(
    ("text", "geometry"),
    [
        ("800x600", Geometry(800, 600)),
        ("=800X600+10-20", Geometry(800, 600, (Offset(10, False), Offset(20, True)))),
        ("-0+-5", Geometry(None, None, (Offset(0, True), Offset(-5, False)))),
        ("x600", Geometry(None, 600)),
        *((bad, None) for bad in ("", "big", "0x0", "800x", "99999x1", "800x600+1")),
    ],
)
def test_geometry_has_the_forms_of_x(text, geometry):
    assert settings(f"mmon.geometry: {text}").get("geometry", Geometry) == geometry


@given(st.text("0123456789-*x#?:=+. ²٣\\\x00abrgb/") | st.text() | st.just("9" * 5000))
def test_any_value_gives_a_theme_or_a_warning(text):
    found = settings("".join(f"*{key}: {text}\n\n" for key in RESOURCES))
    assert theme_of(found, dark=False).live_link_width >= 1
    assert all(warning.startswith("test.ad:") and len(warning) < 300 for warning in found.warnings)
