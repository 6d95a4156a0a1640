"""Strips as people bring them."""

from dataclasses import replace
from itertools import pairwise

import cv2
import numpy as np
import pytest

from engine.matching import search
from engine.model import Border, Constraints, Fragment, Join, Pile, Pose, Settings, Side, join_at
from engine.pipeline.solver import assemble, propose
from engine.simulate.pages import text_page
from engine.simulate.wear import blade_path
from engine.work import silent

SETTINGS = Settings("strips")


def text(seed=0, size=(480, 800)):
    return text_page(np.random.default_rng(seed), size=size, type_size=24)


def strips_of(page, cuts, seed=0):
    """Between wandering cuts, whose wiggles both neighbours keep."""
    rng, rows = np.random.default_rng(seed), len(page)
    paths, strips = [x + blade_path(rng, rows) for x in cuts], []
    for left, right in pairwise(paths):
        start, end = max(int(left.min()), 0), int(right.max()) + 1
        rim = np.c_[left, right].astype(np.float32) - start
        x = np.arange(page[:, start:end].shape[1]) + 0.5
        mask = (x >= rim[:, :1]) & (x < rim[:, 1:])
        picture = np.where(mask, page[:, start:end], 255).astype(np.uint8)
        strips.append(
            Fragment(
                "",
                "",
                "",
                0,
                np.zeros((0, 2)),
                picture,
                mask,
                np.eye(2, 3),
                rim=rim,
                blank=picture.min() > 200,
            )
        )
    return strips


def turned(strip):
    return replace(
        strip,
        picture=strip.picture[::-1, ::-1],
        mask=strip.mask[::-1, ::-1],
        rim=strip.size[0] - strip.rim[::-1, ::-1],
    )


def shortened(strip, rows):
    return replace(strip, picture=strip.picture[rows], mask=strip.mask[rows], rim=strip.rim[rows])


def solver(strips, backs=None):
    pile = Pile.of(strips, backs)
    evidence = propose(strips, pile, SETTINGS, silent)
    return lambda **decided: assemble(
        pile, evidence, SETTINGS, Constraints(**decided), np.arange(len(pile)), silent
    )


def orders(layout):
    """Each page's strips from left to right."""
    pages = [layout.members(page) for page in range(layout.page_count)]
    return sorted(members[np.argsort(layout.poses[members, 0])].tolist() for members in pages)


@pytest.fixture(scope="module")
def two_pages():
    """Pages of 12 strips, with blank ones in their margins, which were fed in 3 degrees aslant."""
    aslant = cv2.getRotationMatrix2D((280, 400), -3, 1)
    pages = [np.pad(text(seed, (400, 800)), ((0, 0), (80, 80)), constant_values=255) for seed in (0, 1)]
    pages = [cv2.warpAffine(page, aslant, (560, 800), borderValue=255) for page in pages]
    return solver(
        [strip for seed, page in enumerate(pages) for strip in strips_of(page, range(10, 551, 45), seed)]
    )


def test_pages_end_at_their_margins_and_keep_their_blank_strips(two_pages):
    assert orders(two_pages()) == [list(range(12)), list(range(12, 24))]


def test_the_search_of_a_large_pile_finds_the_same_page(monkeypatch):
    monkeypatch.setattr(search, "MANY_STRIPS", 10)
    monkeypatch.setattr(search, "BLOCK", 7)
    assert orders(solver(strips_of(text(), range(10, 471, 23)))()) == [list(range(20))]


def test_a_page_that_was_fed_in_aslant_is_levelled(two_pages):
    assert np.degrees(two_pages().poses[:, 2]) == pytest.approx(-3, abs=0.3)


def test_decisions_hold(two_pages):
    joins = {
        (row["a"], row["b"]): join_at(two_pages().joins, index) for index, row in enumerate(two_pages().joins)
    }
    forced = joins[11 - 1, 11]._replace(a=11, b=12, pose=joins[10, 11].pose)
    layout = two_pages(
        accepted=(forced.swapped(),),
        rejected=(joins[4, 5],),
        borders=(Border(18, np.pi),),
        aside=frozenset({0}),
    )
    made = {frozenset(pair) for pair in layout.joins[["a", "b"]].tolist()}
    assert {4, 5} not in made
    assert not any(row["b"] == 18 and row["side"] == Side.RIGHT for row in layout.joins)
    assert layout.pages[0] < 0
    assert {11, 12} in made


