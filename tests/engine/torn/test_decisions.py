"""Assembly under the operator's decisions, by either method."""

import numpy as np
import pytest

from engine.model import UNPLACED, Border, Constraints, Join, Pose, Side, join_at
from tests.laws import overlaps

pytestmark = pytest.mark.parametrize("method", ["best", "paper"])


def joins_of(table):
    return [join_at(table, row) for row in range(len(table))]


def by_hand(case, a, b):
    return case.solver.scorer(case.pile, case.evidence, case.settings).align(a, b, Side.TEAR)


def test_the_same_evidence_gives_the_same_layout(solved, method):
    case = solved(method)
    for name, again in vars(case.assemble()).items():
        assert np.array_equal(again, getattr(case.layout, name))


def test_a_rejected_join_is_not_made_and_leaves_another_alignment(solved, method):
    case = solved(method)
    join = join_at(case.layout.joins, 0)
    assert not any(join.same_as(made, case.pile) for made in joins_of(case.assemble(rejected=(join,)).joins))
    same_pair = [other for other in joins_of(case.evidence.candidates) if {*other[:2]} == {*join[:2]}]
    assert any(not other.same_as(join, case.pile) for other in same_pair)


@pytest.mark.parametrize("seed", range(6))
def test_a_wrong_join_is_kept_exactly_and_nothing_else_overlaps(solved, method, seed):
    case = solved(method)
    a, b = np.random.default_rng(seed).permutation(10)[:2].tolist()
    wrong = by_hand(case, a, b)[1]
    layout = case.assemble(accepted=(wrong,))
    assert (layout.pose(a).inverse() @ layout.pose(b)) == pytest.approx(wrong.pose, abs=0.1)
    (row,) = [row for row, join in enumerate(joins_of(layout.joins)) if join.same_as(wrong, case.pile)]
    assert layout.joins["confidence"][row] == 1
    assert all({*pair} == {a, b} for pair in overlaps(layout, case.pile))


def test_pieces_joined_by_hand_need_not_touch(solved, method):
    case = solved(method)
    apart = Join(0, 1, Side.TEAR, Pose(3000, 0, 1))
    layout = case.assemble(accepted=(apart,))
    assert layout.pages[0] == layout.pages[1] != UNPLACED
    assert apart in joins_of(layout.joins)


def test_accepting_every_join_moves_nothing(solved, method):
    case = solved(method)
    layout = case.assemble(accepted=tuple(joins_of(case.layout.joins)))
    assert np.array_equal(layout.pages, case.layout.pages)
    assert layout.pose(0).inverse() @ layout.pose(9) == pytest.approx(
        case.layout.pose(0).inverse() @ case.layout.pose(9), abs=0.1
    )
    assert (layout.joins["confidence"] == 1).all()


def test_borders_debris_and_other_zones_are_left_out(solved, method):
    case = solved(method)
    join = join_at(case.layout.joins, 0)
    aside, outsider = [piece for piece in range(10) if piece not in join[:2]][:2]
    decisions = {"borders": (Border(join.a, join.bearing),), "aside": frozenset({aside})}
    layout = case.assemble(np.delete(np.arange(10), outsider), **decisions)
    assert layout.pages[aside] == layout.pages[outsider] == UNPLACED
    offered = joins_of(np.r_[layout.joins, layout.links])
    assert offered
    assert not any(Constraints(**decisions).forbids(one, case.pile) or outsider in one[:2] for one in offered)


def test_a_join_by_hand_offers_the_true_alignment_first(solved, method):
    case = solved(method)
    true = join_at(case.layout.joins, 0).swapped()
    ways = by_hand(case, true.a, true.b)
    assert ways[0].same_as(true, case.pile)
    assert len(ways) > 1
    assert all(way[:2] == true[:2] for way in ways)
    assert not any(way.same_as(true, case.pile) for way in ways[1:])
