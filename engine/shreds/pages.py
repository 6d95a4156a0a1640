"""Assembling shreds into pages, and standing each page up."""

from dataclasses import replace

import numpy as np
from scipy.special import expit, logit

from engine.assembly import Options, assemble
from engine.assembly.pages import WORTH_ASKING
from engine.model import UNPLACED, Constraints, Fragment, Layout, Pile
from engine.model.poses import compose
from engine.shreds.cues import Model
from engine.shreds.outlook import FAINT
from engine.shreds.scorer import Scorer
from engine.upright import quarter_turn_evidence
from engine.work import Progress

LONG_SHOT = 0.0002  # the chance under which a candidate is left to be found by a loop
QUICK_SHOT = 0.002  # and the same for an assembly of no effort, which is only learned from
REPAIRS, FEW_REPAIRS = 6, 3
FAINT_REPAIRS, FAINT_EFFORT = 60, 15_000  # at most, and at most so many times the number of shreds
LEAST_IF_RULED = 0.65  # no more confidence is asked on ruled paper, whose lines refute most false loops
LEAST_AMONG_PAGES = (
    0.88  # the confidence that a join needs where a false one could put a shred into another document
)
PATCHES_READ = 4  # of each shred, for its way up: with one, a page of handwriting can be a toss-up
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
    effort: float = 1.0,
) -> Layout:
    """With the shreds of each page standing on end, one way up or the other. `effort` scales the repairs."""
    machine, outlook = scorer.model.machine, scorer.model.machine.outlook
    likely = scorer.candidates[scorer.candidates["confidence"] > (LONG_SHOT if effort else QUICK_SHOT)]
    least = min(
        outlook.least_confidence, LEAST_IF_RULED if scorer.model.edges.pitch and not machine.part else 1
    )
    among_pages = LEAST_AMONG_PAGES if scorer.model.edges.several_sheets else 0
    repairs = min(FAINT_REPAIRS, len(pile), FAINT_EFFORT / len(pile)) if outlook is FAINT else 0
    usual = FEW_REPAIRS if machine.easy or machine.part else REPAIRS
    options = Options(
        outlook.tolerance,
        round(effort * max(repairs, usual)),
        seed,
        calibration=(outlook.slope, 0.0),
        least_confidence=max(least, among_pages),
        turning=False,
    )
    layout = assemble(pile, scorer, likely, constraints, members, options, progress=progress)
    # The slope is to doubt joins that were made. It must not turn long shots into likely links.
    links = layout.links.copy()
    links["confidence"] = np.minimum(links["confidence"], expit(logit(links["confidence"]) / outlook.slope))
    return replace(layout, links=links[links["confidence"] >= WORTH_ASKING])


def upright_of(fragment: Fragment) -> np.ndarray:
    """(4,): the log likelihoods that so many clockwise quarter turns stand its writing up."""
    return np.zeros(4) if fragment.blank else quarter_turn_evidence(fragment.grey, patches=PATCHES_READ)


def stood_up(layout: Layout, model: Model, upright: np.ndarray) -> Layout:
    """Each page turned by the quarters that its writing asks for."""
    edges, placed = model.edges, np.flatnonzero(layout.pages != UNPLACED)
    fed = np.tanh(edges.as_fed / 2)[:, None]
    usual = ((1 + fed) * upright + (1 - fed) * np.roll(upright, 2, 1)).sum(0) / 2
    usual = np.maximum(usual - usual.max(), -LIKE_THE_PILE)
    pages, over = layout.pages[placed], np.cos(layout.poses[placed, 2, None]) < 0
    votes = upright[placed] + AS_SCANNED * np.array([1, 0, -1, 0])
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
