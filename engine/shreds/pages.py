"""Assembling shreds into pages, and standing each page up."""

from dataclasses import replace

import numpy as np

from engine.assembly import Options, assemble
from engine.model import UNPLACED, Constraints, Layout, Pile
from engine.model.poses import compose
from engine.shreds.cues import Model
from engine.shreds.scorer import Scorer
from engine.work import Progress

TOLERANCE = 5.0  # pixels by which shreds stretch and sit askew across a loop of joins
LONG_SHOT = 0.0002  # the chance under which a candidate is left to be found by a loop
REPAIRS = 4
CALIBRATION = 0.7, 0.0  # neighbouring contacts share their errors, so their summed log odds overstate
WITH_LOSSES = 0.6, 0.75  # `Machine.covered`: up to the first, many shreds are lost; from the second, few are
LEAST_WITH_LOSSES = 0.75  # confidence of a join where its true partner may well be lost
LEAST_AMONG_PAGES = 0.88  # and where a false one would put a shred into another document
ONE_PAGE = 4_000_000  # pixels of paper, at most: a large sheet at 150 dpi
AS_SCANNED = 0.1  # the vote of each shred for lying as it was scanned, which decides when the writing cannot
SIDEWAYS = 10.0  # log odds that a page must show to be turned a quarter
LIKE_THE_PILE = 8.0  # the most that a small cluster borrows from how the whole pile was fed


def laid_out(
    pile: Pile,
    scorer: Scorer,
    constraints: Constraints,
    members: np.ndarray,
    seed: int,
    progress: Progress,
    repairs: int = REPAIRS,
) -> Layout:
    """With the shreds of each page standing on end, one way up or the other."""
    likely = scorer.candidates[scorer.candidates["confidence"] > LONG_SHOT]
    area = pile.sizes.prod(1, dtype=float) @ np.where(pile.backs >= 0, 0.5, 1)
    least = max(
        float(np.interp(scorer.model.machine.covered, WITH_LOSSES, (LEAST_WITH_LOSSES, 0))),
        LEAST_AMONG_PAGES if area > ONE_PAGE else 0,
    )
    options = Options(
        TOLERANCE, repairs, seed, calibration=CALIBRATION, least_confidence=least, turning=False
    )
    return assemble(pile, scorer, likely, constraints, members, options, progress=progress)


def stood_up(layout: Layout, model: Model) -> Layout:
    """Each page turned by the quarters that its writing asks for."""
    edges, placed = model.edges, np.flatnonzero(layout.pages != UNPLACED)
    fed = np.tanh(edges.as_fed / 2)[:, None]
    usual = ((1 + fed) * edges.upright + (1 - fed) * np.roll(edges.upright, 2, 1)).sum(0) / 2
    usual = np.maximum(usual - usual.max(), -LIKE_THE_PILE)
    pages, over = layout.pages[placed], np.cos(layout.poses[placed, 2, None]) < 0
    votes = edges.upright[placed] + AS_SCANNED * np.array([1, 0, -1, 0])
    totals = np.zeros((layout.page_count, 4))
    np.add.at(totals, pages, np.where(over, np.roll(votes, 2, 1), votes))
    point_down = np.tanh(np.bincount(pages, (fed[placed] * (1 - 2 * over))[:, 0], len(totals)))[:, None]
    totals += ((1 + point_down) * usual + (1 - point_down) * np.roll(usual, 2)) / 2
    totals[:, 1::2] -= SIDEWAYS
    turns = np.zeros((len(placed), 3))
    turns[:, 2] = totals.argmax(1)[pages] * np.pi / 2
    poses = layout.poses.copy()
    poses[placed] = compose(turns, poses[placed])
    return replace(layout, poses=poses)
