"""The error that condemns one file, and the checks for damage that decoders paper over."""

import re
import struct
import zlib

import simplejpeg

DAMAGE = (OSError, SyntaxError, ValueError, EOFError, TypeError, LookupError, RuntimeError, struct.error)
"""What the picture libraries raise on bad data."""

# libjpeg warns of these and carries on with made-up pixels. Its other warnings concern metadata or padding.
LOST_PIXELS = ("premature end", "bad huffman", "bad arithmetic", "instead of rst")
START_OF_IMAGE = b"\xff\xd8"
END_OF_IMAGE = b"\xff\xd9"  # some writers leave it off, which loses nothing
MARKER = re.compile(rb"\xff([^\x00\x01\xd0-\xd8\xff])")  # of a segment, or the end
START_OF_SCAN, SEQUENTIAL_FRAMES = 0xDA, (0xC0, 0xC1, 0xC9)
WHOLE_SPECTRUM = bytes([0, 63, 0])  # what a sequential scan's header must end with
METADATA = (*range(0xE0, 0xF0), 0xFE)


class Unreadable(Exception):
    """The file is damaged, or is not what its name says. The message is the cause."""


def check_jpeg(data: bytes) -> None:
    """Raise ValueError if pixels are lost. Decoding at an eighth of the size still reads all the data."""
    try:
        simplejpeg.decode_jpeg(_tidied(data), "gray", min_height=1, min_width=1, strict=True)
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


def check_png(data: bytes) -> None:
    """Raise if a chunk of pixels fails its checksum. Pillow stops looking once it has enough of them."""
    at = 8  # past the signature
    while at + 8 <= len(data):
        length, kind = struct.unpack_from(">I4s", data, at)
        chunk, at = memoryview(data)[at + 4 : at + 8 + length], at + 12 + length
        if kind == b"IEND":
            return
        if kind in (b"IDAT", b"PLTE") and zlib.crc32(chunk).to_bytes(4) != data[at - 4 : at]:
            raise ValueError("its pixels fail their checksum")


def inflated(data: bytes, most: int) -> bytes:
    """Raises unless the data comes to its end, and passes its checksum. A few writers leave that off."""
    inflater = zlib.decompressobj(-zlib.MAX_WBITS)
    content = inflater.decompress(memoryview(data)[2:], most)  # past zlib's header
    if not inflater.eof:
        raise ValueError("its data does not come to an end")
    if len(checksum := inflater.unused_data[:4]) == 4 and zlib.adler32(content).to_bytes(4) != checksum:
        raise ValueError("its data fails its checksum")
    return content
