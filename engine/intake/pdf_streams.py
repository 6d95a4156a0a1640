"""What pdfium does not tell of a page's pictures: their masks, and whether their data is whole.

It draws what it can of a damaged picture, and the rest would pass for blank or black paper.
"""

import logging
import re
import zlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from io import BytesIO
from typing import Any

import pypdfium2 as pdfium
from PIL import Image
from pypdf import PageObject, PdfReader, apply_configuration
from pypdf.errors import PyPdfError
from pypdf.filters import ASCII85Decode, ASCIIHexDecode, LZWDecode, RunLengthDecode
from pypdf.generic import ArrayObject, StreamObject

from engine.intake.limits import MAX_FILE_BYTES, check_pixels
from engine.intake.unreadable import DAMAGE, Unreadable, check_jpeg, inflated
from engine.text import printable

logging.getLogger("pypdf").setLevel(logging.CRITICAL)  # damage is reported here, by name

PLAIN_FILTERS: dict[str, Any] = {
    "/ASCII85Decode": ASCII85Decode,
    "/ASCIIHexDecode": ASCIIHexDecode,
    "/LZWDecode": LZWDecode,
    "/RunLengthDecode": RunLengthDecode,
}
PYPDF_LIMITS = (
    "maximum_declared_stream_length",
    *(f"{codec}_maximum_output_length" for codec in ("lzw", "run_length", "ascii85")),
)
COMPONENTS = {"/DeviceRGB": 3, "/CalRGB": 3, "/Lab": 3, "/DeviceCMYK": 4}
MOST_BYTES_A_PIXEL = 9  # 16-bit CMYK, and room for a predictor's tags


def checked_resolutions(
    page_pdf: bytes, pictures: Sequence[pdfium.PdfImage], name: str
) -> list[tuple[int, int]]:
    """The size of each picture's finest layer, which may be its mask. `page_pdf` holds only their page."""
    with _page_of(page_pdf) as page:
        streams = {stream._data: stream for stream in _pictures_in(page, set())}
        drawing = b" ".join(_drawing(part.get_object()) for part in _listed(_entry(page, "/Contents", [])))
        if not pictures and not streams and re.search(rb"\sDo\b", drawing) and not page.extract_text():
            raise ValueError("it is missing from the file")
        sizes = []
        for picture in pictures:
            stream = streams.get(bytes(picture.get_data()))  # an inline picture has none
            layers = [stream, *_masks_of(stream)] if stream else []
            sizes.append(
                max([picture.get_px_size(), *map(_size, layers)], key=lambda size: size[0] * size[1])
            )
            check_pixels(name, *sizes[-1])
            if not stream and picture.get_filters()[-1:] in (["DCTDecode"], ["DCT"]):
                _check_photograph(bytes(picture.get_data(True)), picture.get_px_size(), name)
            checked = [_is_whole(layer, name) for layer in layers]
            if not checked or not checked[0]:
                picture.get_bitmap()  # only pdfium has the codec; this fails if it cannot start
        return sizes


def jbig2_masks(page_pdf: bytes) -> list[bytes]:
    """The data of those of a page's masks that are in JBIG2. A layered scan keeps its letters there."""
    with _page_of(page_pdf) as page:
        masks = (mask for stream in _pictures_in(page, set()) for mask in _masks_of(stream))
        return [mask._data for mask in masks if _listed(_entry(mask, "/Filter")) == ["/JBIG2Decode"]]


@contextmanager
def _page_of(page_pdf: bytes) -> Iterator[PageObject]:
    """pypdf's own limits of 75 MB would refuse a sound scan; ours are checked picture by picture."""
    try:
        with apply_configuration(None, **dict.fromkeys(PYPDF_LIMITS, MAX_FILE_BYTES)):
            yield PdfReader(BytesIO(page_pdf)).pages[0]
    except (*DAMAGE, zlib.error, PyPdfError, pdfium.PdfiumError) as error:
        cause = "not a picture" if isinstance(error, Image.UnidentifiedImageError) else printable(str(error))
        raise Unreadable(f"its picture is damaged ({cause})") from None


def _entry(dictionary: Any, key: str, default: Any = None) -> Any:
    """Unlike `get`, this follows references."""
    return dictionary[key] if isinstance(dictionary, dict) and key in dictionary else default


def _listed(value: Any) -> list[Any]:
    return list(value) if isinstance(value, list) else [value]


def _pictures_in(container: Any, seen: set[int]) -> Iterator[StreamObject]:
    for reference in _entry(_entry(container, "/Resources"), "/XObject", {}).values():
        item = reference.get_object()
        if isinstance(item, StreamObject) and id(item) not in seen:
            seen.add(id(item))
            yield from [item] if _entry(item, "/Subtype") == "/Image" else _pictures_in(item, seen)


def _drawing(stream: Any) -> bytes:
    if _entry(stream, "/Filter") == "/FlateDecode":
        return zlib.decompressobj().decompress(stream._data, 1 << 24)
    return stream.get_data() if isinstance(stream, StreamObject) else b""


def _masks_of(stream: StreamObject) -> list[StreamObject]:
    return [mask for key in ("/SMask", "/Mask") if isinstance(mask := _entry(stream, key), StreamObject)]


def _size(stream: StreamObject) -> tuple[int, int]:
    return int(_entry(stream, "/Width")), int(_entry(stream, "/Height"))


def _is_whole(stream: StreamObject, name: str) -> bool:
    """Raises if the data is damaged. False if it is in a fax codec, which carries no check."""
    data, (width, height) = stream._data, _size(stream)
    for codec in _listed(_entry(stream, "/Filter", [])):
        if codec == "/FlateDecode":
            data = inflated(data, (width + 1) * height * MOST_BYTES_A_PIXEL + (1 << 20))
        elif codec in PLAIN_FILTERS:
            data = PLAIN_FILTERS[codec].decode(data)
        elif codec in ("/DCTDecode", "/JPXDecode"):
            _check_photograph(data, (width, height), name)
            return True
        else:
            return False
    if len(data) < height * -(-width * _components(stream) * _entry(stream, "/BitsPerComponent", 1) // 8):
        raise ValueError("cut short")
    return True


def _check_photograph(data: bytes, declared: tuple[int, int], name: str) -> None:
    """A JPEG has a size of its own, which is what pdfium decodes, whatever the page says."""
    with Image.open(BytesIO(data), formats=["JPEG", "JPEG2000"]) as image:
        check_pixels(name, *image.size)
        if image.width < declared[0] or image.height < declared[1]:
            raise ValueError("smaller than the page says")
        if image.format == "JPEG2000":
            image.load()
        else:
            check_jpeg(data)


def _components(stream: StreamObject) -> int:
    space = _entry(stream, "/ColorSpace")
    if isinstance(space, ArrayObject) and space[0] == "/ICCBased":
        return int(_entry(space[1].get_object(), "/N", 1))
    return COMPONENTS.get(_listed(space)[0], 1)
