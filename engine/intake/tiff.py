"""The pages of a TIFF. Pillow reads up to 8 bits a sample, and OpenCV the deeper kinds that Pillow lacks."""

from collections.abc import Container, Iterator
from io import BytesIO

import cv2
import numpy as np
from PIL import ExifTags, Image, UnidentifiedImageError
from PIL.ExifTags import Base as Tag
from PIL.TiffImagePlugin import ImageFileDirectory_v2 as Directory

from engine.intake.depth import eight_bits
from engine.intake.limits import check_fragments, check_pixels
from engine.intake.unreadable import Unreadable

cv2.utils.logging.setLogLevel(cv2.utils.logging.LOG_LEVEL_SILENT)  # failures are reported here, by name

NOT_A_PAGE = 0b101  # the bits of NewSubfileType that mark a reduced copy or a transparency mask
REDUCED = 2  # the same in the older SubfileType
WHITE_IS_ZERO, RGB = 0, 2  # values of PhotometricInterpretation
UNITS_PER_INCH = {2: 1.0, 3: 2.54}  # by ResolutionUnit
THUMBNAIL_SIDE = 512  # pixels, at most
THUMBNAIL_LIKENESS = 0.9  # correlation with the reduced page


def tiff_pages(data: bytes, name: str, frames: Container[int] | None) -> Iterator[tuple[int, Image.Image]]:
    """Each page, turned as its Orientation tag asks."""
    directories = _directories(data, name)
    for frame, tags in enumerate(directories):
        if (frames is None or frame in frames) and not _is_thumbnail(data, directories, frame):
            yield frame, _page(data, tags, frame)


def _directories(data: bytes, name: str) -> list[Directory]:
    stream = BytesIO(data)
    header = stream.read(16 if b"+" in data[2:4] else 8)  # BigTIFF's is longer
    found: dict[int, Directory] = {}
    offset = Directory(header).next
    while offset and offset not in found:
        tags = found[offset] = Directory(header)
        tags.next = -1  # and so it stays if the directory is cut short
        stream.seek(offset)
        tags.load(stream)
        if tags.next < 0 or not all(_size(tags)):
            raise Unreadable(f"cut short or damaged at page {len(found)}")
        check_fragments(name, len(found))
        check_pixels(name, *_size(tags))
        offset = tags.next
    if not found:
        raise Unreadable("holds no page")
    return list(found.values())


def _size(tags: Directory) -> tuple[int, int]:
    return tags.get(Tag.ImageWidth, 0), tags.get(Tag.ImageLength, 0)


def _marked_as_thumbnail(tags: Directory) -> bool:
    return bool(tags.get(Tag.NewSubfileType, 0) & NOT_A_PAGE) or tags.get(Tag.SubfileType) == REDUCED


def _is_thumbnail(data: bytes, directories: list[Directory], frame: int) -> bool:
    """Not every writer marks its thumbnails, so a small copy of the page before or after counts too."""
    if _marked_as_thumbnail(directories[frame]):
        return not all(map(_marked_as_thumbnail, directories))
    width, height = _size(directories[frame])
    for other in (frame - 1, frame + 1):
        if max(width, height) > THUMBNAIL_SIDE or not 0 <= other < len(directories):
            continue
        wide, tall = _size(directories[other])
        if wide >= 1.5 * width and abs(tall * width - height * wide) <= max(wide, tall):
            small, large = (_page(data, directories[index], index).convert("L") for index in (frame, other))
            pair = (np.asarray(image.resize((16, 16), Image.Resampling.BOX)) for image in (small, large))
            if cv2.matchTemplate(next(pair), next(pair), cv2.TM_CCOEFF_NORMED).item() > THUMBNAIL_LIKENESS:
                return True
    return False


def _page(data: bytes, tags: Directory, frame: int) -> Image.Image:
    bits = max(tags.get(Tag.BitsPerSample, (1,)))
    in_planes = tags.get(Tag.PlanarConfiguration) == 2 and tags.get(Tag.SamplesPerPixel, 1) > 1
    if bits > 8 and in_planes and tags.get(Tag.Compression, 1) == 1:  # both libraries would scramble it
        raise Unreadable(f"{bits}-bit colour in separate planes is not supported; save it interleaved")
    if bits > 8 and not in_planes and tags.get(Tag.PhotometricInterpretation, 1) <= RGB:
        image = _deep_page(data, tags, frame)
    else:
        image = _shallow_page(data, frame)
    per_inch = UNITS_PER_INCH.get(tags.get(Tag.ResolutionUnit, 2), 0)
    dpi = [float(tags.get(tag, 0)) * per_inch for tag in (Tag.XResolution, Tag.YResolution)]
    image.info["dpi"] = dpi[::-1] if tags.get(Tag.Orientation) in (5, 6, 7, 8) else dpi
    return image


def _shallow_page(data: bytes, frame: int) -> Image.Image:
    try:
        image = Image.open(BytesIO(data), formats=["TIFF"])
    except UnidentifiedImageError:
        raise Unreadable("this kind of TIFF is not supported; save it as 8-bit grey or RGB") from None
    image.seek(frame)
    for pointer in (ExifTags.IFD.Exif, ExifTags.IFD.GPSInfo, ExifTags.IFD.Interop):
        image.getexif().pop(pointer, None)  # `load` would follow it, and fail if it leads nowhere
    image.load()
    return image


def _deep_page(data: bytes, tags: Directory, frame: int) -> Image.Image:
    _, pages = cv2.imdecodemulti(
        np.frombuffer(data, np.uint8), cv2.IMREAD_UNCHANGED, range=(frame, frame + 1)
    )
    if not pages:
        bits = max(tags[Tag.BitsPerSample])
        raise Unreadable(f"page {frame + 1} is damaged, or its kind of {bits}-bit samples is not supported")
    pixels = eight_bits(pages[0])
    if tags.get(Tag.PhotometricInterpretation) == WHITE_IS_ZERO and pages[0].dtype != np.uint8:
        pixels = ~pixels
    if pixels.ndim == 3:
        pixels = cv2.cvtColor(pixels, cv2.COLOR_BGR2RGB if pixels.shape[2] == 3 else cv2.COLOR_BGRA2RGBA)
    return Image.fromarray(pixels)
