"""Search: in the pages' words, the notes, and the names of pieces and pages."""

from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

from rapidfuzz import process
from rapidfuzz.distance import Levenshtein

from engine.case import Case
from engine.errors import InputError
from engine.model import UNPLACED
from engine.reading.matching import TWO_ERRORS_FROM, Match, errors_forgiven, index_query, matches, tokens_of
from engine.reading.stored import StoredWords
from engine.reading.words import Box, Word, box_round, followed, spellings

LONGEST_QUERY = 200


class Hit(NamedTuple):
    page: int | None
    """From 0. None for a note on the case, or a piece that is on no page."""
    text: str
    """What matched, as it was read or written."""
    context: str
    """Its line on the page, or the whole note or name."""
    fragments: tuple[int, ...]
    found_in: Literal["text", "note", "name"]
    errors: int
    """How many letters differ from what was typed."""
    box: Box | None = None


def check_query(text: str) -> None:
    if not text.strip() or len(text) > LONGEST_QUERY:
        raise InputError(f"a search is for 1 to {LONGEST_QUERY} characters")


def search(case: Case, text: str, *, exact: bool = False) -> list[Hit]:
    """Where `text` occurs, the closest matches first and then by page. It reads no page: see `read_pages`."""
    check_query(text)
    letters = "".join(tokens_of(text))
    errors = 0 if exact else errors_forgiven(letters)
    hits = _hits(case, text, letters, errors)
    if not hits and not exact and len(letters) == TWO_ERRORS_FROM - 1:
        hits = _hits(case, text, letters, errors + 1)
    return sorted(hits, key=lambda hit: (hit.errors, hit.page is None, hit.page))


def _hits(case: Case, text: str, letters: str, errors: int) -> list[Hit]:
    typed = text.strip().casefold()
    hits = [*_in_notes(case, typed, letters, errors), *(_in_text(case, letters, errors) if letters else ())]
    return hits + _in_names(case, typed, 0 if hits else errors)


def _page_of(case: Case, fragments: tuple[int, ...]) -> int | None:
    pages = [int(case.layout.pages[index]) for index in fragments]
    return next((page for page in pages if page != UNPLACED), None)


def _in_text(case: Case, letters: str, errors: int) -> list[Hit]:
    stored, layout, retired, hits = StoredWords(case), case.layout, case.retired, []
    with case.store.reading():
        for number, spelled in stored.candidates(index_query(letters, errors)):
            found = [matches(letters, tokens, errors) for tokens in spelled]
            for wrong, read, context in _matched_words(stored.paragraph(number), found) if any(found) else ():
                then = stored.poses_when_read(read)
                words = [word for old in read if (word := followed(old, then, layout))]
                fragments = tuple(dict.fromkeys(index for word in words for index in word.fragments))
                together = len(words) == len(read) and len(set(layout.pages[list(fragments)])) == 1
                if together and fragments[0] not in retired:
                    matched, page = " ".join(word.text for word in words), _page_of(case, fragments)
                    box = None if page is None else box_round(words)
                    hits.append(Hit(page, matched, context, fragments, "text", wrong, box))
    return hits


def _matched_words(paragraph: list[Word], found: list[list[Match]]) -> list[tuple[int, Sequence[Word], str]]:
    """The errors, words and line of each place, by whichever of the paragraph's spellings matches it best."""
    runs = []
    for words, own in zip(spellings(paragraph), found, strict=True):
        word_at = [position for position, word in enumerate(words) for _ in tokens_of(word.text)]
        runs += [(m.errors, range(word_at[m.start], word_at[m.stop - 1] + 1), words) for m in own]
    best, taken = {}, set[int]()
    for wrong, run, words in sorted(runs, key=lambda run: run[0]):
        if taken.isdisjoint(run):
            taken.update(run)
            lines = {paragraph[at].line for at in run}
            line = (
                (words if at in run else paragraph)[at].text
                for at, w in enumerate(paragraph)
                if w.line in lines
            )
            best[run.start] = wrong, words[run.start : run.stop], " ".join(line)
    return [best[start] for start in sorted(best)]


def _errors_in(written: str, typed: str, letters: str, errors: int) -> int | None:
    """The fewest errors with which something that a person wrote matches, if it does."""
    if not letters:
        return 0 if typed in written.casefold() else None
    return min((match.errors for match in matches(letters, tokens_of(written), errors)), default=None)


def _in_notes(case: Case, typed: str, letters: str, errors: int) -> Iterator[Hit]:
    for entry in case.standing("note"):
        note = entry.detail["text"]
        if (wrong := _errors_in(note, typed, letters, errors)) is not None:
            fragments = tuple(map(case.index, entry.detail["fragments"]))
            yield Hit(_page_of(case, fragments), note, note, fragments, "note", wrong)
    for page in range(case.layout.page_count):
        name = case.page_name(page)
        if name and (wrong := _errors_in(name, typed, letters, errors)) is not None:
            yield Hit(page, name, name, tuple(case.layout.members(page).tolist()), "name", wrong)


def _in_names(case: Case, typed: str, errors: int) -> list[Hit]:
    """Pieces' names differ by a digit, so the closest kind of match hides the others."""
    retired = case.retired
    names = {index: name.casefold() for index, name in enumerate(case.names) if index not in retired}
    found = [(index, 0) for index, name in names.items() if name == typed]
    found = found or [(index, 0) for index, name in names.items() if typed in name]
    if not found and errors:
        near = process.extract(typed, names, scorer=Levenshtein.distance, score_cutoff=errors, limit=None)
        found = [(index, int(wrong)) for _, wrong, index in near if wrong == near[0][1]]
    return [
        Hit(_page_of(case, (index,)), case.names[index], case.names[index], (index,), "name", wrong)
        for index, wrong in sorted(found, key=lambda pair: names[pair[0]])
    ]
