import numpy as np

from engine.cut.clusters import Builder
from engine.cut.grid.pruning import believable
from engine.cut.lattice import Lattice
from engine.model import Side

RIGHT, BELOW, GRID = Side.RIGHT, Side.BELOW, np.eye(2, dtype=int)


def built(count, *seams):
    builder = Builder.apart(GRID, count)
    assert all(map(builder.make, seams))
    return builder


def test_a_merge_closes_every_seam_that_it_brings_together():
    builder = built(4, (RIGHT, 0, 1), (RIGHT, 2, 3))
    assert sorted(builder.closes((BELOW, 0, 2))) == [(BELOW, 0, 2), (BELOW, 1, 3)]


def test_two_pieces_never_share_a_cell():
    builder = built(3, (RIGHT, 0, 1))
    assert builder.closes((RIGHT, 0, 2)) is None
    assert not builder.make((RIGHT, 0, 2))
    assert len(builder.built()) == 2


def test_a_lost_piece_is_a_hole_and_a_border_is_not():
    assert built(3, (RIGHT, 0, 1), (RIGHT, 1, 2)).built().holed == 0
    assert built(5, (RIGHT, 0, 1), (RIGHT, 1, 2), (BELOW, 0, 3), (BELOW, 2, 4)).built().holed == 1 / 5


def prune(clusters, confidence, accepted=()):
    count = len(clusters.labels)
    lattice = Lattice((RIGHT, BELOW), np.zeros((count, 4)), np.full(count, -1), count)
    return believable(
        clusters, np.array(confidence), lattice, np.array(accepted, int).reshape(-1, 3)
    ).tolist()


def test_an_unbelievable_join_is_undone_unless_accepted_or_held_by_a_loop():
    row = built(3, (RIGHT, 0, 1), (RIGHT, 1, 2)).built()
    assert prune(row, [0.9, 0.02]) == [True, False]
    assert prune(row, [0.9, 0.02], [(RIGHT, 1, 2)]) == [True, True]
    square = built(4, (RIGHT, 0, 1), (RIGHT, 2, 3), (BELOW, 0, 2)).built()
    assert prune(square, [0.9, 0.9, 0.9, 0.02]) == [True] * 4
