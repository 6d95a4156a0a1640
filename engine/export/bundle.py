"""The export's pipeline. Pages are composed a few at a time, so memory does not grow with the case."""

import json
from collections import defaultdict
from pathlib import Path

import cv2
import numpy as np

from engine.case import Case
from engine.export.compose import compose
from engine.export.contact import fragment_sheets, outlined_scans
from engine.export.document import document_of, joins_csv
from engine.export.folder import publish, staging
from engine.export.frame import Frame
from engine.export.marks import marked
from engine.export.pdf import write_pdf
from engine.export.report import report_html
from engine.export.snapshot import Snapshot, take_snapshot
from engine.work import Progress, cores, in_tiles, silent

WORKING_DPI = 150  # only roughly so; it sets the paper size in the PDF and nothing else
BATCH_PIXELS = 30_000_000  # about three pages at 300 dpi
PREVIEW_SIDE = 1400  # pixels; names stay legible in the report, at about 300 kB a page
JPEG_QUALITY = 75


def export_case(case: Case, out: str | Path, progress: Progress = silent) -> list[Path]:
    """Write the pages, layout.json and the record into the folder `out`, and return the files."""
    out = Path(out)
    with staging(out, shared=case.shared) as scratch:
        snapshot = take_snapshot(case, progress)
        previews = _write_pages(case, snapshot, scratch, progress)
        if snapshot.frames:
            with (scratch / "pages.pdf").open("wb") as file:
                pages = ((_page_file(scratch, "page", frame), frame) for frame in snapshot.frames)
                write_pdf(file, ((path.read_bytes(), WORKING_DPI * frame.zoom[0]) for path, frame in pages))
        _write_contact_sheets(case, snapshot, scratch)
        (scratch / "layout.json").write_text(json.dumps(document_of(snapshot)) + "\n", encoding="utf-8")
        (scratch / "joins.csv").write_bytes(joins_csv(snapshot))
        (scratch / "report.html").write_bytes(report_html(case, snapshot, previews))
        return publish(scratch, out, inputs={scan.sha256 for scan in case.scans}, shared=case.shared)


def _write_pages(case: Case, snapshot: Snapshot, folder: Path, progress: Progress) -> list[bytes]:
    """Write each page and its marked copy, and return the previews for the report."""
    seams = defaultdict(list)
    for seam in snapshot.seams:
        seams[seam.page].append(seam)

    def write(batch: list[Frame]) -> list[bytes]:
        previews = []
        for canvas in compose(case, snapshot, batch):
            copy = marked(canvas, snapshot, case.pile, seams[canvas.frame.number])
            _page_file(folder, "page", canvas.frame).write_bytes(_encoded(canvas.pixels, ".png"))
            _page_file(folder, "marked", canvas.frame).write_bytes(_encoded(copy, ".png"))
            scale = min(1.0, PREVIEW_SIDE / max(copy.shape))
            size = [max(1, round(side * scale)) for side in copy.shape[1::-1]]
            previews.append(_encoded(cv2.resize(copy, size), ".jpg"))
        return previews

    batches = _batches(snapshot.frames)
    return [preview for done in in_tiles(write, batches, "Writing pages", progress) for preview in done]


def _batches(frames: list[Frame]) -> list[list[Frame]]:
    """Runs of pages: small enough for memory and to share between the cores, and otherwise long."""
    areas = [frame.size[0] * frame.size[1] for frame in frames]
    budget = min(BATCH_PIXELS, sum(areas) / (3 * cores()))
    batches: list[list[Frame]] = []
    room = 0.0
    for frame, area in zip(frames, areas, strict=True):
        if area > room:
            batches.append([])
            room = budget
        batches[-1].append(frame)
        room -= area
    return batches


def _write_contact_sheets(case: Case, snapshot: Snapshot, folder: Path) -> None:
    by_name = sorted(range(len(case.names)), key=case.names.__getitem__)
    for stem, sheets in (
        ("contact", outlined_scans(case.source, snapshot.fragments)),
        ("fragments", fragment_sheets(map(case.fragment, by_name))),
    ):
        for number, sheet in enumerate(sheets, 1):
            (folder / f"{stem}-{number:03}.jpg").write_bytes(_encoded(sheet, ".jpg"))


def _page_file(folder: Path, stem: str, frame: Frame) -> Path:
    return folder / f"{stem}-{frame.number:03}.png"


def _encoded(pixels: np.ndarray, ending: str) -> bytes:
    """OpenCV's default PNG settings are several times faster than Pillow's."""
    if pixels.ndim == 3:
        pixels = cv2.cvtColor(pixels, cv2.COLOR_RGB2BGR)
    settings = [cv2.IMWRITE_JPEG_QUALITY, JPEG_QUALITY] if ending == ".jpg" else []
    return cv2.imencode(ending, pixels, settings)[1].tobytes()
