"""pages.pdf: each page at the paper's size, with a caption in a margin below and invisible words on top."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import accumulate, groupby
from pathlib import Path
from typing import NamedTuple

from reportlab.lib.units import inch, mm
from reportlab.lib.utils import ImageReader
from reportlab.pdfgen.canvas import Canvas

from engine.export.lettering import PRINT_FONT, hide, print_line, unbroken
from engine.export.pages import ExportedPage
from engine.text import printable
from engine.version import VERSION

VOLUME_BYTES = 200_000_000  # of pictures in one file, which is put together in memory
MARGIN = 10 * mm
NARROWEST = 70 * mm  # a scrap gets a wider sheet, to have room for its caption
LONGEST_SIDE = 14_400 - MARGIN  # points; readers refuse a larger page
CAPTION_SIZE = 8  # points


class Imprint(NamedTuple):
    exhibit: str
    """What the case is called on paper. It starts each page's caption."""
    author: str


def write_pdf(folder: Path, pages: Sequence[ExportedPage], imprint: Imprint) -> None:
    """pages.pdf, and for a very large case pages-2.pdf and so on."""
    starts = accumulate((page.for_pdf.stat().st_size for page in pages), initial=0)
    volumes = groupby(zip(pages, starts, strict=False), lambda each: each[1] // VOLUME_BYTES)
    for number, (_, volume) in enumerate(volumes, 1):
        path = folder / ("pages.pdf" if number == 1 else f"pages-{number}.pdf")
        with new_pdf(path, "reconstructed pages", imprint) as pdf:
            pdf.setSubject("Reconstructed from pieces. The hidden text is machine-read, and may be wrong.")
            for document, own in groupby((page for page, _ in volume), lambda page: page.document):
                for place, page in enumerate(own):
                    _write_page(pdf, page, imprint)
                    if document and not place:
                        bookmark(pdf, f"document-{page.number}", document)
                    bookmark(pdf, f"page-{page.number}", page.title, level=int(bool(document)))
                    pdf.showPage()


@contextmanager
def new_pdf(path: Path, what: str, imprint: Imprint) -> Iterator[Canvas]:
    pdf = Canvas(str(path), pageCompression=True, initialFontName=PRINT_FONT.fontName)
    pdf.setTitle(printable(f"{imprint.exhibit}: {what}"))
    pdf.setAuthor(printable(imprint.author))
    pdf.setCreator(f"shredtui {VERSION}")
    pdf.showOutline()
    yield pdf
    pdf.save()


def bookmark(pdf: Canvas, key: str, title: str, level: int = 0) -> None:
    pdf.bookmarkPage(key)
    pdf.addOutlineEntry(printable(title), key, level)


def start_sheet(pdf: Canvas, page: ExportedPage, picture: Path, caption: str, imprint: Imprint) -> float:
    """Put the page's picture at true size above a margin. Returns a pixel's size in points."""
    points = min(inch / page.resolution.dpi, LONGEST_SIDE / max(page.frame.size))
    width, height = (side * points for side in page.frame.size)
    sheet = max(width, NARROWEST)
    pdf.setPageSize((sheet, height + MARGIN))
    pdf.drawImage(
        str(picture) if picture.suffix == ".jpg" else ImageReader(picture), 0, MARGIN, width, height
    )
    pdf.setLineWidth(0.4)
    pdf.line(0, MARGIN - 0.5 * mm, sheet, MARGIN - 0.5 * mm)
    pdf.setFont(PRINT_FONT.fontName, CAPTION_SIZE)
    pdf.drawRightString(sheet - MARGIN / 2, 0.4 * MARGIN, caption)
    room = sheet - 1.4 * MARGIN - PRINT_FONT.stringWidth(caption, CAPTION_SIZE)
    print_line(pdf, imprint.exhibit, MARGIN / 2, 0.4 * MARGIN, CAPTION_SIZE, room)
    return points


def _write_page(pdf: Canvas, page: ExportedPage, imprint: Imprint) -> None:
    frame = page.frame
    points = start_sheet(pdf, page, page.for_pdf, f"Page {page.number} (reconstructed)", imprint)
    if page.cautions:
        room = max(frame.size[0] * points, NARROWEST) - MARGIN
        said = "; ".join(page.cautions).capitalize()
        size = min(CAPTION_SIZE - 1, room / PRINT_FONT.stringWidth(said, 1))
        pdf.setFont(PRINT_FONT.fontName, size)
        pdf.drawRightString(room + MARGIN / 2, 0.1 * MARGIN, said)
    top = frame.size[1] * points + MARGIN
    for word in unbroken(page.words):
        (left, upper), (right, lower) = ((at - frame.corner) * frame.zoom * points for at in word.corners)
        hide(pdf, word.text, left, top - lower, right - left, lower - upper)
