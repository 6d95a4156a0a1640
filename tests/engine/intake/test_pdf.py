"""PDFs as scanners write them, built here object by object."""

import struct
import zlib

import imagecodecs
import numpy as np
import pytest

from engine.errors import InputError
from engine.intake import read_scans
from engine.intake.decode import Unreadable, cautions
from engine.model import Source
from tests.pictures import encoded, scans
from tests.reports import Report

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
    return encoded(pixels, "JPEG")


def zeroed(data, start, count):
    return data[:start] + bytes(count) + data[start + count :]


DAMAGED = {
    "jpeg header": lambda p: [picture(p, data=zeroed(jpeg(p), 0, 300), codec="DCTDecode")],
    "jpeg cut short": lambda p: [picture(p, data=jpeg(p)[:9000], codec="DCTDecode")],
    "flate": lambda p: [picture(p, data=zeroed(zlib.compress(p.tobytes()), 3000, 40))],
    "flate cut short": lambda p: [picture(p, data=zlib.compress(p.tobytes())[:3000])],
    "flate zeroed to its end": lambda p: [picture(p, data=zlib.compress(p.tobytes())[:3000] + bytes(10**6))],
    "flate checksum": lambda p: [picture(p, data=zeroed(zlib.compress(p.tobytes(), 0), 3000, 40))],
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


def test_flate_without_its_checksum_is_sound(scan):
    unchecked = picture(scan, data=zlib.compress(scan.tobytes())[:-4])
    assert np.array_equal(scans(pdf([unchecked], FULL_PAGE))[0].pixels, scan)


def test_a_fax_page_is_read(scan):
    assert np.array_equal(scans(encoded(scan > 127, "PDF", resolution=300))[0].pixels, (scan > 127) * 255)


def test_a_stamp_is_left_off_the_scan_and_mentioned(scan, tmp_path):
    stamp = "1 0 0 rg 5 60 80 20 re f BT /F 20 Tf 9 90 Td (COPY) Tj ET"
    (tmp_path / "stamped.pdf").write_bytes(data := pdf([picture(scan)], f"q {FULL_PAGE} Q {stamp}"))
    assert np.array_equal(scans(data)[0].pixels, scan)
    (note,) = read_scans([tmp_path], kind="grid").notes
    assert "stamped.pdf: text or shapes lie over its scan" in note


def jbig2(kind, entries):
    """A picture of 64 x 16 whose one region is of this kind, and empty."""
    page = struct.pack(">IBBBI", 0, 48, 0, 1, 19) + struct.pack(">4I3x", 64, 16, 0, 0)
    region = struct.pack(">IBBBI", 1, kind, 0, 1, 30) + struct.pack(">4I14x", 64, 16, 0, 0)
    return stream(f"/Subtype/Image/Width 64/Height 16/Filter/JBIG2Decode{entries}", page + region)


@pytest.mark.parametrize("kind", [6, 38], ids=["symbols", "generic"])
@pytest.mark.parametrize("as_mask", [False, True])
def test_symbol_coding_is_found_in_a_picture_or_its_mask(kind, as_mask, scan):
    objects = [jbig2(kind, "/ColorSpace/DeviceGray/BitsPerComponent 1")]
    if as_mask:
        objects = [picture(scan, "/Mask 4 0 R"), jbig2(kind, "/ImageMask true")]
    found = cautions(Source("scan.pdf", "", pdf(objects, FULL_PAGE)))
    assert ["can swap digits" in line for line in found] == [True] * (kind == 6)


def test_symbol_coding_is_named_at_intake_and_on_the_reports_first_sheet(shared, run, tmp_path):
    scan = shared / "data/faults/files/jbig2-symbols.pdf"
    _, out, err = run("solve", scan, "--case", tmp_path / "a.case", "--out", tmp_path / "out")
    assert (
        "can swap digits" in err
        and "can swap digits" in Report(tmp_path / "out/report.html").sections["summary"]
    )
    assert "only one piece was found" in err and "nothing could be joined" in out


CODED = {
    "LZWDecode": imagecodecs.lzw_encode,
    "RunLengthDecode": imagecodecs.packbits_encode,
    "ASCIIHexDecode": lambda data: data.hex().encode(),
}


@pytest.mark.parametrize("codec", CODED)
def test_the_older_filters_are_read_and_checked(codec, scan):
    data = CODED[codec](scan.tobytes())
    assert np.array_equal(scans(pdf([picture(scan, data=data, codec=codec)], FULL_PAGE))[0].pixels, scan)
    with pytest.raises(Unreadable, match="its picture is damaged"):
        scans(pdf([picture(scan, data=data[: len(data) // 2], codec=codec)], FULL_PAGE))


@pytest.mark.parametrize("inline", [False, True])
def test_a_huge_jpeg_that_the_page_declares_small_is_over_the_limit(inline, scan):
    data = jpeg(scan[:8, :8]).replace(struct.pack(">BHH", 8, 8, 8), struct.pack(">BHH", 8, 30000, 30000), 1)
    document = pdf([picture(scan[:8, :8], data=data, codec="DCTDecode")], FULL_PAGE)
    if inline:
        document = pdf([], f"96 0 0 144 0 0 cm BI /W 8 /H 8 /CS /G /BPC 8 /F [/AHx /DCT] ID {data.hex()}> EI")
    with pytest.raises(InputError, match="30000 x 30000 pixels is over the limit"):
        scans(document)


@pytest.mark.parametrize("name", ["half-odd-header.jpg", "zeroed-tail.png", "zeroed-tail.pdf"])
def test_real_damaged_files_are_named(name, shared):
    with pytest.raises(InputError, match=f"{name}: .*(damaged|cannot be decoded)"):
        read_scans([shared / "data/faults/files" / name])
