"""The error that condemns one file, and the check for damage that JPEG decoders paper over."""

import struct

import simplejpeg

DAMAGE = (OSError, SyntaxError, ValueError, EOFError, TypeError, LookupError, RuntimeError, struct.error)
"""What the picture libraries raise on bad data."""

# libjpeg warns of these and carries on with made-up pixels. Its other warnings concern metadata or padding.
LOST_PIXELS = ("premature end", "bad huffman", "bad arithmetic", "instead of rst")
END_OF_IMAGE = b"\xff\xd9"  # some writers leave it off, which loses nothing


class Unreadable(Exception):
    """The file is damaged, or is not what its name says. The message is the cause."""


def check_jpeg(data: bytes) -> None:
    """Raise ValueError if pixels are lost. Decoding at an eighth of the size still reads all the data."""
    try:
        simplejpeg.decode_jpeg(data + END_OF_IMAGE, "gray", min_height=1, min_width=1, strict=True)
    except ValueError as error:
        if any(symptom in str(error).lower() for symptom in LOST_PIXELS):
            raise
