"""Search: in the pages' words and transcripts, the notes, and the names of pieces and pages."""

import re
from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

from rapidfuzz import process
from rapidfuzz.distance import Levenshtein

from engine.case import Case
from engine.errors import InputError
from engine.model import UNPLACED
from engine.reading.exact import exact_matches
from engine.reading.matching import TWO_ERRORS_FROM, errors_forgiven, matches, may_match, tokens_of
from engine.reading.stored import StoredWords
from engine.reading.words import BREAK, Box, Word, box_round, followed, joined, spellings

LONGEST_QUERY = 200


class Hit(NamedTuple):
    page: int | None
    """From 0. None for a note on the case, or a piece that is on no page."""
    text: str
    """What matched, as it was read or written."""
    context: str
    """Its line on the page, or the whole note or name."""
    fragments: tuple[int, ...]
    found_in: Literal["text", "transcript", "note", "name"]
    errors: int
    """How many letters differ from what was typed."""
    box: Box | None = None


class Query(NamedTuple):
    typed: str
    letters: str
    """Its tokens, end to end."""
    errors: int
    """How many are forgiven."""
    exact: bool

    def found_in(self, words: Sequence[str]) -> list[tuple[int, range]]:
        """The errors of each match, and which of the words it takes up."""
        if self.exact:
            return [(0, run) for run in exact_matches(self.typed, words)]
        tokens = [(token, position) for position, word in enumerate(words) for token in tokens_of(word)]
        found = matches(self.letters, [token for token, _ in tokens], self.errors)
        return [(m.errors, range(tokens[m.start][1], tokens[m.stop - 1][1] + 1)) for m in found]


def check_query(text: str) -> None:
    if not text.strip() or len(text) > LONGEST_QUERY:
        raise InputError(f"a search is for 1 to {LONGEST_QUERY} characters")


def search(case: Case, text: str, *, exact: bool = False) -> list[Hit]:
    """Where `text` occurs, the closest matches first and then by page. It reads no page: see `read_pages`.

    `engine.reading.exact` says what an `exact` search finds.
    """
    check_query(text)
    letters = "".join(tokens_of(text))
    query = Query(text.strip(), letters, 0 if exact else errors_forgiven(letters), exact)
    hits = _hits(case, query)
    if not hits and not exact and len(letters) == TWO_ERRORS_FROM - 1:
        hits = _hits(case, query._replace(errors=query.errors + 1))
    return sorted(hits, key=lambda hit: (hit.errors, hit.page is None, hit.page))


def _hits(case: Case, query: Query) -> list[Hit]:
    hits = [*_in_notes(case, query), *(_in_text(case, query) if query.letters else ())]
    return hits + _in_names(case, query._replace(errors=0) if hits else query)


def _page_of(case: Case, fragments: tuple[int, ...]) -> int | None:
    pages = [int(case.layout.pages[index]) for index in fragments]
    return next((page for page in pages if page != UNPLACED), None)


def _in_text(case: Case, query: Query) -> Iterator[Hit]:
    layout, retired = case.layout, case.retired
    for reading in StoredWords(case).current():
        for number, texts in enumerate(reading.texts):
            if not any(may_match(query.letters, tokens_of(text), query.errors) for text in texts):
                continue
            for wrong, read, context in _matched_words(reading.paragraphs[number], query):
                words = [word for old in read if (word := followed(old, reading.poses, layout))]
                fragments = tuple(dict.fromkeys(index for word in words for index in word.fragments))
                together = len(words) == len(read) and len(set(layout.pages[list(fragments)])) == 1
                if together and fragments[0] not in retired:
                    matched, page = joined(word.text for word in words), _page_of(case, fragments)
                    box = None if page is None else box_round(words)
                    yield Hit(page, matched, context, fragments, "text", wrong, box)


def _matched_words(paragraph: list[Word], query: Query) -> list[tuple[int, Sequence[Word], str]]:
    """The errors, words and line of each place, by whichever of the paragraph's spellings matches it best.

    An exact search goes by the spelling that stands, which is the one that an export shows.
    """
    runs = [
        (wrong, run, words)
        for words in ([paragraph] if query.exact else spellings(paragraph))
        for wrong, run in query.found_in([word.text for word in words])
    ]
    best, taken = {}, set[int]()
    for wrong, run, words in sorted(runs, key=lambda run: run[0]):
        if taken.isdisjoint(run) and all(words[at].text != BREAK for at in run):
            taken.update(run)
            lines = {paragraph[at].line for at in run}
            line = (
                (words if at in run else paragraph)[at].text
                for at, w in enumerate(paragraph)
                if w.line in lines
            )
            best[run.start] = wrong, words[run.start : run.stop], joined(line)
    return [best[start] for start in sorted(best)]


def _errors_in(written: str, query: Query) -> int | None:
    """The fewest errors with which something that a person wrote matches, if it does."""
    if not query.letters:
        return 0 if query.typed.casefold() in written.casefold() else None
    return min((wrong for wrong, _ in query.found_in(written.split())), default=None)


def _in_notes(case: Case, query: Query) -> Iterator[Hit]:
    for entry in case.audit.standing("note"):
        note = entry.detail["text"]
        if (wrong := _errors_in(note, query)) is not None:
            fragments = tuple(map(case.index, entry.detail["fragments"]))
            yield Hit(_page_of(case, fragments), note, note, fragments, "note", wrong)
    for page in range(case.layout.page_count):
        for transcript in case.transcripts(page):
            yield from _in_transcript(case, page, transcript.text, query)
        name = case.page_name(page)
        if name and (wrong := _errors_in(name, query)) is not None:
            yield Hit(page, name, name, tuple(case.layout.members(page).tolist()), "name", wrong)


def _in_transcript(case: Case, page: int, text: str, query: Query) -> Iterator[Hit]:
    """The brackets round doubtful letters do not part a word."""
    words = [(word, line) for line in text.splitlines() for word in line.split()]
    found = query.found_in([re.sub(r"[][]", "", word) for word, _ in words]) if query.letters else []
    for wrong, run in found:
        own, members = words[run.start : run.stop], tuple(case.layout.members(page).tolist())
        context = " ".join(dict.fromkeys(line for _, line in own))
        yield Hit(page, " ".join(word for word, _ in own), context, members, "transcript", wrong)


def _in_names(case: Case, query: Query) -> list[Hit]:
    """Pieces' names differ by a digit, so the closest kind of match hides the others."""
    retired, typed, errors = case.retired, query.typed.casefold(), query.errors
    names = {index: name.casefold() for index, name in enumerate(case.names) if index not in retired}
    found = [(index, 0) for index, name in names.items() if name == typed]
    if not found and not query.exact:
        found = [(index, 0) for index, name in names.items() if typed in name]
    if not found and errors:
        near = process.extract(typed, names, scorer=Levenshtein.distance, score_cutoff=errors, limit=None)
        found = [(index, int(wrong)) for _, wrong, index in near if wrong == near[0][1]]
    return [
        Hit(_page_of(case, (index,)), case.names[index], case.names[index], (index,), "name", wrong)
        for index, wrong in sorted(found, key=lambda pair: names[pair[0]])
    ]
