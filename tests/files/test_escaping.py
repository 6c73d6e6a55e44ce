import pytest
from hypothesis import given
from hypothesis import strategies as st

from mmon.files.escaping import csv_cell, printable


def test_a_terminal_escape_is_spelt_out_and_other_text_is_kept():
    assert printable('\x1b[2J<img src=x> a"b\\ é\u202e') == '\\x1b[2J<img src=x> a"b\\ é\\u202e'


@given(st.text(st.characters()))
def test_any_text_becomes_one_line_that_utf_8_can_hold(text):
    assert len(printable(text).encode().decode().splitlines()) <= 1


@pytest.mark.parametrize("formula", ["=1+1", "+1", "-1", "@SUM(A1)", " =1"])
def test_a_formula_is_made_text(formula):
    assert csv_cell(formula) == "'" + formula
