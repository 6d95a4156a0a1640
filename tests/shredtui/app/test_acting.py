import math

import pytest

from engine.model import UNPLACED


async def test_a_wrong_join_seen_on_the_page_is_two_keys_from_being_put_right(sitting, lay):
    async with sitting(lay()) as operator:
        await operator.press("j", "j", "p", "tab", "tab", "tab")
        assert "On 02, left of 09" in operator.heading
        await operator.press("enter", "x")
        assert "Does 03 go right of 02?" in operator.heading
        await operator.press("a")
        assert "On 02, left of 03" in operator.heading and "accepted by first" in operator.heading
        assert "= 1 accepted" in operator.screen


async def test_the_page_cursor_moves_from_seam_to_seam(sitting, lay):
    async with sitting(lay()) as operator:
        await operator.press("p", *["left"] * 6)
        assert "On 01, left of 02" in operator.heading
        await operator.press("a")
        assert operator.log == ["accept 01 02 right"]


async def test_accepting_the_whole_page_empties_the_queue_and_undo_refills_it(sitting, lay):
    async with sitting(lay()) as operator:
        await operator.press("p", "W", "y", "p")
        assert "No questions are left" in operator.heading
        await operator.press("a", "x", "space", "j", "2", ">", "+", "H", "f", "b")
        assert len(operator.log) == 1
        await operator.press("u")
        assert "Does 09 go right of 02?" in operator.heading


async def test_find_goes_to_a_piece_on_its_page_or_among_the_loose(sitting, lay):
    async with sitting(lay()) as operator:
        await operator.press("/")
        await operator.type("06")
        assert "On 06" in operator.heading
        await operator.press("/")
        await operator.type("10")
        assert "scans/10.png" in operator.heading


async def test_debris_and_borders_are_logged_and_obeyed(sitting, lay):
    async with sitting(lay()) as operator:
        await operator.press("d", "down", "enter")
        assert operator.case.layout.pages[8] == UNPLACED
        await operator.press("b", "enter")
        assert operator.log == ["set 09 aside", "mark the right edge of 02 as the page's border"]
        assert "right of 02" not in operator.heading


async def test_a_run_of_nudges_is_one_decision_and_escape_makes_none(sitting, lay):
    async with sitting(lay()) as operator:
        await operator.press("t", "enter", "up", "escape")
        assert operator.log == []
        await operator.press("t", "enter", "down", "down", "left", ")", "enter")
        assert operator.log == ["nudge 02"]
        assert operator.case.layout.pose(1) == pytest.approx((65, 2, math.radians(0.5)))


async def test_a_page_can_be_turned_round(sitting, lay):
    async with sitting(lay()) as operator:
        await operator.press("p", "T")
        assert "On 02, right of 09" in operator.heading


async def test_a_contradiction_names_the_decision_and_history_reverts_it(sitting, lay):
    async with sitting(lay()) as operator:
        await operator.press("a", "a", "h", "k", "enter", "x")
        assert "contradicts decision 1" in " ".join(operator.screen.split())
        await operator.press("escape", "v")
        assert "undone" in operator.screen
        assert [operator.case.in_force(entry) for entry in operator.case.log[:2]] == [False, True]


async def test_the_palette_runs_a_command_by_name(sitting, lay):
    async with sitting(lay()) as operator:
        await operator.press("ctrl+p")
        await operator.type("reject")
        await operator.until(lambda: operator.log)
        assert operator.log == ["reject 02 09 right"]


async def test_a_failed_export_says_why(sitting, fresh_case, tmp_path):
    (tmp_path / "out").write_text("a file is in the way")
    async with sitting(fresh_case()) as operator:
        await operator.press("e")
        assert "Not exported" in operator.screen
        await operator.press("E")
        await operator.type("-2")
        assert (tmp_path / "out-2" / "page-001.png").exists()
