import numpy as np

from engine.assembly import motions
from engine.torn.cuts import crossings, weakest
from engine.torn.seams import pairs


def test_a_join_is_as_sure_as_its_weakest_cut():
    # A triangle 0-1-2, with 3 hanging from 2, and a separate pair.
    a, b = np.array([(0, 1), (2, 3), (1, 2), (0, 2), (4, 5)]).T
    forest, crossing = crossings(pairs(a, b, motions.still(5)))
    assert forest.tolist() == [0, 1, 2, 4]
    odds, stake = weakest(crossing, np.array([9.0, 1.0, 4.0, 7.0]))
    assert odds.tolist() == [9, 1, 4, 4, 7]
    assert stake.tolist() == [2, 1, 2, 2, 1]
