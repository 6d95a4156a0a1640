"""The end of the loop: which joins are made, how sure each is, and which others are worth a question."""

import numpy as np
from scipy.special import expit

from engine.assembly.columns.merges import Assembly, contest
from engine.matching.poses import joins_of
from engine.matching.views import Views
from engine.model import Layout
from engine.model.join import SUREST
from engine.model.seams import FLIPPED, joined, seen, slots_of
from engine.model.tables import keys_of, once_per_pair, stacked
from engine.pipeline.confidence import grounds_of_joins, grounds_of_moves
from engine.pipeline.loop import Progression
from engine.pipeline.pages import pages_of, poses_of, stood_up
from engine.pipeline.rulings import CERTAIN, Ruled, Rulings

# Paper stays on its page if its odds are the square root of the pile's size over this many shreds. The more
# pages there are, the likelier that a wrong shred is from another document, which misleads more than a gap.
EVEN_ODDS = 200
MOST_NEEDED = 9.0  # the highest odds that this rule asks for
# Strays mostly hang on a seam or two. A lone seam needs odds of 1 for each `DANGLING` shreds past one page.
ONE_PAGE, DANGLING = 400, 50
WORTH_ASKING = 0.01  # the chance from which a join that was not made is a link
PER_SLOT = 4  # candidates that are kept for the editor


def layout_of(state: Progression, rulings: Rulings) -> Layout:
    views, judge = state.scorer.views, Ruled(state.scorer, rulings)
    assembly, chances, stakes = _believed(Assembly.of(state.assembly.clusters, judge), judge)
    joins = _on_both_faces(views, assembly.held, chances, stakes)
    pages, poses = pages_of(len(views.pile), joins), poses_of(views, assembly, state.scorer.machine.kerf)

    # Each move is asked about by its best seam. It can be no likelier than its rivals allow.
    possible = contest(assembly, state.candidates.seams, judge)
    grounds = grounds_of_moves(assembly, possible)
    chances = np.minimum(grounds.chances(judge.scorer), expit(possible.log_odds)[possible.move])
    order = np.argsort(-possible.seams["score"], kind="stable")
    asked = order[np.unique(possible.move[order], return_index=True)[1]]
    asked = asked[chances[asked] >= WORTH_ASKING]
    links = _on_both_faces(views, possible.seams[asked], chances[asked], grounds.contacts[asked])
    links = once_per_pair(links[~np.isin(keys_of(links), keys_of(joins))])
    links = links[np.argsort(-links["confidence"], kind="stable")]
    return Layout(pages, stood_up(views, pages, poses), joins, links)


def _believed(whole: Assembly, judge: Ruled) -> tuple[Assembly, np.ndarray, np.ndarray]:
    """The assembly, parted wherever it is too unlikely; and the chances and stakes of the seams left."""
    grounds, held = grounds_of_joins(whole), whole.held
    certain, count = held["score"] >= CERTAIN, len(whole.clusters.labels)
    chances = np.where(certain, SUREST, grounds.chances(judge.scorer))
    needed = min(max(count / EVEN_ODDS, 1) ** 0.5, MOST_NEEDED)
    needed = np.maximum(needed, (count - ONE_PAGE) / DANGLING / grounds.contacts**3)
    kept = held[(chances >= needed / (1 + needed)) | certain]
    labels = whole.clusters.held_by(kept).labels
    # Blank scraps are not pages, unless the operator made them.
    wanted = np.r_[labels[judge.scorer.views.inked], labels[held["a"][certain] >> 2]]
    clusters = whole.clusters.held_by(kept[np.isin(labels[kept["a"] >> 2], wanted)])
    left = clusters.labels[held["a"] >> 2] == clusters.labels[held["b"] >> 2]
    return Assembly(clusters, held[left]), chances[left], grounds.contacts[left]


def shortlist(state: Progression) -> np.ndarray:
    """`JOINS`: the best few candidates for each slot, with their chances as lone pairs."""
    scorer, assembly = state.scorer, state.assembly
    seams = scorer.judged(joined(assembly.held, state.candidates.seams))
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
