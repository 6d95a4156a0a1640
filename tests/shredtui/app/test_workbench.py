"""Working a page. In the hand-laid case the stray 09 lies where 03 belongs, between 02 and 04."""

import math

import pytest
from textual.events import Key, Paste

from engine.model import UNPLACED
from shredtui.navigation import SCREENS
from tests.shredtui.app import handlaid


async def open_the_hole(operator):
    """Set the stray aside, and point at the edge that it leaves open."""
    await operator.press("p")
    operator.case.set_aside(handlaid.STRAY)
    await operator.press("right")
    assert "Open edge right of 02" in operator.heading


async def test_a_hole_is_filled_from_the_gallery(sitting, lay):
    async with sitting(lay()) as operator:
        await open_the_hole(operator)
        await operator.press("enter")
        assert "What goes right of 02?" in operator.heading and ": 03," in operator.heading
        await operator.press("z", "z", "a")
        assert operator.log[1:] == ["accept 02 03 right"] and "Page 1: 8 pieces" in operator.screen


async def test_the_gallery_is_paged_filtered_and_rejected_from(sitting, lay):
    async with sitting(lay()) as operator:
        await open_the_hole(operator)
        await operator.press("enter", "pagedown")
        assert " 4 of " in operator.heading
        await operator.press("f")
        await operator.type("blank")
        assert "Only: blank" in operator.screen and "1 of 1: 10," in operator.heading
        await operator.press("x")
        assert operator.log[-1] == "reject 02 10 right" and "nothing fits" in operator.heading


async def test_growing_goes_on_to_another_edge_after_each_accept_or_skip(sitting, lay):
    async with sitting(lay()) as operator:
        await open_the_hole(operator)
        await operator.press("G")
        assert "Growing" in operator.heading and ": 03," in operator.heading
        await operator.press("a")
        assert operator.case.layout.pages[2] == 0
        edges = []
        while "Growing" in operator.heading:
            edges.append(operator.heading.split("?")[0])
            assert len(edges) == len(set(edges))
            await operator.press("space")
        assert "No other open edge" in operator.screen


async def test_a_piece_is_picked_up_slid_turned_and_dropped(sitting, lay):
    async with sitting(lay()) as operator:
        await open_the_hole(operator)
        await operator.press("l", "w", "escape")
        assert "HOLDING 03" in operator.lines[0]
        await operator.press("enter", ">")
        assert operator.app.screen.join_in_view.pose == pytest.approx((66, 30, 0))
        await operator.press("<", "t")
        assert abs(operator.app.screen.join_in_view.pose.turn) == pytest.approx(math.pi)
        await operator.press("t", "down")
        slid = operator.app.screen.join_in_view.pose.y
        await operator.press("enter")
        assert operator.log[1:] == ["accept 02 03 right"] and "HOLDING" not in operator.lines[0]
        assert operator.case.layout.pose(2) == pytest.approx((132, slid, 0)) and slid > 0


async def test_what_slides_off_one_piece_joins_the_next(sitting, lay):
    async with sitting(lay()) as operator:
        await open_the_hole(operator)
        await operator.press("l", "w", "escape", "enter")
        for _ in range(8):
            await operator.press("pagedown")
            if "against 06" in operator.heading:
                break
        assert "Sliding 03 against 06" in operator.heading


async def test_an_accept_that_lifts_strongly_held_pieces_shows_them_and_asks(sitting, lay):
    async with sitting(lay()) as operator:
        await operator.press("l", "w", "p")
        operator.app.screen.view.point_at([30, 90])  # between 05 and 06, which sure joins hold
        await operator.press("enter", "enter")
        assert "lifts off 1 piece held by strong joins" in operator.screen
        await operator.press("a", "escape")
        assert operator.log == []
        await operator.press("enter", "y")
        assert operator.log == ["accept 05 03 right"] and operator.case.layout.pages[5] == UNPLACED


