import numpy as np

from engine.case import Case
from engine.model import Side
from engine.model.tables import NO_JOINS
from engine.shreds import scorer


def test_a_neighbour_is_found_from_one_spot_without_any_stored_candidate(pile):
    with Case.open(pile("staggered") / "solved.case", read_only=True) as case:
        judge = scorer(case.pile, case.evidence, case.settings)
        joins = case.layout.joins
    judge.candidates = NO_JOINS
    joins = joins[np.isin(joins["side"], [Side.LEFT, Side.RIGHT])]
    found = 0
    for row in joins[np.argsort(-joins["score"])[:10]]:
        near = row["pose"][:2] / 2
        best = judge.partners_at(int(row["a"]), Side(row["side"]), near, 32)[:3]
        found += ((best["b"] == row["b"]) & (np.abs(best["pose"][:, 1] - row["pose"][1]) < 4)).any()
    assert found >= 8
