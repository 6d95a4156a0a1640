"""The files of each page. Pages are composed a few at a time, so memory does not grow with the case."""

import json
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np
from PIL import Image

from engine.case import Case, Transcript
from engine.compose import Canvas, Frame, Gathered, gathered
from engine.compose.size import Resolution, resolution_of
from engine.export.drawing import with_scale_bar
from engine.export.holes import Hole, holes_of, painted
from engine.export.marks import marked
from engine.export.seams import ExportedJoin
from engine.export.snapshot import Snapshot
from engine.export.uncertain import CLOSING, OPENING, area_of, bracketed, tinted
from engine.model import UNPLACED
from engine.reading import Word, as_lines, language_name, page_languages, page_words
from engine.reading.words import BREAK
from engine.text import printable, readable
from engine.work import LastReport, Progress
from engine.workers.pool import in_order, threads

SCRAP_BELOW = 0.2  # of the largest page's paper; the report says "a fifth"
PNG_EFFORT = 3  # of zlib's 9; more takes twice as long to save a twentieth
LOSSLESS_BYTES = 1_000_000  # a page whose PNG is larger goes into the PDF as JPEG
JPEG_QUALITY, PREVIEW_QUALITY = 75, 55
TEXT_HEADING = (
    "[Machine-read text of reconstructed page {}, read as {}."
    " It may be wrong or incomplete: check the picture.]"
)
BREAK_KEY = f"[{BREAK} stands where paper is missing: letters or whole words may be lost there.]"
UNCERTAIN_KEY = f"[Text between {OPENING} and {CLOSING} is on paper that may belong to another page.]"
PALE_DPI, PALE_INK = 100, 0.4  # enough to know a piece by, and to leave its number clear


@dataclass(frozen=True, eq=False)
class ExportedPage:
    """What the PDF and the report need of a page, once its pixels are gone."""

    number: int
    name: str
    """What an operator called it, if anything."""
    scrap: bool
    """Whether it is far smaller than the largest page of the export."""
    document: str
    """The name of the document that it belongs to, if any."""
    language: str | None
    """In which it was read by machine, if it was."""
    scale_bar: int
    """The length of the bar under its preview, in mm."""
    frame: Frame
    resolution: Resolution
    seams: list[ExportedJoin]
    gaps: list[ExportedJoin]
    uncertain: int
    """How many of its pieces may belong to another page."""
    missing: float
    maybe_blank: float
    """Shares of the page's area."""
    from_working_pictures: list[int]
    for_pdf: Path
    folder: Path
    """The export's. The page's words and its preview wait there, so that they take no memory."""

    @property
    def words(self) -> list[Word]:
        rows = json.loads(_waiting(self.folder, self.number, "json").read_bytes()) if self.language else []
        return [Word(*row) for row in rows]

    @property
    def preview(self) -> bytes:
        """The marked page without names, as JPEG."""
        return _waiting(self.folder, self.number, "preview").read_bytes()

    @property
    def pale(self) -> Path:
        """A faint JPEG of the page, to lay the real pieces on."""
        return _waiting(self.folder, self.number, "pale.jpg")

    @property
    def cautions(self) -> list[str]:
        """What a reader of the bare picture must be told."""
        by_context = sum(bool(gap.accepted) for gap in self.gaps)
        return [
            *["amber paper may belong to another page"] * bool(self.uncertain),
            *["paper is probably missing at the grey gap"] * (by_context < len(self.gaps)),
            *["parts were placed by context, across a gap"] * bool(by_context),
        ]

    @property
    def title(self) -> str:
        return f"Page {self.number}" + " (a scrap)" * self.scrap + f": {self.name}" * bool(self.name)


def _waiting(folder: Path, number: int, ending: str) -> Path:
    """A file that is needed for the PDF or the report, and is not exported itself."""
    return folder / "waiting" / f"{number}.{ending}"


def write_texts(case: Case, snapshot: Snapshot, folder: Path) -> dict[int, str | None]:
    """Write the pages' machine-read text and their transcripts. Call it first.

    Returns the language in which each page was read, if it was, by the page's number.
    """
    (folder / "waiting").mkdir()
    languages = page_languages(case, snapshot.pages.values())
    for number, page in snapshot.pages.items():
        if language := languages[page]:
            words = page_words(case, page)
            marked_words = bracketed(words, snapshot.uncertain)
            heading = [TEXT_HEADING.format(number, language_name(language))]
            heading += [BREAK_KEY] * any(word.text == BREAK for word in words)
            heading += [UNCERTAIN_KEY] * (marked_words != words)
            lines = [*heading, "", *map(readable, as_lines(marked_words)), ""]
            (folder / f"page-{number:03}.txt").write_bytes("\n".join(lines).encode())
            _waiting(folder, number, "json").write_text(json.dumps(words), encoding="utf-8")
        if transcripts := snapshot.transcripts[number]:
            text = "\n".join(_transcript(number, transcript) for transcript in transcripts)
            (folder / f"transcript-{number:03}.txt").write_bytes(text.encode())
    return {number: languages[page] for number, page in snapshot.pages.items()}


