import pytest

from mmon.files.escaping import printable
from mmon.files.pasting import plain


@pytest.mark.parametrize(
    ("pasted", "typed"),
    [
        ("\x1b[1;32mall green\x1b[0m", "all green"),
        ("> \x1b[32mquoted\x1b(B\x1b[m", "> quoted"),
        ("\x1b]0;me@head\x07\x1b[01;32mme@head\x1b[00m:\x1b[01;34m~\x1b[00m$ ls", "me@head:~$ ls"),
        ('\x1b[32mh - "\x1b[31mred\x1b[0m"\x1b[0m', 'h - "\x1b[31mred\x1b[0m"'),
        ("CA: \x1b[31mred:", "CA: \x1b[31mred:"),
        ('\xa0 1 h\u202f- "a\xa0b"\xa00', '  1 h - "a\xa0b" 0'),
        ('{"name":\xa0"a\\"\xa0b", "x":\xa01}', '{"name": "a\\"\xa0b", "x": 1}'),
        ('h\xa0-\xa0"elm\xa0tree"', 'h - "elm tree"'),
        ('"elm\xa0tree"', '"elm\xa0tree"'),
        ("\ufeff@E 0000", "@E 0000"),
    ],
)
def test_pasting_is_undone_but_names_are_kept(pasted, typed):
    assert plain(f"above\n{pasted}\nbelow") == f"above\n{typed}\nbelow"


def test_a_no_break_space_that_is_kept_shows():
    assert printable("a\xa0b") == "a\\xa0b"
