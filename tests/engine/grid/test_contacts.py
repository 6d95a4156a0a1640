"""The contact scorer agrees with the solver about the same pile."""

import numpy as np
import pytest

from engine.intake import read_scans
from engine.kinds import solver_for
from engine.model import Constraints, Pile, Settings, Side, join_at
from engine.simulate import Shredding, shred_pictures
from engine.simulate.pages import text_page
from engine.work import silent

PILES = {
    "grid": (Shredding(4, 8), "best"),
    "published": (Shredding(4, 8), "paper"),
    "published, in strips": (Shredding(1, 10), "paper"),
}


@pytest.fixture(scope="module", params=PILES)
def solution(request, tmp_path_factory):
    (shredding, method), folder = PILES[request.param], tmp_path_factory.mktemp("pile")
    shred_pictures([text_page(np.random.default_rng(0), size=(600, 720), type_size=24)], folder, shredding, 3)
    intake = read_scans([folder / "input"])
    pile, settings = Pile.of(intake.fragments), Settings(intake.kind, method)
    solver = solver_for(settings)
    evidence = solver.propose(intake.fragments, pile, settings, silent)
    layout = solver.assemble(pile, evidence, settings, Constraints(), np.arange(len(pile)), silent)
    joins = [join_at(layout.joins, row) for row in np.flatnonzero(layout.joins["confidence"] > 0.9)]
    return solver.scorer(pile, evidence, settings), joins + [join.swapped() for join in joins]


def contacts_of(scorer, joins, shift=(0, 0, 0)):
    a, b, _, poses = map(np.array, zip(*joins, strict=True))
    return scorer.contacts(a, b, poses + shift)


def test_a_join_of_the_layout_is_a_good_contact_from_either_piece(solution):
    scorer, joins = solution
    contacts = contacts_of(scorer, joins)
    assert contacts["side"].tolist() == [join.side for join in joins]
    assert (contacts["length"] > 50).all()
    assert not contacts["overlap"].any()
    assert np.median(contacts["log_odds"]) > 1
    np.testing.assert_allclose(*np.split(contacts["log_odds"], 2), atol=0.01)


def test_a_piece_that_is_moved_stops_fitting(solution):
    scorer, joins = solution
    joins = [join for join in joins if join.side is Side.RIGHT]
    assert (contacts_of(scorer, joins, (0, 50, 0))["log_odds"] < 0).all()
    assert contacts_of(scorer, joins, (-35, 0, 0))["overlap"].all()
    assert set(contacts_of(scorer, joins, (35, 0, 0))[["length", "log_odds", "overlap"]].tolist()) == {
        (0, 0, False)
    }


def test_partners_come_best_first_at_poses_that_score_the_same(solution):
    scorer, joins = solution
    found = []
    for join in joins:
        partners = scorer.partners(join.a, join.side, 100)
        assert (np.diff(partners["score"]) <= 0).all()
        contacts = scorer.contacts(partners["a"], partners["b"], partners["pose"])
        np.testing.assert_allclose(contacts["log_odds"], partners["score"], atol=0.01)
        found.append(join.b in partners["b"][:3])
        assert scorer.align(join.a, join.b, join.side)[0][:3] == join[:3]
    assert np.mean(found) > 0.8
