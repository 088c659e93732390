"""Draws the benchmark's bar chart as SVG."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from xml.sax.saxutils import escape

LABEL_WIDTH, BAR_WIDTH, VALUE_WIDTH, LINE, MARGIN = 170, 440, 70, 26, 14
OURS, THEIRS, INK = "#1f6feb", "#9aa4af", "#1f2328"


@dataclass(frozen=True)
class Bar:
    label: str
    value: float
    ours: bool


def figure(value: float) -> str:
    """Whole numbers from 10 up, and two significant digits below."""
    return f"{value:,.0f}" if value >= 9.95 else f"{value:.2g}" if value < 0.995 else f"{value:.1f}"


def chart(title: str, groups: Mapping[str, Sequence[Bar]]) -> str:
    """Groups of horizontal bars, each on its own linear scale. The white ground keeps it legible on a dark page."""
    y = MARGIN + 16
    shapes = [f'<text x="{MARGIN}" y="{y}" font-size="16" font-weight="bold">{escape(title)}</text>']
    for heading, bars in groups.items():
        longest = max(bar.value for bar in bars)
        y += LINE + 8
        shapes.append(f'<text x="{MARGIN}" y="{y}" font-weight="bold">{escape(heading)}</text>')
        for bar in bars:
            y += LINE
            length = max(1.0, BAR_WIDTH * bar.value / longest)
            colour = OURS if bar.ours else THEIRS
            shapes += [
                f'<text x="{LABEL_WIDTH - 8}" y="{y}" text-anchor="end">{escape(bar.label)}</text>',
                f'<rect x="{LABEL_WIDTH}" y="{y - 14}" width="{length:.1f}" height="18" fill="{colour}"/>',
                f'<text x="{LABEL_WIDTH + length + 6:.1f}" y="{y}">{figure(bar.value)}</text>',
            ]
    size = f'width="{LABEL_WIDTH + BAR_WIDTH + VALUE_WIDTH}" height="{y + MARGIN + 4}"'
    style = f'font-family="sans-serif" font-size="13" fill="{INK}"'
    opening = [f'<svg xmlns="http://www.w3.org/2000/svg" {size} {style}>', f'<rect {size} fill="white"/>']
    return "\n".join([*opening, *shapes, "</svg>\n"])
