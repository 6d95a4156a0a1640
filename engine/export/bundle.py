"""The export's pipeline."""

import json
from collections.abc import Callable, Iterable
from pathlib import Path

from engine import reading
from engine.case import Case
from engine.export.contact import fragment_sheets, outlined_scans
from engine.export.document import document_of, joins_csv
from engine.export.folder import REPORT, publish, staging
from engine.export.pages import ExportedPage, jpeg, write_pages
from engine.export.pdf import write_pdf
from engine.export.report import exhibit_of, report_html
from engine.export.snapshot import Snapshot, checked_pages, take_snapshot
from engine.work import Progress, silent


def export_case(
    case: Case,
    out: str | Path,
    progress: Progress = silent,
    *,
    pages: Iterable[int] | None = None,
    read: bool = True,
    language: str | None = None,
    notify: Callable[[str], None] | None = None,
) -> list[Path]:
    """Write the pages, layout.json and the record into the folder `out`, and return the files.

    `pages`, from 0, makes it an extract of only those. Pages are first read with Tesseract, in `language`,
    unless `read` is false; those read before have their text either way. `notify` is called with each line
    that the operator should see, such as that an edited file was kept under another name.
    """
    out, notify = Path(out), notify or (lambda line: None)
    case.settle(progress)
    chosen = None if pages is None else checked_pages(case, pages)
    with staging(out, shared=case.shared) as scratch:
        if read:
            _read(case, chosen, language, progress, notify)
        with case.store.lock:
            snapshot = take_snapshot(case, chosen)
            unread = {page + 1 for page in reading.unread_pages(case)}
            texts = {n: reading.page_words(case, n - 1) for n in snapshot.frames if n not in unread}
        if not read and len(texts) < len(snapshot.frames):
            notify(
                reading.unavailable() or "exported without the pages' text; shredtui export reads and adds it"
            )
        written = write_pages(case, snapshot, texts, scratch, progress)
        if written:
            exhibit, author = exhibit_of(case), case.details.get("examiner") or case.operator
            title = f"{exhibit}: reconstructed pages"
            write_pdf(scratch / "pages.pdf", written, title=title, exhibit=exhibit, author=author)
        if not snapshot.extract:
            _write_contact_sheets(case, snapshot, written, scratch)
        (scratch / "layout.json").write_text(json.dumps(document_of(snapshot)) + "\n", encoding="utf-8")
        (scratch / "joins.csv").write_bytes(joins_csv(snapshot))
        (scratch / REPORT).write_bytes(report_html(case, snapshot, written))
        inputs = {scan.sha256 for scan in case.scans}
        return publish(scratch, out, identity=case.identity, inputs=inputs, shared=case.shared, notify=notify)


def _read(
    case: Case,
    pages: list[int] | None,
    language: str | None,
    progress: Progress,
    notify: Callable[[str], None],
) -> None:
    """The pictures and the record matter more than the text, so they are exported without it if need be."""
    if advice := reading.unavailable():
        if reading.unread_pages(case):
            notify(advice)
        return
    try:
        reading.read_pages(case, pages or range(case.layout.page_count), language=language, progress=progress)
    except reading.ReadingFailed as error:
        notify(f"{error}; some pages are exported without their text")


def _write_contact_sheets(case: Case, snapshot: Snapshot, pages: list[ExportedPage], folder: Path) -> None:
    """A scan that no longer decodes as it did gets no sheet, since its outlines would not fit it."""
    changed = {snapshot.fragments[index].sha256 for page in pages for index in page.from_working_pictures}
    by_name = sorted(snapshot.shown, key=case.names.__getitem__)
    for stem, sheets in (
        (
            "contact",
            outlined_scans(
                case.source,
                [f for f in map(snapshot.fragments.__getitem__, by_name) if f.sha256 not in changed],
            ),
        ),
        ("fragments", fragment_sheets(map(case.fragment, by_name))),
    ):
        for number, sheet in enumerate(sheets, 1):
            (folder / f"{stem}-{number:03}.jpg").write_bytes(jpeg(sheet))
