import pytest

from engine.model import Border, Constraints, Join, Pose, Side

BESIDE = Join(0, 1, Side.RIGHT, Pose(40, 0))
HALF_DOWN = Join(0, 1, Side.RIGHT, Pose(40, 100))
BELOW = Join(0, 4, Side.BELOW, Pose(0, 200))


@pytest.mark.parametrize(
    ("constraints", "forbidden"),
    [
        (Constraints(accepted=(BESIDE,)), []),
        (Constraints(rejected=(BESIDE.swapped(),)), [BESIDE]),
        (Constraints(borders=(Border(0, 0.0),)), [BESIDE, HALF_DOWN]),
        (Constraints(borders=(Border(1, 0.0),)), []),
        (Constraints(aside=frozenset({4})), [BELOW]),
    ],
    ids=["accepted", "rejected", "border", "border on the far edge", "aside"],
)
def test_a_decision_forbids_only_what_it_is_about(constraints, forbidden, shreds):
    joins = BESIDE, HALF_DOWN, BELOW
    assert [join for join in joins if constraints.forbids(join, shreds)] == forbidden
    assert [join for join in joins if constraints.forbids(join.swapped(), shreds)] == forbidden
