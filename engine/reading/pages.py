"""Which pages have been read, and reading the rest."""

from collections.abc import Iterable

import numpy as np

from engine.case import Case
from engine.model import UNPLACED, Layout, Pose
from engine.reading.stored import StoredWords, arrangement_of
from engine.reading.tesseract import chosen_language
from engine.reading.words import Word
from engine.work import Progress, silent

LEAST_LOOSE_SIDE = 150  # working pixels, or 25 mm: an unplaced piece this large may hold whole words


def poses_on(layout: Layout, page: int) -> dict[int, Pose]:
    return {index: layout.pose(index) for index in layout.members(page).tolist()}


def unread_pages(case: Case) -> list[int]:
    """The pages that were never read, or have changed since."""
    read, layout = StoredWords(case).languages(), case.layout
    pages = (poses_on(layout, page) for page in range(layout.page_count))
    return [page for page, poses in enumerate(pages) if poses and arrangement_of(poses) not in read]


def page_words(case: Case, page: int) -> list[Word]:
    """In reading order. Of a page that changed since it was read: the words whose pieces stayed together."""
    return StoredWords(case).on(case.layout.members(page).tolist())


def read_pages(
    case: Case,
    pages: Iterable[int] | None = None,
    *,
    language: str | None = None,
    progress: Progress = silent,
) -> None:
    """Read those of `pages` that need it; by default all, and the large pieces that are on none.

    `language` is Tesseract's name for one or more, such as `eng+deu`. Pages that were read in another are
    read again. By default the case keeps to the language of its last reading.
    """
    stored, layout = StoredWords(case), case.layout
    read = stored.languages()
    wanted = [poses_on(layout, page) for page in (range(layout.page_count) if pages is None else pages)]
    if pages is None:
        loose = (layout.pages == UNPLACED) & ~case.pile.blank & (case.pile.sizes.min(1) >= LEAST_LOOSE_SIDE)
        loose[list(case.retired)] = False
        wanted += [{index: Pose()} for index in np.flatnonzero(loose).tolist()]
    unread = [
        poses
        for poses in wanted
        if poses and (not (was := read.get(arrangement_of(poses))) or language not in (None, was))
    ]
    if unread:
        from engine.reading.recognition import recognised  # here, so that a search need not load it

        language = chosen_language(next(reversed(read.values()), None) if language is None else language)
        for poses, words in recognised(case, unread, language, progress):
            stored.put(poses, language, words)
