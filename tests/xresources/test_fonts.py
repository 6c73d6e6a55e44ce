import pytest

from mmon.xresources.fonts import Font, parse_font


@pytest.mark.parametrize(
    ("name", "font"),
    [
        ("-*-screen-bold-r-*-*-*-140-*-*-*-*-*-*", Font("monospace", 14, bold=True)),
        ('*-*-Helvetica-bold-r-*-*-*-120-*-*-p-*-*-*"', Font("helvetica", 12, bold=True)),
        ("-adobe-times-medium-i-normal--17-120-100-100-p-84-iso8859-1", Font("times", 12, italic=True)),
        ("-misc-dejavu sans-medium-o-normal--16-*-*-*-p-*-iso10646-1", Font("dejavu sans", 12, italic=True)),
        ("-*-*-demibold-r-*-*-0-0-*-*-m-*-*-*", Font("monospace", None, bold=True)),
        ("-*-courier-bold-r-*-140-*", Font("courier", 14, bold=True)),
        ("-adobe-helvetica-medium-r-normal--12-*", Font("helvetica", 9)),
        ("*courier-bold*140*", Font("courier", 14, bold=True)),
        ("-*-times-*-iso8859-1", Font("times")),
        ("*", Font()),
        ("9x15", Font("monospace", 11.25)),
        ("8x13bold", Font("monospace", 9.75, bold=True)),
        ("fixed", Font("monospace", 9.75)),
        ("-*-times-bold-r-*-*-*-180-*-*-*-*-*-*=BIG, fixed=SMALL", Font("times", 18, bold=True)),
        ("9x15;8x13:tag", Font("monospace", 11.25)),
        ("DejaVu Sans-10.5", Font("dejavu sans", 10.5)),
        ("xft:Monospace:size=11:bold", Font("monospace", 11, bold=True)),
    ],
)
def test_a_name_gives_family_size_weight_and_slant(name, font):
    assert parse_font(name) == font


@pytest.mark.parametrize(
    "name",
    [
        "",
        "nonsense",
        "-a-b",
        "-*" * 20,
        "-*-times-bold-r-*-*-*-99999-*-*-*-*-*-*",
        "-*-times-bold-r-*-*-big-*-*-*-*-*-*-*",
    ],
)
def test_what_is_no_font_is_refused(name):
    with pytest.raises(ValueError, match=r"font name|size"):
        parse_font(name)
