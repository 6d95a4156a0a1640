import numpy as np
import pytest

from engine.evaluate.ranking import average_precision, connected_pairs, min_overlaps, rank
from engine.torn.outlines import Outlines
from training.piles import torn_pile


@pytest.fixture(scope="module")
def torn():
    fragments, truth, _ = torn_pile([np.full((600, 500), 255, np.uint8)] * 2, 5, np.random.default_rng(0))
    outlines = Outlines.of(fragments)
    return outlines, truth, connected_pairs(outlines, truth)


def test_average_precision_counts_what_was_never_found():
    right = np.array([True, False, True])
    assert average_precision(right, 2) == pytest.approx((1 + 2 / 3) / 2)
    assert average_precision(right, 4) == pytest.approx((1 + 2 / 3) / 4)


def test_the_truth_is_perfect(torn):
    outlines, truth, connected = torn
    assert (min_overlaps(outlines, connected, truth) == 1).all()
    assert rank(outlines, connected, connected, truth) == (1, 1, 1)


def test_a_misaligned_pair_at_the_head_costs_precision(torn):
    outlines, truth, connected = torn
    seams = connected.copy()
    seams["motion"][0, 0] *= -1
    assert min_overlaps(outlines, seams, truth)[0] < 0.5
    assert all(0.5 < precision < 0.9 for precision in rank(outlines, seams, seams, truth))
