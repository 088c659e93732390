"""Draws each docs/diagrams/NAME.json as NAME.svg. Needs PyPI's wavedrom."""

import json
import re
from pathlib import Path

import wavedrom

FOLDER = Path(__file__).resolve().parent.parent / "docs/diagrams"


def draw(source: Path) -> str:
    diagram = json.loads(source.read_text())
    del diagram["runs"]  # They are for tb/manual/diagrams_test.cpp.
    svg: str = wavedrom.render(json.dumps(diagram)).tostring()
    # WaveDrom defines every shape that a wave can have, and leaves the background clear, which a dark page shows.
    used = set(re.findall(r'href="#([^"]+)"', svg))
    shapes, rest = svg.split("</defs>")
    shapes = re.sub(r'<g id="([^"]+)">.*?</g>', lambda shape: shape[0] if shape[1] in used else "", shapes)
    return f'{shapes}</defs><rect width="100%" height="100%" fill="white"/>{rest}\n'


if __name__ == "__main__":
    for path in sorted(FOLDER.glob("*.json")):
        path.with_suffix(".svg").write_text(draw(path))
