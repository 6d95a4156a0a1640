"""The files of each page. Pages are composed a few at a time, so memory does not grow with the case."""

import json
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np
from PIL import Image

from engine.case import Case
from engine.compose import Canvas, Frame, Gathered, gathered
from engine.compose.size import Resolution, resolution_of
from engine.export.gaps import Gap, gaps_of, painted
from engine.export.marks import marked
from engine.export.snapshot import Seam, Snapshot
from engine.model import UNPLACED
from engine.reading import Word, as_lines, page_words, unread_pages
from engine.text import printable
from engine.work import LastReport, Progress
from engine.workers.pool import in_order, threads

PNG_EFFORT = 3  # of zlib's 9; more takes twice as long to save a twentieth
LOSSLESS_BYTES = 1_000_000  # a page whose PNG is larger goes into the PDF as JPEG
JPEG_QUALITY, PREVIEW_QUALITY = 75, 55
TEXT_HEADING = (
    "[Machine-read text of reconstructed page {}. It may be wrong or incomplete: check the picture.]"
)


@dataclass(frozen=True, eq=False)
class ExportedPage:
    """What the PDF and the report need of a page, once its pixels are gone."""

    number: int
    name: str
    """What an operator called it, if anything."""
    frame: Frame
    resolution: Resolution
    seams: list[Seam]
    missing: float
    maybe_blank: float
    """Shares of the page's area."""
    from_working_pictures: list[int]
    for_pdf: Path
    folder: Path
    """The export's. The page's words and its preview wait there, so that they take no memory."""

    @property
    def read(self) -> bool:
        return _waiting(self.folder, self.number, "json").exists()

    @property
    def words(self) -> list[Word]:
        rows = json.loads(_waiting(self.folder, self.number, "json").read_bytes()) if self.read else []
        return [Word(*row) for row in rows]

    @property
    def preview(self) -> bytes:
        """The marked page without names, as JPEG."""
        return _waiting(self.folder, self.number, "preview").read_bytes()

    @property
    def title(self) -> str:
        return f"Page {self.number}: {self.name}" if self.name else f"Page {self.number}"


def _waiting(folder: Path, number: int, ending: str) -> Path:
    """A file that is needed for the PDF or the report, and is not exported itself."""
    return folder / "waiting" / f"{number}.{ending}"


def write_texts(case: Case, snapshot: Snapshot, folder: Path) -> int:
    """Write the text of the pages that have been read, and say how many have not. Call it first."""
    (folder / "waiting").mkdir()
    unread = set(unread_pages(case, (number - 1 for number in snapshot.frames)))
    for number in (number for number in snapshot.frames if number - 1 not in unread):
        words = page_words(case, number - 1)
        lines = [TEXT_HEADING.format(number), "", *map(printable, as_lines(words)), ""]
        (folder / f"page-{number:03}.txt").write_bytes("\n".join(lines).encode())
        _waiting(folder, number, "json").write_text(json.dumps(words), encoding="utf-8")
    return len(unread)


def write_pages(case: Case, snapshot: Snapshot, folder: Path, progress: Progress) -> list[ExportedPage]:
    seams = defaultdict(list)
    for seam in snapshot.seams:
        seams[seam.page].append(seam)
    names = {number: case.page_name(number - 1) for number in snapshot.frames}
    loose_blank = case.pile.blank & (snapshot.layout.pages == UNPLACED)
    loose_blank[list(snapshot.aside | case.retired)] = False
    blank_area = float(case.pile.sizes[loose_blank].prod(1).sum())

    def write(page: tuple[int, Gathered]) -> ExportedPage:
        number, canvas = page[0], Canvas(*page[1])
        resolution, gaps = resolution_of(canvas), gaps_of(canvas, case.pile, blank_area)
        picture = Image.fromarray(painted(canvas, gaps))
        in_colour, named = marked(canvas, gaps, case.names, case.pile, seams[number])
        for_pdf = folder / f"page-{number:03}.png"
        picture.save(for_pdf, dpi=(resolution.dpi,) * 2, compress_level=PNG_EFFORT)
        if for_pdf.stat().st_size > LOSSLESS_BYTES:
            for_pdf = _waiting(folder, number, "jpg")
            picture.save(for_pdf, quality=JPEG_QUALITY, optimize=True)
        marked_dpi = resolution.dpi * named.width / picture.width
        named.save(folder / f"marked-{number:03}.png", dpi=(marked_dpi,) * 2, compress_level=PNG_EFFORT)
        _waiting(folder, number, "preview").write_bytes(jpeg(in_colour, PREVIEW_QUALITY))
        return ExportedPage(
            number,
            names[number],
            canvas.frame,
            resolution,
            seams[number],
            gaps.share(Gap.MISSING),
            gaps.share(Gap.BLANK),
            canvas.from_working_pictures,
            for_pdf,
            folder,
        )

    report, count = LastReport(progress), len(snapshot.frames)
    report("Writing pages", 0, count)
    pages = zip(snapshot.frames, gathered(case, snapshot.frames.values(), report.again), strict=True)
    with threads() as pool:  # never a cluster's workers, which could not write to the folder
        return list(in_order(pool, write, pages, lambda done: report("Writing pages", done, count)))


def jpeg(pixels: np.ndarray, quality: int = JPEG_QUALITY) -> bytes:
    """`pixels` are grey or RGB."""
    if pixels.ndim == 3:
        pixels = cv2.cvtColor(pixels, cv2.COLOR_RGB2BGR)
    return cv2.imencode(".jpg", pixels, [cv2.IMWRITE_JPEG_QUALITY, quality])[1].tobytes()
