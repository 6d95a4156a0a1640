"""Whole piles, by our own method."""

import math
from dataclasses import replace

import cv2
import numpy as np
import pytest

import engine
from engine.errors import InputError
from engine.evaluate import measure, read_truth
from engine.evaluate.ranking import connected_pairs
from engine.model import UNPLACED
from engine.model.tables import keys_of
from engine.simulate.pages import picture_page, text_page
from engine.simulate.tear import FOLDED, SCISSORS, WORN, Tearing
from engine.torn.evidence import TornEvidence
from engine.torn.tables import from_table
from tests.laws import overlaps
from training.piles import TornPile, torn_pile, with_backs


def page_sizes(layout):
    return np.bincount(layout.pages[layout.pages != UNPLACED]).tolist()


def worst_tilt(case):
    return np.degrees(np.abs(np.angle(np.exp(1j * (case.layout.poses - case.truth.poses)[:, 2])))).max()


def test_a_page_comes_out_whole_upright_and_without_overlaps(solved):
    case = solved()
    layout = case.layout
    assert page_sizes(layout) == [10]
    assert case.right(layout.joins).all()
    assert len(layout.joins) > 12, "loops are closed, and not just a tree of nine joins made"
    assert np.median(layout.joins["confidence"]) > 0.99
    assert worst_tilt(case) < 1
    assert overlaps(layout, case.pile) == []


def test_blank_pages_are_joined_by_shape_and_their_borders_do_not_attract(solve, page):
    case = solve(torn_pile([np.full_like(page, 255)] * 3, 8, np.random.default_rng(3)))
    assert page_sizes(case.layout) == [8, 8, 8]
    assert case.right(case.layout.joins).all()


def test_the_rest_assembles_when_pieces_are_missing(solve, page):
    case = solve(torn_pile([page], 16, np.random.default_rng(4), missing=2))
    assert page_sizes(case.layout) == [14]
    assert case.right(case.layout.joins).all()


def test_badly_frayed_paper(solve, page):
    case = solve(
        torn_pile([page], 10, np.random.default_rng(5), tearing=Tearing(fray=1.5, bevel=5, overhang=0.6))
    )
    assert page_sizes(case.layout) == [10]
    assert case.right(case.layout.joins).all()


def test_many_merges_do_not_warp_the_page(solve):
    case = solve(
        torn_pile(
            [np.full((1500, 1200), 255, np.uint8)],
            70,
            np.random.default_rng(6),
            tearing=Tearing(wander=3, fray=0.4, bevel=0),
        )
    )
    assert page_sizes(case.layout) == [70]
    assert case.right(case.layout.joins).all()


def test_a_stray_piece_stays_unplaced(solve, page, heap):
    stray = torn_pile([page], 10, np.random.default_rng(7)).fragments[0]
    layout = solve(TornPile([*heap.fragments, stray], None)).layout
    assert layout.pages.tolist() == [0] * 10 + [UNPLACED]


def test_sheets_torn_in_a_stack_are_not_called_certain(solve, heap):
    twins = [replace(piece, picture=np.full_like(piece.picture, 255)) for piece in heap.fragments]
    layout = solve(TornPile(twins * 2, None)).layout
    assert np.quantile(layout.joins["confidence"], 0.8) < 0.9
    assert len(layout.links) > 0


@pytest.mark.parametrize("missing", [0, 3])
def test_no_join_is_sure_where_two_forms_could_exchange_parts(solve, page, missing):
    other = page.copy()
    other[480:510, 300:500] = page[180:210, 300:500]
    case = solve(torn_pile([page, other], 8, np.random.default_rng(10), stack=2, missing=missing))
    joins, links = case.layout.joins, case.layout.links
    assert len(joins) > 12
    assert joins["confidence"].max() < 0.99
    offered = np.r_[joins, links]
    assert np.isin(keys_of(connected_pairs(case.outlines, case.truth)), keys_of(offered)).mean() > 0.9


def test_the_print_tells_the_sheets_of_a_stack_apart(solve, page):
    pages = [page, *(text_page(np.random.default_rng(seed), size=page.shape[::-1]) for seed in (2, 3))]
    case = solve(torn_pile(pages, 6, np.random.default_rng(11), stack=3))
    assert page_sizes(case.layout) == [6, 6, 6]
    likely = case.layout.joins[case.layout.joins["confidence"] > 0.9]
    assert len(likely) > 18, "only pieces whose seams are blank are in doubt"
    assert case.right(likely).all()


def test_worn_pieces_of_unequal_scale_widen_the_tolerances(solve, solved, page):
    case = solve(torn_pile([page], 10, np.random.default_rng(12), tearing=WORN))
    assert page_sizes(case.layout) == [10]
    assert worst_tilt(case) < 2
    worn, crisp = (TornEvidence.unpacked(each.evidence).wear for each in (case, solved()))
    assert worn.zoom > 0.01 > crisp.zoom
    assert worn.fray > crisp.fray


