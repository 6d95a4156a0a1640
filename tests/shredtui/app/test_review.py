import json
import threading

import pytest
from textual.events import Key

from engine.case import StorageError
from engine.evaluate import Oracle, measure, read_truth
from shredtui import sight
from tests.shredtui.app import handlaid


def arrangement(case):
    return case.layout.pages.tolist(), case.layout.poses.tolist()


async def test_keys_take_a_wrong_assembly_to_a_perfect_page_that_undo_and_reopening_keep(
    desk, pile, fresh_case, tmp_path
):
    path = fresh_case("paper")
    async with desk(path) as operator:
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

    async with desk(path) as operator:
        assert (arrangement(operator.case), operator.log) == (perfect, log)
        await operator.press("e")
        assert "Exported" in operator.screen
    exported = json.loads((tmp_path / "out" / "layout.json").read_text())
    assert len(exported["joins"]) == len(operator.case.layout.joins)


@pytest.mark.parametrize("kind", ["strips", "staggered", "torn", "duplex"])
async def test_the_same_screens_serve_every_kind_of_paper(desk, fresh_case, kind):
    async with desk(fresh_case(kind)) as operator:
        await operator.press(">", "f", "o", "x", "a", "p")
        assert "Page " in operator.screen and "▀" in operator.screen
        assert [entry.action for entry in operator.case.log] == ["reject", "accept"]


async def test_rejecting_promotes_the_next_candidate_and_logs_the_confidence_shown(desk, lay):
    async with desk(lay()) as operator:
        assert "Does 09 go right of 02?" in operator.heading and "45% likely, on the page" in operator.heading
        await operator.press("x")
        assert "Does 03 go right of 02?" in operator.heading
        await operator.press("a")
        assert operator.log == ["reject 02 09 right", "accept 02 03 right"]
        assert [entry.confidence for entry in operator.case.log] == pytest.approx([0.45, 0.4])


async def test_a_candidate_is_previewed_in_place_and_can_be_accepted(desk, lay):
    async with desk(lay()) as operator:
        first = [line[:58] for line in operator.lines[3:20]]
        await operator.press("2")
        second = [line[:58] for line in operator.lines[3:20]]
        assert first != second and "Does 03 go right of 02?" in operator.heading
        await operator.press("left", "right", "a")
        assert operator.log == ["accept 02 03 right"]
        assert "Probably no wrong joins" in operator.screen


async def test_rejecting_a_rival_leaves_the_question_open(desk, lay):
    async with desk(lay()) as operator:
        await operator.press("3", "x")
        assert operator.log == ["reject 02 07 right"]
        assert "Does 09 go right of 02?" in operator.heading


async def test_a_skipped_question_is_not_asked_again_at_once(desk, lay):
    async with desk(lay()) as operator:
        await operator.press("space", "j", "j", "a")
        assert "09 go right of 02" not in operator.heading and "45%~" in operator.screen


async def test_undo_brings_the_question_back(desk, lay):
    async with desk(lay()) as operator:
        before = operator.lines[:22]
        await operator.press("x", "u")
        assert operator.lines[:22] == before


async def test_keys_typed_ahead_decide_only_the_question_that_was_seen(desk, lay):
    async with desk(lay()) as operator:
        for key in [Key(letter, letter) for letter in "xaa"]:
            operator.app.post_message(key)
        await operator.sees("before this was on your screen")
        assert operator.log == ["reject 02 09 right"]


async def test_text_typed_ahead_of_a_dialog_decides_nothing(desk, lay):
    async with desk(lay()) as operator:
        for key in [Key(letter, letter) for letter in "ntax"]:
            operator.app.post_message(key)
        await operator.sees("tax")
        await operator.press("enter")
        assert operator.log == ["note on 02 and 09: tax"]


async def test_reassembly_neither_freezes_the_screen_nor_swaps_the_question(desk, lay, monkeypatch):
    path, go, assemble = lay(), threading.Event(), handlaid.assemble
    monkeypatch.setattr(handlaid, "assemble", lambda *given: go.wait(60) and assemble(*given))
    async with desk(path) as operator:
        await operator.pilot.press("x")
        await operator.sees("Does 03 go right of 02?")
        await operator.pilot.press("j")
        await operator.sees("Does 04 go right of 09?")
        assert "reassembling" in operator.lines[0]
        go.set()
        await operator.rest()
        assert "Does 04 go right of 09?" in operator.heading and "not on the page" in operator.heading


async def test_a_split_arrow_key_decides_nothing(desk, lay):
    async with desk(lay()) as operator:
        await operator.pilot.press("escape", "[", "A", "B", "C", "D", "O", "P", "Q", "R", "S", "~")
        assert operator.log == [] and "Does 09 go right of 02?" in operator.heading


async def test_a_decision_that_cannot_be_written_is_not_shown_as_made(desk, lay, monkeypatch):
    def full(*_):
        raise StorageError("database or disk is full; nothing was changed")

    async with desk(lay()) as operator:
        monkeypatch.setattr("engine.case.log.append", full)
        await operator.press("a")
        assert "Not done: database or disk is full" in operator.screen
        assert operator.log == [] and "Does 09 go right of 02?" in operator.heading


def test_a_key_that_left_before_the_terminal_showed_the_question_is_refused(monkeypatch):
    monkeypatch.setattr(sight, "monotonic", lambda: 10.0)
    eyes = sight.Sight()
    for question, receipt in (("first", 10.0), ("second", None)):
        eyes.showing(question)
        eyes.painted(question)
        if receipt:
            eyes.receipt(receipt)
    eyes.key_at = 10.5
    assert not eyes.saw("second")
    eyes.receipt(10.8)
    eyes.key_at = 10.82
    assert not eyes.saw("second")
    eyes.key_at = 11.2
    assert eyes.saw("second") and not eyes.saw("first")


def test_a_held_key_stays_refused(monkeypatch):
    monkeypatch.setattr(sight, "monotonic", lambda: 10.0)
    eyes = sight.Sight()
    eyes.showing("question")
    eyes.painted("question")
    for repeat in range(30):
        eyes.key_at = 10 + repeat / 30
        assert not eyes.saw("question")


async def test_a_question_that_came_up_under_the_help_can_be_answered_once_seen(desk, lay):
    async with desk(lay()) as operator:
        for key in ("j", "question_mark", "escape", "a"):
            operator.app.post_message(Key(key, None))
        await operator.sees("before this was on your screen")
        await operator.rest()
        await operator.press("a")
        assert operator.log == ["accept 02 03 right"]
