"""From fragments to candidates: match and assemble once, learn from the surest seams, and match again."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from engine.model import Constraints, Fragment, Join, Pile, join_table
from engine.shreds import fitting
from engine.shreds.candidates import candidates, chances, searched
from engine.shreds.cues import Model
from engine.shreds.edges import measure
from engine.shreds.lessons import pile_elm
from engine.shreds.machine import Machine, Seams
from engine.shreds.pages import laid_out
from engine.shreds.practice import WIDEST_GAP
from engine.shreds.scorer import Scorer
from engine.shreds.strokes import strokes_of
from engine.work import Progress, silent

USUAL_WEAR = 0.4  # of real shreds, until the pile has shown its own
FIRST_PARTNERS = 6  # of each end and each half of a side, for the first assembly
PARTNERS = 12, 40  # and for the second: the fewest and the most
ALL_PARTNERS = 6000  # shared out between the shreds, within those limits
CLEAR = 0.8  # the chance from which a seam is learned from


def learn(
    fragments: Sequence[Fragment], pile: Pile, accepted: Sequence[Join], seed: int, progress: Progress
) -> Scorer:
    rng = np.random.default_rng(seed)
    edges, paper = measure(fragments, progress)
    wear = 0.0 if np.median([mask.all() for mask in paper.masks]) else USUAL_WEAR
    machine = Machine.unknown(edges, wear * WIDEST_GAP)
    model = fitting.with_density(Model(edges, strokes_of(paper.windows, wear, None, progress), machine), rng)

    seams = searched(model, FIRST_PARTNERS, progress)
    for _ in range(2):
        likely = chances(model, seams, model.best(seams, 0)[1]) > CLEAR
        model = fitting.with_seams(model, seams.where(likely), rng)
    # Loops vouch for many seams that are weak alone.
    first = Scorer(model, candidates(model, seams))
    joins = laid_out(pile, first, Constraints(tuple(accepted)), np.arange(len(pile)), seed, silent, 0).joins
    clear = _seams_of(first, joins[joins["confidence"] > CLEAR])
    vouched = _seams_of(first, join_table((join, 0, 1, 1) for join in accepted))

    wear = fitting.wear_of(edges, paper, clear, wear)
    strokes = strokes_of(paper.windows, wear, pile_elm(edges, paper, vouched, wear, rng), progress)
    model = replace(fitting.with_seams(model, clear, rng), strokes=strokes)
    count = int(np.clip(ALL_PARTNERS / len(pile), *PARTNERS))
    return Scorer(model, candidates(model, searched(model, count, progress)))


def _seams_of(scorer: Scorer, joins: np.ndarray) -> Seams:
    seams, lengths, _ = scorer.facing(joins["a"], joins["b"], joins["pose"])
    return scorer.fitted(seams.where(lengths > 0))
