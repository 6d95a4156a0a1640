"""Search: in the pages' words, the notes, and the names of pieces and pages."""

from collections.abc import Iterator
from typing import Literal, NamedTuple

from rapidfuzz import process
from rapidfuzz.distance import Levenshtein

from engine.case import Case
from engine.errors import InputError
from engine.model import UNPLACED
from engine.reading.matching import TWO_ERRORS_FROM, errors_forgiven, index_query, matches, tokens_of
from engine.reading.stored import StoredWords
from engine.reading.words import Box, box_round, followed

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
    stored, layout, hits = StoredWords(case), case.layout, []
    with case.store.reading():
        for number, tokens in stored.candidates(index_query(letters, errors)):
            if not (found := matches(letters, tokens, errors)):
                continue
            paragraph = stored.paragraph(number)
            word_at = [position for position, word in enumerate(paragraph) for _ in tokens_of(word.text)]
            for match in found:
                read = paragraph[word_at[match.start] : word_at[match.stop - 1] + 1]
                then = stored.poses_when_read(read)
                words = [word for old in read if (word := followed(old, then, layout))]
                fragments = tuple(dict.fromkeys(index for word in words for index in word.fragments))
                together = len(words) == len(read) and len(set(layout.pages[list(fragments)])) == 1
                if together and fragments[0] not in case.retired:
                    lines = {word.line for word in words}
                    context = " ".join(word.text for word in paragraph if word.line in lines)
                    matched, page = " ".join(word.text for word in words), _page_of(case, fragments)
                    box = None if page is None else box_round(words)
                    hits.append(Hit(page, matched, context, fragments, "text", match.errors, box))
    return hits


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
