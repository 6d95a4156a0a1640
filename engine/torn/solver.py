"""Torn paper as a `Solver`: search, align, grow, and search again along the edges that are still free."""

from collections.abc import Sequence

import numpy as np

from engine.assembly import free
from engine.assembly.free import motions
from engine.assembly.free.relax import lost_width
from engine.model import UNPLACED, Constraints, Evidence, Fragment, Layout, Pile, Settings
from engine.model.tables import NO_JOINS
from engine.nets.confidence import Grounds
from engine.torn.contact_scorer import TornScorer
from engine.torn.corners import corner_to_corner
from engine.torn.evidence import ALIGNMENTS_PER_PAIR, CANDIDATES_PER_PIECE, TornEvidence
from engine.torn.fitting import settled, wear_of, zoom_of
from engine.torn.outlines import Outlines
from engine.torn.seams import covered_points, measured
from engine.torn.search import Index
from engine.torn.tables import (
    WORTH_ASKING,
    best_few,
    best_first,
    distinct,
    first_of_each_pair,
    from_table,
    to_table,
)
from engine.torn.upright import upright_votes
from engine.torn.wear import UNKNOWN, Wear
from engine.work import Progress

WORKING_VERSION = 6
SHARES_OUT, LEARNS = True, False
DIVIDER = None

ROUNDS = (3, 5.0), (6, 5.0), (12, 0.0), (12, 0.0)
"""Partners aligned for each stretch of edge, and the log odds that make a join. Later rounds have fewer edges
to search, so they can look deeper, and doubtful joins wait until better ones have had their chance."""
HOPELESS = -9.0  # log odds of a lone pair that the other seams of its cluster will not redeem
OTHER_WAYS = 4  # rough alignments tried again for each pair joined, so that a rejection leaves one
WORTH_KEEPING = 0.1  # the chance from which a join of the first assembly is offered to the next
SAMPLED = 300  # rough seams that tell the spread of scales


def propose(fragments: Sequence[Fragment], pile: Pile, settings: Settings, progress: Progress) -> Evidence:
    outlines = Outlines.of(fragments, progress)
    bare = np.ones(len(outlines.points), bool)
    whole = Index(outlines, bare)
    rough = whole.of_all(ROUNDS[0][0], progress)
    scorer = TornScorer(pile, outlines, _first_wear(pile, outlines, rough), NO_JOINS)
    growing = free.FreeAssembly(pile, scorer, Constraints(), np.arange(len(pile)), options_for(scorer))
    labels, found = np.arange(len(pile)), []
    for number, (per_stretch, least_log_odds) in enumerate(ROUNDS):
        if number:
            rough = Index(outlines, bare).of_all(per_stretch, progress)
        rough = np.r_[rough, corner_to_corner(outlines, bare, per_stretch)]
        seams = scorer.scored(rough[labels[rough["a"]] != labels[rough["b"]]], progress)
        seams = seams[distinct(seams, pile, per_pair=ALIGNMENTS_PER_PAIR)]
        found.append(seams)
        promising = seams[seams["score"] > HOPELESS]
        growing.offer(to_table(promising, promising["score"]))
        growing.grow(least_log_odds)
        layout = growing.layout()
        clusters = len(np.unique(labels))
        labels = np.where(layout.pages == UNPLACED, -1 - np.arange(len(pile)), layout.pages)
        bare = bare_points(scorer, from_table(layout.joins))
        # Stop when all is joined, or when the next round would repeat one that joined nothing.
        if len(np.unique(labels)) == (clusters if ROUNDS[number] == ROUNDS[-1] else 1):
            break
    placed = np.where(labels[:, None] < 0, motions.still(len(pile)), motions.from_poses(layout.poses))
    candidates = _candidates(scorer, whole, layout, best_first(np.concatenate(found)), bare)
    upright = upright_votes(fragments, outlines, labels, placed)
    wear = _wear_of_joins(scorer, growing, from_table(layout.joins))
    return TornEvidence(candidates, outlines, wear, upright).packed()


def scorer(pile: Pile, evidence: Evidence, settings: Settings) -> TornScorer:
    stored = TornEvidence.unpacked(evidence)
    return TornScorer(pile, stored.outlines, stored.wear, stored.candidates)


