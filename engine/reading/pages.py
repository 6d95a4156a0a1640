"""Which pages have been read, and reading the rest."""

from collections import defaultdict
from collections.abc import Iterable
from time import monotonic
from weakref import WeakKeyDictionary

import numpy as np

from engine.case import Case
from engine.model import UNPLACED, Pose
from engine.reading.cues import Cues, cues_of
from engine.reading.stored import StoredWords, arrangement_of, keep, poses_of
from engine.reading.tesseract import chosen_language
from engine.reading.words import Word, followed
from engine.work import Progress, in_tasks, on_scheduler, silent

LEAST_LOOSE_SIDE = 150  # working pixels, or 25 mm: an unplaced piece this large may hold whole words
KEEP_SECONDS = 120  # a long reading is logged this often, so that a kill loses little of it

_CUES: WeakKeyDictionary[Case, dict[tuple[str, str], Cues | None]] = WeakKeyDictionary()


def unread_pages(case: Case, pages: Iterable[int] | None = None) -> list[int]:
    """Those of the `pages`, by default all, that were never read or have changed since."""
    pages = range(case.layout.page_count) if pages is None else pages
    return [page for page, language in page_languages(case, pages).items() if language is None]


def page_languages(case: Case, pages: Iterable[int]) -> dict[int, str | None]:
    """Tesseract's name for the language in which each page was read, as it lies now. None if it was not."""
    stored = StoredWords(case)
    return {page: stored.language_of(_arrangement(case, page)) if stored else None for page in pages}


def page_words(case: Case, page: int) -> list[Word]:
    """In reading order. Empty if the page has not been read as it lies now."""
    stored, arrangement = StoredWords(case), _arrangement(case, page)
    if stored.language_of(arrangement) is None:
        return []
    reading = stored.reading(arrangement)
    words = (followed(word, reading.poses, case.layout) for own in reading.paragraphs for word in own)
    return [word for word in words if word]


def page_cues(case: Case, pages: Iterable[int]) -> dict[int, Cues | None]:
    """They are worked out once for each reading, since proposing documents takes all of them."""
    known, found = _CUES.setdefault(case, {}), {}
    for page, language in page_languages(case, pages).items():
        if language:
            if (key := (_arrangement(case, page), language)) not in known:
                known[key] = cues_of(page_words(case, page))
            found[page] = known[key]
    return found


def _arrangement(case: Case, page: int) -> str:
    return arrangement_of(poses_of(case.layout, case.layout.members(page)))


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
    read again. By default a page is read in the case's last language, unless another reads it better.
    """
    stored, layout = StoredWords(case), case.layout
    wanted = [layout.members(page) for page in (range(layout.page_count) if pages is None else pages)]
    if pages is None:
        loose = (layout.pages == UNPLACED) & ~case.pile.blank & (case.pile.sizes.min(1) >= LEAST_LOOSE_SIDE)
        loose[list(case.retired)] = False
        wanted += list(np.argwhere(loose))

    def needs_reading(members: np.ndarray) -> bool:
        was = stored.language_of(arrangement_of(poses_of(layout, members)))
        return not was or language not in (None, was)

    if unread := [members for members in wanted if len(members) and needs_reading(members)]:
        from engine.reading.choosing import languages_to_try  # here, so that a search need not load them
        from engine.reading.recognition import recognised

        if not case.read_only:
            case.recorder.check_writable(progress)
        with on_scheduler(scheduler):
            # Which languages there are depends on the machine that reads.
            if language is None:
                (languages,) = in_tasks(languages_to_try, [stored.last_language()], 1)
            else:
                languages = list(in_tasks(chosen_language, [language], 1))
            read: defaultdict[str, list[tuple[dict[int, Pose], list[Word]]]] = defaultdict(list)
            due = monotonic() + KEEP_SECONDS

            def keep_all() -> None:
                # The commonest language is logged last, and so becomes the case's.
                for chosen in sorted(read, key=lambda chosen: len(read[chosen])):
                    keep(case, chosen, read.pop(chosen))

            try:
                pages_read = recognised(case, unread, layout, languages, progress)
                for (chosen, words), members in zip(pages_read, unread, strict=True):
                    read[chosen].append((poses_of(layout, members), words))
                    if monotonic() > due:
                        keep_all()
                        due = monotonic() + KEEP_SECONDS
            finally:
                keep_all()
