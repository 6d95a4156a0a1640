import json
import math
from dataclasses import replace

import cv2
import numpy as np
import pypdfium2 as pdfium
import pytest
from PIL import Image

from engine.compose import Canvas, frame, gathered, patches
from engine.compose.canvas import HOLE
from engine.export import export_case, layout_document, marks, pages
from engine.export.holes import GREYS, Hole
from engine.intake.decode import Scan, Unreadable
from engine.model import Pose
from engine.simulate.wear import worn


def exported(case, out, name="page-001.png"):
    export_case(case, out)
    return np.asarray(Image.open(out / name))


@pytest.mark.parametrize("scan", ["grey", "dim", "colour"])
def test_a_grid_page_is_the_original_to_the_pixel(scan, page, grid_case, tmp_path):
    original = {"grey": page, "dim": page // 2 + 70, "colour": np.dstack([page, page, page | 64])}[scan]
    assert np.array_equal(exported(grid_case(original), tmp_path / "out"), original)


def test_a_fine_scan_is_exported_at_its_own_resolution(page, laid_out, tmp_path):
    original = cv2.resize(page[:, 180:360], (3 * 151, 3601))
    images = {str(column): strip for column, strip in enumerate(np.split(original, 3, axis=1))}
    case = laid_out(images, {name: (0, Pose(76 * int(name))) for name in images})
    assert case.fragment(0).size == (76, 1800)
    assert np.array_equal(exported(case, tmp_path / "out"), original)


def test_a_hole_is_flat_grey_and_its_fragment_is_unplaced(page, grid_case, tmp_path):
    expected = page.copy()
    expected[340:510, 216:288] = HOLE
    assert np.array_equal(exported(grid_case(without={"2-3"}), tmp_path / "out"), expected)
    entry = json.loads((tmp_path / "out/layout.json").read_text())["fragments"][23]
    assert (entry["id"], entry["page"], entry["matrix"]) == ("2-3", None, None)


def test_layout_json_has_the_agreed_form(grid_case):
    case = grid_case()
    document = layout_document(case)
    entry = document["fragments"][22]
    assert document["format"] == 1
    assert entry["source"].endswith("2-2.png")
    assert entry["sha256"] == case.fragment(case.index("2-2")).sha256
    assert json.dumps([entry["id"], entry["outline"], entry["page"], entry["matrix"]]) == (
        '["2-2", [[0, 0], [72, 0], [72, 170], [0, 170]], 1, [[1, 0, 144], [0, 1, 340]]]'
    )
    first = {"a": "0-0", "b": "0-1", "side": "right", "confidence": 0.96, "status": "proposed"}
    assert document["joins"][0] == first


def test_bent_and_turned_strips_are_unbent_from_their_own_pixels(page, laid_out, tmp_path):
    rng = np.random.default_rng(0)
    original = cv2.resize(page[:, 300:450], (300, 3400)) & 0xF8 | 1
    strips = [worn(strip, rng, damage=0, bend=8) for strip in np.split(original, 3, axis=1)]
    strips = [strip & np.uint8([0xF8, 0xFF]) | np.uint8([1, 0]) for strip in strips]
    images = {"0": strips[0], "1": strips[1][::-1, ::-1], "2": strips[2]}
    case = laid_out(images, {name: (0, Pose(50 * int(name), 0, math.pi * int(name))) for name in images})
    result = exported(case, tmp_path / "out")
    assert ((result & 7 == 1) | (result == HOLE) | (result == 255)).all()
    assert cv2.matchTemplate(result, original[20:-20, 10:-10], cv2.TM_CCOEFF_NORMED).max() > 0.9


def test_the_matrix_maps_a_torn_pieces_pixels_to_the_page(page, laid_out, tmp_path):
    disc = cv2.circle(np.zeros((300, 300), np.uint8), (150, 150), 140, 255, cv2.FILLED)
    images = {"a": np.dstack([page[:300, :300], disc]), "b": np.dstack([page[400:700, 200:500], disc])}
    case = laid_out(images, {"a": (0, Pose(0, 0, 0.7)), "b": (0, Pose(290, 1, -2))})
    result = exported(case, tmp_path / "out")
    for entry in layout_document(case)["fragments"]:
        source = cv2.GaussianBlur(images[entry["id"]][..., 0], (0, 0), 1.5)
        back = cv2.warpAffine(result, np.array(entry["matrix"]), (300, 300), flags=cv2.WARP_INVERSE_MAP)
        difference = cv2.absdiff(cv2.GaussianBlur(back, (0, 0), 1.5), source)
        assert difference[70:230, 70:230].mean() < 12


def test_overlapping_paper_never_hides_ink(page, laid_out):
    images = {"ink": page[100:270, :72], "bare": np.full((170, 72), 255, np.uint8)}
    case = laid_out(images, {})
    poses = {case.index("ink"): Pose(), case.index("bare"): Pose(40)}
    for step in 1, -1:
        (both,) = gathered(case, [frame.frame_of(poses, case.pile, case.fragment)])
        assert np.array_equal(Canvas(both.frame, both.patches[::step]).pixels[:, :72], images["ink"])


def test_a_page_past_the_pixel_limit_is_reduced(grid_case, tmp_path, monkeypatch):
    monkeypatch.setattr(frame, "MAX_PIXELS", 360 * 510)
    assert exported(grid_case(), tmp_path / "out").shape == (510, 360)


@pytest.mark.parametrize("colour", [False, True])
def test_the_pdf_holds_every_page_without_loss(colour, page, grid_case, tmp_path):
    original = np.dstack([page, page, page | 64]) if colour else page
    export_case(grid_case(original, page_of=lambda row: row // 3), tmp_path)
    with pdfium.PdfDocument(tmp_path / "pages.pdf") as document:
        halves = [np.array(next(sheet.get_objects()).get_bitmap().to_pil()) for sheet in document]
    assert np.array_equal(np.concatenate(halves), original)


def test_the_pdf_of_a_large_case_goes_on_in_a_second_file(page, grid_case, tmp_path, monkeypatch):
    monkeypatch.setattr("engine.export.pdf.VOLUME_BYTES", 1000)
    export_case(grid_case(page, page_of=lambda row: row // 3), tmp_path)
    for number, name in enumerate(("pages.pdf", "pages-2.pdf"), 1):
        with pdfium.PdfDocument(tmp_path / name) as document:
            (sheet,) = document
            assert f"Page {number} (reconstructed)" in sheet.get_textpage().get_text_range()


def test_a_large_page_goes_into_the_pdf_as_jpeg(page, grid_case, tmp_path, monkeypatch):
    monkeypatch.setattr(pages, "LOSSLESS_BYTES", 1000)
    export_case(grid_case(), tmp_path)
    with pdfium.PdfDocument(tmp_path / "pages.pdf") as document:
        picture = next(document[0].get_objects())
        assert picture.get_filters() == ["DCTDecode"]
        assert cv2.absdiff(np.array(picture.get_bitmap().to_pil()), page).mean() < 3


@pytest.mark.parametrize(("tag", "rows", "dpi"), [(200, 1020, 200), (None, 2200, 200), (None, 1020, 150)])
def test_the_paper_has_its_true_size(tag, rows, dpi, page, laid_out, tmp_path):
    original = cv2.resize(page, (rows * 3 // 40 * 10, rows))
    images = {str(column): strip for column, strip in enumerate(np.split(original, 10, axis=1))}
    places = {name: (0, Pose(strip.shape[1] * int(name))) for name, strip in images.items()}
    export_case(laid_out(images, places, dpi=tag and (tag, tag)), tmp_path / "out")
    assert Image.open(tmp_path / "out/page-001.png").info["dpi"] == pytest.approx((dpi, dpi), abs=0.1)
    with pdfium.PdfDocument(tmp_path / "out/pages.pdf") as document:
        left, bottom, right, top = next(document[0].get_objects()).get_bounds()
        assert (top - bottom, right - left) == pytest.approx(np.multiply(original.shape, 72 / dpi), abs=0.01)
        assert document[0].get_size() == pytest.approx((right, top), abs=0.01)
        assert "Page 1" in document[0].get_textpage().get_text_bounded(top=bottom)


def test_missing_paper_is_told_from_blank_paper_and_from_the_outside(laid_out, tmp_path):
    original = np.full((510, 720), 250, np.uint8)
    original[200:320, 60:300] = np.random.default_rng(0).integers(0, 2, (120, 240)) * 250
    original[::170, ::72] = np.arange(220, 250).reshape(3, 10)  # so that no two files are alike
    images = {f"{r}-{c}": original[170 * r :, 72 * c :][:170, :72] for r in range(3) for c in range(10)}
    tilt = Pose(turn=0.1)
    places = {n: (0, tilt @ Pose(72 * int(n[2]), 170 * int(n[0]))) for n in images if n not in ("1-2", "1-7")}
    case = laid_out(images, places)
    result = exported(case, tmp_path / "out")
    copy = np.asarray(Image.open(tmp_path / "out/marked-001.png").convert("RGB"))
    to_page = np.array(layout_document(case)["fragments"][0]["matrix"])
    spots = {Hole.MISSING: to_page @ (180, 255, 1), Hole.BLANK: to_page @ (540, 255, 1), Hole.OUTSIDE: (3, 3)}
    for gap, (x, y) in spots.items():
        assert result[int(y), int(x)] == GREYS[gap]
        assert tuple(copy[int(y), int(x)]) == marks.HOLE_COLOURS[gap]


@pytest.mark.parametrize("now", ["other pixels", "refused"])
def test_a_scan_that_no_longer_decodes_alike_gives_way_to_the_stored_pictures(
    now, page, laid_out, tmp_path, monkeypatch
):
    def decode(source, frames):
        if now == "refused":
            raise Unreadable("damaged")
        yield Scan(0, 255 - page[100:270, :72], None, None)

    images = {"a": page[100:270, :72], "b": page[100:270, 72:144]}
    case = laid_out(images, {"a": (0, Pose()), "b": (0, Pose(72))})
    monkeypatch.setattr(patches, "decode", decode)
    stored = np.hstack([case.fragment(case.index(name)).picture for name in "ab"])
    assert np.array_equal(exported(case, tmp_path / "out"), stored)
    assert "drawn from the case's working pictures" in (tmp_path / "out/report.html").read_text()


def test_a_slanted_photograph_is_drawn_through_its_keystone(page, grid_case):
    case = grid_case()
    index = case.index("2-3")
    flat = case.fragment(index)
    keystone = np.array([[1, 0.05, 0], [0, 1, 0], [0.0006, 0.0004, 1]])
    photo = cv2.warpPerspective(flat.picture, np.linalg.inv(keystone), (120, 240), borderValue=255)
    alone = frame.frame_of({index: Pose()}, case.pile, case.fragment)
    patch = patches.patch_of(index, replace(flat, keystone=keystone), Scan(0, photo, None, None), alone)
    sheet = Canvas(alone, [patch])
    assert cv2.matchTemplate(sheet.pixels, flat.picture, cv2.TM_CCOEFF_NORMED).item() > 0.9
