"""The files of each page. Pages are composed a few at a time, so memory does not grow with the case."""

from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np
from PIL import Image

from engine.case import Case
from engine.compose import Canvas, Frame, compose, in_runs
from engine.compose.size import Resolution, resolution_of
from engine.export.gaps import Gap, gaps_of, painted
from engine.export.marks import marked
from engine.export.snapshot import Seam, Snapshot
from engine.model import UNPLACED
from engine.reading import Word, as_lines
from engine.text import printable
from engine.work import Progress, in_tiles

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
    words: list[Word]
    read: bool
    missing: float
    maybe_blank: float
    """Shares of the page's area."""
    from_working_pictures: list[int]
    for_pdf: Path
    preview: bytes
    """The marked page without names, as JPEG."""

    @property
    def title(self) -> str:
        return f"Page {self.number}: {self.name}" if self.name else f"Page {self.number}"


def write_pages(
    case: Case, snapshot: Snapshot, texts: dict[int, list[Word]], folder: Path, progress: Progress
) -> list[ExportedPage]:
    """`texts` holds the words of the pages that have been read, by number."""
    seams = defaultdict(list)
    for seam in snapshot.seams:
        seams[seam.page].append(seam)
    names = {number: case.page_name(number - 1) for number in snapshot.frames}
    loose_blank = case.pile.blank & (snapshot.layout.pages == UNPLACED)
    loose_blank[list(snapshot.aside | case.retired)] = False
    blank_area = float(case.pile.sizes[loose_blank].prod(1).sum())
    (folder / "for-pdf").mkdir()

    def write(number: int, canvas: Canvas) -> ExportedPage:
        resolution, gaps = resolution_of(canvas), gaps_of(canvas, case.pile, blank_area)
        picture = Image.fromarray(painted(canvas, gaps))
        in_colour, named = marked(canvas, gaps, snapshot, case.pile, seams[number])
        for_pdf = folder / f"page-{number:03}.png"
        picture.save(for_pdf, dpi=(resolution.dpi,) * 2, compress_level=PNG_EFFORT)
        if for_pdf.stat().st_size > LOSSLESS_BYTES:
            for_pdf = folder / "for-pdf" / f"{number}.jpg"
            picture.save(for_pdf, quality=JPEG_QUALITY, optimize=True)
        marked_dpi = resolution.dpi * named.width / picture.width
        named.save(folder / f"marked-{number:03}.png", dpi=(marked_dpi,) * 2, compress_level=PNG_EFFORT)
        if number in texts:
            lines = [TEXT_HEADING.format(number), "", *map(printable, as_lines(texts[number])), ""]
            (folder / f"page-{number:03}.txt").write_bytes("\n".join(lines).encode())
        return ExportedPage(
            number,
            names[number],
            canvas.frame,
            resolution,
            seams[number],
            texts.get(number, []),
            number in texts,
            gaps.share(Gap.MISSING),
            gaps.share(Gap.BLANK),
            canvas.from_working_pictures,
            for_pdf,
            jpeg(in_colour, PREVIEW_QUALITY),
        )

    numbers, frames = list(snapshot.frames), list(snapshot.frames.values())

    def write_run(run: list[int]) -> list[ExportedPage]:
        canvases = compose(case, [frames[position] for position in run])
        return [write(numbers[position], canvas) for position, canvas in zip(run, canvases, strict=True)]

    return [page for run in in_tiles(write_run, in_runs(frames), "Writing pages", progress) for page in run]


def jpeg(pixels: np.ndarray, quality: int = JPEG_QUALITY) -> bytes:
    """`pixels` are grey or RGB."""
    if pixels.ndim == 3:
        pixels = cv2.cvtColor(pixels, cv2.COLOR_RGB2BGR)
    return cv2.imencode(".jpg", pixels, [cv2.IMWRITE_JPEG_QUALITY, quality])[1].tobytes()
