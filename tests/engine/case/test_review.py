"""The queue, undo, and what the operator does to pages."""

import math

import numpy as np
import pytest

from engine.case import Case
from engine.errors import InputError
from engine.model import Side, join_table
from engine.traits import SeamInk, traits_of


def test_the_queue_is_ordered_by_what_a_person_can_gain(fresh_case, monkeypatch):
    monkeypatch.setattr("engine.case.queue.FIRST_LOOK", 4)
    monkeypatch.setattr("engine.case.choices.exchange_at", lambda *_: None)  # so that each seam is asked
    with Case.open(fresh_case("noisy")) as case:
        questions = case.questions()
        table = join_table(question[:4] for question in questions)
        errors = np.array([1 - q.confidence if q.made else q.confidence for q in questions])
        ink = SeamInk(traits_of(case.fragments()), case.pile.sizes)
        gains = errors * table["stake"].clip(1) * ink.legibility(table)
        within = case.layout.pages[table["a"]] == case.layout.pages[table["b"]]
        assert within.sum() > 4 and (np.diff(gains[within]) <= 1e-6).all()
        assert len({question.join for question in questions}) == case.status().questions


def test_a_head_kept_between_answers_is_that_of_a_fresh_ranking(fresh_case, monkeypatch):
    for name, value in {"MANY_JOINS": 0, "LONGEST": 30, "SHORTEST": 2}.items():
        monkeypatch.setattr(f"engine.case.head.{name}", value)
    with Case.open(fresh_case("noisy")) as case:
        for step in range(8):
            (case.accept if step % 2 else case.reject)(case.questions(1)[0].join)
            with Case.open(case.path, read_only=True) as afresh:
                assert case.questions(40) == afresh.questions(40)


def test_a_decision_edits_the_layout_at_once(case):
    layout, question = case.layout, next(q for q in case.questions() if q.made)
    case.reject(question.join)
    assert case.layout is not layout
    assert not any(q.join.same_as(question.join, case.pile) for q in case.questions())


def test_the_queue_empties_once_every_join_is_settled(case):
    while questions := case.questions(1):
        (case.accept if questions[0].made else case.reject)(questions[0].join)
    assert case.status().expected_errors == 0
    assert sum(entry.action == "accept" for entry in case.log) < len(case.layout.joins)


def test_accepting_a_page_is_one_entry(case):
    case.accept_page(0)
    assert len(case.log) == 1
    assert case.audit.accepted_rows(case.layout.joins).all()
    assert case.questions() == []
    case.undo()
    assert not case.audit.accepted_rows(case.layout.joins).any()


def test_a_rejection_promotes_the_next_candidate_and_an_accepted_piece_leaves_other_sets(case, at):
    best, second, *_ = case.advice.candidates(at[1][1], Side.RIGHT)
    assert best.join.b == at[1][2]
    assert case.alternatives(best.join)[:2] == [best, second]
    case.reject(best.join)
    assert case.advice.candidates(at[1][1], Side.RIGHT)[0].join == second.join
    case.accept(second.join)
    offered = [q.join for fragment in range(24) for q in case.advice.candidates(fragment, Side.RIGHT)]
    assert [join.a for join in offered if join.b == second.join.b] == [at[1][1]]


def test_the_log_keeps_the_confidence_that_was_on_screen(case):
    assert case.accept(case.questions(1)[0].join, 0.25).confidence == 0.25
    (second,) = case.questions(1)
    assert case.reject(second.join).confidence == pytest.approx(second.confidence, abs=1e-6)


def test_undo_and_redo_walk_back_and_forth(case):
    entries = [case.note("one"), case.note("two"), case.note("three")]

    def standing():
        return [case.in_force(entry) for entry in entries]

    case.undo(), case.undo()
    assert standing() == [True, False, False]
    case.redo()
    case.revert(1)
    assert standing() == [False, True, False]
    with pytest.raises(InputError, match="nothing to redo"):
        case.redo()
    case.undo()
    assert standing() == [True, True, False]
    assert case.revert(4).action == "restore"
    assert standing() == [True, True, True]


def test_sides_are_those_of_the_upright_page_however_it_is_turned(case, at):
    a, b = (case.names[fragment] for fragment in at[1][1:3])
    join = case.find(a, b, "right")
    case.turn_page(0)
    assert case.words(join) == (b, a, "right")
    assert case.find(b, a, "right").same_as(join, case.pile)
    case.set_aside(at[0][0])
    assert abs(case.layout.pose(at[1][1]).turn) == pytest.approx(math.pi)


def test_a_nudge_moves_one_piece_and_counts_once_when_accepted(case, at):
    before, piece = case.layout, at[1][1]
    case.nudge(piece, 2, -3)
    moved = case.layout.poses - before.poses
    assert moved[piece].tolist() == pytest.approx([2, -3, 0])
    assert np.count_nonzero(moved) == 2
    shown = case.advice.candidates(piece, Side.RIGHT)[0].join
    case.accept(shown)
    layout = case.layout
    assert layout.pose(piece).inverse() @ layout.pose(shown.b) == pytest.approx(shown.pose)


def test_a_strip_turned_by_hand_is_a_doubtful_join_until_it_is_accepted(fresh_case):
    with Case.open(fresh_case("strips")) as case:
        piece = case.questions()[-1].join.a
        case.nudge(piece, turn=math.pi)
        turned = next(q for q in case.questions() if q.made and piece in q.join[:2])
        assert turned.confidence == 0
        case.accept(turned.join)
        layout, (a, b, _, pose) = case.layout, turned.join
        assert math.cos(layout.pose(b).turn - layout.pose(a).turn - pose.turn) == pytest.approx(1)
