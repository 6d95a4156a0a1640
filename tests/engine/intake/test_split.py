import cv2
import numpy as np
import pytest
from PIL import Image

from engine.intake import read_scans
from engine.intake.outlines import NOTHING_FOUND
from engine.intake.touching import HEAP, PARTED, TANGLED
from engine.simulate.pages import picture_page
from engine.simulate.tear import tear_page

CARD = (240, 190, 60)
PAPER = (240, 240, 240)


def card(boxes, colour=CARD, size=(900, 700)):
    """A sheet with a piece of paper at each (left, top, width, height)."""
    sheet = np.full((size[1], size[0], 3), colour, np.uint8)
    for x, y, width, height in boxes:
        sheet[y : y + height, x : x + width] = PAPER
    return sheet


def row_of_shreds(count=6, top=40, height=240):
    return [(60 + 70 * index, top, 40, height) for index in range(count)]


def holders(intake, piece):
    return [
        fragment.name
        for fragment in intake.fragments
        if fragment.sha256 == piece["sha256"]
        and cv2.pointPolygonTest(fragment.outline, piece["at"], False) > 0
    ]


def assert_each_piece_is_one_fragment(intake, pieces):
    assert sorted(name for piece in pieces for name in holders(intake, piece)) == sorted(
        fragment.name for fragment in intake.fragments
    )


@pytest.mark.parametrize(
    "options",
    [
        {"rows": 1, "columns": 24, "backdrop": "orange"},
        {"rows": 1, "columns": 16, "damage": 1, "bend": 4, "backdrop": "#b0d0f0"},
        {"rows": 1, "columns": 16, "backdrop": "black"},
        {"rows": 4, "columns": 16, "stagger": 0.5, "backdrop": "#e0187c"},
        {"tear": 8, "backdrop": "green"},
    ],
    ids=lambda options: options["backdrop"],
)
def test_sheets_split_into_their_pieces(options, shredded, truth):
    intake = read_scans([shredded(**options)])
    assert_each_piece_is_one_fragment(intake, truth(shredded(**options)))
    assert not any(fragment.warning for fragment in intake.fragments)


@pytest.mark.parametrize("colour", [CARD, (20, 60, 160), (10, 10, 10)])
def test_ink_at_the_edge_stays_and_nothing_else_is_dark(colour, saved):
    sheet = card(row_of_shreds(), colour)
    sheet[100:104, 60:100] = 15
    sheet[40:280, 100:103] = np.multiply(colour, 0.65)  # a shadow
    intake = read_scans([saved({"s.jpg": cv2.GaussianBlur(sheet, (0, 0), 0.7)}, quality=92)])
    assert len(intake.fragments) == 6
    ruled = next(fragment for fragment in intake.fragments if fragment.name == "s-01")
    dark = ruled.grey < 170
    assert 37 <= ruled.size[0] <= 42
    assert dark[58:66].any(0).sum() >= 36
    assert not dark[:56].any()
    assert not dark[68:].any()


def test_the_lid_the_frame_and_dust_are_not_pieces(saved):
    sheet = card(row_of_shreds(9, 0, 700))
    sheet[:, 830:], sheet[:, 890:], sheet[:2] = (235, 242, 245), 90, 200
    sheet[300:304, 750:754], sheet[500:503, 780:783] = 20, 255
    intake = read_scans([saved({"s.png": sheet})])
    assert (intake.kind, intake.notes) == ("strips", [])
    assert [fragment.size for fragment in intake.fragments] == [(40, pytest.approx(700, abs=4))] * 9


def test_a_lettered_strip_along_the_scans_edge_is_not_the_lid(page, saved):
    sheet = card(row_of_shreds(9, 0, 700))
    sheet[:, :40] = page[100:800, 300:340, None]
    assert len(read_scans([saved({"s.png": sheet})]).fragments) == 10