def assemble(
    pile: Pile,
    evidence: Evidence,
    settings: Settings,
    constraints: Constraints,
    members: np.ndarray,
    progress: Progress,
) -> Layout:
    if not set(members.tolist()) - constraints.aside:
        return Layout(np.full(len(pile), UNPLACED, np.int32), np.zeros((len(pile), 3)), NO_JOINS, NO_JOINS)
    assembly = assembled(scorer(pile, evidence, settings), constraints, members, progress)
    return assembly.layout(TornEvidence.unpacked(evidence).upright)


def assembled(
    scorer: TornScorer, constraints: Constraints, members: np.ndarray, progress: Progress
) -> free.FreeAssembly:
    assembly = free.FreeAssembly(scorer.pile, scorer, constraints, members, options_for(scorer))
    table = scorer.candidates
    # Even a poor seam is offered, if its cluster bore it out.
    assembly.offer(table[(table["confidence"] > WORTH_KEEPING) | (table["score"] > HOPELESS)])
    assembly.complete(progress)
    return assembly


def chances(grounds: Grounds) -> np.ndarray:
    return grounds.chances("torn")


def options_for(scorer: TornScorer) -> free.Options:
    return free.Options(scorer.wear.tolerance * scorer.outlines.unit, scorer.wear.zoom / 2**0.5, chances)


def bare_points(scorer: TornScorer, joins: np.ndarray) -> np.ndarray:
    """bool, (m,): the outline points that none of these `SEAMS` covers."""
    joins, bare = _measured(scorer, joins), np.ones(len(scorer.outlines.points), bool)
    bare[covered_points(scorer.outlines, joins[joins["length"] > 0])] = False
    return bare


def _measured(scorer: TornScorer, joins: np.ndarray) -> np.ndarray:
    outlines, wear = scorer.outlines, scorer.wear
    return measured(outlines, settled(outlines, joins, wear, wear.tolerance), wear.fray)


def _first_wear(pile: Pile, outlines: Outlines, rough: np.ndarray) -> Wear:
    """The very best seams are between pieces of one scale, so all the likely ones are asked about that."""
    wear = wear_of(outlines, rough)
    lenient = TornScorer(pile, outlines, wear._replace(zoom=UNKNOWN.zoom), NO_JOINS)
    rough = np.r_[rough[:SAMPLED], corner_to_corner(outlines, np.ones(len(outlines.points), bool), 1)]
    seams = lenient.scored(rough)
    seams = seams[seams["score"] > 0]
    return wear._replace(zoom=zoom_of(outlines, seams[first_of_each_pair(seams)], wear))


def _wear_of_joins(scorer: TornScorer, assembly: free.FreeAssembly, joins: np.ndarray) -> Wear:
    """The likeliest seams are between pieces of one scale, and cannot show lost paper. Whole pages do."""
    outlines, wear = scorer.outlines, scorer.wear
    loss = np.clip(lost_width(assembly.clusters) / outlines.unit, 0, wear.most_loss)
    return wear._replace(zoom=zoom_of(outlines, _measured(scorer, joins), wear), loss=float(loss))


def _candidates(
    scorer: TornScorer, index: Index, layout: Layout, found: np.ndarray, bare: np.ndarray
) -> np.ndarray:
    """`JOINS`: the joins made, the links left open, the best of the rest, and other ways to lay each join."""
    left_open = found[bare[found["samples"]].mean(2).min(1) > 0.5]
    others = [seams[best_few(seams["a"], seams["b"], CANDIDATES_PER_PIECE)] for seams in (found, left_open)]
    again = [index.of_piece(a, OTHER_WAYS, b) for a, b in layout.joins[["a", "b"]].tolist()]
    rest = best_first(np.concatenate([*others, scorer.scored(np.concatenate([found[:0], *again]))]))
    # What the assembly neither made nor left as a link has lost to something better.
    table = np.r_[layout.joins, layout.links, to_table(rest, np.minimum(rest["score"], WORTH_ASKING))]
    return table[distinct(from_table(table), scorer.pile, per_pair=ALIGNMENTS_PER_PAIR)]
