"""Putting the layouts of parts together."""

import numpy as np

from engine.model import JOINS, Layout
from engine.model.tables import NO_JOINS
from engine.parts.layouts import Laid, improved, overlaid, unplaced


def row_of(members, confidence):
    joins, count = np.zeros(len(members) - 1, JOINS), len(members)
    joins["a"], joins["b"], joins["confidence"] = range(count - 1), range(1, count), confidence
    return Laid(np.array(members), Layout(np.zeros(count, int), np.zeros((count, 3)), joins, NO_JOINS))


def test_a_part_that_is_solved_again_is_kept_only_if_it_is_better():
    first = overlaid(unplaced(7), [row_of([0, 1, 2], 0.9), row_of([3, 4], 0.9)])
    joins = improved(first, [row_of([0, 2, 6], 0.6), row_of([3, 4, 5], 0.6)]).joins
    assert joins[["a", "b"]].tolist() == [(0, 1), (1, 2), (3, 4), (4, 5)]
