import cv2
import numpy as np
import pytest
from PIL import Image

from engine.edges.way_up import quarter_turn_evidence
from engine.simulate.pages import form_page, text_page


def upright_evidence(grey):
    evidence = quarter_turn_evidence(grey)
    return evidence[0] - evidence[2]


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


@pytest.mark.parametrize("shape", [(1, 1), (300, 40)])
def test_blank_paper_says_nothing(shape):
    assert not quarter_turn_evidence(np.full(shape, 255, np.uint8)).any()
