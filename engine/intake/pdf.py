"""The pages of a scanner's PDF, each at the resolution it was scanned at.

Pages are rendered, not extracted: scanners turn pages, and split them into bands and layers, with PDF's
own means. Every picture is first aligned to whole pixels, so that rendering copies it.
"""

import threading
from collections.abc import Container, Iterator
from contextlib import closing, contextmanager
from io import BytesIO
from typing import NamedTuple

import numpy as np
import pypdfium2 as pdfium
import pypdfium2.raw as pdfium_c

from engine.intake.jbig2 import places_symbols
from engine.intake.limits import check_fragments, check_pixels
from engine.intake.pdf_streams import checked_resolutions, jbig2_streams
from engine.intake.raw import RawScan
from engine.intake.unreadable import Unreadable

POINTS_PER_INCH = 72
LOGO_SHARE = 0.25  # of a page: pictures that cover less, among visible text, only decorate it
INSET = 0.05  # pixels; pdfium rounds a picture's box outwards, which would double a row
DEEPEST_FORM = 15
RENDERING = pdfium_c.FPDF_RENDER_NO_SMOOTHIMAGE | pdfium_c.FPDF_REVERSE_BYTE_ORDER
UNIT_SQUARE = np.array([[0, 1, 0, 1], [0, 0, 1, 1], [1, 1, 1, 1]])
SHAPES = pdfium_c.FPDF_PAGEOBJ_PATH, pdfium_c.FPDF_PAGEOBJ_SHADING
BY_SYMBOLS = (
    "saved with JBIG2 symbol coding, which can swap digits or letters that look alike and leave no trace;"
    " check every figure against the paper, or scan it again to TIFF or PNG"
)
OVERLAID = "text or shapes lie over its scan, as a stamp does; they are left out, and only the scan is used"
_PDFIUM = threading.Lock()  # the library is not thread-safe, even across documents


class PlacedPicture(NamedTuple):
    """A picture on a page. The matrices are (3, 3), and lead to the page as shown, in points with y down."""

    picture: pdfium.PdfImage
    from_container: np.ndarray
    from_unit_square: np.ndarray

    @property
    def corners(self) -> np.ndarray:
        return (self.from_unit_square @ UNIT_SQUARE)[:2].T

    @property
    def area(self) -> float:
        return abs(float(np.linalg.det(self.from_unit_square)))


def pdf_pages(data: bytes, name: str, frames: Container[int] | None) -> Iterator[RawScan]:
    """Each page that holds a scan, cropped to its pictures."""
    with _opened(data) as document:
        count = len(document)
    check_fragments(name, count)
    scans = 0
    for frame in range(count):
        if frames is None or frame in frames:
            # Opened afresh, so that the lock is never held while the caller works on a page.
            with _opened(data) as document:
                scan = _scan_on(document, frame, name)
            if scan:
                scans += 1
                yield scan
    if not scans:
        raise Unreadable("no page holds a scanned picture")


def pages_without_scans(data: bytes, name: str) -> list[int]:
    """The frames that `pdf_pages` passes over, such as a cover page."""
    with _opened(data) as document:
        check_fragments(name, len(document))
        return [frame for frame in range(len(document)) if not _scanned_pictures(document[frame])]


def pdf_cautions(data: bytes) -> list[str]:
    found = set()
    with _opened(data) as document:
        for page in document:
            pictures = [placed.picture for placed in _scanned_pictures(page)]
            if pictures and _overlays(page):
                found.add(OVERLAID)
            for picture in pictures:
                if "JBIG2Decode" in picture.get_filters() and places_symbols(bytes(picture.get_data(True))):
                    found.add(BY_SYMBOLS)
        if b"JBIG2Decode" in data and BY_SYMBOLS not in found:  # pdfium does not list a picture's masks
            pages = (_alone(document, frame) for frame in range(len(document)))
            found.update(
                BY_SYMBOLS for page_pdf in pages if any(map(places_symbols, jbig2_streams(page_pdf)))
            )
    return sorted(found)


@contextmanager
def _opened(data: bytes) -> Iterator[pdfium.PdfDocument]:
    try:
        with _PDFIUM, pdfium.PdfDocument(data) as document:
            yield document
    except pdfium.PdfiumError as error:
        if error.err_code == pdfium_c.FPDF_ERR_PASSWORD:
            raise Unreadable("locked with a password; save a copy without one") from None
        raise Unreadable(f"cannot be decoded: {error}") from None


