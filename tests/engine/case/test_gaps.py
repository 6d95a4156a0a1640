"""Gaps: pieces that lie on one page without touching, with paper lost between them."""

from dataclasses import replace

import numpy as np
import pytest

import engine
from engine.case import Case, Contradiction
from engine.compose import Canvas, frame_of, gathered
from engine.export import layout_document
from engine.model import JOINS, UNPLACED, Join, Pose, Side, join_at
from engine.model.tables import stacked
from engine.reading import Word, as_lines
from engine.reading.breaks import with_breaks
from engine.reading.stored import poses_of
from tests.handmade import rewritten
from tests.laws import check_rules, same

MISJUDGED = Pose(2, 5)  # a gap's pose is only a guess


@pytest.fixture
def gapped(pile, tmp_path):
    """A page of strips with one left out, as a solver would leave it. Also its neighbours, and that strip."""
    with Case.open(pile("strips") / "solved.case", read_only=True) as solved:
        layout = solved.layout
        order = np.argsort(layout.poses[:, 0])
        left, lost, right = order[4:7].tolist()
        pages, poses = layout.pages.copy(), layout.poses.copy()
        pages[lost] = UNPLACED
        poses[order[6:]] += MISJUDGED
        pose = Pose(*poses[left]).inverse() @ Pose(*poses[right])
        gap = np.array([(left, right, Side.GAP, pose, 0, 0.7, 1)], JOINS)
        joins = stacked(layout.joins[(layout.joins["a"] != lost) & (layout.joins["b"] != lost)], gap)
        left_out = replace(layout, pages=pages, poses=poses, joins=joins)
        path = rewritten(solved, tmp_path / "gap.case", left_out)
    with Case.open(path, operator="first") as case:
        yield case, join_at(gap, 0), lost, layout


def filling(case, gap, lost):
    offers = case.gallery(gap.a, case.advice.facing(gap))
    return next(offer for offer in offers if offer.join.b == lost)


def test_a_gap_holds_its_page_together_and_is_no_join(gapped):
    case, gap, _, _ = gapped
    check_rules(case)
    status, document = case.status(), layout_document(case)
    assert (status.pages, status.joins, status.gaps, status.by_context) == (1, 9, 1, 0)
    assert len(document["joins"]) == 9
    a, b, _ = case.words(gap)
    assert document["gaps"] == [{"a": a, "b": b, "page": 1, "confidence": 0.7, "status": "proposed"}]
    assert case.questions(1)[0].join.same_as(gap, case.pile)
    assert (gap.a, case.advice.facing(gap)) in [edge[:2] for edge in case.open_edges(gap.a)]


def test_accepting_a_gap_is_logged_as_placing_by_context_and_outlasts_reassembly(gapped):
    case, gap, lost, _ = gapped
    entry = case.decide("accept", *case.words(gap))
    assert "by context" in entry.summary
    assert (case.status().gaps, case.status().by_context, case.status().accepted) == (0, 1, 0)
    with pytest.raises(Contradiction):
        case.accept(case.ways(gap.a, gap.b, Side.RIGHT)[0].join)
    case.set_aside(lost)
    case.reassemble()
    check_rules(case)
    assert case.status().by_context == 1
    assert engine.verify(case.path).altered is None


def test_rejecting_a_gap_parts_the_page_and_leaves_the_contact_possible(gapped):
    case, gap, lost, _ = gapped
    case.set_aside(lost)
    before = case.layout
    case.reject(gap)
    check_rules(case)
    assert (case.layout.page_count, case.status().gaps) == (2, 0)
    case.accept(case.ways(gap.a, gap.b, Side.RIGHT)[0].join)
    check_rules(case)
    case.undo(), case.undo()
    assert same(case.layout, before)


@pytest.mark.parametrize("accepted", [False, True])
def test_a_piece_that_fits_replaces_the_gap_and_the_far_side_closes_up(gapped, accepted):
    case, gap, lost, whole = gapped
    if accepted:
        case.accept(gap)
    offer = filling(case, gap, lost)
    case.accept(offer.join, offer.confidence, alone=offer.alone)
    check_rules(case)
    status = case.status()
    assert (status.joins, status.gaps, status.by_context) == (11, 0, 0)
    assert layout_document(case)["gaps"] == []
    now, then = (layout.pose(gap.a).inverse() @ layout.pose(gap.b) for layout in (case.layout, whole))
    assert now == pytest.approx(then, abs=1.5)


@pytest.mark.parametrize("kind", ["grid", "staggered", "torn", "duplex"])
def test_a_piece_can_be_placed_by_context_on_any_paper(fresh_case, kind):
    with Case.open(fresh_case(kind)) as case:
        before = case.layout
        members = before.members(0)
        a, b = members[np.argsort(before.poses[members, 0])[[-1, 0]]].tolist()
        beyond = Pose(3 * float(case.pile.sizes[members].max()), 0) @ before.pose(a)
        case.accept(Join(a, b, Side.GAP, before.pose(a).inverse() @ beyond), alone=True)
        check_rules(case)
        assert case.status().by_context == 1 + (kind == "duplex")
        case.undo()
        assert same(case.layout, before)


def test_the_report_and_status_say_that_paper_is_missing_or_who_placed_it(gapped, run, tmp_path):
    case, gap, _, _ = gapped
    for said in "paper is probably missing", "placed by context":
        engine.export_case(case, tmp_path / "out", read=False)
        assert said in (tmp_path / "out" / "report.html").read_text().lower()
        assert said in run("status", case.path)[1]
        case.accept(gap)


def test_text_does_not_run_on_across_a_gap(gapped):
    case, gap, lost, whole = gapped
    frame = frame_of(poses_of(case.layout, case.layout.members(0)), case.pile, case.fragment)
    canvas = Canvas(*next(gathered(case, [frame])))
    (x, y, _), width = whole.poses[lost], case.pile.sizes[lost, 0]

    def read(*words):
        line = [Word(w, 1, 0, 0, (x + a * width, y, x + b * width, y + 9), gap[:2]) for w, a, b in words]
        return as_lines(with_breaks(line, canvas))

    assert read(("pay", -3, -2), ("98", -1.5, -0.6), ("50", 0.7, 1.5)) == ["pay 98 [gap] 50"]
    assert read(("9850", -1.5, 1.5), ("now", 2, 3)) == ["98 [gap] 50 now"]
    assert read(("pay", -3, -2), ("98", -1.5, -0.6)) == ["pay 98 [gap]"]
    assert read(("50", 0.7, 1.5)) == ["[gap] 50"] and read(("pay", -3, -2)) == ["pay"]
