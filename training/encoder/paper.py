"""Squares of written paper to cut: print, typing, handwriting, tables and pictures, some photocopied."""

from functools import cache
from pydoc_data.topics import topics

import cv2
import numpy as np

from engine.simulate.pages import picture_page
from engine.simulate.pages.handwriting import handwritten_page
from training.office.blocks import block
from training.office.typefaces import Typeface

SIDE = 960
SORTS = {"print": 0.43, "typing": 0.17, "hand": 0.12, "cyrillic": 0.09, "chinese": 0.08}
SORTS |= {"pen": 0.09, "picture": 0.02}
OTHER_ALPHABETS = 0x3B1, 0x5D0  # where the Greek and the Hebrew letters start


class _Face(Typeface):
    """A typeface that also sets punctuation and program code, and alphabets besides Latin and Cyrillic."""

    def __init__(self, rng: np.random.Generator, sort: str, size: int) -> None:
        super().__init__(rng, sort, size)
        self._verbatim = sort in ("print", "typing") and rng.random() < 0.5
        first = int(rng.choice(OTHER_ALPHABETS)) if rng.random() < 0.2 else None
        self._letters = {} if first is None else {0x430 + n: first + n % 24 for n in range(32)}

    def words(self, rng: np.random.Generator, count: int) -> list[str]:
        if not self._verbatim:
            return [word.translate(self._letters) for word in super().words(rng, count)]
        start = rng.integers(len(_verbatim()) - count)
        return _verbatim()[start : start + count]


def written_square(rng: np.random.Generator, scale: float, sort: str | None = None) -> np.ndarray:
    """float32, (SIDE, SIDE): ink from 0 to 1, at `scale` times 300 dpi, as it went into the shredder."""
    sort = sort or str(rng.choice(list(SORTS), p=list(SORTS.values())))
    if sort == "picture":
        ink = 255 - cv2.resize(picture_page(rng, size=(SIDE // 2, SIDE // 2)), (SIDE, SIDE))
    elif sort == "pen":
        page = handwritten_page(rng, size=(SIDE // 2 + 80, SIDE // 2 + 120), pitch=rng.uniform(34, 70))
        ink = 255 - cv2.resize(page[90:-30, 30:-50], (SIDE, SIDE), interpolation=cv2.INTER_CUBIC)
    else:
        ink = _typeset(rng, sort, scale)
    by_hand = sort in ("hand", "pen")
    share = ink.astype(np.float32) / 255
    if by_hand:
        share = _on_a_pad(rng, share, scale)
    elif rng.random() < 0.45:
        share = _photocopied(rng, share, scale)
    if rng.random() < 0.1:  # the other side's writing shows through
        behind = cv2.GaussianBlur(np.roll(share[:, ::-1], rng.integers(SIDE), 0), (0, 0), 2 * scale)
        share = np.maximum(share, rng.uniform(0.03, 0.2) * behind)
    turn = rng.choice([0, 180, 90, 270], p=[0.46, 0.46, 0.04, 0.04]) + rng.normal(
        0, rng.choice([0.8, 0.8, 2])
    )
    feed = cv2.getRotationMatrix2D((SIDE / 2, SIDE / 2), turn, 1)
    return cv2.warpAffine(share, feed, (SIDE, SIDE), flags=cv2.INTER_CUBIC).clip(0, 1)


def clouds(rng: np.random.Generator, shape: tuple[int, ...], size: float) -> np.ndarray:
    """float32: smooth noise of about unit spread, in patches of `size` pixels."""
    knots = rng.standard_normal((int(shape[0] / size) + 2, int(shape[1] / size) + 2), np.float32)
    return 1.4 * cv2.resize(knots, shape[1::-1])


def smudged(rng: np.random.Generator, ink: np.ndarray) -> np.ndarray:
    """With the shading of creases, and the dirt that the blades leave."""
    creases = rng.uniform(0, 0.03) * clouds(rng, ink.shape, rng.uniform(6, 30))
    dirt = (clouds(rng, ink.shape, 3) + clouds(rng, ink.shape, 20) - 3.2).clip(0, 1) * rng.uniform(0, 0.5)
    return (ink + creases + dirt).clip(-0.05, 1)


def _typeset(rng: np.random.Generator, sort: str, scale: float) -> np.ndarray:
    """Blocks one under another, mostly in one typeface, with margins and gaps."""

    def face_of(sort: str) -> Typeface:
        size = rng.uniform(55, 135) if sort == "hand" else rng.triangular(26, 41, 62)
        return _Face(rng, sort, round(size * scale * (rng.uniform(1, 2.5) if rng.random() < 0.05 else 1)))

    ink, usual, y = np.zeros((SIDE, SIDE), np.uint8), face_of(sort), 0
    while y < SIDE - 40:
        face = usual if rng.random() < 0.8 else face_of(str(rng.choice([sort, "print", "typing"])))
        height = max(min(int(rng.uniform(250, 1400)), SIDE - y), 2 * face.size)
        left = int(rng.uniform(0, 300)) if rng.random() < 0.3 else 0
        width = SIDE - left - (int(rng.uniform(0, 250)) if rng.random() < 0.3 else 0)
        written = block(rng, face, width, height)[: SIDE - y]
        if rng.random() < 0.08:  # a shaded box, or white on black
            written = np.maximum(written, np.uint8(rng.uniform(10, 70))) if rng.random() < 0.8 else ~written
        ink[y : y + height, left : left + width] = written
        y += height + int(rng.exponential(40))
    return ink


def _photocopied(rng: np.random.Generator, ink: np.ndarray, scale: float) -> np.ndarray:
    """Smeared, then made black or white at an unsteady threshold, and speckled."""
    soft = cv2.GaussianBlur(ink, (0, 0), rng.uniform(0.7, 1.7) * scale)
    grain = rng.uniform(0.03, 0.16) * clouds(rng, ink.shape, rng.uniform(1.5, 3) * scale)
    threshold = rng.uniform(0.22, 0.6) + grain + 0.04 * clouds(rng, ink.shape, 150)
    copy = (soft > threshold.clip(0.03, 0.97)).astype(np.float32)
    for x, y in rng.integers(SIDE, size=(int(ink.size * 10 ** rng.uniform(-6, -3.3)), 2)).tolist():
        cv2.circle(copy, (x, y), int(rng.exponential(1.1) * scale), (1,), cv2.FILLED)
    return copy


def _on_a_pad(rng: np.random.Generator, ink: np.ndarray, scale: float) -> np.ndarray:
    """A pen presses unevenly, and its paper is often ruled."""
    ink = ink * (1 - rng.uniform(0, 0.25) * (1 + clouds(rng, ink.shape, 25))).clip(0.25, 1)
    if rng.random() < 0.6:
        pitch, tone = rng.uniform(70, 110) * scale, rng.uniform(0.08, 0.45)
        ruled = (np.arange(SIDE) + rng.uniform(0, pitch)) % pitch < rng.uniform(1.5, 4) * scale
        ink[ruled] = np.maximum(ink[ruled], tone)
    return ink


@cache
def _verbatim() -> list[str]:
    """Python's language reference as it stands, but for its rules of dashes and stars."""
    words = " ".join(topics[name] for name in sorted(topics)).split()
    return [word for word in words if len(word) < 24 and word.isascii() and word.strip("-=*+|")]
