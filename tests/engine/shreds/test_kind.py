from dataclasses import replace

import numpy as np
import pytest
from engine.shreds.stored import model_of
from PIL import Image

import engine
from engine import shreds
from engine.evaluate import measure
from engine.model import Constraints, Side, join_at
from engine.model.poses import inverse
from engine.simulate import Shredding
from engine.work import silent
from tests.laws import overlaps


def test_pointed_shreds_either_way_up_make_an_upright_page(pointed):
    measures = measure(pointed.layout, pointed.truth)
    assert pointed.settings.kind == "staggered"
    assert measures["inked"] >= 0.95
    assert measures["precision"] >= 0.97
    assert overlaps(pointed.layout, pointed.pile) == []


def test_the_pile_shows_both_staggers_of_its_machine(pointed):
    staggers = model_of(pointed.evidence).machine.staggers
    at = [round(share * len(staggers)) for share in (0.4, 0.6, 0.1, 0.85)]
    assert staggers[at[:2]].min() > -1
    assert staggers[at[2:]].max() < -2


def test_a_contact_is_the_same_from_either_shred(pointed):
    joins, scorer = pointed.layout.joins, pointed.scorer
    there = scorer.contacts(joins["a"], joins["b"], joins["pose"])
    back = scorer.contacts(joins["b"], joins["a"], inverse(joins["pose"]))
    assert (there["length"] > 0).all()
    assert np.median(np.abs(there["log_odds"] - back["log_odds"])) < 0.2
    assert there["length"] == pytest.approx(back["length"], abs=0.5)


def test_shreds_far_apart_say_nothing_and_one_on_another_overlaps(pointed):
    found = pointed.scorer.contacts(np.array([0, 0]), np.array([1, 1]), np.array([[500, 0, 0], [0, 0, 0.0]]))
    assert found["overlap"].tolist() == [False, True]
    assert not found["length"].any()
    assert not found["log_odds"].any()


def test_the_best_join_leads_the_partners_and_the_ways_to_align(pointed):
    joins = pointed.layout.joins[pointed.layout.joins["side"] % 2 == 0]
    best = join_at(joins, joins["score"].argmax())
    assert best.b in pointed.scorer.partners(best.a, best.side, 3)["b"]
    ways = pointed.scorer.align(best.a, best.b, best.side)
    assert ways[0].same_as(best, pointed.pile)
    assert len({(round(way.pose.y), way.pose.turn) for way in ways}) == len(ways) > 5
    with pytest.raises(engine.InputError, match="join only"):
        pointed.scorer.align(best.a, best.b, Side.TEAR)


def test_a_rejected_join_is_not_made(pointed):
    best = join_at(pointed.layout.joins, pointed.layout.joins["score"].argmax())
    members, rules = np.arange(len(pointed.pile)), Constraints(rejected=(best,))
    layout = shreds.assemble(pointed.pile, pointed.evidence, pointed.settings, rules, members, silent)
    assert not any(join_at(layout.joins, row).same_as(best, pointed.pile) for row in range(len(layout.joins)))


def test_old_fragments_are_scored_and_accepted_joins_are_learned_from(pointed):
    """A case of format 1 has no `ends`."""
    old = [replace(fragment, ends=fragment.ends[:0]) for fragment in pointed.fragments]
    joins = pointed.layout.joins[pointed.layout.joins["side"] % 2 == 0]
    accepted = [join_at(joins, row) for row in range(len(joins))]
    evidences = (shreds.propose(old, pointed.pile, pointed.settings, silent, each) for each in ((), accepted))
    scorers = (shreds.scorer(pointed.pile, evidence, pointed.settings) for evidence in evidences)
    before, after = (each.contacts(joins["a"], joins["b"], joins["pose"])["log_odds"] for each in scorers)
    assert np.median(before) > 4
    assert np.abs(after - before).mean() > 0.05
    assert np.median(after) > 4


def test_two_sided_shreds_make_both_pages(solve, page):
    machine = Shredding(crosscut=(20, 95), pattern="free", damage=0.5, turn=True, duplex=True)
    solved = solve([page(1), page(2)], machine)
    assert measure(solved.layout, solved.truth)["inked"] >= 0.85  # one face alone would give half


def test_a_digital_stagger_is_solved(solve, page):
    solved = solve([page(3)], Shredding(4, 12, stagger=0.3))
    assert measure(solved.layout, solved.truth)["inked"] >= 0.95


def test_the_published_method_refuses_shreds(pointed):
    with pytest.raises(engine.InputError, match="not staggered shreds"):
        shreds.propose(pointed.fragments, pointed.pile, replace(pointed.settings, method="paper"), silent)


@pytest.mark.parametrize(("count", "shape"), [(1, (60, 20)), (5, (1, 1)), (2, (40, 3)), (3, (2, 50))])
@pytest.mark.parametrize("masked", [False, True])
def test_a_tiny_pile_is_solved_or_refused_in_words(tmp_path, count, shape, masked):
    rng = np.random.default_rng(0)
    for number in range(count):
        pixels = rng.integers(0, 200, shape, np.uint8)
        if masked:
            pixels = np.pad(np.dstack([pixels, np.full(shape, 255, np.uint8)]), ((2, 2), (2, 2), (0, 0)))
        Image.fromarray(pixels).save(tmp_path / f"{number}.png")
    try:
        with engine.solve(tmp_path, tmp_path / "case", kind="staggered") as case:
            assert len(case.layout.pages) == count
            assert np.isfinite(case.layout.poses).all()
            assert np.isfinite(case.layout.joins["confidence"]).all()
    except engine.InputError as error:
        assert "\n" not in str(error)
