import numpy as np
import pytest

from engine.case import Case


@pytest.fixture
def case(fresh_case):
    with Case.open(fresh_case(), operator="first") as opened:
        yield opened


@pytest.fixture
def colleague(case):
    with Case.open(case.path, operator="second") as opened:
        yield opened


@pytest.fixture
def at(case):
    """The grid's fragments by row and column, as first solved."""
    assert case.status().placed == 24
    poses = case.layout.poses
    return np.lexsort((poses[:, 0], poses[:, 1].round())).reshape(4, 6).tolist()
