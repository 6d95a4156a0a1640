"""From a file's bytes to plain 8-bit pixels, whatever the scanner wrote."""

import warnings
from collections.abc import Container, Iterator
from contextlib import suppress
from dataclasses import dataclass
from io import BytesIO

import cv2
import numpy as np
import pi_heif
from PIL import ExifTags, Image, TiffImagePlugin, UnidentifiedImageError

from engine.intake.colour import in_srgb
from engine.intake.depth import eight_bits
from engine.intake.jpeg import jpeg_samples
from engine.intake.limits import MAX_PIXELS, check_fragments, check_pixels
from engine.intake.raw import RawScan, samples_of
from engine.intake.unreadable import DAMAGE, Unreadable, check_png
from engine.model import Source
from engine.text import printable

__all__ = ["Scan", "Unreadable", "cautions", "decode", "is_pdf"]

# Pillow's own limit would refuse A4 at 1200 dpi; `check_pixels` guards every frame instead.
Image.MAX_IMAGE_PIXELS = None
# Scanners write sloppy metadata. Damage to the pixels raises an error; these warnings are only noise.
warnings.filterwarnings("ignore", module=r"PIL\.")
pi_heif.register_heif_opener(thumbnails=False, depth_images=False, aux_images=False)

FORMATS = ("BMP", "PNG", "JPEG", "WEBP", "GIF", "PPM", "JPEG2000", "DIB", "AVIF", "HEIF")
LEAST_DPI = 100  # 1, 72 and 96 are what programs write when they do not know
SQUARE_ENOUGH = 0.01  # resolutions across and down that differ by less are rounding
LEAST_FAX_DPI = 97.5  # down the page, in a fax of 204 x 98
WORKING_DPI = 150
# By EXIF orientation: rows and columns change places, and then the picture is flipped, in OpenCV's code.
TRANSPOSED = 5, 6, 7, 8
FLIPS = {2: 1, 3: -1, 4: 0, 6: 1, 7: -1, 8: 0}


@dataclass(frozen=True, eq=False)
class Scan:
    """One picture from a source file, after EXIF rotation and with square pixels."""

    frame: int
    pixels: np.ndarray
    """uint8, (h, w) or (h, w, 3)."""
    opaque: np.ndarray | None
    """uint8, (h, w): 255 where the picture is opaque and 0 elsewhere. None if it all is."""
    dpi: float | None
    """As tagged, and possibly wrong."""

    def on_white(self) -> np.ndarray:
        """The pixels, with white wherever the picture is transparent."""
        if self.opaque is None:
            return self.pixels
        return cv2.copyTo(self.pixels, self.opaque, np.full_like(self.pixels, 255))


def is_pdf(data: bytes) -> bool:
    return data[:1024].lstrip(b"\xef\xbb\xbf\0 \t\r\n").startswith(b"%PDF-")


def cautions(source: Source) -> list[str]:
    """What the way in which a file was saved means for the evidence, a line each."""
    if is_pdf(source.data):
        from engine.intake.pdf import pdf_cautions  # its libraries take a while to load

        with suppress(Unreadable):  # an older release may have let a damaged file into a case
            return pdf_cautions(source.data)
    return []


def decode(source: Source, frames: Container[int] | None = None) -> Iterator[Scan]:
    """Each page of the file, or those in `frames`. The format is told from the bytes, whatever the name."""
    if not source.data:
        raise Unreadable("the file is empty")
    try:
        yield from map(_plain, _pages(source, frames))
    except UnidentifiedImageError:
        raise Unreadable("not an image, or damaged at its start") from None
    except DAMAGE as error:
        raise Unreadable(f"cannot be decoded: {printable(str(error))}") from None


def _pages(source: Source, frames: Container[int] | None) -> Iterator[RawScan]:
    data, name = source.data, printable(source.path)
    if data.startswith(tuple(TiffImagePlugin.PREFIXES)):
        from engine.intake.tiff import tiff_pages  # its libraries take a while to load

        return tiff_pages(data, name, frames)
    if is_pdf(data) or (name.lower().endswith(".pdf") and b"%PDF-" in data[:1024]):
        from engine.intake.pdf import pdf_pages  # its libraries take a while to load

        return pdf_pages(data, name, frames)
    return _other_pages(data, name, frames)


