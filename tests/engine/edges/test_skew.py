import cv2
import numpy as np
import pytest

from engine.edges.skew import CLEAR_LINES, text_skew
from engine.simulate.pages import picture_page, text_page


@pytest.mark.parametrize("degrees", [-6.3, -0.6, 0, 4])
def test_skew_is_measured_to_a_tenth_of_a_degree(degrees):
    page = text_page(np.random.default_rng(0), size=(700, 900))
    turn = cv2.getRotationMatrix2D((350, 450), -degrees, 1)
    skew = text_skew(cv2.warpAffine(page, turn, (700, 900), borderValue=255))
    assert np.degrees(skew.angle) == pytest.approx(degrees, abs=0.11)
    assert skew.clarity > CLEAR_LINES


def test_a_picture_has_no_lines_to_level():
    assert text_skew(picture_page(np.random.default_rng(0))).clarity < CLEAR_LINES


@pytest.mark.parametrize("shape", [(1, 1), (300, 40)])
def test_blank_paper_has_no_lines(shape):
    assert text_skew(np.full(shape, 255, np.uint8)) == (0, 0)
