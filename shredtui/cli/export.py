"""The export command."""

import re
from pathlib import Path
from typing import Annotated

from typer import Option

import engine
from engine.case import Case
from engine.errors import InputError
from engine.text import numbers_in
from engine.work import on_scheduler
from shredtui.cli import options
from shredtui.cli.console import long_work, open_case, result, say
from shredtui.cli.report import check_folder
from shredtui.cli.search import Language, hits_in


def export(
    case: options.CaseFile,
    out: Annotated[Path, Option(metavar="DIR", help="The folder to write.")],
    pages: Annotated[str | None, Option(metavar="LIST", help="Only these pages, such as 1,4-6.")] = None,
    search: Annotated[
        str | None, Option(metavar="TEXT", help="Only the pages where just these words are found.")
    ] = None,
    document: Annotated[str | None, Option(metavar="NAME", help="Only this document.")] = None,
    tag: Annotated[
        str | None, Option("--tag", metavar="TAG", help="Only the documents with this tag.")
    ] = None,
    language: Language = None,
    no_text: Annotated[bool, Option("--no-text", help="Do not wait for pages to be read.")] = False,
    operator: options.Operator = None,
    scheduler: options.Scheduler = None,
) -> None:
    """Write the pages, their text, layout.json and the report."""
    with open_case(case, operator) as opened, on_scheduler(scheduler):
        check_folder(out)
        choices = [] if pages is None else [_listed(opened, pages)]
        if document is not None or tag is not None:
            choices.append(_in_documents(opened, document, tag))
        if search is not None:
            hits = hits_in(opened, search, language, exact=True, read=not no_text)
            choices.append({opened.page_numbers[hit.page] for hit in hits if hit.page is not None})
            if not set.intersection(*choices):
                raise InputError(
                    f"{case}: '{search}' is found on no page, so nothing was exported; an extract matches"
                    " exactly, but search shows what comes close, and --pages exports that"
                )
        chosen = list(map(opened.page_numbered, set.intersection(*choices))) if choices else None
        for path in export_to(opened, out, pages=chosen, read=not no_text, language=language):
            result(str(path))


def _listed(case: Case, listed: str) -> set[int]:
    """A range passes over the numbers of pages that have gone."""
    ends = {int(end) for end in re.findall(r"[0-9]{1,6}", listed)}
    numbers = set(numbers_in(listed)) & set(case.page_numbers)
    for number in sorted(ends):
        case.page_numbered(number)
    return numbers


def _in_documents(case: Case, name: str | None, tag: str | None) -> set[int]:
    named = [each for each in case.documents if name in (None, each.name)]
    if not (chosen := [each for each in named if tag is None or tag.casefold() in each.tags]):
        raise InputError(f"{case.path}: no document has that name or tag; shredtui document lists them")
    return {case.page_numbers[page] for each in chosen for page in each.pages}


def export_to(
    case: Case, out: Path, *, pages: list[int] | None = None, read: bool = True, language: str | None = None
) -> list[Path]:
    lines: list[str] = []
    try:
        with long_work(case.path, "export", case.operator) as progress:
            return engine.export_case(
                case, out, progress, pages=pages, read=read, language=language, notify=lines.append
            )
    finally:
        for line in lines:
            say(line)