def _transcript(number: int, transcript: Transcript) -> str:
    entry = transcript.entry
    changed = " The page has changed since." * (transcript.gained_pieces or transcript.lost_pieces)
    what = "A person's correction of the machine's text" if transcript.corrected else "A person's reading"
    heading = (
        f"[{what} of reconstructed page {number}, by {printable(entry.operator)}"
        f" (log entry {entry.number}). Square brackets mark what they doubted.{changed}]"
    )
    return "\n".join([heading, "", *map(readable, transcript.text.expandtabs().split("\n")), ""])


def write_pages(
    case: Case, snapshot: Snapshot, languages: dict[int, str | None], folder: Path, progress: Progress
) -> list[ExportedPage]:
    seams, gaps = defaultdict(list), defaultdict(list)
    for seam in snapshot.seams:
        seams[seam.page].append(seam)
    for gap in snapshot.gaps:
        gaps[gap.page].append(gap)
    documents = {page: document.title for document in snapshot.documents for page in document.pages}
    loose_blank = case.pile.blank & (snapshot.layout.pages == UNPLACED)
    loose_blank[[*snapshot.aside, *case.retired]] = False
    blank_area = float(case.pile.sizes[loose_blank].prod(1).sum())
    areas = {
        number: case.pile.sizes[list(own.poses)].prod(1).sum() for number, own in snapshot.frames.items()
    }
    least_page = SCRAP_BELOW * max(areas.values(), default=0)

    def write(page: tuple[int, Gathered]) -> ExportedPage:
        number, canvas = page[0], Canvas(*page[1])
        resolution, uncertain = resolution_of(canvas), area_of(canvas, snapshot.uncertain)
        holes = holes_of(canvas, case.pile, 0 if gaps[number] else blank_area)
        plain, dpi = painted(canvas, holes), (resolution.dpi,) * 2
        picture = Image.fromarray(tinted(plain, uncertain))
        if uncertain is not None:
            Image.fromarray(plain).save(folder / f"plain-{number:03}.png", dpi=dpi, compress_level=PNG_EFFORT)
        drawn = seams[number] + gaps[number]
        in_colour, named = marked(canvas, holes, case.names, case.pile, drawn, uncertain)
        for_pdf = folder / f"page-{number:03}.png"
        picture.save(for_pdf, dpi=dpi, compress_level=PNG_EFFORT)
        if for_pdf.stat().st_size > LOSSLESS_BYTES:
            for_pdf = _waiting(folder, number, "jpg")
            picture.save(for_pdf, quality=JPEG_QUALITY, optimize=True)
        marked_dpi = resolution.dpi * named.width / picture.width
        named.save(folder / f"marked-{number:03}.png", dpi=(marked_dpi,) * 2, compress_level=PNG_EFFORT)
        preview, bar = with_scale_bar(in_colour, marked_dpi, assumed=resolution.basis != "tagged")
        _waiting(folder, number, "preview").write_bytes(jpeg(preview, PREVIEW_QUALITY))
        pale = picture.reduce(max(1, round(resolution.dpi / PALE_DPI))).convert("L")
        pale.point(lambda grey: 255 - PALE_INK * (255 - grey)).save(
            _waiting(folder, number, "pale.jpg"), quality=PREVIEW_QUALITY
        )
        return ExportedPage(
            number=number,
            name=snapshot.names[number],
            scrap=bool(areas[number] < least_page),
            document=documents.get(snapshot.pages[number], ""),
            language=languages[number],
            scale_bar=bar,
            frame=canvas.frame,
            resolution=resolution,
            seams=seams[number],
            gaps=gaps[number],
            uncertain=len(snapshot.uncertain.intersection(canvas.fragments)),
            missing=holes.share(Hole.MISSING),
            maybe_blank=holes.share(Hole.BLANK),
            from_working_pictures=canvas.from_working_pictures,
            for_pdf=for_pdf,
            folder=folder,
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
