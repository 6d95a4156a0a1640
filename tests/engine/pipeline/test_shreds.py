import shutil
from dataclasses import replace

import numpy as np
import pytest
from PIL import Image

import engine
from engine.evaluate import measure, read_truth
from engine.matching.machine import Machine
from engine.model import UNPLACED, Constraints, Side, join_at
from engine.model.poses import between, inverse
from engine.model.solver import Surroundings
from engine.model.tables import swapped
from engine.pipeline import solver
from engine.pipeline.loop import advanced, begun
from engine.pipeline.rulings import Rulings
from engine.pipeline.stored import scorer_of
from engine.pipeline.verdict import layout_of
from engine.simulate import Shredding
from engine.work import silent
from tests.laws import overlaps


def test_pointed_shreds_either_way_up_make_an_upright_page(pointed):
    measures = measure(pointed.layout, pointed.truth)
    assert pointed.settings.kind == "staggered"
    assert measures["inked"] >= 0.95
    assert measures["precision"] >= 0.97
    assert overlaps(pointed.layout, pointed.pile) == []


def test_no_page_is_wholly_blank(solve, page):
    sparse = np.pad(page(5)[:200], ((0, 900), (0, 0)), constant_values=255)
    solved = solve([sparse], Shredding(crosscut=(14, 60), stagger=0.4, damage=1.5, missing=0.4))
    pages = solved.layout.pages
    assert solved.pile.blank.sum() > 20
    assert set(pages[pages != UNPLACED]) == set(pages[~solved.pile.blank]) - {UNPLACED} != set()


def test_the_pile_shows_both_staggers_of_its_machine(pointed):
    staggers = scorer_of(pointed.pile, pointed.evidence).machine.staggers
    at = [round(share * len(staggers)) for share in (0.4, 0.6, 0.1, 0.85)]
    assert staggers[at[:2]].min() > 10 * staggers[at[2:]].max()


def test_the_loop_recovers_from_a_wrong_first_guess_at_the_machine(pointed):
    views = scorer_of(pointed.pile, pointed.evidence).views
    start, unknown = begun(views, 0, silent), Machine.unknown(views)
    wrong = np.exp(-(((np.arange(len(unknown.staggers)) - 0.15 * len(unknown.staggers)) / 2) ** 2)) + 0.001
    scorer = replace(start.scorer, machine=unknown._replace(staggers=wrong / wrong.sum()), _known={})
    rulings = Rulings(views, Constraints(), np.arange(len(pointed.pile)))
    state = advanced(start._replace(scorer=scorer), rulings, 0, silent)
    assert measure(layout_of(state, rulings), pointed.truth)["inked"] >= 0.9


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
    layout = solver.assemble(pointed.pile, pointed.evidence, pointed.settings, rules, members, silent)
    assert not any(join_at(layout.joins, row).same_as(best, pointed.pile) for row in range(len(layout.joins)))


def test_an_accepted_join_is_made_however_unlikely(pointed):
    first, second = np.flatnonzero(~pointed.pile.blank)[:2].tolist()
    join = pointed.scorer.align(first, second, Side.RIGHT)[-1]
    members, rules = np.arange(len(pointed.pile)), Constraints(accepted=(join,))
    layout = solver.assemble(pointed.pile, pointed.evidence, pointed.settings, rules, members, silent)
    assert layout.pages[first] == layout.pages[second] != UNPLACED
    assert between(layout.poses[first], layout.poses[second])[:2] == pytest.approx(join.pose[:2], abs=4)


def test_the_shreds_of_a_format_1_case_are_solved(pointed):
    """They have no `ends` and no close-ups."""
    old = [replace(each, ends=each.ends[:0], close_up=each.close_up[:0]) for each in pointed.fragments]
    evidence, members = solver.propose(old, pointed.pile, pointed.settings, silent), np.arange(len(old))
    layout = solver.assemble(pointed.pile, evidence, pointed.settings, Constraints(), members, silent)
    assert measure(layout, pointed.truth)["inked"] >= 0.9


