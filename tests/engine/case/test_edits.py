"""What each decision moves, and what it leaves alone."""

import numpy as np
import pytest

import engine
from engine.case import Case, Contradiction
from engine.grid import solver as grid
from engine.model import UNPLACED, Join, Pose, Side, join_at
from tests.laws import check_rules, same, unmoved


@pytest.fixture
def right(case):
    return lambda a, b: Join(a, b, Side.RIGHT, Pose(float(case.pile.sizes[a, 0])))


def moved(before, after):
    return set(
        np.flatnonzero((before.poses != after.poses).any(1) | ((before.pages < 0) != (after.pages < 0)))
    )


@pytest.mark.parametrize("kind", ["noisy", "paper", "duplex", "strips", "staggered", "torn"])
def test_confirming_a_join_moves_nothing(fresh_case, kind):
    with Case.open(fresh_case(kind)) as case:
        start = case.layout
        for row in np.argsort(start.joins["confidence"])[:5]:
            case.decide("accept", *case.words(join_at(start.joins, row)))
            assert unmoved(case.layout, start)
        for _ in range(5):
            case.undo()
        assert same(case.layout, start)


def test_a_rejection_lifts_one_piece_and_leaves_the_rest(case, at, right):
    start = case.layout
    entry = case.reject(right(at[0][0], at[0][1]))
    assert moved(start, case.layout) == set(case.audit.moved_by(entry)) == {at[0][0]}
    assert case.layout.pages[at[0][0]] == UNPLACED


def test_a_new_join_lifts_what_is_in_its_way_as_the_preview_said(case, at, right):
    start, join = case.layout, right(at[1][1], at[3][5])
    preview = case.preview(join, alone=True)
    assert case.layout is start
    assert preview.lifted.tolist() == preview.firmly_held.tolist() == [at[1][2]]
    case.accept(join, alone=True)
    assert same(case.layout, preview.layout)
    assert moved(start, case.layout) == {at[1][2], at[3][5]}
    check_rules(case)


def test_the_smaller_cluster_comes_over_whole_and_the_larger_keeps_its_name(fresh_case):
    with Case.open(fresh_case("strips")) as case:
        start = case.layout
        order = np.argsort(start.poses[:, 0])
        join = case.find(case.names[order[2]], case.names[order[3]], "right")
        case.name_page(0, "Letter")
        case.split(join)
        assert [len(case.layout.members(page)) for page in (0, 1)] == [9, 3]
        case.turn_page(1)
        case.accept(join)
        assert (case.layout.page_count, case.page_name(0)) == (1, "Letter")
        assert moved(start, case.layout) <= set(order[:3])
        assert np.abs(case.layout.poses - start.poses)[:, :2].max() < 3


def test_undo_withdraws_a_decision_that_was_built_on(case, colleague, at, right):
    case.accept(right(at[1][5], at[0][0]), alone=True)
    held = colleague.accept(right(at[0][0], at[3][0]), alone=True)
    case.undo()
    check_rules(case)
    assert not case.advice.rate(right(at[1][5], at[0][0])).made
    assert case.audit.answer(right(at[0][0], at[3][0])) == held


def test_undo_is_exact_when_a_colleague_has_worked_elsewhere(case, colleague, at, right):
    start = case.layout
    case.reject(right(at[0][0], at[0][1]))
    colleague.set_aside(at[3][5])
    case.undo()
    assert moved(start, case.layout) == {at[3][5]}


def test_a_saved_case_does_not_depend_on_the_engine_that_opens_it(case, at, right, monkeypatch):
    case.reject(right(at[0][0], at[0][1]))
    case.accept(right(at[1][5], at[2][2]))
    for name in ("propose", "assemble", "scorer"):
        monkeypatch.delattr(grid, name)
    with Case.open(case.path) as reopened:
        assert same(reopened.layout, case.layout)
        assert reopened.questions() == case.questions()


def test_outdated_working_data_is_rebuilt_and_the_record_is_untouched(case, at, monkeypatch):
    head, offered = engine.verify(case.path).head, case.advice.candidates(at[1][1])
    monkeypatch.setattr(grid, "WORKING_VERSION", grid.WORKING_VERSION + 1)
    steps = []
    with Case.open(case.path) as reopened:
        reopened.desk.prepare(lambda step, *_: steps.append(step))
        assert steps
        assert reopened.advice.candidates(at[1][1])[0] == offered[0]
    assert engine.verify(case.path) == (None, 0, 24, head, ())


def test_reassembly_mends_what_is_not_decided_and_can_be_undone(case, at, right):
    case.turn_page(0)
    case.lock(at[0])
    case.nudge(at[0][0], 1, 1)
    case.split(right(at[3][4], at[3][5]))
    before = case.layout
    assert case.reassemble().action == "reassemble"
    assert case.status().placed == 24
    assert np.array_equal(case.layout.poses[at[0]], before.poses[at[0]])
    check_rules(case)
    case.undo()
    assert same(case.layout, before)


def test_add_fills_holes_moves_nothing_and_can_be_reverted(case, at, tmp_path):
    files = {fragment.path for fragment in case.fragments()}
    late = [case.fragment(fragment).path for fragment in (at[1][1], at[2][4])]
    with engine.solve(sorted(files - set(late)), tmp_path / "c") as short:
        before = short.layout
    engine.add(tmp_path / "c", late)
    with Case.open(tmp_path / "c") as grown:
        placed = np.flatnonzero(before.pages != UNPLACED)
        assert np.array_equal(grown.layout.poses[placed], before.poses[placed])
        assert (grown.status().placed, grown.status().joins) == (24, 38)
        holding = grown.accept(grown.advice.candidates(23)[0].join)
        with pytest.raises(Contradiction, match=f"decision {holding.number} "):
            grown.revert(1)
        grown.undo()
        grown.revert(1)
        assert grown.retired == {22, 23}
        assert np.array_equal(grown.layout.joins, before.joins)
        grown.revert(1)
        assert grown.status().joins == 38


def test_details_and_a_place_to_return_to(case, colleague):
    case.set_details(exhibit="7", examiner="desk 1", custody="Sealed bag")
    case.set_details(exhibit="7b")
    assert (case.details, case.custody) == ({"exhibit": "7b", "examiner": "desk 1"}, {0: ["Sealed bag"]})
    case.undo()
    assert case.details["exhibit"] == "7"
    case.desk.remember({"screen": "page"})
    assert (case.desk.recall(), colleague.desk.recall()) == ({"screen": "page"}, {})
