"""The pages of a pile, as uint8 grey of one size."""

import cv2
import numpy as np

from engine.simulate.pages import PAGE_SIZE, mixed_page, picture_page
from training.confidence.pages import any_pages
from training.office.blocks import block
from training.office.pages import PAGE, any_face, scanned
from training.office.typefaces import Typeface

FIRST_PAGE = 2000  # the benchmarks and the seam network use the simulator's pages before this


def pages_of(rng: np.random.Generator, count: int) -> list[np.ndarray]:
    sources = {_mixed: 0.28, _book: 0.24, any_pages: 0.28, _manual: 0.17, _drawings: 0.03}
    pages = list(sources)[rng.choice(len(sources), p=list(sources.values()))](rng, count)
    return [page if page.ndim == 2 else cv2.cvtColor(page, cv2.COLOR_RGB2GRAY) for page in pages]


def _mixed(rng: np.random.Generator, count: int) -> list[np.ndarray]:
    return [mixed_page(FIRST_PAGE + int(number)) for number in rng.integers(10**6, size=count)]


def _book(rng: np.random.Generator, count: int) -> list[np.ndarray]:
    """Large type within narrow margins. Half of the time, the pages are set alike."""
    if count > 1 and rng.random() < 0.5:
        return [page for _ in range(count) for page in _book(rng, 1)]
    width, height = (np.array(PAGE_SIZE) * rng.uniform(0.92, 1.05, 2)).astype(int)
    face = Typeface(rng, rng.choice(["print", "print", "chinese", "typing"]), int(rng.uniform(26, 48)))
    left, right, top = rng.integers(6, 60, 3)
    text = block(rng, face, width - left - right, count * height)
    gaps, start, pages = np.flatnonzero(text.max(1) == 0), 0, []
    for _ in range(count):
        room = height - top - rng.integers(10, 90)
        end = (
            gaps[(gaps > start + room - 3 * face.size) & (gaps <= start + room)].max(initial=0)
            or start + room
        )
        pages.append(255 - np.pad(text[start:end], ((top, height - top - end + start), (left, right))))
        start = end
    return pages


def _manual(rng: np.random.Generator, count: int) -> list[np.ndarray]:
    """Short blocks between gaps and rules, so that many cuts are blank or run along a rule."""
    face, pages = any_face(rng, rng.choice(["print", "print", "typing", "chinese"])), []
    left, right = int(rng.uniform(150, 350)), PAGE[1] - int(rng.uniform(150, 350))
    head, foot = int(rng.uniform(120, 300)), PAGE[0] - int(rng.uniform(120, 300))
    ruled, widest_gap, longest = rng.uniform(0, 0.7), rng.uniform(0.5, 5), rng.uniform(4, 25)
    for _ in range(count):
        ink, y = np.zeros(PAGE, np.uint8), head
        while y < foot - 2 * face.size:
            if rng.random() < ruled:
                ink[y : y + rng.integers(2, 5), left:right] = 255
                y += face.size // 2
            height = min(int(rng.uniform(1.5, longest) * face.size), foot - y)
            width = int((right - left) * (1 if rng.random() < 0.7 else rng.uniform(0.4, 1)))
            ink[y : y + height, left : left + width] = block(rng, face, width, height)
            y += height + int(rng.uniform(0, widest_gap) * face.size)
        pages.append(scanned(rng, ink, skew=rng.normal(0, 0.5) * (rng.random() < 0.8)))
    return pages


def _drawings(rng: np.random.Generator, count: int) -> list[np.ndarray]:
    """Pictures from edge to edge, or a few pencil curves."""
    if rng.random() < 0.5:
        return [picture_page(rng) for _ in range(count)]
    pages = [np.full(PAGE_SIZE[::-1], 255, np.uint8) for _ in range(count)]
    for page in pages:
        for x, y, radius in rng.integers((0, 0, 100), (*PAGE_SIZE, 900), (rng.integers(4, 30), 3)).tolist():
            cv2.circle(page, (x, y), radius, (rng.uniform(0, 140),), int(rng.integers(2, 5)), cv2.LINE_AA)
    return pages
