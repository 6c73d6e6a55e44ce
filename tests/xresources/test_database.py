import json
import random
from pathlib import Path

import pytest

from tests.xresources import libx11
from tests.xresources.given import database

CASES = json.loads((Path(__file__).parent.parent / "data" / "xresources" / "cases.json").read_text())


def answer(text, name, class_name):
    entry = database(text).find(name.split("."), class_name.split("."))
    return entry and entry.value


def test_all_sixty_cases_are_there():
    assert len(CASES) == 60


@pytest.mark.parametrize("case", CASES, ids=range(len(CASES)))
def test_gives_the_recorded_answer_of_libx11(case):
    assert answer(case["db"], case["name"], case["class"]) == case["value"]


def random_specifier(chance, names, classes):
    levels = [*sorted(chance.sample(range(len(names) - 1), chance.randrange(len(names)))), len(names) - 1]
    bindings = (".", ".", "*", "*", "*", ".*", "..")
    words = (chance.choice((names[n], names[n], classes[n], classes[n], "?", chance.choice(classes))) for n in levels)
    return "".join(chance.choice(bindings) + word for word in words).removeprefix(chance.choice(("", ".")))


def test_precedence_agrees_with_libx11_on_random_databases():
    chance, contested, discarded = random.Random(1), 0, 0
    for _ in range(5000):
        depth = chance.randint(1, 6)
        names, classes = chance.choices("abcd", k=depth), chance.choices("ABC", k=depth)
        query = ".".join(names), ".".join(classes)
        lines = [f"{random_specifier(chance, names, classes)}: {index}\n" for index in range(chance.randint(1, 9))]
        theirs = libx11.answer("".join(lines), *query)
        # Now and then libX11 picks an entry that it does not match when that entry stands alone.
        if theirs is not None and libx11.answer(lines[int(theirs)], *query) is None:
            discarded += 1
            continue
        assert answer("".join(lines), *query) == theirs, (lines, query)
        contested += sum(libx11.answer(line, *query) is not None for line in lines) > 1
    assert contested > 2000
    assert discarded < 100


def test_file_syntax_agrees_with_libx11_on_random_text():
    chance, answered = random.Random(2), 0
    starts = ("*b:", "a.b :", " \ta*b\t: ", "A.B:", "a.b.:", "a. b:", "a .b:", "*b", "", "!*b:", " ! ", "#*b:", "#if 0")
    pieces = (*'x \t\r!:"\xe9', "\\\n", "\\n", "\\\\", "\\ ", "\\101", "\\12", "\\351", "\\t")
    for _ in range(5000):
        lines = (chance.choice(starts) + "".join(chance.choices(pieces, k=chance.randrange(5))) for _ in range(3))
        # In a UTF-8 locale, libX11 can answer with stray bytes if the text ends in a comment with no newline.
        text = "\n".join(lines) + "\n"
        theirs = libx11.answer(text, "a.b", "A.B")
        assert answer(text, "a.b", "A.B") == theirs, repr(text)
        answered += theirs is not None
    assert answered > 2000


def test_an_entry_knows_the_line_on_which_it_starts():
    found = database("! one\n*a: two\\\nthree\n\nMmon.*b: five\n").find(["mmon", "b"], ["Mmon", "B"])
    assert (found.origin, found.spelling) == ("test.ad:5", "Mmon*b")


def test_a_specifier_of_thousands_of_wildcards_just_does_not_match():
    assert answer("*?" * 30_000 + "*b: x\n", "a.b", "A.B") is None
