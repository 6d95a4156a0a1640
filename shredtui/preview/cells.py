"""Turn dots into characters and colours."""

from dataclasses import dataclass

import numpy as np
from rich.segment import Segment

from shredtui.preview.glyphs import Glyphs
from shredtui.preview.look import Look
from shredtui.preview.palette import DEFAULT, colour_codes, style_of
from shredtui.preview.tone import grey_of, stretch

INKED = 0.45  # where a dot can only be on or off; under a half, as thin strokes share two dots
TRACE = 0.2  # a cell with a dot this dark holds ink, which no mark may cover
BACKDROP = np.full(3, 0.62, np.float32)  # ink, where there is no paper: unlike both paper and print
VEIL = np.full(3, 0.2, np.float32)  # on paper that is less than `CLEAR`, as the surroundings are
CLEAR = 0.9
TINTED = 0.2  # spread between the channels of ink; a scanner's fringes have less
HATCH = np.full(3, 0.75, np.float32)
HATCH_EVERY = 8  # cells; holes are hatched as well as shaded, so that colour alone never tells them


@dataclass(frozen=True)
class Cells:
    """Arrays of shape (rows, columns). Colours are codes from `palette`."""

    characters: np.ndarray
    foreground: np.ndarray
    background: np.ndarray
    inked: np.ndarray

    def copy(self) -> "Cells":
        return Cells(self.characters.copy(), self.foreground.copy(), self.background.copy(), self.inked)

    def runs(self) -> list[list[Segment]]:
        """Each row, with cells of the same colours merged into runs."""
        width = self.characters.shape[1]
        begins = np.ones(self.characters.shape, bool)
        begins[:, 1:] = (np.diff(self.foreground) != 0) | (np.diff(self.background) != 0)
        text = self.characters.astype("<U1").tobytes().decode("utf-32-le")
        starts = np.flatnonzero(begins).tolist()
        texts = map(text.__getitem__, map(slice, starts, [*starts[1:], len(text)]))
        styles = map(style_of, self.foreground[begins].tolist(), self.background[begins].tolist())
        segments = list(map(Segment, texts, styles))
        rows = np.searchsorted(starts, range(0, len(text) + 1, width)).tolist()
        return list(map(segments.__getitem__, map(slice, rows, rows[1:])))


def on_backdrop(ink: np.ndarray, paper: np.ndarray, look: Look) -> np.ndarray:
    """The ink to show, (..., 3), with the backdrop wherever `paper`, (..., 1), is lacking."""
    return (1 - ink if look.invert else ink) * paper + BACKDROP * (1 - paper)


def to_cells(dots: np.ndarray, look: Look, scale: float) -> Cells:
    """`dots` come from `compose`, at the density of the look's glyphs and `scale` pixels to a cell."""
    glyphs = look.glyph_set
    toned = stretch(dots, look.contrast, scale)
    ink = _by_cell(toned, glyphs)
    paper = _by_cell(dots[..., 3:], glyphs)
    darkness = grey_of(ink)
    if glyphs.solid and look.colours != "none":
        on, foreground, background = _two_colours(on_backdrop(ink, paper, look), look.colours)
    else:
        on = darkness > INKED if glyphs.solid else _by_cell(_strokes(grey_of(toned)), glyphs)
        on, foreground, background = _two_tones(on, ink, paper[..., 0].max(0) < CLEAR, look)
    patterns = (on << np.arange(len(on))[:, None, None]).sum(0)
    characters = np.array(list(glyphs.characters))[patterns]

    hole = paper[..., 0].max(0) < 0.01
    if hole.any():
        rows, columns = np.indices(hole.shape, sparse=True)
        characters[hole], characters[hole & ((columns + 2 * rows) % HATCH_EVERY == 0)] = " ", "/"
        if look.colours != "none":
            foreground[hole], background[hole] = colour_codes(1 - np.array([HATCH, BACKDROP]), look.colours)
    return Cells(characters, foreground, background, darkness.max(0) > TRACE)


def _strokes(darkness: np.ndarray) -> np.ndarray:
    """bool: the dark dots, and the crests of paler strokes, which would otherwise fall into specks."""
    padded = np.pad(darkness, 1)
    across = (darkness > padded[1:-1, :-2]) & (darkness >= padded[1:-1, 2:])
    down = (darkness > padded[:-2, 1:-1]) & (darkness >= padded[2:, 1:-1])
    return np.asarray((darkness > INKED) | ((across | down) & (darkness > TRACE)))


def _by_cell(dots: np.ndarray, glyphs: Glyphs) -> np.ndarray:
    """(dots in a cell, rows, columns, ...)."""
    across, down = glyphs.dots
    return np.stack([dots[y::down, x::across] for y in range(down) for x in range(across)])


def _two_colours(ink: np.ndarray, colours: str) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each cell's darker dots take the foreground, and its lighter ones the background."""
    darkness = grey_of(ink)
    on = darkness > darkness.mean(0) + 1e-4
    parts = np.stack([on, ~on]).astype(np.float32)[..., None]
    foreground, background = colour_codes(1 - (ink * parts).sum(1) / np.maximum(parts.sum(1), 1), colours)
    flat = (foreground == background) | ~on.any(0)
    foreground[flat] = DEFAULT
    return on & ~flat, foreground, background


def _two_tones(
    on: np.ndarray, ink: np.ndarray, veiled: np.ndarray, look: Look
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Dots at full strength on plain paper, or else the terminal's own two colours.

    Coloured ink keeps its hue, since a red margin line may be all that shows a join to be false.
    """
    if look.colours == "none":
        return on ^ look.invert, np.full(veiled.shape, DEFAULT), np.full(veiled.shape, DEFAULT)
    mean = (ink * on[..., None]).sum(0) / np.maximum(on.sum(0), 1)[..., None]
    hues = mean / np.maximum(mean.max(-1, keepdims=True), TRACE)
    tinted = np.ptp(mean, axis=-1, keepdims=True) > TINTED
    both = np.stack([np.where(tinted, hues, 1), veiled[..., None] * VEIL])
    foreground, background = colour_codes(both if look.invert else 1 - both, look.colours)
    return on, foreground, background
