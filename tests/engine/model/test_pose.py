import math

import numpy as np
import pytest

from engine.model import Pose
from engine.model.pose import wrap

ONE, OTHER = Pose(3, -4, 2.5), Pose(-7, 1, 1.9)


def test_a_pose_turns_clockwise_on_screen_and_then_moves():
    assert Pose(10, 20, math.pi / 2).apply(np.array([1, 0])) == pytest.approx([10, 21])


def test_poses_compose_as_their_matrices_do():
    assert (ONE @ OTHER).matrix() == pytest.approx(ONE.matrix() @ OTHER.matrix())
    assert (ONE @ OTHER).turn == pytest.approx(4.4 - math.tau)


def test_the_inverse_undoes_a_pose():
    assert ONE.inverse() @ ONE == pytest.approx(Pose())


@pytest.mark.parametrize(("degrees", "wrapped"), [(0, 0), (190, -170), (-190, 170), (725, 5)])
def test_angles_wrap_to_half_a_turn_either_way(degrees, wrapped):
    assert math.degrees(wrap(math.radians(degrees))) == pytest.approx(wrapped)
