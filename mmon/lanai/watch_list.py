"""A list of debug expressions in a file: one to a line, with `#` before a comment."""

from collections.abc import Iterable

from mmon.files.reading import Input
from mmon.files.writing import write_whole

MOST_EXPRESSIONS = 2000


def read_list(input: Input) -> list[str]:
    expressions: list[str] = []
    for number, line in input.lines():
        expression = " ".join(line.partition("#")[0].split())
        if not expression.isprintable():
            raise input.error("this is not text; a list has one expression on each line", number)
        if expression:
            expressions.append(expression)
        if len(expressions) > MOST_EXPRESSIONS:
            raise input.error(f"a list holds at most {MOST_EXPRESSIONS:,} expressions", number)
    return expressions


def write_list(path: str, expressions: Iterable[str]) -> None:
    write_whole(path, "".join(f"{expression}\n" for expression in expressions))
