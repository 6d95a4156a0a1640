import math

import pytest

from engine.case import Case, Contradiction
from engine.errors import InputError
from engine.model import Join, Pose, Side


@pytest.fixture
def right(case):
    return lambda a, b: Join(a, b, Side.RIGHT, Pose(float(case.pile.sizes[a, 0])))


@pytest.fixture
def below(case):
    return lambda a, b: Join(a, b, Side.BELOW, Pose(0, float(case.pile.sizes[a, 1])))


def refused(case, decide, *arguments):
    """The decision that is cited. A refusal leaves no trace in the log."""
    before = case.log
    with pytest.raises(Contradiction) as refusal:
        decide(*arguments)
    assert case.log == before
    assert f"decision {refusal.value.entry.number} " in str(refusal.value)
    return refusal.value.entry


def test_an_answer_cannot_be_reversed_by_answering_again(case, right):
    accepted, rejected = case.accept(right(0, 1)), case.reject(right(2, 3))
    assert refused(case, case.reject, right(0, 1).swapped()) == accepted
    assert refused(case, case.accept, right(2, 3)) == rejected


def test_an_edge_takes_one_neighbour_in_one_place(case, right, below):
    case.accept(below(0, 5))
    taken = case.accept(right(0, 1))
    assert refused(case, case.accept, right(0, 2)) == taken
    assert refused(case, case.accept, right(2, 1)) == taken
    assert refused(case, case.accept, right(1, 0)) == taken
    assert refused(case, case.accept, below(0, 1)) == taken


def test_a_grid_cannot_be_joined_out_of_step(case):
    width, height = case.pile.sizes[0].tolist()
    with pytest.raises(InputError, match="cannot have been cut apart that way"):
        case.accept(Join(0, 1, Side.RIGHT, Pose(width, height / 2)))


def test_a_loop_must_close(case, right, below):
    case.accept(right(0, 1))
    corner = case.accept(below(1, 3))
    case.accept(below(0, 2))
    assert refused(case, case.accept, right(2, 4)) == corner
    refused(case, case.reject, right(2, 3))
    case.accept(right(2, 3))


def test_a_join_may_not_force_a_rejected_one(case, right, below):
    case.accept(below(0, 2))
    case.accept(below(1, 3))
    rejected = case.reject(right(2, 3))
    assert refused(case, case.accept, right(0, 1)) == rejected


def test_pieces_held_apart_in_one_row_may_be_rejected_as_neighbours(case, right):
    case.accept(right(0, 1))
    case.accept(right(1, 2))
    assert case.reject(right(0, 2)).number == 3


def test_nothing_crosses_a_border(case, right, below):
    border = case.mark_border(2, Side.RIGHT)
    assert refused(case, case.accept, right(2, 3)) == border
    case.accept(below(0, 2))
    held = case.accept(below(1, 3))
    assert refused(case, case.accept, right(0, 1)) == border
    assert refused(case, case.mark_border, 3, Side.ABOVE) == held


def test_debris_is_joined_to_nothing(case, right):
    aside, joined = case.set_aside(0), case.accept(right(1, 2))
    assert refused(case, case.accept, right(3, 0)) == aside
    assert refused(case, case.set_aside, 2) == joined


def test_a_nudge_may_not_break_an_accepted_join(case, at, right):
    joined = case.accept(right(at[1][1], at[1][2]))
    case.nudge(at[1][1], 2, -3)
    assert refused(case, case.nudge, at[1][1], 0, 0, math.pi) == joined


@pytest.mark.parametrize("step", [(3, 0), (0, 9)])
def test_small_nudges_cannot_add_up_to_part_a_locked_join(step, case, at):
    a, b = at[0][4:]
    case.set_aside(at[1][5])
    locked, start = case.lock([a, b]), case.layout.poses[b, :2].copy()
    with pytest.raises(Contradiction, match="would part it") as refusal:
        for _ in range(30):
            case.nudge(b, *step)
    moved = abs(case.layout.poses[b, :2] - start).max()
    assert refusal.value.entry == locked and 0 < moved <= (0.1 if step[0] else 0.4) * case.pile.sizes[b].min()


def test_redo_is_checked_like_a_new_decision(case, colleague, right):
    case.accept(right(0, 1))
    case.undo()
    rejected = colleague.reject(right(0, 1))
    case.refresh()
    assert refused(case, case.redo) == rejected


def test_one_decision_settles_both_faces(fresh_case):
    with Case.open(fresh_case("duplex")) as case:
        faces = [frozenset(q.join[:2]) for q in case.questions()]
        assert not {frozenset(case.pile.backs[list(pair)].tolist()) for pair in faces} & set(faces)
        join = case.questions(1)[0].join
        entry = case.accept(join)
        assert refused(case, case.reject, join.on_the_back(case.pile)) == entry
        with pytest.raises(Contradiction, match="two faces of one piece"):
            case.accept(join._replace(b=int(case.pile.backs[join.a])))


def test_a_fragment_is_not_its_own_neighbour(case, right):
    with pytest.raises(InputError, match="itself"):
        case.accept(right(0, 0))
