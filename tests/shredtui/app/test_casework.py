"""A second examiner's check, going against a colleague, transcripts and documents."""

import re
import threading

from engine.case import Case, Document
from engine.model import join_at
from engine.reading import Word
from engine.reading.stored import keep, poses_of


async def test_the_check_shows_no_name_chance_or_colleague_and_ends_in_a_sign_off(lay, sitting):
    names = [f"piece{letter}" for letter in "ABCDEFGHIJ"]
    with Case.open(lay(names), operator="colleague") as first:
        first.accept(join_at(first.layout.joins, 0))
        first.note("look at pieceA")
        async with sitting(first.path, "second", blind=True) as operator:
            count, screens = len(operator.case.to_check()), [operator.screen]
            assert f"1 of {count}" in operator.heading
            await operator.press("u")
            assert "no answer to take back" in operator.screen
            await operator.press("x", "u", "p", "h", "escape", "s")
            first.note("pieceB too")
            await operator.until(lambda: len(operator.case.log) == 5)
            for key in ("space", *"a" * (count - 1)):
                screens.append(operator.screen)
                await operator.press(key)
            assert not re.search(
                "piece[A-J]|colleague|%|accepted|decoy", " ".join([*screens, operator.screen])
            )
            await operator.press("enter", "y")
            assert "Signed off" in operator.heading and "could not tell" in operator.screen
        first.refresh()
        assert first.log[-1].action == "sign-off" and first.log[-1].detail["answers"] == count


async def test_reverting_a_colleagues_decision_asks_for_a_reason(lay, sitting):
    with Case.open(lay(), operator="colleague") as first:
        first.accept(join_at(first.layout.joins, 0))
    async with sitting(first.path) as operator:
        await operator.press("h", "v")
        assert "Your reason for going against colleague" in operator.screen
        await operator.press("escape", "v")
        assert len(operator.log) == 1
        await operator.type("the strokes do not meet")
        assert operator.log[1:] == ["revert decision 1 (reason: the strokes do not meet)"]


async def test_accepting_a_page_says_how_many_joins_are_doubtful_and_asks(lay, sitting):
    async with sitting(lay()) as operator:
        await operator.press("p", "W")
        assert "Accept 10 joins at once, 4 of them doubtful, the weakest 45% likely?" in operator.screen
        await operator.press("escape")
        assert operator.log == []
        await operator.press("W", "y")
        assert operator.case.status().accepted == 10


async def test_a_page_is_transcribed_and_filed(lay, sitting):
    async with sitting(lay()) as operator:
        await operator.press("p", "I", "escape")
        assert operator.log == []
        await operator.press("I", *"[q]u", "enter", "pagedown", "x", "escape", "Y")
        assert [each.text for each in operator.case.transcripts(0)] == ["[q]u\nx"]
        assert "As first read it" in operator.screen and "[q]u" in operator.screen
        await operator.press("O", "F", "enter")
        await operator.type("Memo")
        await operator.press("F")
        await operator.type("privileged")
        assert "In Memo (1 of 1, privileged)" in " ".join(operator.screen.split())
        for typed in "assign", "first", "assign":
            await operator.press(*["F"] * (typed == "assign"))
            await operator.type(typed)
        assert "Assigned to you: Memo" in operator.app.workspace.words.greeting()
        await operator.press("end", "ctrl+u", "enter")
        assert operator.case.documents[0].assignee == ""


async def test_the_documents_with_a_tag_are_exported(fresh_case, sitting, tmp_path):
    with Case.open(path := fresh_case("two pages")) as case:
        case.put_document(Document("Lease", [0], ("relevant",)))
    async with sitting(path) as operator:
        await operator.press("O", "#")
        await operator.type("1")
        await operator.press("F")
        await operator.type("export tagged")
        await operator.press("enter")
    assert [page.name for page in tmp_path.glob("out-relevant/page-*.png")] == ["page-001.png"]


async def test_typing_outlasts_a_dropped_line_and_a_correction_is_called_one(lay, sitting):
    with Case.open(lay()) as case:
        keep(
            case,
            "eng",
            [(poses_of(case.layout, case.layout.members(0)), [Word("end", 0.9, 0, 0, (0, 0, 9, 9), (0,))])],
        )
        async with sitting(case.path) as operator:
            await operator.press("p", "I", "S")
            await operator.until(lambda: operator.case.desk.recall().get("drafts"))
    async with sitting(case.path) as operator:
        assert "is not saved" in operator.screen and operator.case.transcripts(0) == []
        await operator.press("I", "escape")
        assert [(each.text, each.corrected) for each in operator.case.transcripts(0)] == [("Send", True)]
        await operator.press("I", "f7", "delete", "x", "escape")
        assert [(each.text, each.corrected) for each in operator.case.transcripts(0)] == [("x", False)]


async def test_the_details_are_set_in_the_app(lay, sitting):
    async with sitting(lay()) as operator:
        await operator.press("U", "enter")
        await operator.type("26/114")
        await operator.type("custody")
        await operator.type("Sealed [bag]")
        assert (operator.case.details, operator.case.custody) == (
            {"case_number": "26/114"},
            {0: ["Sealed [bag]"]},
        )


async def test_the_first_search_reads_the_pages_while_the_operator_works_on(lay, sitting, monkeypatch):
    may_finish = threading.Event()

    def read_pages(case, progress):
        may_finish.wait(60)
        word = Word("ledger", 0.9, 0, 0, (0, 0, 9, 9), (0,))
        keep(case, "eng", [(poses_of(case.layout, case.layout.members(0)), [word])])

    monkeypatch.setattr("engine.reading.read_pages", read_pages)
    monkeypatch.setattr("engine.reading.unavailable", lambda: None)
    monkeypatch.setattr("shredtui.commands.reading.READ_AT_ONCE", 0)
    async with sitting(lay()) as operator:
        operator.hurried = True
        await operator.press("/")
        await operator.type("ledger")
        await operator.press("p")
        assert operator.app.background.running == ["reading"] and "Page 1" in operator.screen
        may_finish.set()
        await operator.sees("1 hit for ledger")
        await operator.press("/", "enter")
        assert "Found: ledger" in operator.screen
        await operator.press("O")
        assert 'Page 1 "ledger"' in operator.lines[2]


async def test_a_proposed_document_is_shown_as_such_and_accepted(lay, sitting, monkeypatch):
    def proposed(case):
        return [] if case.documents else [Document("Memo", [0], proposed=True)]

    monkeypatch.setattr("engine.reading.proposed_documents", proposed)
    async with sitting(lay()) as operator:
        await operator.press("O", "o", "o")
        assert "In Proposed: Memo (1 of 1)" in operator.screen
        await operator.press("F", "enter")
        assert operator.case.documents == [Document("Memo", [0])]