async def test_a_cluster_is_split_compared_and_brought_together_again(sitting, lay):
    async with sitting(lay()) as operator:
        before = operator.case.layout.poses.copy()
        await operator.press("p")
        operator.case.accept(handlaid.join(handlaid.STRAY, 3))  # so that a cluster comes off, not one piece
        await operator.press("0", "X")
        assert "Split off " in operator.screen
        await operator.press("y", "O", "C", "right", "C")
        assert "Page 1: " in operator.screen and "Page 2: " in operator.screen
        layout, views = operator.case.layout, operator.app.screen._views
        views[0].point_at(layout.pose(1).apply([32, 0]))
        views[1].point_at(layout.pose(handlaid.STRAY).apply([-32, 0]))
        await operator.press("enter", "enter")
        assert operator.log[1:] == ["part 02 from 09", "accept 02 09 right"]
        assert operator.case.layout.poses == pytest.approx(before)


async def test_a_region_is_locked_as_one_decision(sitting, lay):
    async with sitting(lay()) as operator:
        await operator.press("p")
        operator.app.screen.view.point_at([-20, -20])
        await operator.press("V", "escape", "V", *["right"] * 10, *["down"] * 12)
        assert "4 selected" in operator.screen
        await operator.press("enter")
        assert len(operator.log) == 1 and "= 4 accepted" in operator.screen


async def test_pages_are_named_marked_done_and_hidden(sitting, lay):
    async with sitting(lay()) as operator:
        await operator.press("O", "n")
        await operator.type("The [b]memo")
        await operator.press("d")
        assert "Page 1, The [b]memo" in operator.heading and " done " in operator.lines[2]
        await operator.press("f")
        assert "1 done and hidden" in operator.heading and "memo" not in operator.lines[2]


async def test_the_overview_goes_to_a_page_by_number_and_orders_by_doubt(sitting, fresh_case):
    async with sitting(fresh_case("two pages")) as operator:
        await operator.press("O", "#")
        await operator.type("2")
        assert "Page 2 " in operator.heading
        await operator.press("#")
        await operator.type("99")
        assert "there is no page 99" in operator.screen and "Page 2 " in operator.heading
        await operator.press("o")
        assert f"Page {operator.case.remaining.by_page.argmax() + 1} (1 of" in operator.heading
        assert "most doubtful first" in operator.heading


async def test_escape_goes_back_one_screen(sitting, lay):
    async with sitting(lay()) as operator:
        await operator.press("p", "z", "down")
        page = operator.lines[1:-2]
        await operator.press("l", "h", "escape", "escape")
        assert operator.lines[1:3] == page[:2] and operator.app.screen.view.reading
        await operator.press("escape", "escape")
        assert "Does 09 go right of 02?" in operator.heading


async def test_a_key_typed_ahead_reaches_the_screen_that_it_was_meant_for(sitting, lay):
    async with sitting(lay()) as operator:
        for key in "pza":
            operator.app.post_message(Key(key, key))
        await operator.sees("before this was on your screen")
        assert operator.app.screen.view.reading and operator.log == []


async def test_reopening_returns_each_operator_to_their_own_place_and_shows_the_notes(sitting, lay):
    path = lay()
    async with sitting(path) as operator:
        await operator.press("space")
        question = operator.heading
        await operator.press("N")
        operator.app.post_message(Paste("Bag 4 was wet.\r\nDry it first."))
        await operator.sees("Dry it")
        await operator.press("enter", "p", "z", "left")
        assert operator.case.log[0].detail["text"] == "Bag 4 was wet.\nDry it first."
        heading = operator.heading
        await operator.pilot.press("q")
    async with sitting(path) as operator:
        assert operator.heading == heading and operator.app.screen.view.reading
        await operator.press("escape")
        assert operator.heading == question and "45%~" in operator.screen
    async with sitting(path, "second") as operator:
        assert "Does 09 go right of 02?" in operator.heading
        assert "Note by first: Bag 4 was wet. Dry it first." in operator.screen


async def test_every_key_of_every_screen_names_a_command(sitting, lay):
    async with sitting(lay()) as operator:
        for kind in SCREENS.values():
            screen = kind(operator.app.workspace)
            names = [key.action.split("'")[1] for key in kind.BINDINGS if key.action.startswith("run(")]
            for owner, _, name in (name.rpartition(".") for name in names):
                assert hasattr(getattr(screen, owner), name) if owner else hasattr(screen, f"action_{name}")