@pytest.mark.parametrize(
    "pair",
    [
        [(100, 330, 40, 240), (140, 330, 40, 240)],
        [(100, 330, 40, 240), (138, 420, 40, 240)],
        [(600, 40, 40, 240), (600, 280, 40, 240)],
        [(600, 40, 40, 240), (635, 275, 40, 240)],
    ],
    ids=["side by side", "out of step", "end to end", "corner to corner"],
)
def test_shreds_that_touch_are_parted_and_flagged(pair, saved):
    intake = read_scans([saved({"s.png": card(row_of_shreds() + pair)})])
    assert sorted(fragment.warning for fragment in intake.fragments) == [""] * 6 + [PARTED] * 2
    assert all(f.size == (pytest.approx(40, abs=5), pytest.approx(240, abs=25)) for f in intake.fragments)
    assert intake.notes == [f"check 2 marked on the contact sheet: {PARTED}"]


def test_shreds_that_overlap_too_far_to_part_are_flagged(saved):
    intake = read_scans([saved({"s.png": card([*row_of_shreds(), (100, 330, 60, 240)])})])
    assert [fragment.warning for fragment in intake.fragments if fragment.warning] == [TANGLED]


def test_torn_pieces_that_touch_are_parted(saved):
    sheet = card([])
    for centre in (150, 150), (450, 150), (750, 150), (200, 500), (399, 500), (700, 500):
        cv2.circle(sheet, centre, 100, PAPER, cv2.FILLED)
    sheet[497:503, 290:310] = PAPER
    intake = read_scans([saved({"s.png": sheet})])
    assert (intake.kind, sorted(f.warning for f in intake.fragments)) == ("torn", [""] * 4 + [PARTED] * 2)


def test_torn_pieces_that_lie_along_each_other_are_flagged(saved):
    sheet = card([(100, 380, 170, 200), (270, 450, 170, 200)])
    for centre in (150, 150), (450, 150), (750, 150), (700, 500):
        cv2.circle(sheet, centre, 110, PAPER, cv2.FILLED)
    intake = read_scans([saved({"s.png": sheet})])
    assert (intake.kind, sorted(f.warning for f in intake.fragments)) == ("torn", [""] * 4 + [TANGLED])


def test_dense_print_is_not_taken_for_black_card(page, saved):
    dense = np.tile(page[100:700, 100:620], (2, 2))
    quarters = {f"{x}{y}.png": dense[y : y + 590, x : x + 510] for x in (0, 510) for y in (0, 590)}
    intake = read_scans([saved(quarters)])
    assert (intake.kind, [fragment.mask.all() for fragment in intake.fragments]) == ("grid", [True] * 4)
    assert len(read_scans([saved({"lid.png": np.pad(dense, 30, constant_values=255)})]).names) == 1


def test_one_piece_to_a_file_on_a_backdrop_is_as_good_as_alpha(shredded, saved):
    flattened = {}
    for path in shredded(tear=8).iterdir():
        piece = Image.open(path)
        flattened[path.name] = Image.alpha_composite(Image.new("RGBA", piece.size, "magenta"), piece)
    with_alpha = {fragment.name: fragment for fragment in read_scans([shredded(tear=8)]).fragments}
    for fragment in read_scans([saved(flattened)]).fragments:
        assert fragment.mask.sum() == pytest.approx(with_alpha[fragment.name].mask.sum(), rel=0.002)


def test_a_sheet_on_which_nothing_stands_out_is_kept_and_says_what_to_do(shredded, page, saved):
    intake = read_scans([shredded(rows=1, columns=24, backdrop="orange"), saved({"lid.png": page})])
    assert [(intake.names[index], why) for index, why in intake.aside.items()] == [("lid", NOTHING_FOUND)]
    assert (intake.kinds, len(intake.names)) == (["strips"], 25)
    assert "lay them on coloured card" in intake.notes[0]


@pytest.mark.parametrize(("lid", "tone"), [(250, 0.93), (255, 1)], ids=["grey paper", "as white as the lid"])
def test_strips_scanned_one_to_a_file_on_a_white_lid_are_traced_by_their_shadows(lid, tone, page, saved):
    files = {}
    for index in range(5):
        paper = np.zeros((1060, 80 + 3 * index), np.float32)
        paper[20:1040, 15:65] = 1
        scan = lid - 70 * cv2.GaussianBlur(np.roll(paper, 1, axis=1), (0, 0), 1.5)
        scan[20:1040, 15:65] = tone * (page[:, 100 + 50 * index :][:, :50] if index else 255)
        scan[400:470, 15:65] *= 0.1 if index else 1  # a bold rule
        files[f"{index}.jpg"] = cv2.GaussianBlur(scan, (0, 0), 0.6).astype(np.uint8)
    intake = read_scans([saved(files, quality=92)])
    assert (intake.kinds, intake.aside, intake.pile.blank.sum()) == (["strips"], {}, 1)
    length = pytest.approx(1020, abs=10 if tone < 1 else 40)  # the ends cast no shadow
    assert [f.size for f in intake.fragments] == [(pytest.approx(50, abs=3), length)] * 5


