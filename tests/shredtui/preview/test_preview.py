import math

import numpy as np
import pytest

from engine.model import Fragment, Pile, Pose
from shredtui.preview.camera import Camera
from shredtui.preview.cells import to_cells
from shredtui.preview.compose import compose
from shredtui.preview.look import Look
from shredtui.preview.marks import stamp_seam
from shredtui.preview.palette import RGB, colour_codes
from shredtui.preview.pictures import Pictures
from shredtui.preview.scene import Placed, Scene
from shredtui.preview.seam import find_seam, ink_along, inkiest, next_stretch, trace_outline
from shredtui.preview.tone import stretch
from shredtui.preview.writing import find_ink, measure_writing, reading_scale
from shredtui.terminal.capabilities import GLYPHS

BESIDE = Pose(40, 0)


def piece(picture, mask=None):
    mask = np.ones(picture.shape[:2], bool) if mask is None else mask
    return Fragment("", "", "", 0, np.zeros((4, 2)), picture, mask, np.eye(3)[:2])


def paper(height=40, width=40):
    return np.full((height, width), 255, np.uint8)


def drawn(fragments, poses, camera, dots=(1, 2)):
    return compose(
        Scene(Placed.of(dict(enumerate(poses)))),
        camera,
        Pile.of(fragments),
        Pictures(fragments.__getitem__),
        dots,
    )


def seam_of(a, b, pose=BESIDE):
    return find_seam(trace_outline(a.polygon()), b, pose)


def test_a_fragment_is_drawn_where_its_pose_puts_it():
    picture = paper(20, 40)
    picture[:10, :10] = 0
    dots = drawn([piece(picture)], [Pose(100, 50, math.pi / 2)], Camera(np.array([100, 50]), 1, (40, 20)))
    rows, columns = np.nonzero(dots[..., 0] > 0.5)
    assert (rows.min(), rows.max(), columns.min(), columns.max()) == (0, 9, 20, 29)
    assert (dots[..., 3] > 0.5).sum() == 20 * 40


@pytest.mark.parametrize("scale", [0.7, 1.9, 9])
def test_edges_that_meet_leave_no_line(scale):
    dots = drawn([piece(paper())] * 2, [Pose(), BESIDE], Camera(np.array([20.3, 0]), scale, (5, 1)))
    assert dots[..., 3].min() > 0.97


@pytest.mark.parametrize(("glyphs", "character"), list(zip(GLYPHS, ["▀", "▀", "⠛", '"'], strict=True)))
def test_every_glyph_set_puts_ink_in_the_right_half_of_a_cell(glyphs, character):
    picture, look = paper(), Look(glyphs, "none")
    picture[:20] = 0
    dots = drawn([piece(picture)], [Pose()], Camera(np.zeros(2), 8, (1, 1)), look.glyph_set.dots)
    assert to_cells(dots, look, 8).characters.tolist() == [[character]]


@pytest.mark.parametrize("colours", ["256", "none"])
def test_the_seam_marker_covers_no_ink_and_a_hole_is_not_blank_paper(colours):
    picture = paper()
    picture[:12] = 0
    pair, camera = [piece(picture)] * 2, Camera(np.array([20, 0]), 1, (101, 20))
    dots = drawn(pair, [Pose(), BESIDE], camera)
    plain, marked = (to_cells(dots, Look(colours=colours), 1) for _ in range(2))
    stamp_seam(marked, seam_of(*pair), camera, coloured=colours != "none")
    changed = plain.characters != marked.characters
    assert changed.sum() > 5 and not (changed & plain.inked).any()
    assert set(np.nonzero(changed)[1]) == {50}
    assert "/" in plain.characters[:, :9] and "/" not in plain.characters[:, 11:90]


def test_a_seam_is_only_the_stretch_that_two_pieces_share():
    tall = piece(paper(200))
    points = seam_of(tall, tall, Pose(40, 120)).points
    assert (
        set(points[:, 0].round(3)) == {20} and 20 < points[:, 1].min() < 30 and 90 < points[:, 1].max() < 100
    )


def test_the_view_opens_on_most_ink_and_moves_on_past_blank_paper():
    picture = paper(1000)
    picture[700:730, 30:], picture[100:115, 30:] = 0, 0
    pair = piece(picture), piece(paper(1000))
    seam = seam_of(*pair)
    ink = ink_along(seam, *(find_ink(p.grey) for p in pair), BESIDE)
    first = inkiest(ink, 60)
    assert seam.points[first, 1] + 500 == pytest.approx(715, abs=4)
    assert seam.points[next_stretch(ink, 60, first, -seam.forwards), 1] + 500 == pytest.approx(107, abs=12)


@pytest.mark.parametrize("noise", [0, 25])
def test_the_scale_follows_the_size_of_the_writing(noise):
    letter = np.pad(np.pad(paper(8, 4), 3), 5, constant_values=255)
    scales = []
    for size in (1, 2):
        text = np.tile(letter, (3, 4)).repeat(size, 0).repeat(size, 1)
        noisy = np.clip(np.random.default_rng(0).normal(text, noise), 0, 255).astype(np.uint8)
        scales.append(reading_scale([measure_writing(find_ink(noisy))]))
    assert scales == [2, 4]


def test_strong_contrast_brings_out_pencil_and_off_changes_nothing():
    dots = np.zeros((20, 20, 4), np.float32)
    dots[..., 3], dots[5:10, :, :3] = 1, 0.12
    assert stretch(dots, "strong", 2)[7].min() > 0.6 > stretch(dots, "normal", 2)[7].max()
    assert (stretch(dots, "off", 2) == dots[..., :3]).all()


def test_red_ink_stays_red_where_the_terminal_can_show_it():
    red = np.array([[1.0, 0.0, 0.0]])
    assert [colour_codes(red, colours)[0] for colours in ("true", "256", "16")] == [RGB + 0xFF0000, 196, 8]


def test_noise_on_blank_paper_is_not_taken_for_ink():
    noisy = np.clip(np.random.default_rng(0).normal(paper(180, 72), 57), 0, 255).astype(np.uint8)
    assert find_ink(noisy).mean() < 0.001


def test_braille_keeps_a_pale_stroke_unbroken_and_a_red_one_red():
    dots = np.zeros((16, 16, 4), np.float32)
    dots[..., 3], dots[:, 4, :3], dots[:, 12, 1:3] = 1, 0.3, 0.4
    cells = to_cells(dots, Look("braille", "true", contrast="off"), 4.0)
    assert [set(cells.characters[:, column]) for column in (2, 4, 6)] == [{"⡇"}, {" "}, {"⡇"}]
    assert set(cells.foreground[:, 6].tolist()) == {RGB + 0xFF0000}
