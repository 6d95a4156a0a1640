"""Setting type. Pillow's one built-in font is stretched, slanted and thickened into many faces."""

from dataclasses import dataclass
from functools import lru_cache

import cv2
import numpy as np
from PIL import Image, ImageDraw, ImageFont

from engine.simulate.pages.prose import paragraph

OVERSAMPLE = 3  # letters are drawn this much larger, so that weight and position can be fractional
TYPEWRITER_PITCH = 0.6  # of the size


@dataclass(frozen=True)
class Typeface:
    size: float
    """Pixels to the em."""
    stretch: float = 1.0
    slant: float = 0.0
    weight: int = 0
    """Oversampled pixels added round each stroke."""
    typewriter: bool = False

    @classmethod
    def random(cls, rng: np.random.Generator, size: float) -> "Typeface":
        slant = 0.2 if rng.random() < 0.15 else 0.0
        return cls(size, rng.uniform(0.88, 1.12), slant, int(rng.integers(2)), rng.random() < 0.2)

    def width(self, text: str) -> float:
        return sum(_letter(self, letter)[1] for letter in text) / OVERSAMPLE


@lru_cache(maxsize=1024)
def _letter(face: Typeface, letter: str) -> tuple[np.ndarray, int]:
    """The letter's ink in a cell two ems wide, and how far it advances the pen; both oversampled."""
    em = round(face.size * OVERSAMPLE)
    font = _font(em)
    natural = font.getlength(letter) + face.weight
    advance = TYPEWRITER_PITCH * em if face.typewriter else natural * face.stretch
    stretch = min(1.25, advance / natural) if face.typewriter else face.stretch
    cell = Image.new("L", (2 * em, round(1.4 * em)))
    ImageDraw.Draw(cell).text((em / 4, 0), letter, 255, font, stroke_width=face.weight)
    start = em / 4 * (1 - stretch) + (advance - natural * stretch) / 2 + face.slant * em
    shape = np.array([[stretch, -face.slant, start], [0, 1, 0]])
    return cv2.warpAffine(np.asarray(cell), shape, cell.size), round(advance)


@lru_cache(maxsize=8)
def _font(em: int) -> ImageFont.FreeTypeFont | ImageFont.ImageFont:
    return ImageFont.load_default(em)


def write(page: np.ndarray, text: str, x: float, y: float, face: Typeface, *, spread: float = 0) -> None:
    """Ink one line on a grey page, from its top left, with `spread` pixels added to each space."""
    height, cell = _letter(face, " ")[0].shape
    line = np.zeros((height, page.shape[1] * OVERSAMPLE + 2 * cell), np.uint8)
    pen = x * OVERSAMPLE + cell * 7 / 8
    for letter in text:
        ink, advance = _letter(face, letter)
        under = line[:, round(pen) : round(pen) + cell]
        np.maximum(under, ink[:, : under.shape[1]], out=under)
        pen += advance + (spread * OVERSAMPLE if letter == " " else 0)
    small = cv2.resize(line[:, cell:-cell], None, None, 1 / OVERSAMPLE, 1 / OVERSAMPLE, cv2.INTER_AREA)
    rows = page[round(y) : round(y) + len(small)]
    np.minimum(rows, 255 - small[: len(rows)], out=rows)


def fill_column(
    page: np.ndarray,
    box: tuple[float, float, float, float],
    face: Typeface,
    rng: np.random.Generator,
    *,
    leading: float,
    justify: bool,
) -> None:
    """Fill the box (left, top, right, bottom) with paragraphs, `leading` pixels from line to line."""
    left, y, right, bottom = box
    words: list[str] = []
    while y + 1.3 * face.size <= bottom:
        x = left if words else left + 1.5 * face.size
        words = words or paragraph(rng).split()
        line = [words.pop(0)]
        while words and x + face.width(" ".join([*line, words[0]])) <= right:
            line.append(words.pop(0))
        text = " ".join(line)
        slack = (right - x - face.width(text)) / max(1, len(line) - 1)
        write(page, text, x, y, face, spread=slack if justify and words else 0)
        y += leading
