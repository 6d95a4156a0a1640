"""Judging by what is written: the light table, gaps, and the two readings of an exchange."""

import numpy as np
import pytest

from engine.case import Case
from engine.model import Side, join_at
from tests.handmade import two_readings
from tests.laws import check_rules


async def test_two_clusters_are_placed_across_a_lost_strip_in_a_handful_of_keys(sitting, fresh_case):
    path = fresh_case("strips")
    with Case.open(path) as case:
        whole = case.layout
        left, lost, right = np.argsort(whole.poses[:, 0])[6:9].tolist()
        case.set_aside(lost)
    async with sitting(path) as operator:
        await operator.press("O", "C", "right", "C", "enter")
        assert "Sliding" in operator.heading
        await operator.press("right")
        assert "no contact" in operator.heading
        level = operator.app.screen.join_in_view.pose
        await operator.press("down", "up")
        assert operator.app.screen.join_in_view.pose == pytest.approx(level, abs=1)
        await operator.press("enter")
        case = operator.case
        check_rules(case)
        assert "by context" in operator.log[-1]
        gap = join_at(case.layout.joins[case.layout.joins["side"] == Side.GAP], 0)
        assert set(gap[:2]) == {left, right}
        now, then = (layout.poses[right] - layout.poses[left] for layout in (case.layout, whole))
        assert now[:2] == pytest.approx(then[:2], abs=5)
        await operator.press("enter")
        assert "~ 1 by context" in operator.screen
        await operator.press("home", "end")
        assert f"{case.names[left]} ~ {case.names[right]}" in operator.heading
        await operator.press("end")
        assert f"Open edge right of {case.names[whole.poses[:, 0].argmax()]}" in operator.heading


async def test_a_narrow_cluster_is_read_in_columns(sitting, fresh_case):
    path = fresh_case("staggered")
    with Case.open(path) as case:
        piece = int(np.flatnonzero(~case.pile.blank)[case.pile.sizes[~case.pile.blank, 1].argmax()])
        case.set_aside(piece)
    async with sitting(path, size=(200, 24)) as operator:
        await operator.press("l", "z")
        assert "continued" in operator.lines[2]
        await operator.press("z")
        assert "continued" not in operator.lines[2]


async def test_two_readings_are_shown_side_by_side_as_one_question(sitting, pile, tmp_path):
    with Case.open(pile("two pages") / "solved.case", read_only=True) as solved:
        path, (one, other) = two_readings(solved, tmp_path / "twins.case")
    async with sitting(path, size=(120, 30)) as operator:
        assert "could exchange parts" in operator.heading
        assert "1 as it is" in operator.lines[2] and "2 with the white part from page" in operator.lines[2]
        await operator.press(">")
        assert "difference 2 of" in operator.screen
        await operator.press("2", "a")
        pages = operator.case.layout.pages
        assert pages[one[0, 0]] == pages[other[0, 5]] != pages[other[0, 0]] == pages[one[0, 5]]
        assert "could exchange parts" not in operator.heading
