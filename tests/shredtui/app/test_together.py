"""Several operators on one case."""

import gc
import weakref

import engine
from engine.case import Case
from tests.shredtui.app import handlaid


async def test_two_operators_get_different_questions_and_see_each_others_answers(sitting, lay):
    path = lay()
    async with sitting(path, "first") as first, sitting(path, "second") as second:
        assert "09 go right of 02" in first.heading and "03 go right of 02" in second.heading
        await first.press("x")
        await second.sees("first: reject 02 09 right")
        assert "03 go right of 02" in second.heading and "03 go right of 02" not in first.heading


async def test_a_conflicting_answer_is_shown_to_both_and_overwrites_nothing(sitting, lay):
    path = lay()
    async with sitting(path, "first") as first, sitting(path, "second") as second:
        await first.press("a")
        await second.press("a")
        assert "contradicts decision 1" in " ".join(second.screen.split())
        await first.sees("1 DISPUTED")
        assert [entry.action for entry in first.case.log] == ["accept", "dispute"]
        await first.press("h")
        assert "DISPUTE " in first.screen


async def test_a_supervisor_watches_and_changes_nothing(sitting, lay):
    path = lay()
    before = path.read_bytes()
    async with sitting(path, "supervisor", read_only=True) as supervisor:
        await supervisor.press("j", "a")
        assert "READ-ONLY" in supervisor.lines[0] and "Not done" in supervisor.screen
        assert path.read_bytes() == before
        async with sitting(path, "first") as first:
            await first.press("a")
            await supervisor.sees("first: accept 02 09 right")


async def test_a_seam_that_a_colleague_changes_under_the_cursor_cannot_be_answered_at_once(
    sitting, lay, monkeypatch
):
    path = lay()
    async with sitting(path) as operator:
        monkeypatch.setattr("shredtui.terminal.guard.DOUBLE_TAKE", 3600)
        await operator.press("p")
        with Case.open(path, operator="second") as colleague:
            colleague.note("the stamp looks wrong", 1)
            colleague.accept(handlaid.join(1, 2))
        await operator.sees("On 02, left of 03")
        await operator.press("x")
        assert "Not done: that key came before" in operator.screen and len(operator.log) == 2
        await operator.press("left")
        assert "Note by second: the stamp looks wrong" in operator.screen


async def test_an_answer_that_a_colleagues_scans_overtake_is_kept(sitting, pile, tmp_path, monkeypatch):
    monkeypatch.setattr("shredtui.app.POLL_SECONDS", 3600)  # the answer comes before the app has noticed
    files, path = sorted((pile("grid") / "input").iterdir()), tmp_path / "growing.case"
    engine.solve(files[:16], path, method="paper").close()
    async with sitting(path) as operator:
        old, asked = weakref.ref(operator.case.record), operator.case.words(operator.app.screen.join_in_view)
        engine.add(path, files[16:], operator="second")
        await operator.press("x")
        await operator.sees("Saved as 2")
        added, answer = operator.case.log
        assert (added.action, answer.operator, len(operator.case.names)) == ("add", "first", 24)
        assert {answer.detail["a"], answer.detail["b"]} == {asked.a, asked.b}
        await operator.press("u")
        assert operator.case.log[-1].action == "undo"
        gc.collect()
        assert old() is None, "a week of adds must not pile up old cases"
