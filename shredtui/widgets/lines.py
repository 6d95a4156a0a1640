"""Widgets drawn as whole lines, of which only those that changed are sent to the terminal."""

from itertools import zip_longest

from rich.segment import Segment
from rich.style import Style
from textual.color import TRANSPARENT
from textual.geometry import Region
from textual.strip import Strip
from textual.widget import Widget

from engine.text import printable

PLAIN = Style()
STRONG = Style(bold=True)
SELECTED = Style(reverse=True)
KEY = Style(color="cyan", bold=True)
GOOD = Style(color="green")
WARNING = Style(color="yellow", bold=True)
CUT = ".."

Span = str | tuple[str, Style]


def line(*spans: Span, style: Style = PLAIN) -> Strip:
    """Text with its control characters spelled out. Everything that a screen says passes through here."""
    pairs = ((span, style) if isinstance(span, str) else span for span in spans)
    return Strip(Segment(printable(text), own) for text, own in pairs)


def spread(left: Strip, right: Strip, width: int, style: Style = PLAIN) -> Strip:
    """Both on one line. If they do not fit, the left one gives way, and is seen to be cut."""
    room = max(width - right.cell_length, 0)
    if left.cell_length > room > len(CUT):
        left = Strip.join([left.crop(0, room - len(CUT)), line(CUT, style=style)])
    return Strip.join([left.adjust_cell_length(room, style), right])


class LineWidget(Widget):
    ALLOW_SELECT = False

    def __init__(self, *, id: str | None = None) -> None:
        super().__init__(id=id)
        self._strips: list[Strip] = []
        self.sent = False
        """Set whenever Textual takes these lines for the terminal."""

    def draw(self, width: int, height: int) -> list[Strip]:
        raise NotImplementedError

    def redraw(self) -> None:
        width, height = self.size
        if not width or not height:
            return
        strips = [strip.adjust_cell_length(width, PLAIN) for strip in self.draw(width, height)]
        for line_filter in self.app.get_line_filters():
            strips = [strip.apply_filter(line_filter, TRANSPARENT) for strip in strips]
        before, self._strips = self._strips, strips
        pairs = enumerate(zip_longest(before, strips))
        if changed := [Region(0, y, width, 1) for y, (old, new) in pairs if old != new]:
            self.refresh(*changed)

    def on_resize(self) -> None:
        self.redraw()

    def render_lines(self, crop: Region) -> list[Strip]:
        """The lines carry all their own styles. Textual's pass over them would double a repaint's cost."""
        self.sent = True
        strips = self._strips[crop.y : crop.bottom]
        strips += [Strip.blank(crop.right, PLAIN)] * (crop.height - len(strips))
        return [
            strip if strip.cell_length == crop.width else strip.crop_extend(crop.x, crop.right, PLAIN)
            for strip in strips
        ]
