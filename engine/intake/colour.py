"""Bringing a picture with an ICC profile into sRGB, which all the rest takes for granted."""

from contextlib import suppress
from io import BytesIO

from PIL import Image, ImageCms

RESULTS = {"RGB": "RGB", "RGBA": "RGBA", "CMYK": "RGB", "L": "RGB"}  # the mode that each mode comes out in


def in_srgb(image: Image.Image) -> Image.Image:
    """A profile that is damaged, or is for another kind of pixel, is ignored, as viewers ignore it."""
    if not (data := image.info.get("icc_profile")) or image.mode not in RESULTS:
        return image
    image.load()  # here, so that damage to the pixels does not pass for a bad profile
    with suppress(OSError, ImageCms.PyCMSError):
        profile = ImageCms.ImageCmsProfile(BytesIO(data))
        if "sRGB" not in ImageCms.getProfileDescription(profile):  # converting that would only add rounding
            converted = ImageCms.profileToProfile(
                image, profile, ImageCms.createProfile("sRGB"), outputMode=RESULTS[image.mode]
            )
            assert converted
            converted = converted.convert("L") if image.mode == "L" else converted
            converted.info = {key: value for key, value in image.info.items() if key != "icc_profile"}
            return converted
    return image
