"""From arrangements of fragments to their words."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby

import cv2
import numpy as np

from engine.case import Case
from engine.compose import Canvas, compose, frame_of
from engine.model import Pose
from engine.reading.mending import DPI
from engine.reading.picture import legible
from engine.reading.tesseract import COLUMNS, SCATTERED, Recognised, recognise
from engine.reading.words import Word
from engine.work import Progress, in_tiles

LETTER_HEIGHTS = 8, 70  # pixels
FEWEST_LETTERS = 4  # marks of a letter's size, for a picture to be worth Tesseract's start
NOISE_BELOW = 0.3  # confidence; Tesseract makes such words of rules, dirt and pictures
LEFTOVER_FROM = 0.5  # what the second look finds is mostly not text, so it must be surer
LEAST_SHARE = 0.03  # of a word's box, for a fragment to count as under it


def recognised(
    case: Case, arrangements: Sequence[Mapping[int, Pose]], language: str, progress: Progress
) -> Iterator[tuple[Mapping[int, Pose], list[Word]]]:
    """Each arrangement with its words, read on every core."""

    def read(poses: Mapping[int, Pose]) -> list[Word]:
        (canvas,) = compose(case, [frame_of(poses, case.pile, case.fragment)])
        clean_cut = all(case.fragment(index).mask.all() for index in poses)
        return words_on(canvas, language, mend=not clean_cut)

    return zip(arrangements, in_tiles(read, arrangements, "Reading pages", progress), strict=True)


def words_on(canvas: Canvas, language: str, *, mend: bool = True) -> list[Word]:
    grey, to_canvas = legible(canvas, upright=len(canvas.frame.poses) > 1, mend=mend)
    placed = (_placed(word, to_canvas, canvas) for word in _read_twice(grey, language))
    return [word for word in placed if word.fragments]


def _read_twice(grey: np.ndarray, language: str) -> list[Recognised]:
    """Tesseract takes some columns and cells for pictures, so what it passed over is given to it again."""
    if not _has_letters(grey):
        return []
    words = [word for word in recognise(grey, language, DPI, COLUMNS) if not _is_noise(word)]
    rest = grey.copy()
    for word in words:
        left, top, right, bottom = word.box
        slack = (bottom - top) / 4
        cv2.rectangle(
            rest, (int(left - 2), int(top - slack)), (int(right + 2), int(bottom + slack)), (255,), -1
        )
    if not _has_letters(rest):
        return words
    more = [
        word._replace(paragraph=word.paragraph + len(words), line=word.line + len(words))
        for word in recognise(rest, language, DPI, SCATTERED)
        if word.confidence >= LEFTOVER_FROM and sum(map(str.isalnum, word.text)) > 1
    ]
    return _in_reading_order(words, more)


def _has_letters(grey: np.ndarray) -> bool:
    heights = cv2.connectedComponentsWithStats((grey < 128).view(np.uint8))[2][1:, cv2.CC_STAT_HEIGHT]
    return ((LETTER_HEIGHTS[0] <= heights) & (heights <= LETTER_HEIGHTS[1])).sum() >= FEWEST_LETTERS


def _is_noise(word: Recognised) -> bool:
    return word.confidence < NOISE_BELOW and sum(map(str.isalnum, word.text)) < 2


def _in_reading_order(words: list[Recognised], more: list[Recognised]) -> list[Recognised]:
    """Each further paragraph goes before the first that starts lower down."""
    paragraphs = [list(group) for _, group in groupby(words, lambda word: word.paragraph)]
    for _, group in groupby(more, lambda word: word.paragraph):
        further = list(group)
        lower = (at for at, paragraph in enumerate(paragraphs) if paragraph[0].box[1] > further[0].box[3])
        paragraphs.insert(next(lower, len(paragraphs)), further)
    return [word for paragraph in paragraphs for word in paragraph]


def _placed(word: Recognised, to_canvas: np.ndarray, canvas: Canvas) -> Word:
    left, top, right, bottom = word.box
    middle, centre = (top + bottom) / 2, (left + right) / 2
    cross = np.array([[left, middle, 1], [right, middle, 1], [centre, top, 1], [centre, bottom, 1]])
    points = (cross @ to_canvas.T)[:, :2]
    box = np.array([points.min(0), points.max(0)])
    (x0, y0), (x1, y1) = np.maximum(box, 0).astype(int).tolist()
    under = canvas.owners[y0 : y1 + 1, x0 : x1 + 1]
    owners, areas = np.unique(under[under > 0], return_counts=True)
    fragments = [
        int(owners[i]) - 1 for i in np.argsort(-areas, kind="stable") if areas[i] >= LEAST_SHARE * areas.sum()
    ]
    on_page = (box / canvas.frame.zoom + canvas.frame.corner).round(1).ravel().tolist()
    return Word(
        word.text, round(word.confidence, 2), word.paragraph, word.line, tuple(on_page), tuple(fragments)
    )
