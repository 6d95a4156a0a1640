"""A picture as its file holds it: what every reader hands to `decode`."""

import threading
from contextlib import nullcontext
from typing import NamedTuple

import numpy as np
from PIL import Image

HUGE_PIXELS = 50_000_000  # Pillow takes 7 bytes a pixel, so finer scans than 600 dpi take turns
BAND_ROWS = 256
_ONE_AT_A_TIME = threading.Lock()


class RawScan(NamedTuple):
    frame: int
    samples: np.ndarray
    """(h, w) or (h, w, channels), of any depth."""
    mode: str
    """Pillow's name for the channels: L, LA, RGB, RGBA or CMYK."""
    dpi: tuple[float, float]
    """Across and down."""
    orientation: int = 1
    """As EXIF numbers it."""
    profile: bytes | None = None
    """ICC."""


def samples_of(image: Image.Image) -> tuple[np.ndarray, str]:
    """Also their mode. Pillow makes two passing copies of what it hands over, so that is done in bands."""
    if image.mode.startswith(("I", "F")):
        return np.asarray(image), "L"
    mode = {"1": "L", "L": "L", "LA": "L", "CMYK": "CMYK"}.get(image.mode, "RGB")
    mode += "A" * image.has_transparency_data
    with _ONE_AT_A_TIME if image.width * image.height > HUGE_PIXELS else nullcontext():
        samples = np.empty((image.height, image.width, len(mode))[: 2 + (mode != "L")], np.uint8)
        for top in range(0, image.height, BAND_ROWS):
            band = image.crop((0, top, image.width, min(top + BAND_ROWS, image.height)))
            samples[top : top + BAND_ROWS] = np.asarray(band if band.mode == mode else band.convert(mode))
    return samples, mode
