import numpy as np
import pytest
from PIL import Image

import samples
from engine.simulate.pages import form_page, illustrated_page, mixed_page, picture_page, text_page


@pytest.mark.parametrize("draw", [text_page, form_page, illustrated_page, picture_page])
def test_a_page_depends_on_its_seed_alone(draw):
    first, again, other = (draw(np.random.default_rng(seed), size=(500, 700)) for seed in (1, 1, 2))
    assert (first.shape, first.dtype) == ((700, 500), np.uint8)
    assert np.array_equal(first, again)
    assert not np.array_equal(first, other)
    assert all(quarter.std() > 10 for quarter in np.split(first, 4))


def test_the_pages_of_a_pile_share_no_inked_piece():
    pages = [mixed_page(number, size=(720, 900)) for number in range(10)]
    pieces = [p for page in pages for band in np.split(page, 5) for p in np.split(band, 10, axis=1)]
    inked = [piece.tobytes() for piece in pieces if piece.min() < 128]
    assert len(set(inked)) == len(inked) > 450


@pytest.mark.parametrize("name", samples.PAGES)
def test_every_piece_of_a_sample_is_inked_and_unlike_the_rest(name):
    page = np.asarray(Image.open(samples.PAGES[name]))
    pieces = [p for band in np.split(page, samples.ROWS) for p in np.split(band, samples.COLUMNS, axis=1)]
    assert len({piece.tobytes() for piece in pieces if piece.min() < 128}) == samples.ROWS * samples.COLUMNS
