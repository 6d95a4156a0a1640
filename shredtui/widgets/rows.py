"""A list with a cursor. Only the rows in view are ever made, so it may be as long as a case."""

from collections.abc import Callable

from textual.strip import Strip

from shredtui.widgets.lines import PLAIN, SELECTED, STRONG, LineWidget, line, spread

Row = tuple[str, str]
"""Text for the left of a line and for its right."""


class RowList(LineWidget):
    def __init__(self, *, id: str | None = None) -> None:
        super().__init__(id=id)
        self.cursor = 0
        self._top = self._count = 0
        self._title: Row = "", ""
        self._row: Callable[[int, int], Row] = lambda index, width: ("", "")

    def show(self, title: Row, count: int, row: Callable[[int, int], Row], cursor: int | None = None) -> None:
        """`row` is given an index and the width that it has."""
        self._title, self._count, self._row = title, count, row
        self.move_to(self.cursor if cursor is None else cursor)

    def move_to(self, index: int) -> None:
        self.cursor = max(min(index, self._count - 1), 0)
        self.redraw()

    def step(self, rows: int) -> None:
        self.move_to(self.cursor + rows)

    def leap(self, screenfuls: int) -> None:
        self.step(screenfuls * self.screenful)

    @property
    def screenful(self) -> int:
        return max(self.size.height - 1, 1)

    def draw(self, width: int, height: int) -> list[Strip]:
        room = self.screenful
        self._top = max(min(self._top, self.cursor, self._count - room), self.cursor - room + 1, 0)
        strips = [spread(line(" " + self._title[0], style=STRONG), line(self._title[1] + " "), width)]
        for index in range(self._top, min(self._top + room, self._count)):
            left, right = self._row(index, width - 3)
            pointer, style = (">", SELECTED) if index == self.cursor else (" ", PLAIN)
            strips.append(
                spread(line(pointer + left, style=style), line(f" {right} ", style=style), width, style)
            )
        return strips
