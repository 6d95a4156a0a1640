"""The error that condemns one file, and the checks for damage that decoders paper over."""

import struct
import zlib

DAMAGE = (
    OSError,
    SyntaxError,
    ValueError,
    EOFError,
    TypeError,
    LookupError,
    RuntimeError,
    ZeroDivisionError,
    struct.error,
)
"""What the picture libraries raise on bad data."""


class Unreadable(Exception):
    """The file is damaged, or is not what its name says. The message is the cause."""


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
