"""The search command."""

from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from engine.case import Case
from engine.text import counted
from engine.work import on_scheduler
from shredtui.cli import options
from shredtui.cli.console import long_work, open_case, result, result_json, say

if TYPE_CHECKING:
    from engine.reading import Hit

Language = Annotated[
    str | None,
    Option(metavar="NAME", help="Tesseract's name for the pages' language, such as deu or eng+fra."),
]
PIECES_NAMED = 3


def search(
    case: options.CaseFile,
    text: Annotated[str, Argument(metavar="TEXT", help="A word, number or phrase; a note; a piece's name.")],
    language: Language = None,
    exact: Annotated[bool, Option("--exact", help="Find just these words, as export --search does.")] = False,
    json: options.Json = False,
    operator: options.Operator = None,
    scheduler: options.Scheduler = None,
) -> None:
    """Find text in the pages, notes and names. Pages are read first, if they need it."""
    with open_case(case, operator) as opened, on_scheduler(scheduler):
        hits = hits_in(opened, text, language, exact=exact)
        if json:
            result_json([_document(hit, opened) for hit in hits])
            return
        for hit in hits:
            result(_line(hit, opened, text))
        read_as = _languages(opened)
    pages = counted(len({hit.page for hit in hits} - {None}), "page")
    found = f"{counted(len(hits), 'hit')} on {pages}" if hits else "nothing found"
    say(f"{found}; the pages' text is machine-read{read_as}, and may be wrong or incomplete")


def _languages(case: Case) -> str:
    from engine import reading

    used = set(reading.page_languages(case, range(case.layout.page_count)).values())
    return " as " + " or ".join(map(reading.language_name, sorted(filter(None, used)))) if any(used) else ""


def hits_in(
    case: Case, text: str, language: str | None, *, exact: bool = False, read: bool = True
) -> list["Hit"]:
    from engine import reading  # here, so that other commands need not load it

    reading.check_query(text)
    problem = reading.unavailable()
    if read and not problem:
        try:
            with long_work(case.path, "reading", case.operator) as progress:
                reading.read_pages(case, language=language, progress=progress)
        except reading.ReadingFailed as error:
            problem = str(error)
    if problem and (unread := reading.unread_pages(case)):
        say(f"{counted(len(unread), 'page')} not searched: {problem}")
    return reading.search(case, text, exact=exact)


def _document(hit: "Hit", case: Case) -> dict[str, object]:
    return {
        "page": None if hit.page is None else case.page_numbers[hit.page],
        "text": hit.text,
        "fragments": [case.names[index] for index in hit.fragments],
        "context": hit.context,
        "found_in": hit.found_in,
        "errors": hit.errors,
    }


def _line(hit: "Hit", case: Case, typed: str) -> str:
    from engine.reading.exact import exact_matches

    where, names = "no page" if hit.page is None else f"page {case.page_numbers[hit.page]}", case.names
    how = f"{hit.errors} off" if hit.errors else "exact" if exact_matches(typed, [hit.text]) else "close"
    pieces = [names[index] for index in hit.fragments[:PIECES_NAMED]] + ["..."] * (
        len(hit.fragments) > PIECES_NAMED
    )
    return f"{where:9} {hit.found_in} {how}  {hit.context}" + (f"  [{', '.join(pieces)}]" if pieces else "")
