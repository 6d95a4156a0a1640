import cv2
import numpy as np
import pytest

from engine.intake.bevel import without_bevel
from engine.intake.piece import Piece
from engine.shreds import ink, ruling, wiggles
from engine.shreds.network import SIGNS, stroke_codes
from engine.shreds.norms import Norms
from engine.shreds.practice import cut_windows, wander
from engine.simulate.pages.handwriting import handwritten_page, on_ruled_paper


def columns(picture, width=24, length=220):
    return [picture[100 : 100 + length, x : x + width] for x in range(100, picture.shape[1] - width, width)]


@pytest.fixture(scope="module")
def writing():
    return handwritten_page(np.random.default_rng(0), size=(600, 400), pitch=44)


def test_the_network_finds_the_other_side_of_a_cut(writing):
    x, y = np.meshgrid(np.arange(80.0, 520, 22), np.arange(100.0, 280), indexing="ij")
    sides = cut_windows(1 - writing / np.float32(255), x, y, 0.2, np.random.default_rng(0))
    left, right = (stroke_codes(side, 0.2) for side in sides)
    scores = np.einsum("ayc,byc->ab", left * SIGNS, right[:, ::-1])
    assert np.mean(scores.argmax(1) == np.arange(len(x))) >= 0.85


def test_ruled_lines_give_their_pitch_and_are_not_ink(writing):
    inks = columns(1 - cv2.cvtColor(on_ruled_paper(writing, pitch=44), cv2.COLOR_RGB2GRAY) / np.float32(255))
    masks = [np.ones(each.shape, bool) for each in inks]
    pitch = ruling.pitch_of(inks, masks)
    lines = [ruling.lines_of(*each, pitch) for each in zip(inks, masks, strict=True)]
    assert pitch == pytest.approx(44, abs=0.5)
    assert np.median(np.concatenate([(each.y + 210) % 44 for each in lines])) == pytest.approx(0.5, abs=0.6)
    bare = columns(writing == 255)
    left = [
        ruling.without_lines(each, found)[paper] for each, found, paper in zip(inks, lines, bare, strict=True)
    ]
    assert np.mean(np.concatenate(left) > 0.1) < 0.4 * np.mean(np.array(inks)[np.array(bare)] > 0.1)


def test_unruled_writing_has_no_pitch(writing):
    inks = columns(1 - writing / np.float32(255))
    assert ruling.pitch_of(inks, [np.ones(each.shape, bool) for each in inks]) == 0


def wiggle_odds(one, other):
    products, energy = (one * other).sum(0), (one**2 + other**2).sum(0)
    agreements = wiggles.agreement(products, energy, np.array(len(one)))
    return wiggles.log_ratios(agreements, len(one) / wiggles.WAVELENGTHS[:-1] / 2, wiggles.FIRST_GUESS).sum()


def test_two_sides_of_a_tear_agree_far_more_than_strangers_with_a_step():
    rng = np.random.default_rng(0)
    tear, stranger, fraying = wander(rng, (3, 200), 3) + wander(rng, (3, 200), 12)
    step = 30.0 * (np.arange(200) > 90)
    octaves = wiggles.octaves_of([tear, 0.3 * fraying - tear, tear + step, stranger - step], Norms(), "side")
    assert wiggle_odds(*octaves[:2]) > 20
    assert wiggle_odds(*octaves[2:]) < 10


def test_smudged_edges_are_cleaned_but_a_pale_picture_is_kept():
    smudged = np.zeros((100, 30), np.float32)
    smudged[20:60, :2], smudged[80:83] = 0.3, 1
    mask = np.ones(smudged.shape, bool)
    (cleaned,) = ink.without_dirt([smudged], ink.dirt_of([smudged], [mask]))
    assert not cleaned[:70].any()
    assert cleaned[80:83] == pytest.approx(1)
    picture, bare = np.full_like(smudged, 0.3), np.zeros_like(smudged)
    assert ink.dirt_of([picture], [mask]) == pytest.approx(0, abs=1e-6)
    assert ink.dirt_of([picture] + [bare] * 19, [mask] * 20) == pytest.approx(0, abs=1e-6)


@pytest.mark.parametrize(("paper", "width"), [((240, 220, 60), 55), ((245, 245, 240), 60)])
def test_a_bevel_is_cut_from_tinted_paper_only(paper, width):
    pixels = np.full((200, 60, 3), paper, np.uint8)
    pixels[:, :5], pixels[100:108] = (250, 200, 210), 10
    piece = Piece.inside(np.array([[[0, 0]], [[59, 0]], [[59, 199]], [[0, 199]]], np.int32), pixels)
    widths = np.count_nonzero(without_bevel(piece).mask, axis=1)
    assert widths[50] == pytest.approx(width, abs=1)
    assert widths[104] == 60
