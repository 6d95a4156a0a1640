"""From a file's bytes to plain 8-bit pixels, whatever the scanner wrote."""

import threading
import warnings
from collections.abc import Container, Iterator
from contextlib import nullcontext, suppress
from dataclasses import dataclass
from io import BytesIO

import cv2
import numpy as np
import pi_heif
import simplejpeg
from PIL import ExifTags, Image, TiffImagePlugin, UnidentifiedImageError

from engine.intake.colour import in_srgb
from engine.intake.depth import eight_bits
from engine.intake.limits import MAX_PIXELS, check_fragments, check_pixels
from engine.intake.tiff import tiff_pages
from engine.intake.unreadable import DAMAGE, START_OF_IMAGE, Unreadable, check_jpeg, check_png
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
HUGE_PIXELS = 50_000_000  # decoding takes 7 bytes a pixel, so finer scans than 600 dpi take turns
BAND_ROWS = 256
_ONE_AT_A_TIME = threading.Lock()
SQUARE_ENOUGH = 0.01  # resolutions across and down that differ by less are rounding
LEAST_FAX_DPI = 97.5  # down the page, in a fax of 204 x 98
WORKING_DPI = 150
TURNS = {
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_270,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_90,
}
"""By EXIF orientation. Pillow's `exif_transpose` also rewrites the EXIF, and fails if any tag is bad."""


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
        for frame, image in _pages(source, frames):
            with _ONE_AT_A_TIME if image.width * image.height > HUGE_PIXELS else nullcontext():
                scan = _plain(frame, image, source.data)
                if getattr(image, "n_frames", 1) == 1:
                    image.close()
            yield scan
    except UnidentifiedImageError:
        raise Unreadable("not an image, or damaged at its start") from None
    except DAMAGE as error:
        raise Unreadable(f"cannot be decoded: {printable(str(error))}") from None


def _pages(source: Source, frames: Container[int] | None) -> Iterator[tuple[int, Image.Image]]:
    data, name = source.data, printable(source.path)
    if data.startswith(tuple(TiffImagePlugin.PREFIXES)):
        return tiff_pages(data, name, frames)
    if is_pdf(data) or (name.lower().endswith(".pdf") and b"%PDF-" in data[:1024]):
        from engine.intake.pdf import pdf_pages  # its libraries take a while to load

        return pdf_pages(data, name, frames)
    return _other_pages(data, name, frames)


def _other_pages(data: bytes, name: str, frames: Container[int] | None) -> Iterator[tuple[int, Image.Image]]:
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
                if image.format in ("JPEG", "MPO"):
                    check_jpeg(data)
                yield frame, _upright(image)


def _upright(image: Image.Image) -> Image.Image:
    if image.format == "PNG":
        image.load()  # or `getexif` would, and damage to the pixels would pass for bad EXIF
    turn = None
    with suppress(*DAMAGE):
        turn = TURNS.get(image.getexif().get(ExifTags.Base.Orientation, 1))
    if turn is None:
        return image
    turned = image.transpose(turn)
    if turned.size != image.size and "dpi" in image.info:
        turned.info["dpi"] = image.info["dpi"][::-1]
    return turned


def _with_square_pixels(image: Image.Image) -> tuple[Image.Image, float | None]:
    """Also the dpi. The finer axis is reduced to the coarser, unless that is too coarse to work at."""
    across, down = (float(value) for value in image.info.get("dpi", (0, 0)))
    coarse, fine = sorted((across, down))
    if not LEAST_FAX_DPI <= coarse <= fine < 5 * coarse or fine < LEAST_DPI - 0.5:
        return image, None
    if fine / coarse < 1 + SQUARE_ENOUGH:
        return image, round(across)
    dpi = coarse if coarse >= WORKING_DPI - 0.5 else fine
    size = max(1, round(image.width * dpi / across)), max(1, round(image.height * dpi / down))
    if size[0] * size[1] > MAX_PIXELS:
        raise ValueError(f"with square pixels it would be over the limit of {MAX_PIXELS // 10**6} megapixels")
    if image.mode in ("1", "P"):
        image = image.convert("L" if image.mode == "1" else "RGBA")
    return image.resize(size, Image.Resampling.BOX), round(dpi)


def _plain(frame: int, image: Image.Image, data: bytes) -> Scan:
    """`data` is the file that the image is from."""
    if image.mode.startswith(("I", "F")):
        shallow = Image.fromarray(eight_bits(np.asarray(image)))
        shallow.info["dpi"] = image.info.get("dpi", (0, 0))
        image = shallow
    image, dpi = _with_square_pixels(in_srgb(image))
    mode = "L" if image.mode in ("1", "L", "LA") else "RGB"
    mode += "A" if image.has_transparency_data else ""
    pixels = _as_array(image, mode, data)
    opaque = None
    if mode.endswith("A"):
        alpha = cv2.extractChannel(pixels, len(mode) - 1)
        if alpha.min() < 128:
            opaque = cv2.threshold(alpha, 127, 255, cv2.THRESH_BINARY)[1]
        pixels = cv2.extractChannel(pixels, 0) if mode == "LA" else cv2.cvtColor(pixels, cv2.COLOR_RGBA2RGB)
    return Scan(frame, _grey_if_colourless(pixels), opaque, dpi)


def _as_array(image: Image.Image, mode: str, data: bytes) -> np.ndarray:
    """Pillow makes two passing copies of what it hands over. So a JPEG file that needs no turning or
    converting is decoded without it, and any other huge picture goes in bands."""
    if image.format == "JPEG" and image.mode == mode == "RGB" and data.startswith(START_OF_IMAGE):
        with suppress(ValueError):  # Pillow knows more of the rare kinds
            return simplejpeg.decode_jpeg(data, strict=False)
    if image.width * image.height <= HUGE_PIXELS:
        return np.asarray(image if image.mode == mode else image.convert(mode))
    pixels = np.empty((image.height, image.width, len(mode)), np.uint8).squeeze()
    for top in range(0, image.height, BAND_ROWS):
        band = image.crop((0, top, image.width, min(top + BAND_ROWS, image.height)))
        pixels[top : top + BAND_ROWS] = np.asarray(band.convert(mode))
    return pixels


def _grey_if_colourless(pixels: np.ndarray) -> np.ndarray:
    """A grey picture saved as RGB must give the same fragment as one saved as grey."""
    if pixels.ndim == 2:
        return pixels
    for sample in (pixels[::16, ::16], pixels):  # the sparse look spares most colour scans the full one
        if (sample[..., 0] != sample[..., 1]).any() or (sample[..., 1] != sample[..., 2]).any():
            return pixels
    return cv2.extractChannel(pixels, 0)
