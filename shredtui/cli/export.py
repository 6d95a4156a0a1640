"""The export command."""

import re
from pathlib import Path
from typing import Annotated

from typer import Option

import engine
from engine.case import Case
from engine.errors import InputError
from engine.work import on_scheduler
from shredtui.cli import options
from shredtui.cli.console import Meter, open_case, result, say
from shredtui.cli.report import check_folder
from shredtui.cli.search import Language, hits_in

PAGE_RANGE = re.compile(r"\s*([0-9]{1,6})\s*(?:-\s*([0-9]{1,6})\s*)?")


def export(
    case: options.CaseFile,
    out: Annotated[Path, Option(metavar="DIR", help="The folder to write.")],
    pages: Annotated[str | None, Option(metavar="LIST", help="Only these pages, such as 1,4-6.")] = None,
    search: Annotated[str | None, Option(metavar="TEXT", help="Only the pages where this is found.")] = None,
    language: Language = None,
    no_text: Annotated[bool, Option("--no-text", help="Do not wait for pages to be read.")] = False,
    scheduler: options.Scheduler = None,
) -> None:
    """Write the pages, their text, layout.json and the report."""
    chosen = None if pages is None else _numbers_in(pages)
    with open_case(case) as opened, on_scheduler(scheduler):
        check_folder(out)
        if search is not None:
            found = {hit.page for hit in hits_in(opened, search, language, read=not no_text)}
            chosen = [page for page in found if page is not None and (chosen is None or page in chosen)]
            if not chosen:
                raise InputError(f"{case}: '{search}' is found on no page, so nothing was exported")
        for path in export_to(opened, out, pages=chosen, read=not no_text, language=language):
            result(str(path))


def _numbers_in(listed: str) -> list[int]:
    """From 0."""
    pages: list[int] = []
    for part in listed.split(","):
        if not (match := PAGE_RANGE.fullmatch(part)) or int(match[2] or match[1]) < int(match[1]):
            raise InputError(f"--pages: '{part}' is not a page or a range; write them like 1,4-6")
        pages += range(int(match[1]) - 1, int(match[2] or match[1]))
    return pages


def export_to(
    case: Case, out: Path, *, pages: list[int] | None = None, read: bool = True, language: str | None = None
) -> list[Path]:
    lines: list[str] = []
    try:
        with Meter() as progress:
            return engine.export_case(
                case, out, progress, pages=pages, read=read, language=language, notify=lines.append
            )
    finally:
        for line in lines:
            say(line)
