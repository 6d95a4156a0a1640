"""Reading a picture twice, since Tesseract's mistakes change with the scale and with how it finds lines."""

from itertools import groupby

import cv2
import numpy as np

from engine.reading.mending import DPI
from engine.reading.tesseract import COLUMNS, ONE_BLOCK, Recognised, recognise

ENLARGED = 1.5, 1.5  # for the first pass: Tesseract takes small print at 200 dpi for a picture
SOFTENED, NARROWED = 0.8, (0.8, 1.0)  # for the second: a blur and a squeeze, which close broken letters
LETTER_HEIGHTS = 8, 70  # pixels
FEWEST_LETTERS = 4  # marks of a letter's size, for a picture to be worth Tesseract's start
NOISE_BELOW = 0.3  # confidence; Tesseract makes such words of rules, dirt and pictures
WELL_READ = 0.85  # a line with no word below this is not read again
NEW_WORD_FROM = 0.4  # most of what only the second pass finds is not text
FURTHER = 1_000_000  # sets the second pass's paragraphs and lines apart from the first's
SAME_PLACE = 0.7  # of the wider word's width


def read_twice(grey: np.ndarray, language: str) -> list[Recognised]:
    """First as a page of columns; then, as one block, whatever that missed or was unsure of."""
    if not _has_letters(grey):
        return []
    first = [
        word
        for word in _read_scaled(grey, ENLARGED, language, COLUMNS)
        if word.confidence >= NOISE_BELOW or _says_something(word)
    ]
    rest = grey.copy()
    for _, group in groupby(first, lambda word: word.line):
        line = list(group)
        if min(word.confidence for word in line) >= WELL_READ:
            for left, top, right, bottom in (word.box for word in line):
                corners = np.rint([left - 2, top - 2, right + 2, bottom + 2]).astype(int).tolist()
                cv2.rectangle(rest, corners[:2], corners[2:], (255,), cv2.FILLED)
    if not _has_letters(rest):
        return first
    return merged(
        first, _read_scaled(cv2.GaussianBlur(rest, (0, 0), SOFTENED), NARROWED, language, ONE_BLOCK)
    )


def _read_scaled(grey: np.ndarray, scale: tuple[float, float], language: str, mode: int) -> list[Recognised]:
    """`scale` is across and down. The boxes are on `grey`."""
    picture = cv2.resize(grey, None, None, *scale, cv2.INTER_CUBIC if scale[0] > 1 else cv2.INTER_AREA)
    words = recognise(picture, language, round(DPI * scale[1]), mode)
    return [word._replace(box=tuple(np.divide(word.box, scale * 2).tolist())) for word in words]


def merged(first: list[Recognised], second: list[Recognised]) -> list[Recognised]:
    """Where both read a word, the surer spelling stands and the other is kept for search."""
    words, new = list(first), []
    boxes = np.array([word.box for word in first]).reshape(-1, 4)
    for word in second:
        left, top, right, bottom = word.box
        across, down = (np.minimum(boxes[:, 2:], (right, bottom)) - np.maximum(boxes[:, :2], (left, top))).T
        under = np.flatnonzero(
            (across > 0) & (down > np.minimum(bottom - top, boxes[:, 3] - boxes[:, 1]) / 2)
        )
        if not len(under):
            if word.confidence >= NEW_WORD_FROM and _says_something(word):
                new.append(word._replace(paragraph=word.paragraph + FURTHER, line=word.line + FURTHER))
            continue
        at = under[across[under].argmax()]
        old = words[at]
        if word.text == old.text or not _says_something(word):
            continue
        same_place = across[at] >= SAME_PLACE * max(right - left, old.box[2] - old.box[0])
        if same_place and word.confidence > old.confidence:
            words[at] = old._replace(text=word.text, confidence=word.confidence, other=old.text)
        else:
            words[at] = old._replace(other=f"{old.other} {word.text}".strip())
    return _in_reading_order(words, new)


def _says_something(word: Recognised) -> bool:
    """A lone letter is mostly dirt, but a lone digit may be the page's number."""
    return sum(map(str.isalnum, word.text)) > 1 or word.text.isdigit()


def _has_letters(grey: np.ndarray) -> bool:
    heights = cv2.connectedComponentsWithStats((grey < 128).view(np.uint8))[2][1:, cv2.CC_STAT_HEIGHT]
    return ((LETTER_HEIGHTS[0] <= heights) & (heights <= LETTER_HEIGHTS[1])).sum() >= FEWEST_LETTERS


def _in_reading_order(words: list[Recognised], more: list[Recognised]) -> list[Recognised]:
    """Each further paragraph goes before the first that starts lower down."""
    paragraphs = [list(group) for _, group in groupby(words, lambda word: word.paragraph)]
    for _, group in groupby(more, lambda word: word.paragraph):
        further = list(group)
        lower = (at for at, paragraph in enumerate(paragraphs) if paragraph[0].box[1] > further[0].box[3])
        paragraphs.insert(next(lower, len(paragraphs)), further)
    return [word for paragraph in paragraphs for word in paragraph]
