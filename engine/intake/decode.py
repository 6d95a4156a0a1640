"""From a file's bytes to plain 8-bit pixels, whatever the scanner wrote."""

import struct
import threading
import warnings
from collections.abc import Container, Iterator
from contextlib import nullcontext
from dataclasses import dataclass
from io import BytesIO

import cv2
import numpy as np
from PIL import ExifTags, Image, ImageOps, UnidentifiedImageError

from engine.intake.limits import check_fragments, check_pixels
from engine.model import Source
from engine.text import printable

# Pillow's own limit would refuse A4 at 1200 dpi; `check_pixels` guards every frame instead.
Image.MAX_IMAGE_PIXELS = None
# Scanners write sloppy metadata. Damage to the pixels raises an error; these warnings are only noise.
warnings.filterwarnings("ignore", module=r"PIL\.")

FORMATS = ("BMP", "PNG", "JPEG", "TIFF", "WEBP", "GIF", "PPM", "JPEG2000", "DIB", "AVIF")
DAMAGE = (OSError, SyntaxError, ValueError, EOFError, TypeError, KeyError, IndexError, struct.error)
LEAST_DPI = 100  # 1, 72 and 96 are what programs write when they do not know
HUGE_PIXELS = 50_000_000  # decoding takes 7 bytes a pixel, so finer scans than 600 dpi take turns
BAND_ROWS = 256
_ONE_AT_A_TIME = threading.Lock()
THUMBNAIL = 1  # the bit of TIFF's NewSubfileType that marks a reduced copy of another page


class Unreadable(Exception):
    """The file is damaged, or is not what its name says. The message is the cause."""


@dataclass(frozen=True, eq=False)
class Scan:
    """One picture from a source file, after EXIF rotation."""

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


def decode(source: Source, frames: Container[int] | None = None) -> Iterator[Scan]:
    """Each page of the file, or those in `frames`."""
    if not source.data:
        raise Unreadable("the file is empty")
    try:
        if source.path.lower().endswith(".pdf"):
            from engine.intake.pdf import pdf_pages

            pages = pdf_pages(source, frames)
        else:
            pages = _image_pages(source, frames)
        for frame, image in pages:
            with _ONE_AT_A_TIME if image.width * image.height > HUGE_PIXELS else nullcontext():
                scan = _plain(frame, image)
                if getattr(image, "n_frames", 1) == 1:
                    image.close()
            yield scan
    except UnidentifiedImageError:
        raise Unreadable("not an image, or damaged at its start") from None
    except DAMAGE as error:
        raise Unreadable(f"cannot be decoded: {printable(str(error))}") from None


def _image_pages(source: Source, frames: Container[int] | None) -> Iterator[tuple[int, Image.Image]]:
    name = printable(source.path)
    with Image.open(BytesIO(source.data), formats=FORMATS) as image:
        # The further pictures in a camera's JPEG are previews of the first.
        count = 1 if image.format == "MPO" else getattr(image, "n_frames", 1)
        check_fragments(name, count)
        for frame in range(count):
            if frames is None or frame in frames:
                image.seek(frame)
                check_pixels(name, *image.size)
                if not (frame and image.getexif().get(ExifTags.Base.NewSubfileType, 0) & THUMBNAIL):
                    yield frame, image


def _plain(frame: int, image: Image.Image) -> Scan:
    ImageOps.exif_transpose(image, in_place=True)
    across, down = (float(value) for value in image.info.get("dpi", (0, 0)))
    dpi = round(across) if min(across, down) >= LEAST_DPI - 0.5 else None
    if image.mode.startswith(("I", "F")):
        return Scan(frame, _eight_bits(np.asarray(image)), None, dpi)
    mode = "L" if image.mode in ("1", "L", "LA") else "RGB"
    mode += "A" if image.has_transparency_data else ""
    pixels = _as_array(image, mode)
    opaque = None
    if mode.endswith("A"):
        alpha = cv2.extractChannel(pixels, len(mode) - 1)
        if alpha.min() < 128:
            opaque = cv2.threshold(alpha, 127, 255, cv2.THRESH_BINARY)[1]
        pixels = cv2.extractChannel(pixels, 0) if mode == "LA" else cv2.cvtColor(pixels, cv2.COLOR_RGBA2RGB)
    return Scan(frame, _grey_if_colourless(pixels), opaque, dpi)


def _as_array(image: Image.Image, mode: str) -> np.ndarray:
    """Pillow makes two passing copies of what it hands over, so a huge picture goes in bands."""
    if image.width * image.height <= HUGE_PIXELS:
        return np.asarray(image if image.mode == mode else image.convert(mode))
    pixels = np.empty((image.height, image.width, len(mode)), np.uint8).squeeze()
    for top in range(0, image.height, BAND_ROWS):
        band = image.crop((0, top, image.width, min(top + BAND_ROWS, image.height)))
        pixels[top : top + BAND_ROWS] = np.asarray(band.convert(mode))
    return pixels


def _eight_bits(deep: np.ndarray) -> np.ndarray:
    """Pillow's own conversion would clip 16-bit grey to white."""
    white = 1.0 if deep.dtype.kind == "f" and deep.max() <= 1 else 255.0 if deep.dtype.kind == "f" else 65535
    return cv2.convertScaleAbs(deep.astype(deep.dtype.newbyteorder("="), copy=False), alpha=255 / white)


def _grey_if_colourless(pixels: np.ndarray) -> np.ndarray:
    """A grey picture saved as RGB must give the same fragment as one saved as grey."""
    if pixels.ndim == 2:
        return pixels
    for sample in (pixels[::16, ::16], pixels):  # the sparse look spares most colour scans the full one
        if (sample[..., 0] != sample[..., 1]).any() or (sample[..., 1] != sample[..., 2]).any():
            return pixels
    return cv2.extractChannel(pixels, 0)
