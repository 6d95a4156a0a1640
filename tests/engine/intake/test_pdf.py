"""PDFs as scanners write them, built here object by object."""

import zlib
from io import BytesIO

import numpy as np
import pytest
from PIL import Image

from engine.errors import InputError
from engine.intake import read_scans
from engine.intake.decode import Unreadable, decode
from engine.model import Source

# The objects given to `pdf` are numbered from 3, and drawn as /A, /B and /C.
NAMES = "/XObject<</A 3 0 R/B 4 0 R/C 5 0 R>>/Font<</F<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>>>"
FULL_PAGE = "96 0 0 144 0 0 cm /A Do"


def stream(entries, data):
    return f"<<{entries}/Length {len(data)}>>\nstream\n".encode() + data + b"\nendstream"


def picture(pixels, entries="", data=None, codec="FlateDecode"):
    height, width = pixels.shape
    return stream(
        f"/Subtype/Image/Width {width}/Height {height}/ColorSpace/DeviceGray/BitsPerComponent 8"
        f"/Filter/{codec}{entries}",
        zlib.compress(pixels.tobytes()) if data is None else data,
    )


def pdf(objects, *drawings, size=(96, 144), entries=""):
    bodies, kids = [b"<</Type/Catalog/Pages 2 0 R>>", b"", *objects, b"null", b"null"], ""
    for drawing in drawings:
        bodies.append(stream("", drawing.encode()))
        box = f"/MediaBox[0 0 {size[0]} {size[1]}]{entries}"
        bodies.append(
            f"<</Type/Page/Parent 2 0 R{box}/Contents {len(bodies)} 0 R/Resources<<{NAMES}>>>>".encode()
        )
        kids += f"{len(bodies)} 0 R "
    bodies[1] = f"<</Type/Pages/Count {len(drawings)}/Kids[{kids}]>>".encode()
    numbered = (b"%d 0 obj\n%s\nendobj\n" % item for item in enumerate(bodies, 1))
    return b"%PDF-1.4\n" + b"".join(numbered) + b"trailer<</Root 1 0 R>>\n%%EOF"


def scans(data):
    return list(decode(Source("scan.pdf", "", data)))


@pytest.fixture(scope="module")
def scan(page):
    return page[200:800, 100:500].copy()


@pytest.mark.parametrize(
    ("shape", "size"),
    [((3508, 2480), (595.2, 841.92)), ((3508, 2480), (595.276, 841.89)), ((170, 72), (72, 170))],
)
def test_no_row_is_lost_or_doubled(shape, size):
    rows, columns = np.indices(shape, sparse=True)
    pixels = (rows * 7 + columns * 13).astype(np.uint8)
    (found,) = scans(pdf([picture(pixels)], "{} 0 0 {} 0 0 cm /A Do".format(*size), size=size))
    assert np.array_equal(found.pixels, pixels)


