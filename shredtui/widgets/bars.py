"""The lines of text above and below every screen."""

from rich.console import Console
from rich.style import Style
from rich.text import Text
from textual.binding import Binding
from textual.strip import Strip

from engine.text import printable
from shredtui.keymap import HELP_AND_QUIT, Keymap, label
from shredtui.widgets.lines import KEY, PLAIN, LineWidget, line, spread


def wrapped(text: str, width: int, console: Console) -> list[str]:
    return [part.plain.rstrip() for part in Text(printable(text)).wrap(console, max(width, 2))]


class Bar(LineWidget):
    """One line, with something at each end."""

    _ends = Strip([]), Strip([])
    _fill = PLAIN

    def show(self, left: Strip, right: Strip, fill: Style = PLAIN) -> None:
        self._ends, self._fill = (left, right), fill
        self.redraw()

    def draw(self, width: int, height: int) -> list[Strip]:
        return [spread(*self._ends, width, self._fill)]


class Paragraph(LineWidget):
    """Wrapped text that is as tall as it needs to be."""

    _text = ""
    _style = PLAIN

    def show(self, text: str, style: Style = PLAIN) -> None:
        if (text, style) != (self._text, self._style):
            self._text, self._style = text, style
            self.redraw()

    def draw(self, width: int, height: int) -> list[Strip]:
        parts = [p for text in self._text.split("\n") for p in wrapped(text, width - 1, self.app.console)]
        self.styles.height = len(parts)
        return [line(" " + part, style=self._style) for part in parts]


class KeyLine(LineWidget):
    """As many of a screen's main keys as fit."""

    def __init__(self, keymap: Keymap) -> None:
        super().__init__()
        shown = [binding for group in keymap.values() for binding in group if binding.show]
        self._items = [_item(binding) for binding in shown if binding not in HELP_AND_QUIT]

    def draw(self, width: int, height: int) -> list[Strip]:
        items, last = list(self._items), Strip.join(map(_item, HELP_AND_QUIT))
        while items and sum(item.cell_length for item in items) + last.cell_length > width:
            items.pop()
        return [spread(Strip.join(items), last, width)]


def _item(binding: Binding) -> Strip:
    return line(" ", (label(binding), KEY), f" {binding.description} ")
