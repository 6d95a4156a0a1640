"""Telling whether a JBIG2 picture is coded by symbols.

Such a coder stores one picture for marks that look alike, and prints it wherever any of them stood. Some
scanners have so turned a 6 into an 8, and nothing in the file shows whether they did.
"""

import struct
from io import BytesIO

TEXT_REGIONS = 4, 6, 7  # the types of segment that place symbols (ITU-T T.88, section 7.3)


def places_symbols(data: bytes) -> bool:
    """`data` is a sequence of segments, as PDF embeds them. Section 7.2 gives their headers."""
    stream = BytesIO(data)
    try:
        while stream.tell() < len(data):
            number, flags, referred = struct.unpack(">IBB", stream.read(6))
            if flags & 0x3F in TEXT_REGIONS:
                return True
            count = referred >> 5
            if count == 7:  # the long form
                count = int.from_bytes(bytes([referred & 0x1F]) + stream.read(3))
                stream.read(count // 8 + 1)
            stream.read(count * (1 if number <= 256 else 2 if number <= 65536 else 4))
            stream.read(4 if flags & 0x40 else 1)  # its page
            stream.read(struct.unpack(">I", stream.read(4))[0])
    except struct.error:
        pass
    return False
