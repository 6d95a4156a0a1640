"""The keys of the screen beneath, and what its marks mean."""

from itertools import zip_longest
from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import BindingType
from textual.screen import Screen
from textual.strip import Strip

from shredtui.keymap import Keymap, key, label
from shredtui.widgets.lines import KEY, SELECTED, STRONG, LineWidget, line, spread

COLUMN_WIDTH = 39
MARKS = {
    "| -": "The seam, where there is no ink",
    "/ /": "No paper here",
    "* ~": "In a list: on the page; skipped",
    "? =": "A doubtful seam; an accepted one",
    "~": "On a page: paper is missing",
    "62%": "Chance that the join is true",
}


class KeyTable(LineWidget):
    def __init__(self, keymap: Keymap) -> None:
        super().__init__()
        self.top = 0
        groups = {title: {label(b): b.tooltip for b in group if b.tooltip} for title, group in keymap.items()}
        self._groups = [
            [line(f" {title}", style=STRONG), *(line((f" {k:>6} ", KEY), text) for k, text in keys.items())]
            for title, keys in (groups | {"Marks": MARKS}).items()
        ]

    def draw(self, width: int, height: int) -> list[Strip]:
        columns: list[list[Strip]] = [[] for _ in range(max(width // COLUMN_WIDTH, 1))]
        for group in self._groups:
            min(columns, key=len).extend([*group, line()])
        rows = [
            Strip.join(cell.adjust_cell_length(COLUMN_WIDTH) for cell in row)
            for row in zip_longest(*columns, fillvalue=line())
        ][:-1]
        self.top = max(min(self.top, len(rows) - height + 1), 0)
        more = "j and k scroll, " if len(rows) >= height else ""
        title = spread(
            line(" Help", style=SELECTED), line(f"{more}Esc closes ", style=SELECTED), width, SELECTED
        )
        return [title, *rows[self.top :]]


class HelpScreen(Screen[None]):
    BINDINGS: ClassVar[list[BindingType]] = [
        key("escape,question_mark,f1,enter", "dismiss"),
        key("j,down", "roll(1)"),
        key("k,up", "roll(-1)"),
        key("space,pagedown", "roll(20)"),
        key("pageup", "roll(-20)"),
        key("q,ctrl+c", "app.quit"),
    ]

    def __init__(self, keymap: Keymap) -> None:
        super().__init__()
        self._table = KeyTable(keymap)

    def compose(self) -> ComposeResult:
        yield self._table

    def action_roll(self, rows: int) -> None:
        self._table.top += rows
        self._table.redraw()
