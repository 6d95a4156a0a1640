"""Whole piles, by our own method."""

import math
from dataclasses import replace

import cv2
import numpy as np
import pytest
from engine.case.geometry import overlapping

import engine
from engine.errors import InputError
from engine.evaluate import measure, read_truth
from engine.model import UNPLACED, Pile, Settings
from engine.simulate.pages import picture_page
from engine.simulate.tear import Tearing
from engine.torn import propose
from engine.work import silent
from training.piles import TornPile, torn_pile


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
    assert layout.joins["confidence"].min() > 0.99
    assert worst_tilt(case) < 1
    for piece in range(1, 10):
        earlier = {other: layout.pose(other) for other in range(piece)}
        assert overlapping(earlier, {piece: layout.pose(piece)}, case.pile) is None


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
    assert layout.joins["confidence"].max() < 0.9
    assert len(layout.links) > 0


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


def test_duplex_is_refused(heap):
    with pytest.raises(InputError, match="--duplex"):
        propose(heap.fragments, Pile.of(heap.fragments), Settings("torn", duplex=True), silent)


@pytest.mark.parametrize("name", ["figures-32", "handwriting-24", "photo-9"])
def test_outside_pages(shared, tmp_path, name):
    folder = shared / "data" / "torn" / name
    with engine.solve(folder / "input", tmp_path / "case") as case:
        truth = read_truth([folder / "truth.json"], case)
        assert measure(case.layout, truth)["tear"] == 1
        assert math.cos(case.layout.pose(0).turn - truth.places[0][1].turn) > 0.999