def _other_pages(data: bytes, name: str, frames: Container[int] | None) -> Iterator[RawScan]:
    with Image.open(BytesIO(data), formats=FORMATS) as image:
        # The further pictures in a camera's JPEG are previews of the first.
        count = 1 if image.format == "MPO" else getattr(image, "n_frames", 1)
        check_fragments(name, count)
        if image.format == "PNG":
            check_png(data)
        for frame in range(count):
            if frames is None or frame in frames:
                image.seek(frame)
                check_pixels(name, *image.size)
                yield _raw(frame, image, data, last=frame == count - 1)


def _raw(frame: int, image: Image.Image, data: bytes, *, last: bool) -> RawScan:
    samples, mode = jpeg_samples(data, image) if image.format in ("JPEG", "MPO") else samples_of(image)
    orientation = 1
    with suppress(*DAMAGE):  # only now, or damage to the pixels might pass for bad EXIF
        orientation = image.getexif().get(ExifTags.Base.Orientation, 1)
    if last:
        image.close()  # which frees Pillow's copy
    across, down = map(float, image.info.get("dpi", (0, 0)))
    return RawScan(frame, samples, mode, (across, down), orientation, image.info.get("icc_profile"))


def _plain(raw: RawScan) -> Scan:
    pixels, (across, down) = in_srgb(eight_bits(raw.samples), raw.mode, raw.profile), raw.dpi
    if raw.orientation in TRANSPOSED:
        pixels, across, down = cv2.transpose(pixels), down, across
    if raw.orientation in FLIPS:
        pixels = cv2.flip(pixels, FLIPS[raw.orientation])
    pixels, dpi = _with_square_pixels(pixels, across, down)
    opaque = None
    if raw.mode.endswith("A"):
        alpha = cv2.extractChannel(pixels, len(raw.mode) - 1)
        if alpha.min() < 128:
            opaque = cv2.threshold(alpha, 127, 255, cv2.THRESH_BINARY)[1]
        pixels = (
            cv2.extractChannel(pixels, 0) if raw.mode == "LA" else cv2.cvtColor(pixels, cv2.COLOR_RGBA2RGB)
        )
    return Scan(raw.frame, _grey_if_colourless(pixels), opaque, dpi)


def _with_square_pixels(pixels: np.ndarray, across: float, down: float) -> tuple[np.ndarray, float | None]:
    """Also the dpi. The finer axis is reduced to the coarser, unless that is too coarse to work at."""
    coarse, fine = sorted((across, down))
    if not LEAST_FAX_DPI <= coarse <= fine < 5 * coarse or fine < LEAST_DPI - 0.5:
        return pixels, None
    if fine / coarse < 1 + SQUARE_ENOUGH:
        return pixels, round(across)
    dpi = coarse if coarse >= WORKING_DPI - 0.5 else fine
    size = max(1, round(pixels.shape[1] * dpi / across)), max(1, round(pixels.shape[0] * dpi / down))
    if size[0] * size[1] > MAX_PIXELS:
        raise ValueError(f"with square pixels it would be over the limit of {MAX_PIXELS // 10**6} megapixels")
    return np.asarray(Image.fromarray(pixels).resize(size, Image.Resampling.BOX)), round(dpi)


def _grey_if_colourless(pixels: np.ndarray) -> np.ndarray:
    """A grey picture saved as RGB must give the same fragment as one saved as grey."""
    if pixels.ndim == 2:
        return pixels
    for sample in (pixels[::16, ::16], pixels):  # the sparse look spares most colour scans the full one
        if (sample[..., 0] != sample[..., 1]).any() or (sample[..., 1] != sample[..., 2]).any():
            return pixels
    return cv2.extractChannel(pixels, 0)
