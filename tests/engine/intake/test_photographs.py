"""Sheets as people really make them: tinted paper, wood, uneven light, perspective, print at the edge."""

import cv2
import numpy as np
import pytest

from engine.intake import read_scans
from engine.simulate.pages import picture_page
from engine.simulate.pages.scenery import clouds

SIZE = 900, 1200
STRIPS, WIDTH, LENGTH = 14, 44, 1000
MARKS = 100, 500, 900  # the rows of each strip at which a bar crosses it
ORANGE = (240, 170, 40)


def wood():
    grain = cv2.resize(clouds(np.random.default_rng(0), (300, 20), roughness=0.9), SIZE)
    return np.array([150, 100, 55]) * (1 + 0.06 * grain[..., None])


def strips_on(backdrop, page, paper=(245, 245, 240), shadow=0.0):
    sheet = np.empty((*SIZE[::-1], 3))
    sheet[:] = backdrop
    for index in range(STRIPS):
        left, top = 50 + 58 * index, 90 + 5 * (index % 3)
        strip = page[:LENGTH, 40 + WIDTH * index :][:, :WIDTH, None] / 255
        for row in MARKS:
            strip[row - 20 : row + 20], strip[row - 3 : row + 3] = 1, 0
        sheet[top + 3 : top + LENGTH + 3, left + 5 : left + WIDTH + 5] *= 1 - shadow
        sheet[top : top + LENGTH, left : left + WIDTH] = 25 + strip * np.subtract(paper, 25)
    return sheet


def photographed(sheet, corners, table=(90, 60, 35)):
    """Seen with its corners at these points of a 1100 x 1450 picture, under a lamp at the top left."""
    flat = np.float32([[0, 0], [1, 0], [1, 1], [0, 1]]) * np.float32(SIZE)
    view = cv2.getPerspectiveTransform(flat, np.float32(corners))
    picture = cv2.warpPerspective(sheet.astype(np.float32), view, (1100, 1450), borderValue=table)
    light = 1 - np.add.outer(np.linspace(0, 0.25, 1450), np.linspace(0, 0.2, 1100))
    return picture * light[..., None] * [1, 0.96, 0.9]


def read(saved, *pictures):
    files = {
        f"{n}.jpg": cv2.GaussianBlur(p.clip(0, 255).astype(np.uint8), (0, 0), 0.6)
        for n, p in enumerate(pictures)
    }
    return read_scans([saved(files, quality=92)])


def assert_true_strips(intake, count=STRIPS):
    """Each is whole and alone, of one size, evenly white, and has its bars where the page had them."""
    assert (intake.kinds, len(intake.fragments), intake.notes) == (["strips"], count, [])
    length = np.median([fragment.size[1] for fragment in intake.fragments])
    for fragment in intake.fragments:
        assert fragment.size[1] == pytest.approx(length, rel=0.008)
        assert fragment.mask.sum() / length**2 == pytest.approx(WIDTH / LENGTH, rel=0.15)
        rows = cv2.resize(fragment.grey[:, 6:-6], (1, LENGTH), interpolation=cv2.INTER_AREA)[:, 0]
        for mark in MARKS:
            assert np.mean(np.flatnonzero(rows[mark - 14 : mark + 14] < 128)) == pytest.approx(13.5, abs=4)
            assert rows[mark + 12] > 232


@pytest.mark.parametrize(
    ("paper", "card"),
    [((255, 245, 150), (30, 150, 80)), ((255, 200, 215), (28, 28, 30)), ((170, 205, 245), ORANGE)],
    ids=["yellow on green", "pink on black", "blue on orange"],
)
def test_tinted_paper_on_a_crowded_sheet_is_not_taken_for_the_card(paper, card, page, saved):
    assert_true_strips(read(saved, strips_on(card, page, paper)[60:-70, 40:-40]))