def test_seams_are_opened_by_the_paper_that_they_lost(solve, solved, page):
    case = solve(torn_pile([page], 12, np.random.default_rng(13), tearing=Tearing(wander=3, loss=5)))
    assert page_sizes(case.layout) == [12]
    lossy, crisp = (TornEvidence.unpacked(each.evidence).wear.loss for each in (case, solved()))
    assert 12 > lossy > 3 > crisp
    assert np.median(case.truth.errors(case.outlines, from_table(case.layout.joins))) < 8


def test_tears_along_folds_are_matched_by_their_corners_and_a_pencil_line(solve):
    drawing, turns = np.full((700, 1000), 255, np.uint8), np.linspace(0, 22, 400)
    spiral = np.c_[470 + 20 * turns * np.cos(turns), 330 + 14 * turns * np.sin(turns)]
    cv2.polylines(drawing, [spiral.astype(np.int32)], False, 140, 1, cv2.LINE_AA)
    case = solve(torn_pile([drawing], 8, np.random.default_rng(14), tearing=replace(FOLDED, zoom=0.01)))
    assert page_sizes(case.layout) == [8]
    assert case.right(case.layout.joins).all()


def test_a_photograph_is_lit_from_above(solve):
    photograph = picture_page(np.random.default_rng(1), size=(670, 500), colour=True)
    case = solve(
        torn_pile([photograph], 9, np.random.default_rng(1), tearing=Tearing(wander=3, fray=0, bevel=0))
    )
    assert page_sizes(case.layout) == [9]
    assert worst_tilt(case) < 1


def test_a_finer_scan_gives_the_same_page(solve, heap):
    def doubled(piece):
        picture, mask = (
            cv2.resize(part, None, fx=2, fy=2) for part in (piece.picture, piece.mask * np.uint8(255))
        )
        return replace(piece, picture=picture, mask=mask > 127)

    case = solve(
        TornPile(list(map(doubled, heap.fragments)), heap.truth._replace(poses=heap.truth.poses * [2, 2, 1]))
    )
    assert case.outlines.unit > 1
    assert page_sizes(case.layout) == [10]
    assert case.right(case.layout.joins).all()


@pytest.mark.parametrize("method", ["best", "paper"])
@pytest.mark.parametrize("shapes", [[(90, 120)], [(1, 1), (3, 2)], [(200, 150)] * 3, [(300, 1), (40, 40)]])
def test_piles_with_no_tears_stay_unplaced(solve, heap, method, shapes):
    pieces = [
        replace(heap.fragments[0], picture=np.full(shape, 255, np.uint8), mask=np.ones(shape, bool))
        for shape in shapes
    ]
    layout = solve(TornPile(pieces, None), method).layout
    assert layout.page_count == 0 or (method == "paper" and layout.joins["confidence"].max() < 0.9)
    assert np.isfinite(layout.poses).all()


@pytest.mark.parametrize("seed", range(2))
def test_straight_cuts_are_matched_by_length_and_ink(solve, page, seed):
    case = solve(torn_pile([page], 6, np.random.default_rng(seed), tearing=SCISSORS))
    assert page_sizes(case.layout) == [6]
    assert case.right(case.layout.joins).all()
    assert worst_tilt(case) < 0.5


def test_a_page_is_square_to_its_text_and_not_to_its_borders(solve, page):
    askew = cv2.warpAffine(page, cv2.getRotationMatrix2D((400, 500), 3, 1), page.shape[::-1], borderValue=255)
    case = solve(torn_pile([askew], 6, np.random.default_rng(8)))
    turns = np.exp(1j * (case.layout.poses - case.truth.poses)[:, 2])
    assert np.degrees(np.angle(turns.mean())) == pytest.approx(3, abs=0.5)


def test_two_sided_paper_gives_two_pages(solve, heap, page):
    both, backs = with_backs(
        heap, [cv2.cvtColor(text_page(np.random.default_rng(9), size=page.shape[::-1]), cv2.COLOR_GRAY2RGB)]
    )
    case = solve(both, backs=backs)
    assert page_sizes(case.layout) == [10, 10]
    assert case.right(case.layout.joins).all()
    assert worst_tilt(case) < 1
    with pytest.raises(InputError, match="--method best"):
        solve(both, "paper", backs)


@pytest.mark.parametrize("name", ["handwriting-24", "photo-9"])
def test_outside_pages(shared, tmp_path, name):
    folder = shared / "data" / "torn" / name
    with engine.solve(folder / "input", tmp_path / "case") as case:
        truth = read_truth([folder / "truth.json"], case)
        assert measure(case.layout, truth)["tear"] == 1
        assert math.cos(case.layout.pose(0).turn - truth.places[0][1].turn) > 0.999


def test_a_real_drawing_that_was_torn_along_its_folds(shared, tmp_path):
    with engine.solve(shared / "data/wild/cards/input", tmp_path / "case", kind="torn") as case:
        assert page_sizes(case.layout) == [8]
        spans = np.ptp(case.layout.poses[:, :2], axis=0)
        assert spans.max() / spans.min() == pytest.approx(2, abs=0.25), "two rows of four"
