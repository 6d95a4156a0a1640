"""Whole pages: text, a form, text round a picture, and a picture alone. Sizes are (width, height)."""

from dataclasses import replace
from itertools import pairwise

import cv2
import numpy as np

from engine.simulate.pages.lettering import Typeface, fill_column, write
from engine.simulate.pages.prose import phrase
from engine.simulate.pages.scenery import landscape

PAGE_SIZE = (1368, 1980)  # the contest pages' size, which cuts evenly into 11 x 19
TYPE_SIZES = (26, 42)  # pixels to the em: from 11 points at this size of page to the contest's large type


def text_page(
    rng: np.random.Generator, *, size: tuple[int, int] = PAGE_SIZE, type_size: float | None = None
) -> np.ndarray:
    """Grey: paragraphs in one column or two."""
    page, face, (left, top, right, bottom) = _headed_page(rng, size, type_size)
    columns = 2 if right - left > 40 * face.size and rng.random() < 0.4 else 1
    leading, justify = face.size * rng.uniform(1.25, 1.65), rng.random() < 0.6
    for start, end in pairwise(np.linspace(left, right + face.size, columns + 1)):
        fill_column(page, (start, top, end - face.size, bottom), face, rng, leading=leading, justify=justify)
    return page


def form_page(
    rng: np.random.Generator, *, size: tuple[int, int] = PAGE_SIZE, type_size: float | None = None
) -> np.ndarray:
    """Grey: ruled boxes with printed labels and typed entries, and small print below."""
    page, face, (left, top, right, bottom) = _headed_page(rng, size, type_size)
    label, entry = replace(face, size=0.75 * face.size), Typeface(face.size, weight=1, typewriter=True)
    while top < 0.7 * bottom:
        under = top + face.size * rng.uniform(2.5, 2.9)
        shares = np.cumsum([0, *rng.uniform(1, 1.8, max(1, round((right - left) / (12 * face.size))))])
        for start, end in pairwise(left + (right - left) * shares / shares[-1]):
            cv2.rectangle(page, (round(start), round(top)), (round(end), round(under)), 40, 2)
            for kind, style, drop in (("label", label, 0.15), ("entry", entry, 1.15)):
                text = phrase(kind, rng)
                while style.width(text) > end - start - face.size:
                    text = text[:-1]
                write(page, text, start + 0.4 * face.size, top + drop * face.size, style)
        top = under
    box = left, top + face.size / 2, right, bottom
    fill_column(page, box, label, rng, leading=1.3 * label.size, justify=True)
    return page


def illustrated_page(
    rng: np.random.Generator,
    *,
    size: tuple[int, int] = PAGE_SIZE,
    type_size: float | None = None,
    colour: bool = False,
) -> np.ndarray:
    """Text above, beside and below a picture."""
    page, face, (left, top, right, bottom) = _headed_page(rng, size, type_size)
    leading = face.size * rng.uniform(1.25, 1.5)
    lines = (bottom - top) // leading
    first, last = (top + leading * round(lines * rng.uniform(low, low + 0.1)) for low in (0.2, 0.55))
    edge = left + (right - left) * rng.uniform(0.5, 0.62)
    for box in (left, top, right, first), (edge + face.size, first, right, last), (left, last, right, bottom):
        fill_column(page, (*box[:3], box[3] + 0.1 * face.size), face, rng, leading=leading, justify=False)
    if colour:
        page = cv2.cvtColor(page, cv2.COLOR_GRAY2RGB)
    frame = page[round(first + face.size / 4) : round(last - face.size / 4), round(left) : round(edge)]
    frame[:] = picture_page(rng, size=(frame.shape[1], frame.shape[0]), colour=colour)
    return page


def picture_page(
    rng: np.random.Generator, *, size: tuple[int, int] = PAGE_SIZE, colour: bool = False
) -> np.ndarray:
    """A picture from edge to edge."""
    picture = landscape(rng, size)
    return picture if colour else cv2.cvtColor(picture, cv2.COLOR_RGB2GRAY)


def _headed_page(
    rng: np.random.Generator, size: tuple[int, int], type_size: float | None
) -> tuple[np.ndarray, Typeface, tuple[float, float, float, float]]:
    """A page with its heading, the body's face, and the box that is left for the body."""
    width, height = size
    page = np.full((height, width), 255, np.uint8)
    face = Typeface.random(rng, type_size or rng.uniform(*TYPE_SIZES))
    side, top = width * rng.uniform(0.015, 0.04), height * rng.uniform(0.015, 0.03)
    heading = phrase("heading", rng)
    large = replace(face, size=face.size * min(1.4, 0.85 * width / face.width(heading)), weight=2)
    write(page, heading, side, top, large)
    return page, face, (side, top + 1.5 * large.size, width - side, height - top)
