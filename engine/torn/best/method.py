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

PARTNERS_PER_PIECE = 12, 24, 40, 40  # fully aligned in each round; later rounds have fewer edges to search


def propose(fragments: Sequence[Fragment], pile: Pile, progress: Progress) -> Evidence:
    outlines, weights = Outlines.of(fragments), shipped("belief")
    torn = ~outlines.border
    rough = likely_seams(outlines, torn, torn, per_piece=PARTNERS_PER_PIECE[0], progress=progress)
    fray = estimate_fray(outlines, rough)
    growth = Growth(Clusters(pile, outlines, fray, Constraints(), np.arange(len(pile))), weights)
    found = []
    for turn, per_piece in enumerate(PARTNERS_PER_PIECE):
        if turn:
            free = torn & ~growth.taken
            rough = likely_seams(outlines, free, free, per_piece=per_piece, progress=progress)
            rough = rough[growth.clusters.apart(rough)]
        seams = scored(outlines, rough, fray, weights, progress)
        found.append(seams[distinct(seams, pile, per_pair=ALIGNMENTS_PER_PAIR)])
        growth.offer(found[-1])
        # Doubtful joins wait until the later rounds have had a chance to find better ones.
        growth.grow(SURE if turn < 2 else BELIEVABLE)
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
    others.append(
        alignments_of(
            clusters.outlines, np.c_[joins["a"], joins["b"]], clusters.fray, growth.weights, tries=3
        )
    )
    rest = best_first(np.concatenate(others))
    # What the assembly neither made nor left as a link has lost to something better.
    table = np.r_[joins, links, to_table(rest, np.minimum(rest["score"], WORTH_ASKING))]
    return table[distinct(from_table(table), clusters.pile, per_pair=ALIGNMENTS_PER_PAIR)]
