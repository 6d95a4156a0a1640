"""The plain border round a panel, with its captions and arrows."""

from rich.cells import cell_len, set_cell_size
from rich.segment import Segment
from rich.style import Style

from engine.text import printable
from shredtui.preview.panel import Panel
from shredtui.widgets.lines import PLAIN

ARROW = Style(color="magenta", bold=True)
CHOSEN = Style(color="cyan", reverse=True)
PLAIN_ARROW, PLAIN_CHOSEN = Style(bold=True), Style(reverse=True)


def framed(panel: Panel, inside: list[list[Segment]], *, coloured: bool) -> list[list[Segment]]:
    """The rows of the picture, with a row and a column of border added on every side."""
    arrow, chosen = (ARROW, CHOSEN) if coloured else (PLAIN_ARROW, PLAIN_CHOSEN)
    style = chosen if panel.selected else PLAIN
    sides = [[Segment("│", style)] * len(inside) for _ in range(2)]
    for side, row in enumerate(panel.rows):
        sides[side][row] = Segment("><"[side], arrow)
    return [
        _edge(panel, style, arrow, bottom=False),
        *([left, *runs, right] for left, right, runs in zip(*sides, inside, strict=True)),
        _edge(panel, style, arrow, bottom=True),
    ]


def _edge(panel: Panel, style: Style, arrow: Style, *, bottom: bool) -> list[Segment]:
    """If both captions do not fit, the left one gives way."""
    width = panel.camera.size[0]
    texts = {c.right: f" {printable(c.text)} " for c in panel.captions if c.bottom == bottom and c.text}
    right = _at_most(texts.get(True, ""), width)
    left = _at_most(texts.get(False, ""), width - cell_len(right))
    start, end = cell_len(left), width - cell_len(right)
    first, last = "└┘" if bottom else "┌┐"
    column = panel.columns[bottom] if panel.columns else -1
    if not start <= column < end:
        return [Segment(first + left + "─" * (end - start) + right + last, style)]
    return [
        Segment(first + left + "─" * (column - start), style),
        Segment("v^"[bottom], arrow),
        Segment("─" * (end - column - 1) + right + last, style),
    ]


def _at_most(text: str, width: int) -> str:
    return text if cell_len(text) <= width else set_cell_size(text, width)
