"""The end of the loop: which joins are made, how sure each is, and which others are worth a question."""

import numpy as np
from scipy.special import expit

from engine.assembly.columns.merges import Assembly, contest
from engine.matching.poses import joins_of, usual_kerf
from engine.matching.score import Scorer
from engine.matching.views import Views
from engine.model import Layout, Side
from engine.model.join import SUREST
from engine.model.seams import FLIPPED, joined, seen
from engine.model.tables import keys_of, once_per_pair, pages_of, stacked
from engine.nets.confidence import Grounds
from engine.pipeline.confidence import chances_of, grounds_of_joins, grounds_of_moves, unrivalled
from engine.pipeline.loop import Progression
from engine.pipeline.pages import poses_of, stood_up
from engine.pipeline.rivals import rivals_of
from engine.pipeline.rulings import CERTAIN, Ruled, Rulings

# Sizes of pile, and the odds that a shred needs to stay on its page there. The more pages there are, the
# likelier that a wrong shred is from another document, which misleads more than a hole.
SIZES, NEEDED = (200, 450, 1000, 2000, 4000), (1, 2.25, 9, 10, 20)
# Strays mostly hang on a seam or two. A lone seam needs odds of 1 for each `DANGLING` shreds past one page.
ONE_PAGE, DANGLING = 400, 20
WORTH_ASKING = 0.01  # the chance from which a join that was not made is a link
PER_SLOT = 4  # candidates that are kept for the editor


def layout_of(state: Progression, rulings: Rulings) -> Layout:
    scorer, views, judge = state.scorer, state.scorer.views, Ruled(state.scorer, rulings)
    whole = Assembly.of(state.assembly.clusters, judge)
    rivals = rivals_of(whole, state.candidates.seams, judge)
    grounds, certain = grounds_of_joins(whole, rivals.leads, scorer), whole.held["score"] >= CERTAIN
    chances = np.where(certain, SUREST, chances_of(grounds, scorer))
    assembly, left = _believed(whole, grounds, scorer)
    lost = (scorer.lost_between(assembly.held) > 0.5) & ~certain[left]
    joins = _on_both_faces(views, assembly.held, chances[left], grounds.contacts[left], lost)
    kerf = scorer.machine.kerf if views.pieces.chopped else usual_kerf(views)
    pages, poses = pages_of(len(views.pile), joins), poses_of(views, assembly, kerf, lost)

    # A rival is as likely as the seam that it would replace is unlikely, unless that fits far better.
    doubts = np.minimum(1 - chances, expit(-rivals.leads))[rivals.against] * left[rivals.against]
    exchanges = _links(scorer, rivals.seams, doubts, grounds.contacts[rivals.against])
    links = stacked(_moves_left(assembly, state.candidates.seams, judge), exchanges)
    links = once_per_pair(links[~np.isin(keys_of(links), keys_of(joins))])
    links = links[np.argsort(-links["confidence"], kind="stable")]
    return Layout(pages, stood_up(views, pages, poses), joins, links)


def _moves_left(assembly: Assembly, candidates: np.ndarray, judge: Ruled) -> np.ndarray:
    """`JOINS`: each move is asked about by its best seam. It can be no likelier than its rivals allow."""
    possible = contest(assembly, candidates, judge)
    grounds = grounds_of_moves(assembly, possible, judge.scorer)
    chances = np.minimum(chances_of(grounds, judge.scorer), expit(possible.log_odds)[possible.move])
    order = np.argsort(-possible.seams["score"], kind="stable")
    asked = order[np.unique(possible.move[order], return_index=True)[1]]
    return _links(judge.scorer, possible.seams[asked], chances[asked], grounds.contacts[asked])


def _links(scorer: Scorer, seams: np.ndarray, chances: np.ndarray, stakes: np.ndarray) -> np.ndarray:
    """`JOINS`: those that are worth asking about, as pieces that touch."""
    chances = chances * (1 - scorer.lost_between(seams))
    asked = chances >= WORTH_ASKING
    return _on_both_faces(scorer.views, seams[asked], chances[asked], stakes[asked])


def _believed(whole: Assembly, grounds: Grounds, scorer: Scorer) -> tuple[Assembly, np.ndarray]:
    """The assembly, parted wherever it is too unlikely; and which of its seams are left.

    A seam stays if only a look-alike casts doubt on it. The page then reads, and the doubt is shown.
    """
    held, count = whole.held, len(whole.clusters.labels)
    certain = held["score"] >= CERTAIN
    chances = chances_of(
        grounds._replace(lead=np.maximum(grounds.lead, unrivalled(grounds.evidence, scorer))), scorer
    )
    needed = np.ones(len(held))  # a strip's rivals are all in its lead
    if scorer.views.pieces.chopped:
        dangling = (count - ONE_PAGE) / DANGLING / grounds.contacts**3
        # A blank seam gains no reading, and margins are where two pages would run together.
        crowding = np.interp(count, SIZES, NEEDED) * np.where(grounds.blank, max(count / ONE_PAGE, 1), 1)
        needed = np.maximum(crowding.clip(max=NEEDED[-1]), dangling)
    kept = held[(chances >= needed / (1 + needed)) | certain]
    labels = whole.clusters.held_by(kept).labels
    # Blank scraps are not pages, unless the operator made them.
    wanted = np.r_[labels[scorer.views.inked], labels[held["a"][certain] >> 2]]
    clusters = whole.clusters.held_by(kept[np.isin(labels[kept["a"] >> 2], wanted)])
    left = clusters.labels[held["a"] >> 2] == clusters.labels[held["b"] >> 2]
    return Assembly(clusters, held[left]), left


def shortlist(state: Progression) -> np.ndarray:
    """`JOINS`: the best few candidates for each slot, with their chances as lone pairs."""
    scorer, assembly = state.scorer, state.assembly
    seams = scorer.as_neighbours(joined(assembly.held, state.candidates.seams))
    pairs = keys_of(seams) * 2 + seams["end"]
    seams = seams[
        np.sort(np.unique(pairs * 64 + np.abs(seams["drop"]).astype(int) // 8, return_index=True)[1])
    ]
    seams = seams[np.argsort(-seams["score"], kind="stable")]
    slots, odds = (
        scorer.views.pieces.slots_of(seams),
        np.exp((seams["score"] + scorer.prior(len(scorer.views.pieces))).clip(max=60)),
    )
    chances = odds / (1 + np.bincount(slots.ravel(), np.tile(odds, 2))[slots].max(0, initial=0))
    order = np.argsort(slots.T.ravel(), kind="stable")
    ranks = np.empty(len(order), int)
    ranks[order] = np.arange(len(order)) - np.searchsorted(slots.T.ravel()[order], slots.T.ravel()[order])
    kept = ranks.reshape(-1, 2).min(1) < PER_SLOT
    return _on_both_faces(scorer.views, seams[kept], np.minimum(chances[kept], SUREST), np.ones(kept.sum()))


def _on_both_faces(
    views: Views, seams: np.ndarray, chances: np.ndarray, stakes: np.ndarray, lost: np.ndarray | bool = False
) -> np.ndarray:
    """`JOINS`, with a gap of one piece's width at the seams where a piece is `lost`."""
    tables = []
    for face in seams, seen(seams, FLIPPED):
        table = joins_of(views, face)
        table["confidence"], table["stake"] = chances, stakes
        table["pose"][:, 0] += np.sign(table["pose"][:, 0]) * views.width * views.shreds.step * lost
        table["side"] = np.where(lost, Side.GAP, table["side"])
        tables.append(table[views.exists[face["a"]] & views.exists[face["b"]]])
    return stacked(*tables)
