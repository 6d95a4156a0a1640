"""Output for a terminal that does not speak UTF-8."""

from rich.cells import cell_len
from rich.segment import Segment
from textual.color import Color
from textual.filter import LineFilter

ASCII_BORDERS = str.maketrans("─│┌┐└┘…", "-|++++~")


class AsciiOnly(LineFilter):
    """Replaces every other character, keeping the columns in line."""

    def apply(self, segments: list[Segment], background: Color) -> list[Segment]:
        return [s if s.text.isascii() else Segment(_as_ascii(s.text), s.style) for s in segments]


def _as_ascii(text: str) -> str:
    return "".join(c if c.isascii() else "?" * cell_len(c) for c in text.translate(ASCII_BORDERS))
