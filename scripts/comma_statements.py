"""Reports statements joined by the comma operator, as in `a = 1, b = 2;`, in the C++ files that it is given.

clang-format keeps statements on separate lines, but takes these for one. Clang's -Wcomma lets `f(), g();` pass.
"""

import re
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

NOT_CODE = re.compile(
    r"""R"(\w*)\(.*?\)\1" | "(?:\\.|[^"\\\n])*" | (?<!\w)'(?:\\.[^']*|[^'\\])' | //[^\n]* | /\*.*?\*/ | ^\#[^\n]*""",
    re.DOTALL | re.MULTILINE | re.VERBOSE,
)
SPACED_OPERATOR = re.compile(r"->|\s(<<|>>|<=>|[<>])=?\s")
# What may stand before a statement: labels, and macros that take no semicolon.
LABELS = re.compile(r"\s*((case\s+[\w:]*|default|public|protected|private)\s*:(?!:)\s*|BITEXACT_\w+\([^)]*\)\s*)*")
DECLARATION = re.compile(
    r"(?!(return|else|do|throw)\b)(\[\[|template\b|[\w:]+(<.*>[\w:]*)?([&*]*\s+|[&*]+)[&*]?\w)", re.DOTALL
)


@dataclass
class Bracket:
    """An open bracket, and the statement that is being read directly inside it."""

    kind: str
    start: int
    comma: int | None = None


def comma_statements(source: str) -> Iterator[int]:
    """Yields the offset of the first comma of each such statement."""
    code = NOT_CODE.sub(lambda match: " " * len(match[0]), source)
    brackets = [Bracket("{", 0)]
    for mark in re.finditer(r"[][(){},;]", code):
        inner = brackets[-1]
        if mark[0] in "([{":
            brackets.append(Bracket(mark[0], mark.end()))
        elif mark[0] in ")]}":
            brackets.pop()
            if mark[0] == "}" and re.match(r" *\n", code[mark.end() : mark.end() + 120]):
                brackets[-1] = Bracket(brackets[-1].kind, mark.end())  # A block has ended.
        elif mark[0] == ",":
            before = SPACED_OPERATOR.sub(" ", code[inner.start : mark.start()])
            if inner.comma is None and before.count("<") <= before.count(">"):
                inner.comma = mark.start()
        else:
            if inner.kind == "{" and inner.comma is not None:
                statement = LABELS.sub("", code[inner.start : inner.comma], count=1)
                if not DECLARATION.match(statement):
                    yield inner.comma
            brackets[-1] = Bracket(inner.kind, mark.end())


def main() -> int:
    status = 0
    for name in sys.argv[1:]:
        source = Path(name).read_text(encoding="utf-8")
        for offset in comma_statements(source):
            line = source.count("\n", 0, offset) + 1
            print(f"{name}:{line}: error: a comma joins two statements; write each on a line of its own")
            status = 1
    return status


if __name__ == "__main__":
    sys.exit(main())
