"""Several operators on one case."""

import time
from concurrent.futures import ThreadPoolExecutor
from threading import Event

import pytest

from engine.case import Case, Contradiction, claims
from engine.errors import InputError
from engine.grid import solver as grid


def test_each_sees_the_others_decisions(case, colleague):
    question = colleague.questions(1)[0]
    assert not colleague.refresh()
    entry = case.reject(question.join)
    assert colleague.refresh()
    assert colleague.log == [entry]
    assert question not in colleague.questions()


def test_reassembly_holds_nobody_up_and_misses_nothing(case, colleague, monkeypatch):
    first, second, third = (question.join for question in case.questions(3))
    started, go_on, assemble = Event(), Event(), grid.assemble
    monkeypatch.setattr(
        grid, "assemble", lambda *given: (started.set(), go_on.wait(60), assemble(*given))[-1]
    )
    with ThreadPoolExecutor() as worker:
        reassembling = worker.submit(case.reassemble)
        started.wait(60)
        case.reject(first), colleague.reject(second), colleague.accept(third)
        assert not reassembling.done()
        go_on.set()
        assert reassembling.result().number == 4
    assert [case.advice.rate(join).made for join in (first, second, third)] == [False, False, True]


def test_undo_takes_back_only_ones_own(case, colleague):
    mine, theirs = case.note("mine"), colleague.note("theirs")
    case.undo()
    assert (case.in_force(mine), case.in_force(theirs)) == (False, True)
    with pytest.raises(InputError, match="nothing to undo"):
        case.undo()


def test_a_conflicting_answer_is_logged_as_a_dispute_and_changes_nothing(case, colleague):
    join = colleague.questions(1)[0].join
    rejected = case.reject(join)
    with pytest.raises(Contradiction, match=r"decision 1 .* by first") as refusal:
        colleague.accept(join)
    case.refresh()
    assert case.disputes == [refusal.value.dispute]
    assert case.audit.answer(join) == rejected
    colleague.revert(rejected.number)
    assert colleague.disputes == []
    assert colleague.accept(join).operator == "second"


def test_a_claimed_question_is_not_put_to_a_colleague(case, colleague):
    first, second = case.questions(2)
    assert case.claim(first.join)
    assert not colleague.claim(first.join)
    assert colleague.questions(1) == [second]
    assert colleague.desk.colleagues == ["first"]
    assert case.questions(1) == [first]
    assert case.log == []
    case.close()
    assert colleague.refresh()
    assert colleague.questions(1) == [first]


def test_claims_expire(case, colleague, monkeypatch):
    join = case.questions(1)[0].join
    case.claim(join)
    later = time.time() + claims.CLAIM_SECONDS + 1
    monkeypatch.setattr(claims.time, "time", lambda: later)
    assert colleague.claim(join)


def test_looking_at_the_same_question_writes_once(case):
    join = case.questions(1)[0].join
    case.claim(join)
    writes = case.store.db.total_changes
    case.claim(join), case.refresh(), case.status()
    assert case.store.db.total_changes == writes


def test_a_supervisor_follows_the_work_and_leaves_the_file_as_it_is(case):
    case.reject(case.questions(1)[0].join)
    case.close()
    before = case.path.read_bytes()
    with Case.open(case.path, read_only=True) as watching:
        join = watching.questions(1)[0].join
        assert watching.status().rejected == 1
        watching.claim(join)
        for decide in (lambda: watching.accept(join), watching.undo, lambda: watching.note("no")):
            with pytest.raises(InputError, match="read-only"):
                decide()
    assert case.path.read_bytes() == before


@pytest.mark.parametrize("name", ["", " ", "a\x1b[2J", "x" * 65, "\udcff"])
def test_an_operators_name_is_plain_text(case, name):
    with pytest.raises(InputError, match="operator's name"):
        Case.open(case.path, operator=name)
