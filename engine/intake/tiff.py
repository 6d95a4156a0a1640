"""The pages of a TIFF, read by tifffile and its codecs."""

import logging
from collections.abc import Container, Iterator
from io import BytesIO

import cv2
import imagecodecs
import numpy as np
from PIL import Image
from tifffile import (
    COMPRESSION,
    EXTRASAMPLE,
    OFILETYPE,
    PHOTOMETRIC,
    PLANARCONFIG,
    RESUNIT,
    TiffFile,
    TiffPage,
)

from engine.intake.depth import eight_bits
from engine.intake.limits import check_fragments, check_pixels
from engine.intake.raw import RawScan, samples_of
from engine.intake.unreadable import DAMAGE, Unreadable

logging.getLogger("tifffile").setLevel(logging.CRITICAL)  # damage is reported here, by name

UNITS_PER_INCH: dict[int, float] = {RESUNIT.INCH: 1, RESUNIT.CENTIMETER: 2.54}
MOST_CHANNELS = 6  # CMYK, and two to spare
THUMBNAIL_SIDE = 512  # pixels, at most
THUMBNAIL_LIKENESS = 0.9  # correlation with the reduced page


def tiff_pages(data: bytes, name: str, frames: Container[int] | None) -> Iterator[RawScan]:
    with TiffFile(BytesIO(data), is_lsm=False, is_ndpi=False, is_scanimage=False) as file:  # no microscopes
        pages = _pages(file, data, name)
        for frame, page in enumerate(pages):
            if (frames is None or frame in frames) and not _is_thumbnail(data, pages, frame):
                per_inch, (across, down) = UNITS_PER_INCH.get(page.resolutionunit, 0), page.resolution
                dpi, orientation = (across * per_inch, down * per_inch), page.tags.valueof("Orientation", 1)
                yield RawScan(frame, *_samples(data, page, frame), dpi, orientation, page.iccprofile)


def _pages(file: TiffFile, data: bytes, name: str) -> list[TiffPage]:
    pages: dict[int, TiffPage] = {}
    for page in (each.aspage() for each in file.pages):
        if page.offset in pages:  # the last page leads back to an earlier one
            return list(pages.values())
        pages[page.offset] = page
        check_fragments(name, len(pages))
        check_pixels(name, max(page.imagewidth, page.tilewidth), max(page.imagelength, page.tilelength))
        if not page.size or page.samplesperpixel * max(page.imagedepth, page.tiledepth) > MOST_CHANNELS:
            raise Unreadable(f"cut short or damaged at page {len(pages)}")
    # tifffile stops quietly where the chain of pages breaks. A whole chain ends in a link of 0.
    if not pages or not data.startswith(bytes(file.tiff.offsetsize), file.pages.next_page_offset):
        raise Unreadable(f"cut short or damaged at page {len(pages) + 1}")
    return list(pages.values())


def _stored(data: bytes, page: TiffPage, frame: int) -> np.ndarray:
    """(h, w, channels). YCbCr comes as RGB."""
    jpeg = page.compression == COMPRESSION.JPEG
    if jpeg or page.photometric == PHOTOMETRIC.YCBCR:  # their decoders make up what is missing
        strips = zip(page.dataoffsets, page.databytecounts, strict=True)
        if any(start + count > len(data) for start, count in strips):
            raise Unreadable(f"cut short or damaged at page {frame + 1}")
    try:
        # tifffile's own loop keeps inks apart, and notices a broken JPEG. libtiff's is faster on the rest.
        if page.photometric == PHOTOMETRIC.SEPARATED or (jpeg and page.planarconfig == PLANARCONFIG.CONTIG):
            stored = page.asarray(maxworkers=1)
        else:
            stored = imagecodecs.tiff_decode(data, frame)
    except DAMAGE:
        raise Unreadable(f"page {frame + 1} is damaged, or its kind of TIFF is not supported") from None
    in_planes = stored.shape[:2] != (page.imagelength, page.imagewidth)
    return np.atleast_3d(np.moveaxis(stored, 0, -1) if in_planes else stored)


def _samples(data: bytes, page: TiffPage, frame: int) -> tuple[np.ndarray, str]:
    """uint8, and their mode."""
    samples = _stored(data, page, frame)
    if page.photometric == PHOTOMETRIC.PALETTE:
        colours = (np.transpose(page.tags["ColorMap"].value) >> 8).astype(np.uint8)
        samples = np.dstack([colours.take(samples[..., 0], axis=0), samples[..., 1:]])
    elif page.bitspersample < 8:
        samples = samples.view(np.uint8) * np.uint8(255 // (2**page.bitspersample - 1))
    samples = np.atleast_3d(eight_bits(samples))
    spare = samples.shape[2] > 1 and page.extrasamples[:1] == (EXTRASAMPLE.UNSPECIFIED,)
    modes = ["L", "LA", "RGB", "CMYK" if page.photometric == PHOTOMETRIC.SEPARATED else "RGBA"]
    mode = modes[min(samples.shape[2] - spare * len(page.extrasamples), len(modes)) - 1]
    samples = np.ascontiguousarray(samples[..., : len(mode)])
    if page.photometric == PHOTOMETRIC.MINISWHITE:
        samples[..., 0] ^= 255
    elif page.photometric == PHOTOMETRIC.CIELAB and mode == "RGB":
        return samples_of(Image.frombytes("LAB", (page.imagewidth, page.imagelength), samples.data))
    elif page.extrasamples[:1] == (EXTRASAMPLE.ASSOCALPHA,) and mode == "RGBA":
        samples = cv2.cvtColor(samples, cv2.COLOR_mRGBA2RGBA)
    return samples[..., 0] if mode == "L" else samples, mode


def _marked_as_thumbnail(page: TiffPage) -> bool:
    return page.is_reduced or page.is_mask or page.tags.valueof("SubfileType") == OFILETYPE.REDUCEDIMAGE


def _is_thumbnail(data: bytes, pages: list[TiffPage], frame: int) -> bool:
    """Not every writer marks its thumbnails, so a small copy of the page before or after counts too."""

    def glimpse(index: int) -> np.ndarray:
        small = cv2.resize(_samples(data, pages[index], index)[0], (16, 16), interpolation=cv2.INTER_AREA)
        return np.atleast_3d(small)[..., :3].mean(2, np.float32)

    if _marked_as_thumbnail(pages[frame]):
        return not all(map(_marked_as_thumbnail, pages))
    width, height = pages[frame].imagewidth, pages[frame].imagelength
    for other in (frame - 1, frame + 1):
        if max(width, height) <= THUMBNAIL_SIDE and 0 <= other < len(pages):
            wide, tall = pages[other].imagewidth, pages[other].imagelength
            if wide >= 1.5 * width and abs(tall * width - height * wide) <= max(wide, tall):
                likeness = cv2.matchTemplate(glimpse(frame), glimpse(other), cv2.TM_CCOEFF_NORMED)
                if likeness.item() > THUMBNAIL_LIKENESS:
                    return True
    return False
