import numpy as np

from engine.case import Case
from engine.grid.sketches import gauge, shortlist, sketch
from engine.model import Settings
from engine.model.tables import keys_of
from engine.work import silent


def test_the_shortlist_holds_the_inked_joins_at_their_poses(pile):
    with Case.open(pile("grid") / "solved.case", read_only=True) as case:
        fragments, made = list(case.fragments()), case.layout.joins
    made, count = made[made["side"] % 2 == 0], len(fragments)
    gauged = gauge(fragments, Settings("grid"))
    everyone, all_sides = np.ones(count, bool), np.ones((count, 4), bool)
    listed = shortlist(sketch(fragments, gauged), gauged, np.zeros((count, 1)), all_sides, everyone, silent)
    likely = listed[listed["confidence"] > 0.5]
    assert np.isin(keys_of(made), keys_of(likely)).mean() >= 0.9
    _, ours, theirs = np.intersect1d(keys_of(made), keys_of(likely), return_indices=True)
    assert np.allclose(made["pose"][ours], likely["pose"][theirs])
