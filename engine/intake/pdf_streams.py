"""What pdfium does not tell of a page's pictures: their masks, and whether their data is whole.

It draws what it can of a damaged picture, and the rest would pass for blank or black paper.
"""

import zlib
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from io import BytesIO

import imagecodecs
import pikepdf
import pypdfium2 as pdfium
from pikepdf import Array, Name, Object, Pdf, Stream
from PIL import Image

from engine.intake.jpeg import check_jpeg
from engine.intake.limits import MAX_FILE_BYTES, check_pixels
from engine.intake.unreadable import DAMAGE, Unreadable, inflated
from engine.text import printable

pikepdf.settings.set_qpdf_limits(run_length_max_memory=MAX_FILE_BYTES)

PLAIN_FILTERS = "/ASCII85Decode", "/ASCIIHexDecode", "/RunLengthDecode"
COMPONENTS = {"/DeviceRGB": 3, "/CalRGB": 3, "/Lab": 3, "/DeviceCMYK": 4}
MOST_BYTES_A_PIXEL = 9  # 16-bit CMYK, and room for a predictor's tags


def checked_resolutions(
    page_pdf: bytes, pictures: Sequence[pdfium.PdfImage], name: str, *, has_text: bool
) -> list[tuple[int, int]]:
    """The size of each picture's finest layer, which may be its mask. `page_pdf` holds only their page."""
    with _opened(page_pdf) as pdf:
        # pdfium tells a picture's data, and not which object it is.
        layers_of: dict[bytes, list[pikepdf.Stream]] = defaultdict(list)
        for stream in _pictures(pdf):
            layers_of[stream.read_raw_bytes()] += [stream, *_masks(stream)]
        if not (pictures or layers_of or has_text) and pikepdf.parse_content_stream(pdf.pages[0], "Do"):
            raise ValueError("it is missing from the file")
        sizes = []
        for picture in pictures:
            layers = layers_of[bytes(picture.get_data())]  # an inline picture has none
            sizes.append(
                max([picture.get_px_size(), *map(_size, layers)], key=lambda size: size[0] * size[1])
            )
            check_pixels(name, *sizes[-1])
            if not layers and picture.get_filters()[-1:] in (["DCTDecode"], ["DCT"]):
                _check_photograph(bytes(picture.get_data(True)), picture.get_px_size(), name)
            checked = [_is_whole(pdf, layer, name) for layer in layers]
            if not checked or not checked[0]:
                picture.get_bitmap()  # only pdfium has the codec; this fails if it cannot start
        return sizes


def jbig2_streams(page_pdf: bytes) -> list[bytes]:
    """The data of a page's pictures in JBIG2, masks included. A layered scan keeps its letters in those."""
    with _opened(page_pdf) as pdf:
        return [stream.read_raw_bytes() for stream in _pictures(pdf) if _filters(stream) == ["/JBIG2Decode"]]


@contextmanager
def _opened(page_pdf: bytes) -> Iterator[Pdf]:
    try:
        with pikepdf.open(BytesIO(page_pdf)) as pdf:
            yield pdf
    except (*DAMAGE, zlib.error, pikepdf.PikepdfError, pdfium.PdfiumError) as error:
        cause = "not a picture" if isinstance(error, Image.UnidentifiedImageError) else printable(str(error))
        raise Unreadable(f"its picture is damaged ({cause})") from None


def _pictures(pdf: Pdf) -> list[Stream]:
    return [item for item in pdf.objects if isinstance(item, Stream) and item.get("/Subtype") == Name.Image]


def _masks(stream: Stream) -> list[Stream]:
    return [mask for key in ("/SMask", "/Mask") if isinstance(mask := stream.get(key), Stream)]


def _filters(stream: Stream) -> list[Object]:
    return list(stream.get("/Filter", Array()).wrap_in_array())


def _size(stream: Stream) -> tuple[int, int]:
    return int(stream["/Width"]), int(stream["/Height"])


def _is_whole(pdf: Pdf, stream: Stream, name: str) -> bool:
    """Raises if the data is damaged. False if it is in a fax codec, which carries no check.

    The filters are undone singly, because qpdf lets a wrong checksum pass, and expands LZW without limit.
    """
    data, (width, height) = stream.read_raw_bytes(), _size(stream)
    most = (width + 1) * height * MOST_BYTES_A_PIXEL + (1 << 20)
    for codec in _filters(stream):
        if codec == "/FlateDecode":
            data = inflated(data, most)
        elif codec == "/LZWDecode":
            data = bytes(imagecodecs.lzw_decode(data, out=most))
        elif codec in PLAIN_FILTERS:
            data = pdf.make_stream(data, Filter=codec).read_bytes(pikepdf.StreamDecodeLevel.specialized)
        elif codec in ("/DCTDecode", "/JPXDecode"):
            _check_photograph(data, (width, height), name)
            return True
        else:
            return False
    space = list(stream.get("/ColorSpace", Name.DeviceGray).wrap_in_array())
    components = space[1].get("/N", 1) if space[0] == Name.ICCBased else COMPONENTS.get(str(space[0]), 1)
    if len(data) < height * -(-width * int(components) * int(stream.get("/BitsPerComponent", 1)) // 8):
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
