"""The assembler, on tiles whose truth is known."""

import numpy as np
import pytest

from engine.assembly.free import graphs, motions
from engine.model import UNPLACED, Border, Constraints, Join, Pose, Side, join_at


@pytest.fixture(scope="module")
def page(tiles):
    return tiles(10, 4)


def joins_of(table):
    return [join_at(table, row) for row in range(len(table))]


def overlaps(paper, layout):
    a, b = np.nonzero(np.triu((layout.pages[:, None] == layout.pages) & (layout.pages != UNPLACED), 1))
    placed = motions.from_poses(layout.poses)
    return paper.contacts(a, b, motions.to_poses(motions.between(placed[a], placed[b])))["overlap"].sum()


def test_a_page_comes_out_whole_with_every_join(page):
    layout = page.assemble()
    assert layout.pages.tolist() == [0] * 40
    assert page.right(layout.joins).all()
    assert len(layout.joins) == len(page.true_joins())
    assert np.abs(np.sin(layout.poses[:, 2])).max() < 1e-3
    for name, again in vars(page.assemble()).items():
        assert np.array_equal(again, getattr(layout, name))


def test_pages_with_lost_pieces_are_not_glued(tiles):
    paper = tiles(12, 4, pages=2, lost=0.5, strength=40)
    layout = paper.assemble()
    right = paper.right(layout.joins)
    assert right.mean() > 0.95
    assert right.sum() > 0.75 * len(paper.true_joins())
    assert overlaps(paper, layout) == 0


def test_weak_evidence_gives_honest_confidences(tiles):
    paper = tiles(20, 5, strength=7)
    layout = paper.assemble()
    false = ~paper.right(layout.joins)
    assert false.sum() == pytest.approx((1 - layout.joins["confidence"]).sum(), rel=0.7, abs=4)
    assert false[layout.joins["confidence"] > 0.99].sum() <= 1
    assert paper.right(layout.links).any()


def test_two_faces_add_up_and_lie_as_mirror_images(tiles):
    paper = tiles(10, 4, strength=9, two_sided=True)
    layout, backs = paper.assemble(), paper.pile.backs
    assert layout.page_count == 2
    assert paper.right(layout.joins).all()
    joins = joins_of(layout.joins)
    assert all(
        any(join.on_the_back(paper.pile).same_as(other, paper.pile) for other in joins) for join in joins
    )
    assert (layout.pages != layout.pages[backs]).all()


def test_a_face_that_is_missing_leaves_a_hole(tiles):
    paper = tiles(6, 3, two_sided=True)
    layout = paper.assemble(aside=frozenset({0}))
    assert sorted(np.bincount(layout.pages[1:])) == [17, 18]
    assert layout.pages[0] == UNPLACED
    assert paper.right(layout.joins).all()


def test_decisions_are_kept(page):
    true = page.true_joins()
    rejected, bordered = (join_at(true, row) for row in np.flatnonzero(true["side"] % 2 == 0)[[10, 40]])
    wrong = Join(0, 1, Side.RIGHT, Pose(24, 7, 0))
    decisions = {
        "accepted": (wrong,),
        "rejected": (rejected,),
        "borders": (Border(bordered.a, bordered.bearing),),
    }
    layout = page.assemble(np.arange(39), **decisions)
    assert layout.pose(0).inverse() @ layout.pose(1) == pytest.approx(wrong.pose, abs=1e-3)
    assert (joins_of(layout.joins)[0], layout.joins["confidence"][0]) == (wrong, 1)
    assert layout.pages[39] == UNPLACED
    assert overlaps(page, layout) == 0
    offered = joins_of(np.r_[layout.joins, layout.links])
    assert not any(Constraints(**decisions).forbids(join, page.pile) for join in offered)


def test_a_whole_page_of_accepted_joins_is_certain(page):
    layout = page.assemble(accepted=tuple(joins_of(page.true_joins())))
    assert layout.pages.tolist() == [0] * 40
    assert (layout.joins["confidence"] == 1).all()


def test_a_lone_member_stays_unplaced(page):
    assert page.assemble(np.arange(1)).page_count == 0


def test_a_join_is_parted_by_the_cheapest_cut_however_its_graph_is_spanned():
    # Two triangles, held together by two light edges.
    a, b = np.array([(0, 1), (1, 2), (0, 2), (3, 4), (4, 5), (3, 5), (2, 3), (0, 5)]).T
    weights = np.array([9, 9, 9, 9, 9, 9, 1, 2])
    assert graphs.least_cuts(a, b, weights) == pytest.approx([18, 18, 19, 18, 18, 19, 3, 3])


def test_each_join_crosses_the_cuts_between_its_pieces():
    # A triangle 0-1-2, with 3 hanging from 2, and a separate pair.
    a, b = np.array([(0, 1), (2, 3), (1, 2), (0, 2), (4, 5)]).T
    assert graphs.spanning_forest(a, b, 6).tolist() == [0, 1, 2, 4]
    crossing = graphs.cuts(a, b, 6)
    assert crossing.sum(1).tolist() == [0, 2, 2, 1, 0, 1]
    assert graphs.weakest(crossing, np.array([0, 9, 4, 1, 0, 7])).tolist() == [1, 3, 2, 2, 5]
