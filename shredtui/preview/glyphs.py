"""The ways to draw several dots with one character."""

from typing import NamedTuple


class Glyphs(NamedTuple):
    dots: tuple[int, int]
    """Across and down in one cell."""
    characters: str
    """By pattern: bit n is set if the nth dot, in reading order, is ink."""
    solid: bool
    """Whether the dots fill the cell, so that its two colours can carry greys."""
    reach: float
    """How much more paper stays legible across a cell than with half blocks."""


def _braille(pattern: int) -> str:
    """Unicode numbers the dots down the columns, with the bottom row last."""
    bits = (0, 3, 1, 4, 2, 5, 6, 7)
    return chr(0x2800 + sum(1 << bit for n, bit in enumerate(bits) if pattern >> n & 1)) if pattern else " "


GLYPH_SETS = {
    "half": Glyphs((1, 2), " ▀▄█", solid=True, reach=1.0),
    "quadrant": Glyphs((2, 2), " ▘▝▀▖▌▞▛▗▚▐▜▄▙▟█", solid=True, reach=1.1),
    "braille": Glyphs((2, 4), "".join(map(_braille, range(256))), solid=False, reach=1.3),
    "ascii": Glyphs((2, 2), " `'\",[/P.\\]Ymbd#", solid=False, reach=0.95),
}