def test_strips_whose_ends_are_torn_off_are_slid_into_place():
    strips = strips_of(text(), range(40, 441, 50))
    strips[2], strips[5] = shortened(strips[2], slice(60, None)), turned(shortened(strips[5], slice(35, -20)))
    layout = solver(strips)()
    assert orders(layout) == [list(range(8))]
    assert layout.poses[[2, 5], 1] - layout.poses[0, 1] == pytest.approx([30, 7.5], abs=2)


def test_four_wide_strips_of_unequal_widths_with_large_writing():
    page = cv2.resize(text(size=(300, 300)), None, fx=3, fy=3)
    strips = strips_of(page, [5, 190, 480, 640, 895])
    assert orders(solver([strips[0], turned(strips[1]), *strips[2:]])()) == [[0, 1, 2, 3]]


def test_writing_that_runs_along_the_strips_is_stood_up():
    layout = solver(strips_of(np.rot90(text(size=(700, 480))), range(15, 466, 75)))()
    assert layout.poses[:, 2] == pytest.approx(np.pi / 2, abs=0.01)
    assert (np.diff(layout.poses[:, 1]) > 0).all()


def test_two_sided_strips_that_lie_either_way_give_two_upright_pages():
    fronts, mirrored = (strips_of(page, range(40, 441, 50)) for page in (text(0), text(1)[:, ::-1]))
    backs = [
        replace(
            strip,
            picture=strip.picture[:, ::-1],
            mask=strip.mask[:, ::-1],
            rim=strip.size[0] - strip.rim[:, ::-1],
        )
        for strip in mirrored
    ]
    strips = [
        turned(strip) if index % 8 in (1, 4, 5) else strip for index, strip in enumerate(fronts + backs)
    ]
    layout = solver(strips, np.roll(np.arange(16), 8))()
    assert orders(layout) == [list(range(8)), list(range(15, 7, -1))]


def test_a_lost_strip_leaves_a_gap_of_its_width():
    strips = strips_of(
        np.pad(text(size=(340, 1200)), ((0, 0), (70, 70)), constant_values=255), range(40, 441, 50)
    )
    layout = solver(strips[:3] + strips[4:])()
    (gap,) = layout.joins[layout.joins["side"] == Side.GAP]
    assert {gap["a"], gap["b"]} == {2, 3}
    assert orders(layout) == [list(range(7))]
    assert np.diff(layout.poses[:, 0]) == pytest.approx([50, 50, 100, 50, 50, 50], abs=3)


def test_strips_that_two_letters_could_exchange_are_in_doubt_and_the_exchange_is_a_link():
    first, other = text(), text(1)
    second = first.copy()
    second[100:400, 60:130], second[300:600, 350:420] = other[100:400, 60:130], other[300:600, 350:420]
    layout = solver([strip for page in (first, second) for strip in strips_of(page, range(40, 441, 50))])()
    middle = layout.joins[np.minimum(layout.joins["a"] % 8, layout.joins["b"] % 8) == 3]
    assert len(middle) == 2
    assert middle["confidence"].max() < 0.7
    assert sum({a % 8, b % 8} == {3, 4} for a, b in layout.links[["a", "b"]].tolist()) == 2


def test_strips_that_a_program_cut_lie_on_whole_pixels():
    page = text()
    strips = [
        Fragment("", "", "", 0, np.zeros((0, 2)), part, np.ones(part.shape, bool), np.eye(2, 3))
        for part in np.hsplit(page, 10)
    ]
    layout = solver(strips)()
    assert layout.poses - layout.poses[0] == pytest.approx(np.outer(range(10), [48, 0, 0]), abs=0.01)


def test_reassembly_starts_from_the_pages_as_they_are():
    """Of two copies, either arrangement is as good, so whichever the pages have is kept."""
    solve = solver(2 * strips_of(text(), range(40, 441, 100)))
    pose = Pose(100, 0)
    for pages in [[0, 1, 2, 3], [4, 5, 6, 7]], [[0, 5, 2, 7], [4, 1, 6, 3]]:
        standing = tuple(Join(a, b, Side.RIGHT, pose) for page in pages for a, b in pairwise(page))
        made = solve(accepted=standing[:1], standing=standing).joins[["a", "b"]].tolist()
        assert {frozenset(join[:2]) for join in standing} <= set(map(frozenset, made))
