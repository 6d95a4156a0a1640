"""The export's pipeline."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from itertools import chain
from pathlib import Path

import numpy as np

from engine import reading
from engine.case import Case
from engine.export.contact import fragment_sheets, outlined_scans
from engine.export.document import write_joins, write_layout
from engine.export.folder import REPORT, publish, staging
from engine.export.pages import ExportedPage, jpeg, write_pages, write_texts
from engine.export.pdf import write_pdf
from engine.export.report import exhibit_of, write_report
from engine.export.snapshot import Snapshot, checked_pages, take_snapshot
from engine.model import Fragment
from engine.work import Progress, on_scheduler, silent

REPORT_EVERY = 200  # pieces


def export_case(
    case: Case,
    out: str | Path,
    progress: Progress = silent,
    *,
    pages: Iterable[int] | None = None,
    read: bool = True,
    language: str | None = None,
    notify: Callable[[str], None] | None = None,
    scheduler: str | None = None,
) -> list[Path]:
    """Write the pages, layout.json and the record into the folder `out`, and return the files.

    `pages`, from 0, makes it an extract of only those. Pages are first read with Tesseract, in `language`,
    unless `read` is false; those read before have their text either way. `notify` is called with each line
    that the operator should see, such as that an edited file was kept under another name. `scheduler` is the
    address of a Dask scheduler, whose workers then cut out the pieces and read the pages.
    """
    out, notify = Path(out), notify or (lambda line: None)
    case.settle(progress)
    chosen = None if pages is None else checked_pages(case, pages)
    with on_scheduler(scheduler), staging(out, shared=case.shared) as scratch:
        if read:
            _read(case, chosen, language, progress, notify)
        with case.store.lock:
            snapshot = take_snapshot(case, chosen)
            unread = write_texts(case, snapshot, scratch)
        if unread and not read:
            notify(
                reading.unavailable() or "exported without the pages' text; shredtui export reads and adds it"
            )
        written = write_pages(case, snapshot, scratch, progress)
        if written:
            exhibit, author = exhibit_of(case), case.details.get("examiner") or case.operator
            title = f"{exhibit}: reconstructed pages"
            write_pdf(scratch, written, title=title, exhibit=exhibit, author=author)
        if not snapshot.extract:
            _write_contact_sheets(case, snapshot, written, scratch)
        warned = _write_fragment_sheets(case, snapshot, scratch, progress)
        write_layout(scratch / "layout.json", snapshot)
        write_joins(scratch / "joins.csv", snapshot)
        write_report(scratch / REPORT, case, snapshot, written, warned)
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
    scan_of, by_scan = case.record.scan_of, defaultdict(list)
    changed = {scan_of[index] for page in pages for index in page.from_working_pictures}
    _, labels, counts = np.unique(scan_of, return_inverse=True, return_counts=True)
    for index in snapshot.shown:
        if counts[labels[index]] > 1 and scan_of[index] not in changed:
            by_scan[str(scan_of[index])].append(index)
    each = (outlined_scans(case.source(scan), case.record.fragments(on)) for scan, on in by_scan.items())
    for number, sheet in enumerate(chain.from_iterable(each), 1):
        (folder / f"contact-{number:03}.jpg").write_bytes(jpeg(sheet))


def _write_fragment_sheets(
    case: Case, snapshot: Snapshot, folder: Path, progress: Progress
) -> list[tuple[str, str]]:
    """The warnings of the pieces are gathered on the way. An extract has those, but no sheets."""
    warned = []

    def fragments() -> Iterator[Fragment]:
        for done, fragment in enumerate(case.record.fragments(snapshot.shown)):
            if done % REPORT_EVERY == 0:
                progress("Listing pieces", done, len(snapshot.shown))
            if fragment.warning:
                warned.append((fragment.name, fragment.warning))
            if not snapshot.extract:
                yield fragment

    for number, sheet in enumerate(fragment_sheets(fragments()), 1):
        (folder / f"fragments-{number:03}.jpg").write_bytes(jpeg(sheet))
    progress("Listing pieces", len(snapshot.shown), len(snapshot.shown))
    return warned
