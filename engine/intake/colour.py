"""Bringing a picture into sRGB, which all the rest takes for granted."""

from contextlib import suppress
from io import BytesIO

import numpy as np
from PIL import Image, ImageCms


def in_srgb(pixels: np.ndarray, mode: str, profile: bytes | None) -> np.ndarray:
    """Grey stays grey, and alpha stays. A damaged ICC profile, or one for other channels, is ignored."""

    def image() -> Image.Image:
        return Image.frombuffer(mode, pixels.shape[1::-1], np.ascontiguousarray(pixels), "raw", mode, 0, 1)

    if profile and mode != "LA":
        with suppress(OSError, TypeError, ImageCms.PyCMSError):
            own, srgb = ImageCms.ImageCmsProfile(BytesIO(profile)), ImageCms.createProfile("sRGB")
            if "sRGB" not in ImageCms.getProfileDescription(own):  # converting that would only add rounding
                transform = ImageCms.buildTransform(own, srgb, mode, "RGBA" if mode == "RGBA" else "RGB")
                converted = transform.apply(image())
                return np.asarray(converted.convert("L") if mode == "L" else converted)
    return np.asarray(image().convert("RGB")) if mode == "CMYK" else pixels
