import cv2
import numpy as np
import pytest

from engine.grid import elm
from engine.grid.merges import log_sum_of_others
from engine.grid.network import read_edges
from engine.grid.scoring import STROKES
from engine.model import Side


def test_the_elm_learns_from_the_insides_of_pieces_which_edges_meet():
    rng = np.random.default_rng(0)
    clouds = cv2.GaussianBlur(rng.normal(128, 300, (60, 41 * 20)), (0, 0), 2).clip(0, 255).astype(np.uint8)
    pieces = clouds.reshape(60, 41, 20, 1).swapaxes(0, 1)
    ratios = elm.log_ratios(pieces[:, :, ::-1], pieces, STROKES, rng)
    assert ratios[:-1].argmax(1).tolist() == list(range(1, 41))
    assert np.median(ratios) < 0 < np.median(ratios.diagonal(1))


def test_the_network_tells_rules_apart_by_a_fraction_of_a_pixel():
    rules = np.full((4, 80, 70), 255, np.uint8)
    rules[:, 40:43] = 0
    rules[:, 39], rules[:, 43] = (
        np.array(fringe)[:, None] for fringe in ([255, 191, 127, 63], [0, 63, 127, 191])
    )
    first, second = (read_edges(list(rules), side, 80, worn=False) for side in (Side.RIGHT, Side.LEFT))
    scores = first.against(second)
    assert scores.argmax(1).tolist() == [0, 1, 2, 3]
    assert scores[0, 0] > max(scores[0, 2] + 2, 0)


def test_a_leader_far_ahead_does_not_hide_its_rivals():
    others = log_sum_of_others(np.array([0, 0, 0, 1]), np.array([100.0, 1, 1, 5]))
    assert others[:3] == pytest.approx([1 + np.log(2), 100, 100])
    assert others[3] < -100
