"""The operator's choices of how pictures are drawn."""

from dataclasses import dataclass

from shredtui.preview.glyphs import GLYPH_SETS, Glyphs
from shredtui.terminal.capabilities import USUAL_CELL

TWO_TONE_REACH = 0.85  # without greys, letters need more dots
PIXELS_PER_DOT = 3  # true pixels show writing at about life size when three stand for one half block


@dataclass(frozen=True)
class Look:
    glyphs: str = "half"
    colours: str = "256"
    contrast: str = "normal"
    invert: bool = False
    marks: bool = True
    surroundings: bool = True
    graphics: str = ""
    """The protocol that draws true pixels in place of the glyphs, if any."""
    cell: tuple[int, int] = USUAL_CELL
    """Width and height of the terminal's cells, in its pixels."""

    @property
    def glyph_set(self) -> Glyphs:
        return GLYPH_SETS[self.glyphs]

    @property
    def reach(self) -> float:
        """The legible scale, as a multiple of that for half blocks in greys."""
        if self.graphics:
            return self.cell[0] / PIXELS_PER_DOT
        glyphs = self.glyph_set
        return glyphs.reach * (TWO_TONE_REACH if glyphs.solid and self.colours == "none" else 1)
