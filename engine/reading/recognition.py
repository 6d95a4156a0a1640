"""From arrangements of fragments to their words."""

from collections.abc import Iterator, Sequence

import numpy as np

from engine.case import Case
from engine.compose import Canvas, Gathered, frame_of, gathered
from engine.model import Layout
from engine.reading.breaks import with_breaks
from engine.reading.choosing import best_language
from engine.reading.passes import read_twice
from engine.reading.picture import legible
from engine.reading.stored import poses_of
from engine.reading.tesseract import Recognised
from engine.reading.words import Word
from engine.work import LastReport, Progress, in_tasks

LEAST_SHARE = 0.03  # of a word's box, for a fragment to count as under it


def recognised(
    case: Case,
    arrangements: Sequence[np.ndarray],
    layout: Layout,
    languages: Sequence[str],
    progress: Progress,
) -> Iterator[tuple[str, list[Word]]]:
    """The language and words of each arrangement: some fragments that lie together in the `layout`."""
    report = LastReport(progress)
    frames = (frame_of(poses_of(layout, members), case.pile, case.fragment) for members in arrangements)
    tasks = ((page, languages) for page in gathered(case, frames, report.again))
    return in_tasks(_read, tasks, len(arrangements), "Reading pages", report)


def _read(task: tuple[Gathered, Sequence[str]]) -> tuple[str, list[Word]]:
    page, languages = task
    return words_on(Canvas(*page), languages, mend=not all(patch.clean_cut for patch in page.patches))


def words_on(canvas: Canvas, languages: Sequence[str], *, mend: bool = True) -> tuple[str, list[Word]]:
    grey, to_canvas = legible(canvas, upright=len(canvas.frame.poses) > 1, mend=mend)
    language = best_language(grey, languages)
    placed = (_placed(word, to_canvas, canvas) for word in read_twice(grey, language))
    words = [word for word in placed if word.fragments]
    return language, with_breaks(words, canvas) if len(canvas.fragments) > 1 else words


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
        canvas.fragments[owners[i] - 1]
        for i in np.argsort(-areas, kind="stable")
        if areas[i] >= LEAST_SHARE * areas.sum()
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
