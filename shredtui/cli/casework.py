"""Commands for what people make of the pages: transcript and document."""

import sys
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from engine.case import Case, Document
from engine.errors import InputError
from engine.text import listed_pages, numbers_in
from shredtui.cli import options
from shredtui.cli.console import logged, long_work, open_case, result, result_json


def transcript(
    case: options.CaseFile,
    page: Annotated[int, Argument(metavar="PAGE", help="The page's number.")],
    file: Annotated[
        Path | None,
        Option(
            "--file",
            metavar="FILE",
            help="Log this text as the transcript; - is standard input.",
            allow_dash=True,
        ),
    ] = None,
    operator: options.Operator = None,
) -> None:
    """Show a person's reading of a page, or log one."""
    with open_case(case, operator) as opened:
        index = opened.page_numbered(page)
        if file is not None:
            logged(opened.transcribe(index, _text_of(file)))
            return
        for line in "\n\n".join(each.text for each in opened.transcripts(index)).splitlines():
            result(line)


def _text_of(file: Path) -> str:
    try:
        data = sys.stdin.buffer.read() if str(file) == "-" else file.read_bytes()
        return data.decode("utf-16" if data[:2] in (b"\xff\xfe", b"\xfe\xff") else "utf-8-sig")
    except OSError as error:
        raise InputError(f"{file}: cannot be read: {error.strerror}") from None
    except UnicodeDecodeError:
        raise InputError(f"{file}: not Unicode text; save it as UTF-8") from None


def document(
    case: options.CaseFile,
    name: Annotated[str | None, Argument(metavar="[NAME]", help="The document to make or change.")] = None,
    pages: Annotated[
        str | None, Option(metavar="LIST", help="Its pages in reading order, such as 4,1-3; '' dissolves it.")
    ] = None,
    tags: Annotated[str | None, Option(metavar="LIST", help="Such as relevant,privileged.")] = None,
    assign: Annotated[str | None, Option(metavar="NAME", help="The operator who is to work on it.")] = None,
    rename: Annotated[str | None, Option(metavar="NAME")] = None,
    propose: Annotated[bool, Option("--propose", help="Also list the program's guesses.")] = False,
    accept: Annotated[bool, Option("--accept", help="File the proposed NAME, or all of them.")] = False,
    json: options.Json = False,
    operator: options.Operator = None,
) -> None:
    """List the documents; or group, order, name, tag or assign one."""
    with open_case(case, operator) as opened:
        if accept:
            if not (chosen := [each for each in _proposed(opened) if name in (None, each.name)]):
                raise InputError(f"{case}: no such document is proposed; --propose lists them")
            for each in chosen:
                opened.put_document(each)
        if (pages, tags, assign, rename) != (None,) * 4:
            old = next((each for each in opened.documents if each.name == name), None)
            if name is None or (old is None and not pages):
                raise InputError(f"{case}: name one of its documents, or give a new one a name and --pages")
            old = old or Document(name, [])
            new = Document(
                name if rename is None else rename,
                old.pages if pages is None else list(map(opened.page_numbered, numbers_in(pages))),
                old.tags if tags is None else tuple(tags.split(",")),
                old.assignee if assign is None else assign,
            )
            opened.put_document(new, was=name)
        documents = [*opened.documents, *(_proposed(opened) if propose else ())]
        listed = [each._replace(pages=[opened.page_numbers[p] for p in each.pages]) for each in documents]
    if json:
        result_json([each._asdict() for each in listed])
        return
    for each in listed:
        about = [listed_pages(each.pages), *each.tags, *[f"for {each.assignee}"] * bool(each.assignee)]
        result(f"{each.title}: {'; '.join(about)}")


def _proposed(case: Case) -> list[Document]:
    from engine import reading  # here, so that other commands need not load it

    if reading.unread_pages(case):
        with long_work(case.path, "reading", case.operator) as progress:
            reading.read_pages(case, progress=progress)
    return reading.proposed_documents(case)