def _scan_on(document: pdfium.PdfDocument, frame: int, name: str) -> RawScan | None:
    page = document[frame]
    pictures = _scanned_pictures(page)
    try:
        has_text = page.get_textpage().count_chars() > 0
        resolutions = checked_resolutions(
            _alone(document, frame), [p.picture for p in pictures], name, has_text=has_text
        )
    except Unreadable as error:
        raise Unreadable(f"page {frame + 1}: {error}") from None
    if not pictures:
        return None
    scale = _finest_scale(pictures, resolutions)
    corners = np.concatenate([placed.corners for placed in pictures])
    low, high = (np.clip(end, 0, page.get_size()) for end in (corners.min(0), corners.max(0)))
    width, height = np.maximum(1, np.rint((high - low) * scale)).astype(int).tolist()
    check_pixels(name, width, height)
    to_pixels = np.array([[scale[0], 0, -low[0] * scale[0]], [0, scale[1], -low[1] * scale[1]], [0, 0, 1]])
    for placed in pictures:
        _align(placed, to_pixels)
    for item in _overlays(page):
        pdfium_c.FPDFPageObj_SetIsActive(item, False)
    with closing(pdfium.PdfBitmap.new_native(width, height, pdfium_c.FPDFBitmap_BGR, True)) as bitmap:
        bitmap.fill_rect((255, 255, 255, 255), 0, 0, width, height)
        whole = pdfium_c.FS_RECTF(0, 0, width, height)
        pdfium_c.FPDF_RenderPageBitmapWithMatrix(
            bitmap, page, _pdf_matrix(to_pixels).to_raw(), whole, RENDERING
        )
        across, down = (scale * POINTS_PER_INCH).tolist()
        return RawScan(frame, bitmap.to_numpy().copy(), "RGB", (across, down))


def _alone(document: pdfium.PdfDocument, frame: int) -> bytes:
    """One page as a PDF of its own: decrypted, and with its structure as pdfium understood it."""
    with pdfium.PdfDocument.new() as single:
        single.import_pages(document, [frame])
        single.save(stream := BytesIO())
    return stream.getvalue()


def _scanned_pictures(page: pdfium.PdfPage) -> list[PlacedPicture]:
    """The page's pictures, or none if it is typeset."""
    containers = {0: _as_shown(page)}
    pictures, typeset = [], False
    for item in page.get_objects(max_depth=DEEPEST_FORM):
        outer = containers[item.level]
        if item.type == pdfium_c.FPDF_PAGEOBJ_FORM:
            containers[item.level + 1] = outer @ _array(item.get_matrix())
        elif item.type == pdfium_c.FPDF_PAGEOBJ_IMAGE:
            pictures.append(PlacedPicture(item, outer, outer @ _array(item.get_matrix())))
        typeset |= _is_visible_text(item)
    if typeset and sum(placed.area for placed in pictures) < LOGO_SHARE * np.prod(page.get_size()):
        return []
    return [placed for placed in pictures if placed.area > 0]


def _overlays(page: pdfium.PdfPage) -> list[pdfium.PdfObject]:
    """What software has put on a scan, such as a stamp: visible text, and shapes drawn after its pictures."""
    items = list(page.get_objects(max_depth=DEEPEST_FORM))
    last = max((n for n, item in enumerate(items) if item.type == pdfium_c.FPDF_PAGEOBJ_IMAGE), default=0)
    return [
        item for n, item in enumerate(items) if _is_visible_text(item) or (n > last and item.type in SHAPES)
    ]


def _is_visible_text(item: pdfium.PdfObject) -> bool:
    return bool(
        item.type == pdfium_c.FPDF_PAGEOBJ_TEXT
        and pdfium_c.FPDFTextObj_GetTextRenderMode(item) != pdfium_c.FPDF_TEXTRENDERMODE_INVISIBLE
    )


def _as_shown(page: pdfium.PdfPage) -> np.ndarray:
    left, bottom, right, top = page.get_bbox()
    rows = {
        0: [[1, 0, -left], [0, -1, top]],
        90: [[0, 1, -bottom], [1, 0, -left]],
        180: [[-1, 0, right], [0, 1, -bottom]],
        270: [[0, -1, top], [-1, 0, right]],
    }
    return np.array([*rows[page.get_rotation()], [0, 0, 1]], float)


def _finest_scale(pictures: list[PlacedPicture], resolutions: list[tuple[int, int]]) -> np.ndarray:
    """Pixels to a point, across and down, of the layer with the most pixels."""
    placed, size = max(zip(pictures, resolutions, strict=True), key=lambda pair: pair[1][0] * pair[1][1])
    axes = placed.from_unit_square[:2, :2]
    scale = size / np.linalg.norm(axes, axis=0)
    return scale if abs(axes[0, 0]) >= abs(axes[1, 0]) else scale[::-1]


def _align(placed: PlacedPicture, to_pixels: np.ndarray) -> None:
    """Move an upright picture's edges to just inside the nearest pixel boundaries, in memory."""
    matrix = to_pixels @ placed.from_unit_square
    corners = (matrix @ UNIT_SQUARE)[:2]
    low, high = corners.min(1), corners.max(1)
    start, end = np.rint(low) + INSET, np.rint(high) - INSET
    if np.abs(matrix[:2, :2]).min(1).max() < INSET and (end > start).all():
        stretch = (end - start) / (high - low)
        snap = np.diag([*stretch, 1])
        snap[:2, 2] = start - low * stretch
        placed.picture.set_matrix(
            _pdf_matrix(np.linalg.inv(to_pixels @ placed.from_container) @ snap @ matrix)
        )


def _array(matrix: pdfium.PdfMatrix) -> np.ndarray:
    return np.vstack([np.reshape(matrix.get(), (3, 2)).T, [0, 0, 1]])


def _pdf_matrix(matrix: np.ndarray) -> pdfium.PdfMatrix:
    return pdfium.PdfMatrix(*matrix[:2].T.ravel().tolist())
