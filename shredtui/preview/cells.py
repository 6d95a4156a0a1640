"""Turn dots into characters and colours."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from rich.segment import Segment

from shredtui.preview.glyphs import GLYPH_SETS, Glyphs
from shredtui.preview.palette import DEFAULT, colour_codes, style_of
from shredtui.preview.tone import stretch

INKED = 0.45  # where a dot can only be on or off; under a half, as thin strokes share two dots
TRACE = 0.2  # a cell with a dot this dark holds ink, which no mark may cover
BACKDROP = np.array([0.62, 0.62, 0.62])  # ink, where there is no paper: unlike both paper and print
HATCH = np.array([0.85, 0.85, 0.85])
HATCH_EVERY = 6  # cells; holes are hatched as well as shaded, so that colour alone never tells them
TWO_TONE_REACH = 0.85  # without greys, letters need more dots


@dataclass(frozen=True)
class Look:
    """How pictures are drawn."""

    glyphs: str = "half"
    colours: str = "256"
    contrast: str = "normal"
    invert: bool = False
    marks: bool = True
    surroundings: bool = True

    @property
    def glyph_set(self) -> Glyphs:
        return GLYPH_SETS[self.glyphs]

    @property
    def reach(self) -> float:
        """The legible scale, as a multiple of that for half blocks in greys."""
        glyphs = self.glyph_set
        return glyphs.reach * (TWO_TONE_REACH if glyphs.solid and self.colours == "none" else 1)


@dataclass(frozen=True)
class Cells:
    """Arrays of shape (rows, columns). Colours are codes from `palette`."""

    characters: np.ndarray
    foreground: np.ndarray
    background: np.ndarray
    inked: np.ndarray

    def runs(self) -> list[list[Segment]]:
        """Each row, with cells of the same colours merged into runs."""
        width = self.characters.shape[1]
        changes = (np.diff(self.foreground) != 0) | (np.diff(self.background) != 0)
        texts = self.characters.view(f"U{width}")[:, 0].tolist()
        rows = zip(texts, self.foreground.tolist(), self.background.tolist(), changes, strict=True)
        return [
            [
                Segment(text[start:end], style_of(fore[start], back[start]))
                for start, end in pairwise([0, *(change.nonzero()[0] + 1).tolist(), width])
            ]
            for text, fore, back, change in rows
        ]


def to_cells(dots: np.ndarray, look: Look, scale: float) -> Cells:
    """`dots` come from `compose`, at the density of the look's glyphs and `scale` pixels to a cell."""
    glyphs = look.glyph_set
    ink = _by_cell(stretch(dots, look.contrast, scale), glyphs)
    paper = _by_cell(dots[..., 3:], glyphs)
    darkness = ink.mean(-1)
    if glyphs.solid and look.colours != "none":
        shown = (1 - ink if look.invert else ink) * paper + BACKDROP * (1 - paper)
        on, foreground, background = _two_colours(shown, look.colours)
    else:
        on, foreground, background = _two_tones(darkness > INKED, look)
    characters = np.array(list(glyphs.characters))[on @ (1 << np.arange(on.shape[-1]))]

    hole = paper.max((2, 3)) < 0.01
    rows, columns = np.indices(hole.shape)
    hatch = hole & ((columns + 2 * rows) % HATCH_EVERY == 0)
    characters[hole], characters[hatch] = " ", "/"
    if look.colours != "none":
        foreground[hole], background[hole] = colour_codes(1 - np.array([HATCH, BACKDROP]), look.colours)
    return Cells(characters, foreground, background, darkness.max(-1) > TRACE)


def _by_cell(dots: np.ndarray, glyphs: Glyphs) -> np.ndarray:
    """(rows, columns, dots in a cell, channels)."""
    across, down = glyphs.dots
    rows, columns = dots.shape[0] // down, dots.shape[1] // across
    return (
        dots.reshape(rows, down, columns, across, -1).swapaxes(1, 2).reshape(rows, columns, down * across, -1)
    )


def _two_colours(ink: np.ndarray, colours: str) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each cell's darker dots take the foreground, and its lighter ones the background."""
    darkness = ink.mean(-1)
    on = darkness > darkness.mean(-1, keepdims=True) + 1e-4
    foreground, background = (
        colour_codes(1 - (ink * part[..., None]).sum(2) / np.maximum(part.sum(2), 1)[..., None], colours)
        for part in (on, ~on)
    )
    flat = (foreground == background) | ~on.any(-1)
    on[flat], foreground[flat] = False, DEFAULT
    return on, foreground, background


def _two_tones(on: np.ndarray, look: Look) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Black on white, or the terminal's own two colours."""
    if look.colours == "none":
        on, pair = on ^ look.invert, [DEFAULT, DEFAULT]
    else:
        pair = colour_codes(
            np.array([[look.invert] * 3, [not look.invert] * 3], float), look.colours
        ).tolist()
    return on, np.full(on.shape[:2], pair[0]), np.full(on.shape[:2], pair[1])
