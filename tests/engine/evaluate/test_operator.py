import math

import numpy as np
import pytest

import engine
from engine.evaluate import Oracle, measure, read_truth, simulate_operator
from engine.model import Pose, Side, join_at


def test_the_operator_corrects_a_wrong_page_on_a_copy(pile, fresh_case):
    with engine.Case.open(fresh_case("noisy")) as case:
        case.turn_page(0)
        before = case.layout
        review = simulate_operator(case, read_truth([pile("noisy") / "truth.json"], case), limit=8)
        assert review.answers[0] == "turn-page"
        assert len(review.errors) == len(review.answers) + 1
        assert review.errors[-1] < review.errors[0]
        assert not case.refresh()
        assert case.layout is before


def test_a_perfect_page_needs_no_questions(pile):
    with engine.Case.open(pile("grid") / "solved.case") as case:
        review = simulate_operator(case, read_truth([pile("grid") / "truth.json"], case))
    assert (review.answers, review.questions_until("errors", 0)) == ([], 0)


@pytest.mark.parametrize("kind", ["grid", "strips", "staggered", "torn"])
def test_true_neighbours_in_the_wrong_pose_are_a_false_join(pile, kind):
    with engine.Case.open(pile(kind) / "solved.case") as case:
        truth = read_truth([pile(kind) / "truth.json"], case)
        oracle, joins = (
            Oracle(case, truth),
            np.concatenate([case.layout.joins, case.recorder.working.evidence.candidates]),
        )
        true = [join for row in range(len(joins)) if oracle.is_true(join := join_at(joins, row))]
        measures = measure(case.layout, truth)
    assert len({frozenset(join[:2]) for join in true}) >= max(measures["all"], 0.2) * measures["pairs"] - 0.5
    for join in true:
        assert oracle.is_true(join.swapped())
        assert not oracle.is_true(join._replace(pose=join.pose @ Pose(turn=math.pi)))
    if kind == "staggered":
        beside = [join for join in true if join.side in (Side.LEFT, Side.RIGHT)]
        slid = [oracle.is_true(join._replace(pose=join.pose._replace(y=-join.pose.y))) for join in beside]
        assert sum(slid) < len(beside) / 2
