import cv2
import numpy as np
import pytest
from PIL import Image

from engine.intake import read_scans
from engine.intake.warp import unbending

BENT = {"rows": 1, "columns": 16, "damage": 0.5, "bend": 8}


def lean_of_edges(mask):
    """How far the left and right edges stray from vertical, in pixels, away from the ends."""
    inner = mask[10:-10]
    return max(np.ptp(inner.argmax(1)), np.ptp(inner[:, ::-1].argmax(1)))


@pytest.mark.parametrize("degrees", [0, 25, 90])
def test_bent_strips_stand_on_end_with_straight_edges(degrees, shredded, saved):
    images = {path.name: Image.open(path) for path in sorted(shredded(**BENT).iterdir())[:6]}
    assert max(lean_of_edges(np.asarray(image)[..., 1] > 0) for image in images.values()) > 10
    intake = read_scans([saved({name: image.rotate(degrees, expand=True) for name, image in images.items()})])
    for fragment in intake.fragments:
        assert lean_of_edges(fragment.mask) <= 4
        assert fragment.size == (pytest.approx(45, abs=3), pytest.approx(1020, abs=4))
        assert (fragment.picture[~fragment.mask] == 255).all()


def test_the_map_and_the_bend_say_where_each_pixel_came_from(shredded):
    fragment = read_scans([shredded(**BENT)]).fragments[0]
    source = np.asarray(Image.open(fragment.path))[..., 0]
    again = cv2.remap(
        source, *unbending(fragment.to_picture, fragment.bend, fragment.size[0]), cv2.INTER_CUBIC
    )
    inner = cv2.erode(fragment.mask.view(np.uint8), np.ones((7, 7)), borderValue=0) > 0
    assert np.abs(again.astype(int) - fragment.picture)[inner].mean() < 0.5


def test_what_lies_under_transparency_never_shows(saved):
    strip = np.zeros((3400, 101, 2), np.uint8)
    strip[:, 5:96] = 255
    (fragment,) = read_scans([saved({"s.png": Image.fromarray(strip).rotate(1, expand=True)})]).fragments
    assert fragment.size[1] == pytest.approx(1700, abs=2)
    assert fragment.picture.min() >= 250
    assert fragment.blank


def test_clean_strips_lying_sideways_are_turned_without_resampling(page, saved):
    strips = {f"{x}.png": page[:, x : x + 60] for x in range(0, 300, 60)}
    intake = read_scans([saved({name: np.rot90(strip).copy() for name, strip in strips.items()})])
    assert intake.kind == "strips"
    for fragment in intake.fragments:
        strip = strips[f"{fragment.name}.png"]
        assert any(np.array_equal(fragment.picture, way) for way in (strip, strip[::-1, ::-1]))


def test_a_stub_wider_than_long_keeps_the_strips_direction(shredded):
    intake = read_scans([shredded(rows=5, columns=16, stagger=0.12, damage=0.5)])
    assert min(fragment.size[1] for fragment in intake.fragments) < 30
    assert all(41 <= fragment.size[0] <= 46 for fragment in intake.fragments)


def test_torn_pieces_keep_their_exact_edge(shredded):
    for fragment in read_scans([shredded(tear=8)]).fragments:
        image = Image.open(fragment.path)
        alpha = np.asarray(image.crop(image.getbbox()))[..., 3] > 127
        assert np.array_equal(fragment.mask, alpha)
        assert not fragment.blank
