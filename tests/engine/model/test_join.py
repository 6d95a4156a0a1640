import math

import numpy as np
import pytest

from engine.model import Join, Pose, Side, join_at, join_table
from engine.model.join import unordered_keys

BESIDE = Join(0, 1, Side.RIGHT, Pose(40, 5))
TORN = Join(0, 1, Side.TEAR, Pose(40, 5, 3.1))


@pytest.mark.parametrize(
    ("join", "side", "pose"),
    [
        (BESIDE, Side.LEFT, (-40, -5)),
        (Join(0, 1, Side.BELOW, Pose(0, 200)), Side.ABOVE, (0, -200)),
        (Join(0, 1, Side.RIGHT, Pose(40, 5, math.pi)), Side.RIGHT, (40, 5)),
        (Join(0, 1, Side.TEAR, Pose(40, 0, math.pi / 2)), Side.TEAR, (0, 40)),
    ],
    ids=["beside", "below", "upside down", "torn"],
)
def test_a_join_is_the_same_from_its_other_fragment(join, side, pose, shreds):
    other = join.seen_from(1)
    assert (other[:3], other.pose[:2]) == ((1, 0, side), pytest.approx(pose))
    assert other.same_as(join, shreds)


@pytest.mark.parametrize(
    ("join", "other", "same"),
    [
        (BESIDE, BESIDE._replace(pose=Pose(41, 30)), True),
        (BESIDE, BESIDE._replace(pose=Pose(40, 105)), False),
        (BESIDE, BESIDE._replace(pose=Pose(40, 5, math.pi)), False),
        (BESIDE, Join(0, 1, Side.LEFT, Pose(-40, 5)), False),
        (BESIDE, BESIDE._replace(b=4), False),
        (TORN, TORN._replace(pose=Pose(45, 10, -3.1)), True),
        (TORN, TORN._replace(pose=Pose(40, 30, 3.1)), False),
        (TORN, TORN._replace(pose=Pose(40, 5, 2.8)), False),
    ],
)
def test_a_small_slip_is_the_same_join_and_a_clear_difference_is_not(join, other, same, shreds):
    assert join.same_as(other, shreds) == other.same_as(join, shreds) == same


def test_the_back_of_a_join_is_its_mirror_image(shreds):
    assert BESIDE.on_the_back(shreds) == Join(2, 3, Side.LEFT, Pose(-40, 5))
    assert Join(0, 1, Side.BELOW, Pose(0, 200)).on_the_back(shreds) == Join(2, 3, Side.BELOW, Pose(0, 200))
    assert BESIDE._replace(b=4).on_the_back(shreds) is None


def test_a_table_gives_back_its_joins():
    table = join_table([(BESIDE, 2.0, 0.5, 3.0), (BESIDE.swapped(), 1.0, 0.25, 1.0)])
    assert [join_at(table, row) for row in (0, 1)] == [BESIDE, BESIDE.swapped()]
    assert table[["score", "confidence", "stake"]][0].tolist() == (2.0, 0.5, 3.0)


def test_a_pair_has_one_key_whichever_comes_first():
    keys = unordered_keys(np.array([1, 24_999, 1], np.int32), np.array([24_999, 1, 24_998], np.int32))
    assert keys[0] == keys[1] != keys[2]
