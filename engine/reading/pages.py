"""Which pages have been read, and reading the rest."""

from collections.abc import Iterable

import numpy as np

from engine.case import Case
from engine.model import UNPLACED
from engine.reading.stored import StoredWords, arrangement_of, poses_of
from engine.reading.tesseract import chosen_language
from engine.reading.words import Word
from engine.work import Progress, in_tasks, on_scheduler, silent

LEAST_LOOSE_SIDE = 150  # working pixels, or 25 mm: an unplaced piece this large may hold whole words


def unread_pages(case: Case, pages: Iterable[int] | None = None) -> list[int]:
    """Those of the `pages`, by default all, that were never read or have changed since."""
    read, layout = StoredWords(case).languages(), case.layout
    pages = range(layout.page_count) if pages is None else pages
    return [
        page
        for page in pages
        if not read or arrangement_of(poses_of(layout, layout.members(page))) not in read
    ]


def page_words(case: Case, page: int) -> list[Word]:
    """In reading order. Of a page that changed since it was read: the words whose pieces stayed together."""
    return StoredWords(case).on(case.layout.members(page).tolist())


def read_pages(
    case: Case,
    pages: Iterable[int] | None = None,
    *,
    language: str | None = None,
    scheduler: str | None = None,
    progress: Progress = silent,
) -> None:
    """Read those of `pages` that need it; by default all, and the large pieces that are on none.

    `language` is Tesseract's name for one or more, such as `eng+deu`. Pages that were read in another are
    read again. By default the case keeps to the language of its last reading.
    """
    stored, layout = StoredWords(case), case.layout
    read = stored.languages()
    wanted = [layout.members(page) for page in (range(layout.page_count) if pages is None else pages)]
    if pages is None:
        loose = (layout.pages == UNPLACED) & ~case.pile.blank & (case.pile.sizes.min(1) >= LEAST_LOOSE_SIDE)
        loose[list(case.retired)] = False
        wanted += list(np.argwhere(loose))

    def needs_reading(members: np.ndarray) -> bool:
        was = read.get(arrangement_of(poses_of(layout, members)))
        return not was or language not in (None, was)

    if unread := [members for members in wanted if len(members) and needs_reading(members)]:
        from engine.reading.recognition import recognised  # here, so that a search need not load it

        with on_scheduler(scheduler):
            asked = next(reversed(read.values()), None) if language is None else language
            (chosen,) = in_tasks(chosen_language, [asked], 1)  # it depends on the machine that reads
            for words, members in zip(
                recognised(case, unread, layout, chosen, progress), unread, strict=True
            ):
                stored.put(poses_of(layout, members), chosen, words)
