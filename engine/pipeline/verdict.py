"""The end of the loop: which joins are made, how sure each is, and which others are worth a question."""

import numpy as np
from scipy.special import expit

from engine.assembly.columns.cuts import torn, weakest_cuts
from engine.assembly.columns.merges import contest, grown
from engine.matching.poses import joins_of
from engine.matching.views import Views
from engine.model import Layout
from engine.model.join import SUREST
from engine.model.seams import FLIPPED, seen, slots_of
from engine.model.tables import keys_of, once_per_pair, stacked
from engine.pipeline.loop import Progression
from engine.pipeline.pages import pages_of, poses_of, stood_up
from engine.pipeline.rulings import Ruled, Rulings

LEAST = 1.0  # log odds that the last moves need; a gap misleads less than a wrong shred
WORTH_ASKING = 0.01  # the chance from which a join that was not made is a link
PER_SLOT = 4  # candidates that are kept for the editor
SLOPE = 0.7
HOLD = 3


def layout_of(state: Progression, rulings: Rulings) -> Layout:
    views, judge, candidates = state.scorer.views, Ruled(state.scorer, rulings), state.candidates.seams
    prior = judge.prior(state.assembly.rivals)
    assembly = torn(state.assembly, judge, HOLD - prior)
    assembly = grown(assembly, candidates, judge, LEAST)
    prior -= HOLD - 1
    cuts = weakest_cuts(assembly)
    chances = np.minimum(expit(SLOPE * (cuts.evidence + prior)), SUREST)
    joins = _on_both_faces(views, assembly.held, chances, cuts.contacts)
    pages, poses = pages_of(len(views.pile), joins), poses_of(views, assembly)

    _, log_odds, seams, move, _ = contest(assembly, candidates, judge)
    order = np.argsort(-seams["score"], kind="stable")
    moves, best, stakes = np.unique(move[order], return_index=True, return_counts=True)
    chances = expit(np.minimum(log_odds[moves], SLOPE * log_odds[moves]))
    asked = chances >= WORTH_ASKING
    links = once_per_pair(_on_both_faces(views, seams[order[best]][asked], chances[asked], stakes[asked]))
    links = links[~np.isin(keys_of(links), keys_of(joins))]
    return Layout(
        pages, stood_up(views, pages, poses), joins, links[np.argsort(-links["confidence"], kind="stable")]
    )


def shortlist(state: Progression) -> np.ndarray:
    """`JOINS`: the best few candidates for each slot, with their chances as lone pairs."""
    scorer, assembly = state.scorer, state.assembly
    seams = scorer.judged(np.concatenate([assembly.held, state.candidates.seams]))
    pairs = keys_of(seams) * 2 + seams["end"]
    seams = seams[
        np.sort(np.unique(pairs * 64 + np.abs(seams["drop"]).astype(int) // 8, return_index=True)[1])
    ]
    seams = seams[np.argsort(-seams["score"], kind="stable")]
    slots, odds = (
        slots_of(seams),
        np.exp((seams["score"] + scorer.prior(len(scorer.views.pieces))).clip(max=60)),
    )
    chances = odds / (1 + np.bincount(slots.ravel(), np.tile(odds, 2))[slots].max(0, initial=0))
    order = np.argsort(slots.T.ravel(), kind="stable")
    ranks = np.empty(len(order), int)
    ranks[order] = np.arange(len(order)) - np.searchsorted(slots.T.ravel()[order], slots.T.ravel()[order])
    kept = ranks.reshape(-1, 2).min(1) < PER_SLOT
    return _on_both_faces(scorer.views, seams[kept], np.minimum(chances[kept], SUREST), np.ones(kept.sum()))


def _on_both_faces(views: Views, seams: np.ndarray, chances: np.ndarray, stakes: np.ndarray) -> np.ndarray:
    tables = []
    for face in seams, seen(seams, FLIPPED):
        table = joins_of(views, face)
        table["confidence"], table["stake"] = chances, stakes
        tables.append(table[views.exists[face["a"]] & views.exists[face["b"]]])
    return stacked(*tables)
