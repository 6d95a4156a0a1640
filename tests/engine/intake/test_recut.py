import cv2
import numpy as np
import pytest

from engine.errors import InputError
from engine.intake import read_scans
from engine.intake.recut import merge_pieces, split_piece
from engine.kinds import KINDS

SHREDS = KINDS["staggered"]
CARD, PAPER = (240, 190, 60), (225, 225, 225)


@pytest.fixture
def sheet(saved):
    """At twice the working scale: six shreds, two that overlap, and one that card-coloured print divides."""
    pixels = np.full((1300, 1200, 3), CARD, np.uint8)
    for index in range(6):
        pixels[60:540, 80 + 150 * index :][:, :80] = PAPER
    pixels[700:1180, 100:216], pixels[700:1180, 600:680] = PAPER, PAPER
    pixels[900:920, 600:680], pixels[800:830, 110:150] = CARD, 20
    intake = read_scans([saved({"s.png": pixels}, compress_level=1)], kind="staggered")

    def at(x, y):
        return next(f for f in intake.fragments if cv2.pointPolygonTest(f.outline, (x, y), False) > 0)

    return intake.sources[0], at


def test_a_piece_is_split_along_a_line_at_its_own_scale_and_tones(sheet):
    source, at = sheet
    clump = at(150, 900)
    inked, bare = split_piece(source, clump, SHREDS, {f"{clump.name}.1"}, ((180, 0), (180, 10)))
    assert (inked.name, bare.name) == (f"{clump.name}.1~2", f"{clump.name}.2")
    assert (inked.size, bare.size, inked.blank, bare.blank) == ((40, 240), (18, 240), False, True)
    assert (inked.picture.ndim, len(inked.rim), inked.warning) == (clump.picture.ndim, 240, "")
    assert np.median(inked.picture) == np.median(clump.picture)


def test_a_split_that_cannot_be_made_says_why(sheet):
    source, at = sheet
    with pytest.raises(InputError, match="does not cross"):
        split_piece(source, at(150, 900), SHREDS, (), ((400, 0), (400, 10)))
    with pytest.raises(InputError, match="draw a line"):
        split_piece(source, at(100, 100), SHREDS, ())


def test_two_parts_are_merged_with_what_lies_between(sheet):
    source, at = sheet
    top, bottom = at(640, 800), at(640, 1000)
    whole = merge_pieces(source, top, bottom, SHREDS, ())
    assert (whole.name, whole.size) == (f"{top.name}+{bottom.name}", (40, 240))
    assert whole.mask.mean() > 0.99
    parts = split_piece(source, whole, SHREDS, (), ((0, 800), (10, 800)))
    assert [part.size for part in parts] == [(40, 50), (40, 190)]
    with pytest.raises(InputError, match="too far apart"):
        merge_pieces(source, top, at(100, 100), SHREDS, ())


def test_torn_pieces_that_lie_along_each_other_are_parted_between_the_notches(saved):
    pixels = np.full((700, 900, 3), CARD, np.uint8)
    pixels[200:400, 100:270], pixels[270:470, 270:440] = PAPER, PAPER
    intake = read_scans([saved({"s.png": pixels})], kind="torn")
    parts = split_piece(intake.sources[0], intake.fragments[0], KINDS["torn"], ())
    assert [part.mask.sum() for part in parts] == [pytest.approx(170 * 200, rel=0.03)] * 2