def test_answers_move_the_scores_of_joins_that_were_not_asked_about(pointed):
    joins, scorer = pointed.layout.joins[pointed.layout.joins["side"] % 2 == 0], pointed.scorer
    asked, others = joins[::2], joins[1::2]
    assert not scorer.gains(others).any()
    scorer.learn(asked, np.ones(len(asked), bool))
    assert np.median(scorer.gains(others)) > 0
    scorer.learn(asked, np.zeros(len(asked), bool))
    assert np.median(scorer.gains(others)) < -1


def test_a_place_finds_its_shred_from_all_its_neighbours(pointed):
    layout, scorer, found = pointed.layout, pointed.scorer, []
    joins = swapped(layout.joins, layout.joins["side"] == Side.LEFT)
    joins = joins[(joins["side"] == Side.RIGHT) & (joins["stake"] >= 6) & ~pointed.pile.blank[joins["b"]]]
    for join in joins[np.argsort(joins["score"])][:10]:  # those that say least alone
        others = np.setdiff1d(layout.members(layout.pages[join["a"]]), join["b"])
        around = Surroundings(others, between(layout.poses[join["a"]], layout.poses[others]), None)
        found.append(join["b"] in scorer.partners(int(join["a"]), Side.RIGHT, 4, around)["b"])
    assert sum(found) >= 8


def test_added_shreds_fill_the_holes_of_their_page(pointed, tmp_path):
    files = sorted((pointed.folder / "input").iterdir())
    for name, chosen in ("first", files[8:]), ("later", files[:8]):
        (tmp_path / name).mkdir()
        for file in chosen:
            shutil.copy(file, tmp_path / name)
    engine.solve(tmp_path / "first", tmp_path / "case").close()
    engine.add(tmp_path / "case", tmp_path / "later")
    with engine.Case.open(tmp_path / "case") as case:
        assert measure(case.layout, read_truth([pointed.folder / "truth.json"], case))["inked"] >= 0.95


def test_a_page_that_was_fed_askew_comes_out_level(solve, page):
    solved = solve([page(4)], Shredding(crosscut=(16, 90), stagger=0.4, damage=0.5, skew=3))
    turns = solved.layout.poses[solved.layout.members(0), 2]
    assert np.degrees(np.median(turns)) == pytest.approx(-3, abs=0.6)


def test_two_sided_shreds_make_both_pages(solve, page):
    machine = Shredding(crosscut=(20, 95), pattern="free", damage=0.5, turn=True, duplex=True)
    solved = solve([page(1), page(2)], machine)
    assert measure(solved.layout, solved.truth)["inked"] >= 0.85  # one face alone would give half


def test_a_digital_stagger_is_solved(solve, page):
    solved = solve([page(3)], Shredding(4, 12, stagger=0.3))
    assert measure(solved.layout, solved.truth)["inked"] >= 0.95


def test_the_published_method_refuses_shreds(pointed, tmp_path):
    with pytest.raises(engine.InputError, match="not staggered pieces"):
        engine.solve(pointed.folder / "input", tmp_path / "case", method="paper")


@pytest.mark.parametrize(("count", "shape"), [(1, (60, 20)), (5, (1, 1)), (2, (40, 3)), (3, (2, 50))])
@pytest.mark.parametrize("masked", [False, True])
@pytest.mark.parametrize("kind", ["staggered", "strips"])
def test_a_tiny_pile_is_solved_or_refused_in_words(tmp_path, count, shape, masked, kind):
    rng = np.random.default_rng(0)
    for number in range(count):
        pixels = rng.integers(0, 200, shape, np.uint8)
        if masked:
            pixels = np.pad(np.dstack([pixels, np.full(shape, 255, np.uint8)]), ((2, 2), (2, 2), (0, 0)))
        Image.fromarray(pixels).save(tmp_path / f"{number}.png")
    try:
        with engine.solve(tmp_path, tmp_path / "case", kind=kind) as case:
            assert len(case.layout.pages) == count
            assert np.isfinite(case.layout.poses).all()
            assert np.isfinite(case.layout.joins["confidence"]).all()
    except engine.InputError as error:
        assert "\n" not in str(error)
