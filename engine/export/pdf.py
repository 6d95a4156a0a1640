"""A PDF of the pages, written a page at a time and without loss.

PDF can hold a PNG's compressed rows as they are. Libraries would decode each page and compress it
again, most of them as JPEG, and keep the whole document in memory.
"""

import struct
from collections.abc import Iterable, Iterator
from typing import BinaryIO

PNG_SIGNATURE_BYTES = 8
PNG_RGB = 2
LONGEST_SIDE = 14_400  # points; readers refuse a larger page


def write_pdf(file: BinaryIO, pages: Iterable[tuple[bytes, float]]) -> None:
    """Each page is an 8-bit grey or RGB PNG, not interlaced, and its resolution in dpi."""
    offsets: list[int] = []

    def put(entries: str, stream: bytes | None = None) -> int:
        offsets.append(file.tell())
        file.write(f"{len(offsets)} 0 obj\n<< {entries}".encode())
        if stream is None:
            file.write(b" >>\nendobj\n")
        else:
            file.writelines([b" /Length %d >>\nstream\n" % len(stream), stream, b"\nendstream\nendobj\n"])
        return len(offsets)

    file.write(b"%PDF-1.4\n%\xe2\xe3\xcf\xd3\n")
    bodies = []
    for png, dpi in pages:
        chunks = list(_chunks(png))
        width, height, _, colour_type = struct.unpack_from(">IIBB", chunks[0][1])
        space, colours = ("DeviceRGB", 3) if colour_type == PNG_RGB else ("DeviceGray", 1)
        image = put(
            f"/Type /XObject /Subtype /Image /Width {width} /Height {height} /ColorSpace /{space}"
            " /BitsPerComponent 8 /Filter /FlateDecode"
            f" /DecodeParms << /Predictor 15 /Colors {colours} /Columns {width} >>",
            b"".join(data for name, data in chunks if name == b"IDAT"),
        )
        points = min(72 / dpi, LONGEST_SIDE / max(width, height))
        wide, tall = f"{width * points:.4f}", f"{height * points:.4f}"
        drawing = put("", f"{wide} 0 0 {tall} 0 0 cm /Scan Do".encode())
        bodies.append(
            f"/MediaBox [0 0 {wide} {tall}] /Contents {drawing} 0 R"
            f" /Resources << /XObject << /Scan {image} 0 R >> >>"
        )
    tree = len(offsets) + len(bodies) + 1
    kids = " ".join(f"{put(f'/Type /Page /Parent {tree} 0 R {body}')} 0 R" for body in bodies)
    put(f"/Type /Pages /Count {len(bodies)} /Kids [{kids}]")
    root = put(f"/Type /Catalog /Pages {tree} 0 R")
    table = "".join(f"{offset:010} 00000 n \n" for offset in offsets)
    file.write(
        f"xref\n0 {root + 1}\n0000000000 65535 f \n{table}"
        f"trailer\n<< /Size {root + 1} /Root {root} 0 R >>\nstartxref\n{file.tell()}\n%%EOF\n".encode()
    )


def _chunks(png: bytes) -> Iterator[tuple[bytes, bytes]]:
    at = PNG_SIGNATURE_BYTES
    while at < len(png):
        length, name = struct.unpack_from(">I4s", png, at)
        yield name, png[at + 8 : at + 8 + length]
        at += length + 12
