import cv2
import numpy as np
import pytest
from PIL import Image

from engine.simulate.pages import form_page, picture_page, text_page
from engine.upright import CLEAR_LINES, quarter_turn_evidence, text_skew, upright_evidence


@pytest.mark.parametrize("make", [text_page, form_page])
@pytest.mark.parametrize("seed", range(2))
def test_pages_and_their_strips_say_which_way_is_up(make, seed):
    page = make(np.random.default_rng(seed), size=(700, 900))
    assert [quarter_turn_evidence(np.rot90(page, turns)).argmax() for turns in range(4)] == [0, 1, 2, 3]
    assert sum(map(upright_evidence, np.array_split(page, 20, axis=1))) > 10


def test_large_writing_is_read_too():
    page = text_page(np.random.default_rng(0), size=(500, 500))
    assert upright_evidence(cv2.resize(page, None, fx=5, fy=5)) > 10


@pytest.mark.parametrize("name", ["scan-form", "scan-handwriting", "scan-memo", "scan-news"])
def test_scanned_pages_say_which_way_is_up(shared, name):
    assert upright_evidence(np.asarray(Image.open(shared / "data/grid" / name / "page.png"))) > 10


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
def test_blank_paper_says_nothing(shape):
    paper = np.full(shape, 255, np.uint8)
    assert (upright_evidence(paper), *text_skew(paper)) == (0, 0, 0)
