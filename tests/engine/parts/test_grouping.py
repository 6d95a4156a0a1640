import numpy as np

from engine.metric import Metric
from engine.model import JOINS
from engine.parts.grouping import Graph


def test_an_edge_with_many_equal_partners_in_one_group_is_drawn_to_it():
    joins = np.zeros(12, JOINS)
    joins["b"], joins["confidence"] = np.arange(1, 13), 1 / 13
    plain = Metric(np.zeros(1), np.ones((1, 1)), np.ones(1))
    graph = Graph(joins, np.full(13, 0.005), np.zeros((13, 1)), np.zeros(13), plain)
    together = graph.pairs(np.minimum(np.arange(13), 1), np.array([True, False]), by_style=False)
    assert together.other.tolist() == [1]
    assert together.log_odds[0] > 2
    assert not len(graph.pairs(np.arange(13), np.arange(13) == 0, by_style=False).other)
