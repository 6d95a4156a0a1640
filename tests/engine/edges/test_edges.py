import numpy as np
import pytest

from engine.edges.chops import Chopper, shape_of_end
from engine.edges.unroll import BAND, FEATURES, Surface, edge_of, rim_of
from engine.model import Side
from engine.nets.runtime import run


def ragged_surface():
    rng = np.random.default_rng(0)
    x, rims = np.arange(60), np.array([[6], [53]]) + rng.normal(0, 0.15, (2, 200)).cumsum(1)
    cover = np.minimum(x + 1 - rims[0, :, None], rims[1, :, None] - x).clip(0, 1).astype(np.float32)
    return Surface(rng.random(cover.shape, np.float32), cover, np.zeros(200, np.float32)), rims


def test_a_rim_is_found_to_a_fraction_of_a_pixel():
    surface, rims = ragged_surface()
    assert rim_of(surface.cover) == pytest.approx(rims[1], abs=0.01)


@pytest.mark.parametrize("side", [Side.RIGHT, Side.BELOW, Side.LEFT, Side.ABOVE])
def test_turning_an_edge_is_the_same_as_turning_its_shred(side):
    surface, _ = ragged_surface()
    turned = Surface(surface.ink[::-1, ::-1].copy(), surface.cover[::-1, ::-1].copy(), surface.bend)
    own, other = edge_of(turned, side), edge_of(surface, Side((side + 2) % 4)).turned(60 if side % 2 else 200)
    assert own.start == other.start
    assert own.features[:, BAND:] == pytest.approx(other.features[:, BAND:], abs=1e-3)
    assert own.features[:, :BAND] == pytest.approx(other.features[:, :BAND], abs=0.06)


def test_a_code_does_not_depend_on_the_edges_that_share_its_run():
    features = edge_of(ragged_surface()[0], Side.RIGHT).features
    padded = np.zeros((2, 320, FEATURES), np.float32)
    padded[0, :200], padded[1] = features, 1
    assert run("encoder", padded)[0, :100] == pytest.approx(run("encoder", features[None])[0], abs=1e-3)


def test_points_show_the_way_up_and_a_straight_end_is_a_border():
    rng, point = np.random.default_rng(0), 14 * (1 - np.abs(np.linspace(-1, 1, 46)))
    ends = np.array(
        [[shape_of_end(way * point + rng.normal(0, 1, 46)) for way in (1, -1)] for _ in range(30)]
    )
    ends[10:20] = ends[10:20, ::-1]
    ends[29, 1] = shape_of_end(np.zeros(46))
    chopper = Chopper.fitted(ends)
    assert (chopper.as_fed(ends) > 0).tolist() == [True] * 10 + [False] * 10 + [True] * 10
    assert np.argwhere(chopper.flat(ends)).tolist() == [[29, 1]]
