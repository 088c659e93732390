"""Writes measured tables into the manual, between `<!-- NAME -->` and `<!-- end -->`."""

import re
import sys
from collections.abc import Iterable, Sequence
from pathlib import Path


def table(header: Sequence[str], rows: Iterable[Sequence[object]], text_columns: int = 1) -> str:
    """A Markdown table whose columns after the first `text_columns` hold numbers."""
    rule = ["---" if i < text_columns else "---:" for i in range(len(header))]
    return "\n".join("| " + " | ".join(map(str, row)) + " |" for row in [header, rule, *rows])


def replace_section(page: Path, name: str, text: str) -> None:
    pattern = re.compile(rf"(<!-- {re.escape(name)} -->\n).*?(<!-- end -->)", re.DOTALL)
    changed, count = pattern.subn(lambda found: f"{found[1]}{text}\n{found[2]}", page.read_text())
    if count != 1:
        sys.exit(f"{page}: error: expected one '<!-- {name} -->' section, found {count}")
    page.write_text(changed)
