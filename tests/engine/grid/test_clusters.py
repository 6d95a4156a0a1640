import numpy as np

from engine.grid.clusters import Builder
from engine.grid.confidence import held_by
from engine.grid.cuts import exchanges, weakest_cuts
from engine.model import Side

RIGHT, BELOW, GRID = Side.RIGHT, Side.BELOW, np.eye(2, dtype=int)


def built(count, *seams):
    builder = Builder.apart(GRID, count)
    assert all(map(builder.make, seams))
    return builder


def pages(count, rows, columns):
    """Whole pages, whose pieces are numbered in reading order."""
    numbers = np.arange(count * rows * columns).reshape(count, rows, columns)
    across = [(RIGHT, a, a + 1) for a in numbers[..., :-1].ravel().tolist()]
    down = [(BELOW, a, a + columns) for a in numbers[:, :-1, 0].ravel().tolist()]
    return built(numbers.size, *across, *down).built()


def test_a_merge_closes_every_seam_that_it_brings_together():
    builder = built(4, (RIGHT, 0, 1), (RIGHT, 2, 3))
    assert sorted(builder.closes((BELOW, 0, 2))) == [(BELOW, 0, 2), (BELOW, 1, 3)]


def test_two_pieces_never_share_a_cell():
    builder = built(3, (RIGHT, 0, 1))
    assert builder.closes((RIGHT, 0, 2)) is None
    assert not builder.make((RIGHT, 0, 2))
    assert len(builder.built()) == 2


def test_a_lost_piece_is_a_hole_and_a_border_is_not():
    assert pages(1, 1, 3).holed == 0
    assert built(5, (RIGHT, 0, 1), (RIGHT, 1, 2), (BELOW, 0, 3), (BELOW, 2, 4)).built().holed == 1 / 5


def test_an_unbelievable_join_is_undone_unless_accepted_or_held_by_a_loop():
    def kept(clusters, believed, accepted=()):
        backs, accepted = np.full(len(clusters.labels), -1), np.array(accepted, int).reshape(-1, 3)
        return held_by(clusters, np.array(believed), accepted, backs).tolist()

    assert kept(pages(1, 1, 3), [True, False]) == [True, False]
    assert kept(pages(1, 1, 3), [True, False], [(RIGHT, 1, 2)]) == [True, True]
    assert kept(pages(1, 2, 2), [True, True, True, False]) == [True] * 4


def test_the_weakest_cut_runs_between_two_firm_rows():
    page = pages(1, 2, 5)
    down = page.seams[:, 0] == BELOW
    evidence, contacts = weakest_cuts(page, np.where(down, 0.5, 20))
    assert (evidence[down].tolist(), contacts[down].tolist()) == ([2.5] * 5, [5] * 5)
    assert evidence[~down].min() > 20


def test_two_copies_of_a_form_can_exchange_the_halves_in_which_they_differ():
    both = pages(2, 4, 3)
    log_odds, (side, a, b) = np.full((2, 24, 24), -9, np.float32), both.seams.T
    log_odds[side, a, b] = 20
    fold = (side == BELOW) & (a % 12 // 3 == 1)  # the only seams at which the two are alike
    log_odds[BELOW, a[fold], (b[fold] + 12) % 24] = 19.5
    exchanged = exchanges(both, log_odds, np.ones(len(a), bool))
    assert exchanged.costs[fold].tolist() == [3] * 6
    assert exchanged.costs[~fold].min() > 20
    instead, costs = exchanged.seams(both.seams)
    assert {(first, second) for _, first, second in instead[costs < 5].tolist()} == {
        (first, (first + 15) % 24) for first in a[fold].tolist()
    }
