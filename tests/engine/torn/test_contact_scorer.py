"""What the editor and the gallery ask of torn paper."""

import numpy as np
import pytest

from engine.model import Side

pytestmark = pytest.mark.parametrize("method", ["best", "paper"])


def test_true_joins_touch_and_a_piece_on_another_overlaps(solved, method):
    case = solved(method)
    scorer, joins = case.solver.scorer(case.pile, case.evidence, case.settings), solved("best").layout.joins
    true = scorer.contacts(joins["a"], joins["b"], joins["pose"])
    assert (true["length"] > 0).all()
    assert not true["overlap"].any()
    assert np.median(true["log_odds"]) + scorer.prior > 3
    on_top, far = scorer.contacts(np.array([0, 0]), np.array([1, 1]), np.array([[0, 0, 0], [5000, 0, 0]]))
    assert on_top["overlap"]
    assert far.tolist() == (Side.TEAR, 0, 0, False)
    assert len(scorer.contacts(joins["a"][:0], joins["b"][:0], joins["pose"][:0])) == 0


def test_partners_start_with_true_neighbours(solved, method):
    case = solved(method)
    partners = case.solver.scorer(case.pile, case.evidence, case.settings).partners(5, Side.TEAR, 9)
    assert partners["a"].tolist() == [5] * 9
    assert case.right(partners[:2]).all()
    assert (np.diff(partners["score"]) <= 0).all()
