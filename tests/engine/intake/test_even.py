import numpy as np
import pytest
from PIL import Image

from engine.intake import read_scans
from engine.intake.blank import is_blank, noise_of
from engine.simulate.pages import picture_page
from engine.simulate.wear import noisy


def blank(grey):
    mask = np.ones(grey.shape, bool)
    return is_blank(grey, mask, noise=noise_of([(grey, mask)]))


def test_a_dim_tinted_sheet_is_brought_to_its_fellow(shredded, saved):
    first, second = sorted(shredded(rows=1, columns=24, backdrop="orange").iterdir())
    dim = (45 + np.asarray(Image.open(second)) * [0.62, 0.6, 0.55]).astype(np.uint8)
    fragments = read_scans([first, saved({"dim.png": dim})]).fragments
    levels = [
        np.percentile(np.concatenate([f.picture[f.mask] for f in fragments if f.name[0] == sheet]), [2, 60])
        for sheet in "sd"
    ]
    assert np.abs(levels[0] - levels[1]).max() < 10
    assert levels[1][1] >= 250
    assert {fragment.picture.ndim for fragment in fragments} == {2}


def test_noise_and_pictures_pass_unchanged(tiles, saved):
    rng = np.random.default_rng(0)
    picture = picture_page(rng, size=(432, 170), colour=True)
    for files in (
        {name: noisy(tile, rng, variance=0.1) for name, tile in tiles.items()},
        dict(zip(tiles, np.split(picture, 6, axis=1), strict=True)),
    ):
        for fragment in read_scans([saved(files)]).fragments:
            assert np.array_equal(fragment.picture, files[f"{fragment.name}.png"])


@pytest.mark.parametrize("variance", [0, 0.001, 0.01, 0.1])
def test_noise_is_not_ink_and_does_not_hide_one_stroke(variance):
    rng = np.random.default_rng(0)
    paper = np.full((180, 72), 255, np.uint8)
    paper[20, 30] = paper[90:92, 10:12] = 0
    stroke = paper.copy()
    stroke[60:80, :3] = 0
    assert sum(blank(noisy(paper, rng, variance=variance)) for _ in range(20)) >= 18
    assert not any(blank(noisy(stroke, rng, variance=variance)) for _ in range(20))
    assert not blank(noisy(np.full_like(paper, 150), rng, variance=variance))


def test_pencil_is_ink():
    paper = np.full((180, 72), 252, np.uint8)
    paper[50:54], paper[90:94] = 185, 185
    assert not blank(paper)


@pytest.mark.parametrize("name", ["grid/scan-news", "grid/scan-handwriting", "staggered/page-09"])
def test_blank_agrees_with_real_scans(name, shared, truth):
    folder = shared / "data" / name / "input"
    known = {piece["sha256"]: bool(piece.get("blank")) for piece in truth(folder)}
    fragments = read_scans([folder]).fragments
    assert not any(fragment.blank and not known[fragment.sha256] for fragment in fragments)
    assert sum(fragment.blank != known[fragment.sha256] for fragment in fragments) <= 3


@pytest.mark.parametrize("pen", [False, True])
def test_a_scanners_fringes_are_not_colour_but_a_fine_pen_is(tiles, saved, pen):
    def scanned(tile):
        picture = np.dstack([tile] * 3)
        picture[10:20] = 255
        picture[13:16, 10:60] = [
            [(255, 220, 185)],
            [(0, 0, 0)],
            [(185, 220, 255)],
        ]  # a stroke, and its fringes
        if pen:
            picture[40:42, 10:40] = 60, 60, 160
        return picture

    fragments = read_scans([saved({name: scanned(tile) for name, tile in tiles.items()})]).fragments
    assert {fragment.picture.ndim for fragment in fragments} == {3 if pen else 2}