def test_a_card_photographed_aslant_on_a_table_from_two_distances(page, saved):
    near = photographed(strips_on(ORANGE, page), [(140, 90), (960, 110), (1050, 1380), (60, 1360)])
    sheet = strips_on(ORANGE, page[::-1])
    far = photographed(sheet, [(120, 160), (960, 200), (930, 1230), (150, 1290)])
    intake = read(saved, near, far)
    assert_true_strips(intake, 2 * STRIPS)
    for fragment in intake.fragments:  # its outline is still the photograph's, and maps onto its picture
        view = np.vstack([fragment.to_picture, [0, 0, 1]]) @ fragment.keystone
        corners = cv2.perspectiveTransform(fragment.outline[None], view)[0]
        assert np.r_[corners.min(0), corners.max(0)] == pytest.approx([0, 0, *fragment.size], abs=3)


@pytest.mark.parametrize("backdrop", ["wood", "cardboard", "grey"])
def test_strips_with_shadows_photographed_aslant_show_their_own_perspective(backdrop, page, saved):
    surface = {"wood": wood(), "cardboard": (185, 145, 100), "grey": (105, 105, 110)}[backdrop]
    sheet = strips_on(surface, page, shadow=0.45)
    assert_true_strips(read(saved, photographed(sheet, [(-5, -5), (1105, -5), (1160, 1500), (-50, 1500)])))


def test_a_picture_on_white_keeps_its_white_parts_and_loses_its_shadows(saved):
    poster = 0.8 * picture_page(np.random.default_rng(1), size=(700, 720), colour=True)
    poster[130:230, 200:260] = poster[330:400, 420:510] = 236
    sheet = np.full((*SIZE[::-1], 3), 235.0)
    for index in range(4):
        sheet[106 + 260 * index :][:180, 106:806] *= 0.72
    sheet = cv2.GaussianBlur(sheet, (0, 0), 3)
    for index in range(4):
        sheet[100 + 260 * index :][:180, 100:800] = poster[180 * index :][:180]
    intake = read(saved, sheet * np.linspace(1, 0.8, SIZE[0])[:, None])
    assert (intake.kinds, len(intake.fragments)) == (["strips"], 4)
    for fragment in intake.fragments:
        assert fragment.size == pytest.approx((180, 700), abs=6)  # grey sky is as dark as the shadow
        assert fragment.mask[8:-8, 8:-8].mean() > 0.999


def test_bold_print_at_the_edge_stays_on_black_card(saved):
    sheet = np.full((*SIZE[::-1], 3), 22.0)
    for index in range(4):
        strip = np.full((640, 160, 3), 240, np.uint8)
        for row, word in enumerate(["the", "mar", "ker"]):
            cv2.putText(strip, word, (-25 - 6 * index, 150 + 200 * row), 0, 4.5, (24, 24, 24), 16)
        sheet[250:890, 50 + 210 * index :][:, :160] = strip
    intake = read(saved, sheet)
    assert [fragment.mask.mean() > 0.975 for fragment in intake.fragments] == [True] * 4


@pytest.mark.parametrize("bare", [0, 260], ids=["inked to the end", "with bare ends"])
def test_strips_that_overhang_a_pale_card_onto_the_lid_and_are_tied_by_a_scratch(bare, page, saved):
    sheet = strips_on((252, 245, 170), page, (255, 255, 255))
    ends = sheet[len(sheet) - 100 - bare :]
    ends[np.ptp(ends, axis=2) < 20] = 255
    sheet[1085:], sheet[:30], sheet[:, :20], sheet[:, -15:] = 255, 255, 255, 255
    sheet[300:304, 24:200] = 255
    intake = read(saved, sheet)
    assert intake.kinds == ["strips"]
    assert [fragment.size[0] for fragment in intake.fragments] == [pytest.approx(WIDTH, abs=4)] * STRIPS


@pytest.mark.parametrize(
    ("case", "kind", "count"),
    [
        ("wild/poster-on-white", "strips", 5),
        ("wild/cut-on-wood", "torn", 33),
        ("wild/archive-note", "torn", 1),
        ("wild/photo-sheet", "torn", 10),
        ("faults/pink-on-black", "strips", 24),
    ],
)
def test_other_peoples_files(case, kind, count, shared):
    intake = read_scans([shared / "data" / case / "input"])
    assert (intake.kinds, len(intake.names) - len(intake.aside)) == ([kind], count)
