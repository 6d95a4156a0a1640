"""pages.pdf: each page at the paper's size, with a caption in a margin below and invisible words on top."""

import unicodedata
from collections.abc import Sequence
from itertools import accumulate, groupby
from pathlib import Path

from reportlab import rl_config
from reportlab.lib.units import inch, mm
from reportlab.lib.utils import ImageReader
from reportlab.pdfbase.pdfmetrics import registerFont
from reportlab.pdfbase.ttfonts import TTFont
from reportlab.pdfgen.canvas import Canvas

from engine.export.pages import ExportedPage
from engine.text import printable
from engine.version import VERSION

rl_config.useA85 = False  # it would make every picture a quarter larger

VOLUME_BYTES = 200_000_000  # of pictures in one file, which is put together in memory
MARGIN = 10 * mm
NARROWEST = 70 * mm  # a scrap gets a wider sheet, to have room for its caption
LONGEST_SIDE = 14_400 - MARGIN  # points; readers refuse a larger page
CAPTION_SIZE = 8  # points
INVISIBLE = 3  # PDF's text rendering mode
STAND_IN = ord("n")  # readers skip a glyph that has no outline
CAPTION_FONT = TTFont("Caption", "Vera.ttf")
WORD_FONT = TTFont("Words", "VeraBd.ttf")  # another face, or reportlab would merge the two: see `_writable`
registerFont(CAPTION_FONT)
registerFont(WORD_FONT)


def write_pdf(folder: Path, pages: Sequence[ExportedPage], *, title: str, exhibit: str, author: str) -> None:
    """pages.pdf, and for a very large case pages-2.pdf and so on. `exhibit` starts each page's caption."""
    starts = accumulate((page.for_pdf.stat().st_size for page in pages), initial=0)
    volumes = groupby(zip(pages, starts, strict=False), lambda each: each[1] // VOLUME_BYTES)
    for number, (_, volume) in enumerate(volumes, 1):
        path = folder / ("pages.pdf" if number == 1 else f"pages-{number}.pdf")
        _write_volume(path, [page for page, _ in volume], title, exhibit, author)


def _write_volume(path: Path, pages: Sequence[ExportedPage], title: str, exhibit: str, author: str) -> None:
    pdf = Canvas(str(path), pageCompression=True, initialFontName=CAPTION_FONT.fontName)
    pdf.setTitle(printable(title))
    pdf.setAuthor(printable(author))
    pdf.setSubject("Reconstructed from pieces. The hidden text is machine-read, and may be wrong.")
    pdf.setCreator(f"shredtui {VERSION}")
    pdf.showOutline()
    for page in pages:
        points = min(inch / page.resolution.dpi, LONGEST_SIDE / max(page.frame.size))
        width, height = (side * points for side in page.frame.size)
        pdf.setPageSize((max(width, NARROWEST), height + MARGIN))
        picture = str(page.for_pdf) if page.for_pdf.suffix == ".jpg" else ImageReader(page.for_pdf)
        pdf.drawImage(picture, 0, MARGIN, width, height)
        _hide_words(pdf, page, points, top=height + MARGIN)
        _caption(pdf, exhibit, f"Page {page.number} (reconstructed)", max(width, NARROWEST))
        pdf.bookmarkPage(f"page-{page.number}")
        pdf.addOutlineEntry(printable(page.title), f"page-{page.number}")
        pdf.showPage()
    pdf.save()


def _hide_words(pdf: Canvas, page: ExportedPage, points: float, top: float) -> None:
    """Each word is stretched over its box. `points` is the size of a pixel."""
    face, frame = WORD_FONT.face, page.frame
    pdf.saveState()
    text = pdf.beginText()
    text.setTextRenderMode(INVISIBLE)
    for word in page.words:
        (left, upper), (right, lower) = ((at - frame.corner) * frame.zoom * points for at in word.corners)
        letters = _writable(word.text)
        size = max(1.0, (lower - upper) * 1000 / (face.ascent - face.descent))
        text.setFont(WORD_FONT.fontName, size)
        text.setHorizScale(100 * max(1.0, right - left) / max(0.1, WORD_FONT.stringWidth(letters, size)))
        text.setTextOrigin(left, top - lower - size * face.descent / 1000)
        text.textOut(letters + " ")
    pdf.drawText(text)
    pdf.restoreState()


def _writable(word: str) -> str:
    """The word as the font must be given it. It is never drawn, so any glyph stands for a letter it lacks."""
    letters = "".join(c if ord(c) <= 0xFFFF else "\ufffd" for c in printable(word))
    face = WORD_FONT.face
    for code in map(ord, letters):
        face.charToGlyph.setdefault(code, face.charToGlyph[STAND_IN])
        face.charWidths.setdefault(code, face.charWidths[STAND_IN])
    right_to_left = any(unicodedata.bidirectional(letter) in ("R", "AL") for letter in letters)
    return letters[::-1] if right_to_left else letters  # PDF holds text in the order that it lies in


def _caption(pdf: Canvas, exhibit: str, page: str, width: float) -> None:
    known = CAPTION_FONT.face.charToGlyph
    exhibit = "".join(
        c if ord(c) in known else c.encode("unicode_escape").decode() for c in printable(exhibit)
    )
    needed = CAPTION_FONT.stringWidth(f"{exhibit}    {page}", CAPTION_SIZE)
    pdf.setFont(CAPTION_FONT.fontName, CAPTION_SIZE * min(1, (width - MARGIN) / needed))
    pdf.setLineWidth(0.4)
    pdf.line(0, MARGIN - 0.5 * mm, width, MARGIN - 0.5 * mm)
    pdf.drawString(MARGIN / 2, 0.4 * MARGIN, exhibit)
    pdf.drawRightString(width - MARGIN / 2, 0.4 * MARGIN, page)
