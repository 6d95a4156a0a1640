import cv2
import numpy as np
import pytest

from engine.errors import InputError
from engine.simulate.tear import Tearing, tear_page

BLACK_WITH_MARGIN = np.pad(np.zeros((400, 300), np.uint8), 30, constant_values=255)


def restored(page, **tearing):
    """(pieces, h, w, 4): each piece back in its place."""
    torn = tear_page(page, 7, np.random.default_rng(0), tearing=Tearing(**tearing))
    size = page.shape[::-1]
    return np.array([cv2.warpAffine(*piece, size, flags=cv2.INTER_NEAREST) for piece in torn.pieces])


def test_clean_tears_cover_the_page_once():
    cover = (restored(BLACK_WITH_MARGIN, fray=0, bevel=0)[..., 3] > 0).sum(0)
    assert (cover == 1).mean() > 0.99


def test_fibres_are_lost_and_bevels_are_bare():
    frayed = restored(BLACK_WITH_MARGIN, fray=2, bevel=0)[:, 35:-35, 35:-35]
    assert 0.01 < (frayed[..., 3].max(0) == 0).mean() < 0.1
    assert not ((frayed[..., 0] > 200) & (frayed[..., 3] > 0)).any()
    bevelled = restored(BLACK_WITH_MARGIN, fray=0, bevel=5, overhang=0.5)[:, 35:-35, 35:-35]
    assert 0.01 < (bevelled[..., 0].max(0) > 200).mean() < 0.1
    assert ((bevelled[..., 3] > 0).sum(0) > 1).mean() > 0.005


def test_pairs_name_a_shared_point_and_the_turn():
    torn = tear_page(BLACK_WITH_MARGIN, 7, np.random.default_rng(0))
    assert len(torn.pairs) >= 6
    for pair in torn.pairs:
        a, b = torn.pieces[pair.a].matrix, torn.pieces[pair.b].matrix
        assert a @ (*pair.point_a, 1) == pytest.approx(b @ (*pair.point_b, 1))
        assert complex(*b[:, 0]) / complex(*a[:, 0]) == pytest.approx(np.exp(1j * np.radians(pair.turn)))


def test_the_seed_decides_everything():
    assert np.array_equal(restored(BLACK_WITH_MARGIN), restored(BLACK_WITH_MARGIN))


@pytest.mark.parametrize("pieces", [1, 5000])
def test_an_impossible_count_is_refused(pieces):
    with pytest.raises(InputError, match="tears into 2 to 66 pieces"):
        tear_page(BLACK_WITH_MARGIN, pieces, np.random.default_rng(0))
