from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from mmon.lanai.display import STYLES, pointee, spell, spell_array
from mmon.lanai.expressions import Syntax, evaluate
from tests.lanai.boards import memory_of

LANAI = Path(__file__).parent.parent / "data" / "lanai"
EXPECTED = [line.split("\t") for line in (LANAI / "vars.expected.tsv").read_text().splitlines()[1:]]


@pytest.fixture(scope="module", params=["vars.dat", "vars.coff"])
def memory(request):
    return memory_of(LANAI / request.param)


def one(text, memory, **syntax):
    (value,) = evaluate(text, memory, Syntax(**syntax)).values
    return value


def test_every_expression_has_the_answer_that_the_assembler_source_gives(memory):
    values = [one(text, memory, l2=mode == "l2", old=mode == "old") for text, mode, _ in EXPECTED]
    assert [value.number for value in values] == [None if row[2] == "?" else int(row[2], 16) for row in EXPECTED]
    assert all(bool(value.error) == (value.number is None) for value in values)


def test_a_range_gives_each_element(memory):
    values, is_array = evaluate("(short)halves[1:3]", memory, Syntax())
    assert is_array
    assert [value[:2] for value in values] == [("(short)halves[1]", 0x0304), ("(short)halves[2]", 0xFFFE)]
    assert spell_array(evaluate("(char)greeting[:8]", memory, Syntax()).values, "text") == '"LANai 4"'


@pytest.mark.parametrize(
    ("text", "number"),
    [
        ("(char)*greeting_pointer", 0x4C),
        ("&(char)greeting[3]", 0x2027),
        ("0x2000[1]", 0x12345678),
        ("&ISR", 0xFFFFFF28),
    ],
)
def test_casts_operators_and_indexes_combine(memory, text, number):
    assert one(text, memory).number == number


def test_registers_are_read_by_name_or_address_in_any_unit(memory):
    numbers = [one("VERSION", memory), one("0xFFFFFF98", memory), one("0xFFFFFF98", memory, l2=True)]
    assert [value.number for value in numbers] == [0x0401] * 3


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("0xFFFFFF68", "command"),
        ("0xFFFFFFFE", "off the board"),
        ("*pattern", "0x12345678 is off the board"),
        ("Answer", "did you mean answer"),
        ("8192", "starts with 0x"),
        ("(int)answer", "char, short or long"),
        ("words[-1]", "an index"),
        ("words[3:3]", "up to, but not including"),
        ("words[0:99999999999999999999]", "4,096"),
        ("answer answer", "nothing more"),
        ("words[" + "9" * 5000 + "]", "at most"),
        ("", "expected a name"),
    ],
    ids=lambda text: text[:30],
)
def test_a_question_mark_has_its_reason(memory, text, reason):
    value = one(text, memory)
    assert value.number is None
    assert reason in value.error


def test_a_stripped_image_is_read_by_address_only():
    memory = memory_of(LANAI / "stripped.coff")
    assert one("0x2000", memory).number == 42
    assert "stripped" in one("answer", memory).error


def test_values_are_spelt_in_each_style(memory):
    assert [spell(one("(short)halves[2]", memory), style, memory) for style in STYLES] == [
        "0xFFFE",
        "65534",
        "-2",
        r'"\xff\xfe"',
    ]
    assert spell(one("*greeting_pointer", memory), "text", memory) == '"LANai 4"'
    assert spell(one("(long)greeting", memory), "text", memory) == '"LANa"'


@pytest.mark.parametrize(
    ("text", "name"), [("greeting_pointer", "_greeting"), ("&words[2]", "_words+0x8"), ("answer", ""), ("pattern", "")]
)
def test_a_pointer_names_the_symbol_that_it_points_into(memory, text, name):
    assert pointee(one(text, memory), memory, Syntax()) == name


PIECES = [*"()[]:&* -٣", "char", "long", "words", "ISR", "0x", "0xFFFFFFFF", "7", "greeting_pointer", "[0:3]", "[9]"]


@given(st.lists(st.sampled_from(PIECES), max_size=6), st.booleans(), st.booleans())
def test_any_text_gives_a_number_or_a_reason(memory, pieces, l2, old):
    for value in evaluate("".join(pieces), memory, Syntax(l2, old)).values:
        assert (value.number is None) == bool(value.error)
        assert all(spell(value, style, memory) for style in STYLES)
