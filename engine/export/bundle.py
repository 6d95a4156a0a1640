"""The export's pipeline."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

import numpy as np

from engine import reading
from engine.case import Case
from engine.case.verify import check_record, check_signatures
from engine.export.contact import fragment_sheets, outlined_scans
from engine.export.document import write_joins, write_layout
from engine.export.extracts import entries_shown
from engine.export.folder import REPORT, publish, staging
from engine.export.pages import ExportedPage, jpeg, write_pages, write_texts
from engine.export.pdf import Imprint, write_pdf
from engine.export.picks import write_picks
from engine.export.report import exhibit_of, write_report
from engine.export.snapshot import Snapshot, checked_pages, take_snapshot
from engine.model import Fragment
from engine.text import listed_pages
from engine.work import Progress, on_scheduler, silent

REPORT_EVERY = 200  # pieces
LONGEST_STEM = 60  # letters of a scan's name, which leaves a file's name within 255 bytes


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

    The whole record is checked first, and the export is logged unless the case is read-only.

    `pages`, from 0, makes it an extract of only those. Pages are first read with Tesseract, in `language`,
    unless `read` is false; those read before have their text either way. `notify` is called with each line
    that the operator should see, such as that an edited file was kept under another name. `scheduler` is the
    address of a Dask scheduler, whose workers then cut out the pieces and read the pages.
    """
    out, notify = Path(out), notify or (lambda line: None)
    if pages is None:
        case.refresh()
    numbers = None if pages is None else [case.page_numbers[page] for page in checked_pages(case, pages)]
    check_signatures(case.store, check_record(case.store, progress))
    case.store.checked = True
    with on_scheduler(scheduler), staging(out, case.path) as scratch:
        if read:
            _read(case, _indices(case, numbers), language, progress, notify)
        with case.store.lock:
            case.refresh()
            snapshot = take_snapshot(case, _indices(case, numbers))
            languages, entries = write_texts(case, snapshot, scratch), entries_shown(case, snapshot)
        if not read and not all(languages.values()):
            notify(
                reading.unavailable() or "exported without the pages' text; shredtui export reads and adds it"
            )
        written = write_pages(case, snapshot, languages, scratch, progress)
        imprint = Imprint(exhibit_of(case), case.details.get("examiner") or case.operator)
        write_pdf(scratch, written, imprint)
        sheets = {} if snapshot.extract else _write_contact_sheets(case, snapshot, written, scratch)
        write_picks(scratch, snapshot, written, case.pile, sheets, imprint)
        warned = _write_fragment_sheets(case, snapshot, scratch, progress)
        write_layout(scratch / "layout.json", snapshot)
        write_joins(scratch / "joins.csv", snapshot)
        write_report(scratch / REPORT, case, snapshot, entries, written, warned)
        return publish(
            scratch,
            out,
            case=case.path,
            identity=case.record.identity,
            inputs={scan.sha256 for scan in case.scans},
            extract=snapshot.extract,
            log=lambda manifest: _log(case, snapshot, manifest, notify),
            notify=notify,
        )


def _indices(case: Case, numbers: list[int] | None) -> list[int] | None:
    """An extract goes by its pages' numbers, since a colleague's decision can shift their indices."""
    return None if numbers is None else list(map(case.page_numbered, numbers))


def _log(case: Case, snapshot: Snapshot, manifest: str, notify: Callable[[str], None]) -> None:
    if case.read_only:
        notify("the case is read-only, so this export is not logged, and verify cannot tie it to the case")
        return
    numbers = sorted(snapshot.pages)
    what = f"an extract: {listed_pages(numbers)}" if snapshot.extract else "the whole case"
    detail = {"what": what, "pages": numbers, "through": len(snapshot.log), "manifest": manifest}
    case.recorder.attest("export", detail)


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


def _write_contact_sheets(
    case: Case, snapshot: Snapshot, pages: list[ExportedPage], folder: Path
) -> dict[tuple[str, int], str]:
    """Returns each sheet's name, by its scan's hash and frame.

    A scan that no longer decodes as it did gets no sheet, since its outlines would not fit it.
    """
    scan_of, by_scan = case.record.scan_of, defaultdict(list)
    changed = {scan_of[index] for page in pages for index in page.from_working_pictures}
    _, labels, counts = np.unique(scan_of, return_inverse=True, return_counts=True)
    for index in snapshot.shown:
        if counts[labels[index]] > 1 and scan_of[index] not in changed:
            by_scan[str(scan_of[index])].append(index)
    sheets: dict[tuple[str, int], str] = {}
    taken = Counter[str]()
    for scan, on in by_scan.items():
        source = case.source(scan)
        for frame, title, sheet in outlined_scans(source, case.record.fragments(on)):
            stem = re.sub(r"\W+", "-", title or Path(source.path).stem)[-LONGEST_STEM:]
            taken[key := stem.casefold()] += 1  # some file systems ignore case
            sheets[scan, frame] = f"contact-{stem}{f'--{taken[key]}' * (taken[key] > 1)}.jpg"
            (folder / sheets[scan, frame]).write_bytes(jpeg(sheet))
    return sheets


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
