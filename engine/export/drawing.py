"""Outlines, names and scale bars, drawn on RGB pictures for people to check."""

from functools import cache
from typing import NamedTuple

import cv2
import numpy as np

from engine.compose.size import MM_PER_INCH
from engine.text import printable

Colour = tuple[int, int, int]

WHITE: Colour = (255, 255, 255)
LABEL_SIZE, LABEL_HEIGHT = 13, 16  # pixels: of the letters, and of their tag
LEAST_LABEL_HEIGHT = 9
LONGEST_LABEL = 24  # characters; the end of a name is what tells it from its fellows
STRIP = 8  # times as tall as wide
NAME_ROOM = 240  # pixels at the top of a strip, where its name hides only the page's margin
BAR_LENGTHS = 50, 20, 10, 5, 2, 1  # mm
BAR_HEIGHT = 44  # pixels


class LabelSpot(NamedTuple):
    """Where a piece can be labelled."""

    middle: np.ndarray
    width: float
    """Of the paper at that height."""
    height: float


def flat(height: int, width: int, colour: Colour) -> np.ndarray:
    return np.full((1, width, 3), colour, np.uint8).repeat(height, 0)


def draw_outline(picture: np.ndarray, outline: np.ndarray, colour: Colour, thickness: int = 1) -> None:
    cv2.polylines(picture, [np.floor(outline).astype(np.int32)], True, colour, thickness)


def lettered(text: str, size: int, colour: Colour) -> tuple[np.ndarray, int]:
    """A line of text on white, and the row of its baseline.

    OpenCV's font has Latin, Cyrillic, Hebrew and Arabic letters. Others are spelled out, as `\\u788e`.
    """
    text = "".join(c if _has_glyph(c) else c.encode("unicode_escape").decode() for c in printable(text))
    return _drawn(text, size, colour), round(0.92 * size)


def _drawn(text: str, size: int, colour: Colour) -> np.ndarray:
    font = cv2.FontFace("sans")
    picture = flat(round(1.23 * size), size * (len(text) + 1), WHITE)
    (end, _), _ = cv2.putText(picture, text, (2, round(0.92 * size)), colour, font, size, 400)
    return picture[:, : end + 2]


@cache
def _has_glyph(letter: str) -> bool:
    """The font draws a question mark for what it lacks."""
    own, lacking = (_drawn(text, LABEL_SIZE, (0, 0, 0)) for text in (letter, "?"))
    return letter.isascii() or not np.array_equal(own, lacking)


def label(name: str, colour: Colour) -> np.ndarray:
    """A name on a white tag."""
    return lettered(name[-LONGEST_LABEL:], LABEL_SIZE, colour)[0]


def label_place(outline: np.ndarray, *, near_top: bool = False) -> LabelSpot:
    """The middle of the paper, half way down. A piece that leans or bends is not in the middle of its box."""
    top, bottom = outline[:, 1].min(), outline[:, 1].max()
    place = _across(outline, (top + bottom) / 2, bottom - top)
    if near_top and place.height > max(STRIP * place.width, NAME_ROOM):
        return _across(outline, top + NAME_ROOM / 2, NAME_ROOM)
    return place


def _across(outline: np.ndarray, y: float, height: float) -> LabelSpot:
    """The widest stretch of the outline's inside along a row."""
    starts, ends = outline, np.roll(outline, -1, axis=0)
    crossing = (starts[:, 1] <= y) != (ends[:, 1] <= y)
    if not crossing.any():
        return LabelSpot(outline.mean(0), float(np.ptp(outline[:, 0])), height)
    (x0, y0), (x1, y1) = starts[crossing].T, ends[crossing].T
    spans = np.sort(x0 + (x1 - x0) * (y - y0) / (y1 - y0)).reshape(-1, 2)
    left, right = spans[np.diff(spans).argmax()]
    return LabelSpot(np.array([(left + right) / 2, y]), float(right - left), height)


def draw_label(picture: np.ndarray, name: str, place: LabelSpot, colour: Colour) -> None:
    """Write a name on its own piece: upwards if it is too long to go across; smaller if need be."""
    tag, along, across = label(name, colour), place.width, place.height
    if upwards := place.width < min(tag.shape[1], place.height):
        along, across = across, along
    scale = max(min(1, along / tag.shape[1], (across - 1) / LABEL_HEIGHT), LEAST_LABEL_HEIGHT / LABEL_HEIGHT)
    tag = cv2.resize(tag, None, None, scale, scale, cv2.INTER_AREA)[
        :, -round(np.clip(along, LABEL_HEIGHT, tag.shape[1])) :
    ]
    tag = np.rot90(tag) if upwards else tag
    x, y = np.maximum(np.rint(place.middle - np.divide(tag.shape[1::-1], 2)), 0).astype(int)
    under = picture[y : y + tag.shape[0], x : x + tag.shape[1]]
    under[:] = tag[: under.shape[0], : under.shape[1]]


def with_scale_bar(picture: np.ndarray, dpi: float, *, assumed: bool) -> tuple[np.ndarray, int]:
    """The picture over a bar of a round length, and that length in mm."""
    per_mm = dpi / MM_PER_INCH
    length = next((mm for mm in BAR_LENGTHS if mm * per_mm < 0.7 * picture.shape[1]), BAR_LENGTHS[-1])
    words, _ = lettered(f"{'about ' * assumed}{length} mm", BAR_HEIGHT // 2, (0, 0, 0))
    bar = round(length * per_mm)
    width = max(picture.shape[1], bar + words.shape[1] + 24)
    sheet = flat(len(picture) + BAR_HEIGHT, width, WHITE)
    sheet[: len(picture), : picture.shape[1]] = picture
    foot = sheet[len(picture) + 10 :]
    foot[8:18, 8 : 8 + bar] = 0
    foot[: len(words), bar + 16 : bar + 16 + words.shape[1]] = words
    return sheet, length
