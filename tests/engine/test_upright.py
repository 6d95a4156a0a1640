import numpy as np
import pytest

from engine.simulate.pages import form_page, text_page
from engine.upright import upright_evidence


@pytest.mark.parametrize("make", [text_page, form_page])
@pytest.mark.parametrize("seed", range(3))
def test_pages_and_their_strips_say_which_way_is_up(make, seed):
    page = make(np.random.default_rng(seed), size=(700, 900))
    assert upright_evidence(page) > 10
    assert upright_evidence(page[::-1, ::-1]) < -10
    assert sum(map(upright_evidence, np.array_split(page, 20, axis=1))) > 10


@pytest.mark.parametrize("shape", [(1, 1), (300, 40)])
def test_blank_paper_says_nothing(shape):
    assert upright_evidence(np.full(shape, 255, np.uint8)) == 0
