"""Torn paper as a `Solver`: search, align, grow, and search again along the edges that are still free."""

from collections.abc import Sequence

import numpy as np

from engine.assembly import free as assembly
from engine.assembly.free import motions
from engine.model import UNPLACED, Constraints, Evidence, Fragment, Layout, Pile, Settings
from engine.model.tables import NO_JOINS
from engine.torn.best.search import estimate_fray, rough_seams
from engine.torn.best.shape_search import likely_alignments
from engine.torn.contact_scorer import TornScorer
from engine.torn.evidence import ALIGNMENTS_PER_PAIR, CANDIDATES_PER_PIECE, TornEvidence
from engine.torn.outlines import Outlines
from engine.torn.seams import covered_points, measured
from engine.torn.tables import WORTH_ASKING, best_few, best_first, distinct, from_table, to_table
from engine.torn.upright import upright_votes
from engine.work import Progress

WORKING_VERSION = 4
SHARES_OUT = LEARNS = False
DIVIDER = None

ROUNDS = (12, 5.0), (24, 5.0), (32, 0.0), (32, 0.0)
"""Partners aligned per piece, and the log odds that make a join. Later rounds have fewer edges to search,
so they can look deeper, and doubtful joins wait until better ones have had their chance."""
HOPELESS = -9.0  # log odds of a lone pair that the other seams of its cluster will not redeem
OTHER_WAYS = 3  # rough alignments tried again for each pair joined, so that a rejection leaves one
TOLERANCE = 10  # units by which a seam may lie from its best fit, once a whole page is laid
REPAIRS = 3


def propose(fragments: Sequence[Fragment], pile: Pile, settings: Settings, progress: Progress) -> Evidence:
    outlines = Outlines.of(fragments)
    free = np.ones(len(outlines.points), bool)
    searched = rough_seams(outlines, free, ROUNDS[0][0], thorough=False, progress=progress)
    scorer = TornScorer(pile, outlines, estimate_fray(outlines, searched[0]), NO_JOINS)
    growing = assembly.Assembly(pile, scorer, Constraints(), np.arange(len(pile)), options_for(outlines))
    labels, found = np.arange(len(pile)), []
    for number, (per_piece, least_log_odds) in enumerate(ROUNDS):
        if number:
            searched = rough_seams(outlines, free, per_piece, thorough=True, progress=progress)
        rough = np.concatenate(searched)
        seams = scorer.scored(rough[labels[rough["a"]] != labels[rough["b"]]], progress)
        seams = seams[distinct(seams, pile, per_pair=ALIGNMENTS_PER_PAIR)]
        found.append(seams)
        promising = seams[seams["score"] > HOPELESS]
        growing.offer(to_table(promising, promising["score"]))
        growing.grow(least_log_odds)
        layout = growing.layout()
        clusters = len(np.unique(labels))
        labels = np.where(layout.pages == UNPLACED, -1 - np.arange(len(pile)), layout.pages)
        free = free_points(outlines, from_table(layout.joins), scorer.fray)
        # Stop when all is joined, or when the next round would repeat one that joined nothing.
        if len(np.unique(labels)) == (clusters if ROUNDS[number] == ROUNDS[-1] else 1):
            break
    placed = np.where(labels[:, None] < 0, motions.still(len(pile)), motions.from_poses(layout.poses))
    candidates = _candidates(scorer, layout, best_first(np.concatenate(found)), free)
    return TornEvidence(
        candidates, outlines, scorer.fray, upright_votes(fragments, outlines, labels, placed)
    ).packed()


def scorer(pile: Pile, evidence: Evidence, settings: Settings) -> TornScorer:
    stored = TornEvidence.unpacked(evidence)
    return TornScorer(pile, stored.outlines, stored.fray, stored.candidates)


def assemble(
    pile: Pile,
    evidence: Evidence,
    settings: Settings,
    constraints: Constraints,
    members: np.ndarray,
    progress: Progress,
) -> Layout:
    stored = TornEvidence.unpacked(evidence)
    joined = evidence.candidates["confidence"] > 0.5  # even a poor seam, if its cluster bore it out
    candidates = evidence.candidates[joined | (evidence.candidates["score"] > HOPELESS)]
    options = options_for(stored.outlines)
    return assembly.assemble(
        pile,
        scorer(pile, evidence, settings),
        candidates,
        constraints,
        members,
        options,
        upright=stored.upright,
        progress=progress,
    )


def options_for(outlines: Outlines) -> assembly.Options:
    return assembly.Options(TOLERANCE * outlines.unit, REPAIRS)


def free_points(outlines: Outlines, joins: np.ndarray, fray: float) -> np.ndarray:
    """bool, (m,): the outline points that none of these `SEAMS` covers."""
    joins, free = measured(outlines, joins, fray), np.ones(len(outlines.points), bool)
    free[covered_points(outlines, joins[joins["length"] > 0])] = False
    return free


def _candidates(scorer: TornScorer, layout: Layout, found: np.ndarray, free: np.ndarray) -> np.ndarray:
    """`JOINS`: the joins made, the links left open, the best of the rest, and other ways to lay each join."""
    left_open = found[free[found["samples"]].mean(2).min(1) > 0.5]
    others = [seams[best_few(seams["a"], seams["b"], CANDIDATES_PER_PIECE)] for seams in (found, left_open)]
    joined = np.c_[layout.joins["a"], layout.joins["b"]]
    others.append(scorer.scored(likely_alignments(scorer.outlines, joined, per_pair=OTHER_WAYS)))
    rest = best_first(np.concatenate(others))
    # What the assembly neither made nor left as a link has lost to something better.
    table = np.r_[layout.joins, layout.links, to_table(rest, np.minimum(rest["score"], WORTH_ASKING))]
    return table[distinct(from_table(table), scorer.pile, per_pair=ALIGNMENTS_PER_PAIR)]
