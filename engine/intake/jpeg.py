"""A JPEG's samples. libjpeg makes up the pixels that it cannot read, with a mere warning."""

import re

import numpy as np
import simplejpeg
from PIL import Image

from engine.intake.raw import samples_of

COLOUR_SPACES = {"L": "gray", "RGB": "rgb", "CMYK": "cmyk"}  # by Pillow's mode
# libjpeg's other warnings concern metadata or padding.
LOST_PIXELS = ("premature end", "bad huffman", "bad arithmetic", "instead of rst")
PADDED_END = "extraneous bytes before marker 0xd9"  # as a first warning, it shows that all before was sound
START_OF_IMAGE = b"\xff\xd8"
END_OF_IMAGE = b"\xff\xd9"  # some writers leave it off, which loses nothing
MARKER = re.compile(rb"\xff([^\x00\x01\xd0-\xd8\xff])")  # of a segment, or the end
START_OF_SCAN, SEQUENTIAL_FRAMES = 0xDA, (0xC0, 0xC1, 0xC9)
WHOLE_SPECTRUM = bytes([0, 63, 0])  # what a sequential scan's header must end with
METADATA = (*range(0xE0, 0xF0), 0xFE)


def jpeg_samples(data: bytes, opened: Image.Image) -> tuple[np.ndarray, str]:
    """Also their mode. One pass decodes and checks a file that keeps to the standard."""
    try:
        samples = simplejpeg.decode_jpeg(data, COLOUR_SPACES[opened.mode], strict=True)
    except ValueError as warning:
        if PADDED_END not in str(warning):
            check_jpeg(data)
            return samples_of(opened)  # Pillow bears with odd headers, and with rare ways of sampling colour
        samples = simplejpeg.decode_jpeg(data, COLOUR_SPACES[opened.mode], strict=False)
    if opened.mode == "CMYK":
        np.invert(samples, out=samples)  # JPEG stores full ink as 0
    return samples[..., 0] if opened.mode == "L" else samples, opened.mode


def check_jpeg(data: bytes) -> None:
    """Raise ValueError if pixels are lost."""
    try:
        # At full size: asked to shrink a lossless JPEG, the library writes past the end of its buffer.
        simplejpeg.decode_jpeg(_tidied(data), "gray", strict=True)
    except ValueError as error:
        if any(symptom in str(error).lower() for symptom in LOST_PIXELS):
            raise


def _tidied(data: bytes) -> bytes:
    """The same picture under a header that gives no warning, since libjpeg reports only its first."""
    segments, at, sequential = [START_OF_IMAGE], len(START_OF_IMAGE), False
    while found := MARKER.search(data, at):
        kind, at = found[1][0], found.end() + int.from_bytes(data[found.end() : found.end() + 2])
        segment, sequential = data[found.start() : at], sequential or kind in SEQUENTIAL_FRAMES
        if kind == START_OF_SCAN:
            segments += [segment[:-3] + WHOLE_SPECTRUM if sequential else segment, data[at:]]
            return b"".join([*segments, END_OF_IMAGE])
        if kind not in METADATA:
            segments.append(segment)
    return data
