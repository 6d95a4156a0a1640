"""The pipeline: search, align, grow, and search again along the edges that are still free."""

from collections.abc import Sequence

import numpy as np

from engine.model import Constraints, Evidence, Fragment, Layout, Pile
from engine.torn.best.candidates import alignments_of, estimate_fray, scored
from engine.torn.best.confidence import joins_and_links
from engine.torn.best.growth import BELIEVABLE, SURE, Growth
from engine.torn.best.partners import likely_seams
from engine.torn.clusters import Clusters
from engine.torn.evidence import ALIGNMENTS_PER_PAIR, CANDIDATES_PER_PIECE, evidence_of, resume
from engine.torn.outlines import Outlines
from engine.torn.pages import layout_of
from engine.torn.tables import WORTH_ASKING, best_few, best_first, distinct, from_table, to_table
from engine.torn.weights import shipped
from engine.work import Progress

ROUNDS = (12, SURE), (24, SURE), (40, BELIEVABLE), (40, BELIEVABLE)
"""Partners aligned per piece, and the log odds that make a join. Later rounds have fewer edges to search,
so they can look deeper, and doubtful joins wait until better ones have had their chance."""
OTHER_WAYS = 3  # rough alignments tried again for each pair joined, so that a rejection leaves one


def propose(fragments: Sequence[Fragment], pile: Pile, progress: Progress) -> Evidence:
    outlines, weights = Outlines.of(fragments), shipped("belief")
    torn = ~outlines.border
    rough = likely_seams(outlines, torn, per_piece=ROUNDS[0][0], progress=progress)
    fray = estimate_fray(outlines, rough)
    growth = Growth(Clusters(pile, outlines, fray, Constraints(), np.arange(len(pile))), weights)
    found: list[np.ndarray] = []
    for per_piece, threshold in ROUNDS:
        if found:
            free = torn & ~growth.taken
            rough = likely_seams(outlines, free, per_piece=per_piece, progress=progress)
            rough = rough[growth.clusters.apart(rough)]
        seams = scored(outlines, rough, fray, weights, progress)
        found.append(seams[distinct(seams, pile, per_pair=ALIGNMENTS_PER_PAIR)])
        growth.offer(found[-1])
        growth.grow(threshold)
    growth.close_loops()
    return evidence_of(fragments, growth.clusters, _candidates(growth, best_first(np.concatenate(found))))


def assemble(pile: Pile, evidence: Evidence, constraints: Constraints, members: np.ndarray) -> Layout:
    clusters, candidates = resume(pile, evidence, constraints, members)
    growth = Growth(clusters, shipped("belief"))
    growth.offer(candidates)
    growth.grow(BELIEVABLE)
    growth.close_loops()
    return layout_of(clusters, evidence.extras["upright"], *joins_and_links(growth, candidates))


def _candidates(growth: Growth, found: np.ndarray) -> np.ndarray:
    """`JOINS`: the joins made, the links left open, the best of the rest, and other ways to lay each join."""
    clusters = growth.clusters
    joins, links = joins_and_links(growth, found)
    left_open = found[growth.still_open(found)]
    others = [seams[best_few(seams["a"], seams["b"], CANDIDATES_PER_PIECE)] for seams in (found, left_open)]
    joined = np.c_[joins["a"], joins["b"]]
    others.append(alignments_of(clusters.outlines, joined, clusters.fray, growth.weights, tries=OTHER_WAYS))
    rest = best_first(np.concatenate(others))
    # What the assembly neither made nor left as a link has lost to something better.
    table = np.r_[joins, links, to_table(rest, np.minimum(rest["score"], WORTH_ASKING))]
    return table[distinct(from_table(table), clusters.pile, per_pair=ALIGNMENTS_PER_PAIR)]