@pytest.mark.parametrize("rotation", [0, 90, 180, 270])
def test_a_turned_page_is_read_as_shown(rotation, scan):
    (found,) = scans(pdf([picture(scan)], FULL_PAGE, entries=f"/Rotate {rotation}"))
    assert np.array_equal(found.pixels, np.rot90(scan, -rotation // 90))
    assert found.dpi == 300


@pytest.mark.parametrize(
    ("outside", "matrix", "inside"),
    [
        ("0.24 0 0 0.24 0 0 cm", "", "400 0 0 600 0 0 cm"),
        ("96 0 0 144 0 0 cm", "", ""),
        ("2 0 0 2 0 0 cm", "/Matrix[0.5 0 0 0.5 0 0]", "96 0 0 144 0 0 cm"),
    ],
)
def test_a_forms_transform_is_honoured(outside, matrix, inside, scan):
    form = stream(f"/Subtype/Form/BBox[0 0 400 600]{matrix}/Resources<<{NAMES}>>", f"{inside} /B Do".encode())
    (found,) = scans(pdf([form, picture(scan)], f"{outside} /A Do"))
    assert np.array_equal(found.pixels, scan)


def test_bands_are_put_together_and_margins_left_off(scan):
    drawing = "q 96 0 0 48.24 20.1 125.86 cm /A Do Q 96 0 0 95.76 20.1 30.1 cm /B Do"
    (found,) = scans(pdf([picture(scan[:201]), picture(scan[201:])], drawing, size=(595, 842)))
    assert np.array_equal(found.pixels, scan)


@pytest.mark.parametrize("mask", ["SMask", "Mask"])
def test_a_layered_scan_is_read_at_its_finest_layer(mask, scan):
    ink = scan < 128
    stencil = stream("/Subtype/Image/Width 400/Height 600/ImageMask true", np.packbits(~ink).tobytes())
    paper, black = np.full((150, 100), 255, np.uint8), np.zeros((150, 100), np.uint8)
    layers = [picture(paper), picture(black, f"/{mask} 5 0 R")]
    layers.append(picture(ink * np.uint8(255)) if mask == "SMask" else stencil)
    (found,) = scans(pdf(layers, f"{FULL_PAGE} /B Do"))
    assert np.array_equal(found.pixels, ~ink * 255)


def jpeg(pixels):
    Image.fromarray(pixels).save(buffer := BytesIO(), "JPEG")
    return buffer.getvalue()


def zeroed(data, start, count):
    return data[:start] + bytes(count) + data[start + count :]


DAMAGED = {
    "jpeg header": lambda p: [picture(p, data=zeroed(jpeg(p), 0, 300), codec="DCTDecode")],
    "jpeg cut short": lambda p: [picture(p, data=jpeg(p)[:9000], codec="DCTDecode")],
    "flate": lambda p: [picture(p, data=zeroed(zlib.compress(p.tobytes()), 3000, 40))],
    "flate cut short": lambda p: [picture(p, data=zlib.compress(p.tobytes())[:3000])],
    "too few rows": lambda p: [picture(p, data=zlib.compress(p[:300].tobytes()))],
    "jpeg 2000": lambda p: [picture(p, data=bytes(500), codec="JPXDecode")],
    "mask": lambda p: [picture(p, "/SMask 4 0 R"), picture(p, data=bytes(500))],
    "missing": lambda p: [],
}


@pytest.mark.parametrize("damage", DAMAGED)
def test_a_damaged_picture_is_named(damage, scan, capfd):
    with pytest.raises(Unreadable, match="page 1: its picture is damaged"):
        scans(pdf(DAMAGED[damage](scan), FULL_PAGE))
    assert capfd.readouterr().err == ""


@pytest.mark.parametrize(
    "cover", ["", "BT /F 9 Tf (Bag 7) Tj ET", "BT /F 9 Tf (Bag 7) Tj ET 9 0 0 9 0 0 cm /B Do"]
)
def test_a_cover_page_is_listed_and_costs_no_other(cover, scan, tmp_path):
    (tmp_path / "bag.pdf").write_bytes(pdf([picture(scan), picture(scan[:9, :9])], cover, FULL_PAGE))
    intake = read_scans([tmp_path], kind="grid")
    assert [fragment.frame for fragment in intake.fragments] == [1]
    assert [file[1:] for file in intake.skipped] == [("page 1 holds no scanned picture", "page")]


def test_a_typeset_document_is_not_a_scan(tmp_path):
    (tmp_path / "letter.pdf").write_bytes(pdf([], "BT /F 9 Tf (Dear Sir) Tj ET"))
    with pytest.raises(InputError, match=r"letter\.pdf: no page holds a scanned picture"):
        read_scans([tmp_path])


def test_a_fax_page_is_read(scan):
    Image.fromarray(scan > 127).save(buffer := BytesIO(), "PDF", resolution=300)
    assert np.array_equal(scans(buffer.getvalue())[0].pixels, (scan > 127) * 255)
