"""The pages of a scanner's PDF, each at the resolution it was scanned at."""

import math
import threading
from collections.abc import Container, Iterator
from contextlib import closing

import pypdfium2 as pdfium
from PIL import Image

from engine.intake.limits import check_fragments, check_pixels
from engine.model import Source
from engine.text import printable

POINTS_PER_INCH = 72
_PDFIUM = threading.Lock()  # the library is not thread-safe, even across documents


def pdf_pages(source: Source, frames: Container[int] | None) -> Iterator[tuple[int, Image.Image]]:
    """Raises ValueError for a file that is damaged, locked, or not a scan."""
    name = printable(source.path)
    try:
        with _PDFIUM, pdfium.PdfDocument(source.data) as document:
            count = len(document)
        check_fragments(name, count)
        for frame in range(count):
            if frames is None or frame in frames:
                # Opened afresh, so that the lock is never held while the caller works on a page.
                with _PDFIUM, pdfium.PdfDocument(source.data) as document:
                    image = _render(document[frame], name, frame)
                yield frame, image
    except pdfium.PdfiumError as error:
        raise ValueError(str(error)) from None


def _render(page: pdfium.PdfPage, name: str, frame: int) -> Image.Image:
    """Rendered, not extracted: scanners turn pages, and split them into layers, with PDF's own means."""
    scales = []
    for picture in page.get_objects(filter=[pdfium.raw.FPDF_PAGEOBJ_IMAGE]):
        left, bottom, right, top = picture.get_bounds()
        width, height = picture.get_px_size()
        check_pixels(name, width, height)
        area = (right - left) * (top - bottom)
        if area > 0:
            scales.append((width * height, math.sqrt(width * height / area)))
    if not scales:
        raise ValueError(f"page {frame + 1} holds no scanned picture")
    scale = max(scales)[1]
    width, height = (max(1, round(points * scale)) for points in page.get_size())
    check_pixels(name, width, height)
    # pdfium rounds the size up, and one pixel too many would resample the whole scan.
    exact = min(width / page.get_width(), height / page.get_height()) * (1 - 1e-7)
    with closing(page.render(scale=exact, draw_annots=False, no_smoothimage=True)) as bitmap:
        image = bitmap.to_pil().convert("RGB")
    image.info["dpi"] = (scale * POINTS_PER_INCH,) * 2
    return image
