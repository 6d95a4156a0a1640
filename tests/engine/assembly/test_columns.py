"""The assembler for columns, with a judge that knows the answer. Piece n lies in column n // ROWS."""

from dataclasses import replace

import numpy as np
import pytest

from engine.assembly.columns.blockers import unblocked
from engine.assembly.columns.clusters import Clusters, Pieces
from engine.assembly.columns.cuts import torn, weakest_cuts
from engine.assembly.columns.merges import Assembly, contest, evidence_of, grown
from engine.model.seams import FLIPPED, TURNED, joined, seams_of, seen

COLUMNS, ROWS, LENGTH, PRIOR = 6, 3, 100, -6.0
COUNT = COLUMNS * ROWS + 1  # the last piece is from another page
PIECES = Pieces(np.tile([-LENGTH / 2, LENGTH / 2], (COUNT, 1)), np.zeros(COUNT), np.zeros(COUNT), LENGTH)
NUMBERS = np.arange(COUNT)
PAGE = Clusters(
    PIECES,
    np.where(NUMBERS < COUNT - 1, 0, NUMBERS),
    0 * NUMBERS,
    NUMBERS // ROWS,
    LENGTH * (NUMBERS % ROWS + 0.4 * (NUMBERS // ROWS % 2)),
)


def key(seams):
    seams = seen(seams, np.minimum(seams["a"], seams["b"]) & 3)
    return list(zip(seams["a"], seams["b"], seams["end"], np.rint(seams["drop"] / 10), strict=True))


class Oracle:
    def __init__(self, true=8.0, lies=()):
        self.scores = dict.fromkeys(key(PAGE.contacts()), true) | {key(s)[0]: score for s, score in lies}

    def judged(self, seams):
        judged = joined(seams)
        judged["score"] = [self.scores.get(each, -5) for each in key(seams)]
        return judged

    def prior(self, rivals):
        return PRIOR


def side(a, b, drop):
    return seams_of(np.array([4 * a]), np.array([4 * b]), False, np.array([drop]))


def assembled(judge, candidates):
    return grown(Assembly.of(Clusters.loose(PIECES), judge), judge.judged(candidates), judge, 0)


@pytest.mark.parametrize("way", [TURNED, FLIPPED, TURNED | FLIPPED])
def test_a_seam_takes_the_same_slots_however_its_paper_lies(way):
    seams = PAGE.contacts()
    assert np.array_equal(np.sort(PIECES.slots_of(seen(seams, way)), 0), np.sort(PIECES.slots_of(seams), 0))
    assert key(seen(seen(seams, way), way)) == key(seams)


def test_a_page_grows_from_seams_that_are_seen_any_way_up():
    seams = PAGE.contacts()
    result = assembled(Oracle(), seen(seams, np.random.default_rng(0).integers(4, size=len(seams))))
    assert set(key(result.held)) == set(key(seams))


def test_two_equal_rivals_for_a_slot_have_even_chances():
    lie = side(0, COUNT - 1, 40)
    judge = Oracle(15, [(lie, 15)])
    loose = Assembly.of(Clusters.loose(PIECES), judge)
    assert contest(loose, judge.judged(joined(lie, side(0, ROWS, 40))), judge).log_odds == pytest.approx(
        [0, 0], abs=0.01
    )


def test_what_all_the_seams_of_a_cut_share_counts_once():
    seams = PAGE.contacts()[:10]
    seams["score"], seams["shared"] = 3, 3
    assert evidence_of(seams, np.zeros(10, int), 1) == pytest.approx([3])


def test_a_piece_on_one_weak_seam_is_torn_off_and_the_page_holds():
    lie = side(COUNT - 1, 0, 40)
    judge = Oracle(lies=[(lie, 7)])
    whole = assembled(judge, joined(PAGE.contacts(), lie))
    assert whole.clusters.sizes.max() == COUNT
    assert weakest_cuts(whole).evidence.min() == 7
    assert set(key(torn(whole, judge, 10).held)) == set(key(PAGE.contacts()))


def test_a_stranger_makes_way_for_the_other_half_of_the_page():
    """It lies on the left half, in the place of the first piece of the right half."""
    first = 3 * ROWS
    judge, seams = Oracle(lies=[(side(first - ROWS, COUNT - 1, 40), 12)]), PAGE.contacts()
    copied = np.r_[NUMBERS[:-1], first]
    labels = np.where((first <= NUMBERS) & (NUMBERS < COUNT - 1), first, 0)
    halves = Assembly.of(replace(PAGE, labels=labels, columns=PAGE.columns[copied], y=PAGE.y[copied]), judge)
    assert grown(halves, judge.judged(seams), judge, 0).clusters.sizes.max() == first + 1
    mended = grown(unblocked(halves, judge.judged(seams), judge), judge.judged(seams), judge, 0)
    assert set(key(mended.held)) == set(key(seams))
