import json
import time

import pytest
from textual.events import Key

from engine.case import StorageError
from engine.evaluate import Oracle, measure, read_truth
from tests.shredtui.app import handlaid


def arrangement(case):
    return case.layout.pages.tolist(), case.layout.poses.tolist()


async def test_keys_take_a_wrong_assembly_to_a_perfect_page_that_undo_and_reopening_keep(
    sitting, pile, fresh_case, tmp_path
):
    path = fresh_case("paper")
    async with sitting(path) as operator:
        case = operator.case
        truth = read_truth([pile("paper") / "truth.json"], case)
        oracle = Oracle(case, truth)
        # Whether or not the engine erred here, a colleague's false join makes the page wrong.
        true = next(q.join for q in case.questions() if q.made and oracle.is_true(q.join))
        false = next(q.join for q in case.alternatives(true) if oracle.is_true(q.join) is False)
        case.accept(false)
        await operator.rest()
        assert measure(case.layout, truth)["errors"] > 0
        wrong = arrangement(case)

        await operator.press("h", "v", "escape")
        while measure(case.layout, truth)["errors"]:
            assert len(case.log) < 150
            wrong = arrangement(case)
            await operator.press("a" if oracle.is_true(operator.app.screen.join_in_view) else "x")
        perfect = arrangement(case)

        await operator.press("u")
        assert arrangement(case) == wrong
        await operator.press("r")
        assert arrangement(case) == perfect
        log = operator.log

    async with sitting(path) as operator:
        assert (arrangement(operator.case), operator.log) == (perfect, log)
        await operator.press("e")
        assert "Exported" in operator.screen
    exported = json.loads((tmp_path / "out" / "layout.json").read_text())
    assert len(exported["joins"]) == len(operator.case.layout.joins)


@pytest.mark.parametrize("kind", ["strips", "staggered", "torn", "duplex"])
async def test_the_same_screens_serve_every_kind_of_paper(sitting, fresh_case, kind):
    async with sitting(fresh_case(kind)) as operator:
        await operator.press(">", "f", "o", "x", "a", "y", "p")
        assert "Page " in operator.screen and "▀" in operator.screen
        assert [entry.action for entry in operator.case.log] == ["reject", "accept"]


async def test_a_long_seam_is_folded_even_on_a_whole_page(sitting, fresh_case):
    async with sitting(fresh_case("strips"), size=(160, 48)) as operator:
        assert "on the page" in operator.heading and operator.lines[2].count("continued") == 1


async def test_rejecting_promotes_the_next_candidate_and_logs_the_confidence_shown(sitting, lay):
    async with sitting(lay()) as operator:
        assert "Does 09 go right of 02?" in operator.heading and "45% likely, on the page" in operator.heading
        await operator.press("x")
        assert "Does 03 go right of 02?" in operator.heading
        shown = operator.heading
        await operator.press("a")
        assert operator.log == ["reject 02 09 right", "accept 02 03 right"]
        first, second = (entry.confidence for entry in operator.case.log)
        assert first == pytest.approx(0.45) and f"{int(100 * second)}% likely" in shown


async def test_a_candidate_is_previewed_in_place_and_can_be_accepted(sitting, lay):
    async with sitting(lay()) as operator:
        first = [line[:58] for line in operator.lines[3:20]]
        await operator.press("2")
        second = [line[:58] for line in operator.lines[3:20]]
        assert first != second and "Does 03 go right of 02?" in operator.heading
        await operator.press("left", "right", "a")
        assert operator.log == ["accept 02 03 right"]
        assert "2 pieces moved" in operator.screen


async def test_rejecting_a_rival_leaves_the_question_open(sitting, lay):
    async with sitting(lay()) as operator:
        await operator.press("3", "x")
        assert operator.log == ["reject 02 07 right"]
        assert "Does 09 go right of 02?" in operator.heading


async def test_a_skipped_question_is_not_asked_again_at_once(sitting, lay):
    async with sitting(lay()) as operator:
        await operator.press("space", "j", "j", "a")
        assert "09 go right of 02" not in operator.heading and "45%~" in operator.screen


async def test_undo_brings_the_question_back(sitting, lay):
    async with sitting(lay()) as operator:
        before = operator.lines[:22]
        await operator.press("x", "u")
        assert operator.lines[:22] == before


async def test_keys_typed_ahead_decide_only_the_question_that_was_seen(sitting, lay):
    async with sitting(lay()) as operator:
        for key in [Key(letter, letter) for letter in "xaa"]:
            operator.app.post_message(key)
        await operator.sees("before this was on your screen")
        assert operator.log == ["reject 02 09 right"]


async def test_text_typed_ahead_of_a_dialog_decides_nothing(sitting, lay):
    async with sitting(lay()) as operator:
        for key in [Key(letter, letter) for letter in "ntax"]:
            operator.app.post_message(key)
        await operator.sees("tax")
        await operator.press("enter")
        assert operator.log == ["note on 02 and 09: tax"]


async def test_reassembling_asks_first_can_be_stopped_and_can_be_undone(sitting, lay, monkeypatch):
    def endless(*given):
        while True:
            given[-1]("Assembling", 0, 1)
            time.sleep(0.01)

    async with sitting(lay()) as operator:
        before = arrangement(operator.case)
        await operator.press("R", "escape", "R")
        with monkeypatch.context() as patch:
            patch.setattr(handlaid, "assemble", endless)
            operator.hurried = True
            await operator.press("y", "p")
            await operator.sees("reassemble: Assembling, 0%")
            await operator.press("Z", "enter")
            await operator.sees("it was stopped")
            operator.hurried = False
        assert operator.log == [] and "reassemble:" not in operator.lines[0]
        await operator.press("R", "y")
        assert operator.log == ["reassemble"] and operator.case.layout.pages[2] == 0
        await operator.press("u")
        assert arrangement(operator.case) == before


async def test_a_split_arrow_key_decides_nothing(sitting, lay):
    async with sitting(lay()) as operator:
        await operator.pilot.press("escape", "[", "A", "B", "C", "D", "O", "P", "Q", "R", "~")
        assert operator.log == []


async def test_a_decision_that_cannot_be_written_is_not_shown_as_made(sitting, lay, monkeypatch):
    def full(*_):
        raise StorageError("database or disk is full; nothing was changed")

    async with sitting(lay()) as operator:
        monkeypatch.setattr("engine.case.log.append", full)
        await operator.press("a")
        assert "Not done: database or disk is full" in operator.screen
        assert operator.log == [] and "Does 09 go right of 02?" in operator.heading


async def test_a_question_that_came_up_under_the_help_can_be_answered_once_seen(sitting, lay):
    async with sitting(lay()) as operator:
        for key in ("j", "question_mark", "escape", "a"):
            operator.app.post_message(Key(key, None))
        await operator.sees("before this was on your screen")
        await operator.rest()
        await operator.press("a")
        assert operator.log == ["accept 02 03 right"]
