"""From arrangements of fragments to their words."""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from engine.case import Case
from engine.compose import Canvas, compose, frame_of
from engine.model import Pose
from engine.reading.passes import read_twice
from engine.reading.picture import legible
from engine.reading.tesseract import Recognised
from engine.reading.words import Word
from engine.work import Progress, in_tiles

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
    placed = (_placed(word, to_canvas, canvas) for word in read_twice(grey, language))
    return [word for word in placed if word.fragments]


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
        word.text,
        round(word.confidence, 2),
        word.paragraph,
        word.line,
        tuple(on_page),
        tuple(fragments),
        word.other,
    )