def test_a_gap_that_narrows_to_a_pale_line_parts_two_pieces_and_a_ruled_line_does_not(saved):
    sheet = card([(60, 60, 250, 560), (313, 60, 200, 560), (600, 60, 240, 560)])
    sheet[160:620, 310:313] = sheet[60:620, 700:703] = 0.6 * np.array(PAPER) + 0.4 * np.array(CARD)
    widths = sorted(fragment.size[0] for fragment in read_scans([saved({"s.png": sheet})]).fragments)
    assert widths == pytest.approx([200, 240, 250], abs=3)


def test_a_heap_is_set_aside_to_be_laid_out_again(saved):
    sheet = card(row_of_shreds(20), size=(1500, 700))
    for index, degrees in enumerate((10, 50, 95, 140, 70)):
        cv2.fillConvexPoly(
            sheet, cv2.boxPoints(((380 + 20 * index, 500), (40, 240), degrees)).astype(int), PAPER
        )
    intake = read_scans([saved({"s.png": sheet})])
    assert (intake.kinds, len(intake.names), list(intake.aside.values())) == (["staggered"], 21, [HEAP])
    assert intake.notes == [f"check 1 marked on the contact sheet: {HEAP}"]


@pytest.mark.parametrize("name", ["page-05", "page-09"])
def test_real_sheets(name, shared, truth):
    folder = shared / "data/sheets" / name / "input"
    assert_each_piece_is_one_fragment(read_scans([folder]), truth(folder))


def test_real_cross_cut_shreds_come_out_single_and_straight(shared):
    intake = read_scans([shared / "data/crosscut-real/handwritten/input"])
    widths, heights = np.array([fragment.size for fragment in intake.fragments]).T
    assert (intake.kind, len(widths)) == ("staggered", pytest.approx(193, abs=2))
    assert np.mean((widths < 1.3 * np.median(widths)) & (heights < 1.1 * np.median(heights))) > 0.98


@pytest.mark.parametrize("touching", [2, 1], ids=["in pairs", "all"])
def test_strips_are_parted_even_when_most_of_them_touch(touching, saved):
    sheet = card([(60 + 50 * index, 30, 40, 1300) for index in range(12)], size=(1200, 1400))
    for index in range(0, 11, touching):
        for top in 100 + 70 * (index % 3), 700 + 70 * (index % 3):
            sheet[top : top + 60, 100 + 50 * index : 110 + 50 * index] = PAPER
    intake = read_scans([saved({"s.png": sheet})])
    assert (intake.kind, [fragment.warning for fragment in intake.fragments]) == ("strips", [PARTED] * 12)


@pytest.mark.parametrize("backdrop", ["white", "black"])
def test_pictures_cut_out_on_white_or_black_keep_their_outlines(backdrop, saved):
    picture = picture_page(np.random.default_rng(0), size=(600, 500), colour=True)
    pieces = [Image.fromarray(p.image) for p in tear_page(picture, 5, np.random.default_rng(0)).pieces]
    flattened = {}
    for index, piece in enumerate(pieces):
        flattened[f"{index}.png"] = Image.new("RGB", (piece.width + 20, piece.height + 20), backdrop)
        flattened[f"{index}.png"].paste(piece, (10, 10), piece)
    intake = read_scans([saved(flattened)])
    assert intake.kind == "torn"
    for fragment in intake.fragments:
        paper = np.count_nonzero(np.asarray(pieces[int(fragment.name)])[..., 3])
        assert fragment.mask.sum() == pytest.approx(paper, rel=0.02)


def test_a_few_hand_cut_strips_of_unequal_widths_are_strips(saved):
    boxes = [(30 + 145 * index, 40, 100 + 12 * (index % 3), 400 + index) for index in range(6)]
    assert read_scans([saved({"s.png": card(boxes)})]).kind == "strips"
