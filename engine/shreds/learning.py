"""From fragments to candidates: match and assemble once, learn from the surest seams, and match again."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from engine.model import Constraints, Fragment, Join, Pile, join_table
from engine.model.tables import NO_JOINS
from engine.shreds import fitting
from engine.shreds.candidates import candidates, chances, searched
from engine.shreds.cues import Model
from engine.shreds.edges import measure
from engine.shreds.lessons import pile_elm
from engine.shreds.levels import levelled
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
LIKELY, CLEAR = 0.5, 0.8  # the chances from which a lone seam, and an assembled one, is learned from


def learn(
    fragments: Sequence[Fragment], pile: Pile, accepted: Sequence[Join], seed: int, progress: Progress
) -> Scorer:
    rng = np.random.default_rng(seed)
    edges, paper = measure(fragments, progress)
    wear = 0.0 if np.median([mask.all() for mask in paper.masks]) else USUAL_WEAR
    machine = Machine.unknown(edges, wear * WIDEST_GAP)
    model = fitting.with_density(Model(edges, strokes_of(edges, paper, wear, None, progress), machine), rng)
    constraints = Constraints(tuple(accepted))

    def assembled(model: Model, seams: Seams) -> Seams:
        """The seams that a quick assembly is sure of. Loops vouch for many that are weak alone."""
        scorer = Scorer(model, candidates(model, seams))
        joins = laid_out(pile, scorer, constraints, np.arange(len(pile)), seed, silent, 0).joins
        return _seams_of(scorer, joins[joins["confidence"] > CLEAR])

    seams, scores = model.best(searched(model, FIRST_PARTNERS, progress))
    model = fitting.with_seams(model, seams.where(chances(model, seams, scores) > LIKELY), rng)
    clear = assembled(levelled(model, seams), seams)
    model = fitting.with_seams(model, clear, rng)

    wear = fitting.wear_of(edges, paper, clear, wear)
    vouched = _seams_of(Scorer(model, NO_JOINS), join_table((join, 0, 1, 1) for join in accepted))
    elm = pile_elm(edges, paper, vouched, wear, rng)
    model = replace(model, strokes=strokes_of(edges, paper, wear, elm, progress))
    seams = searched(model, int(np.clip(ALL_PARTNERS / len(pile), *PARTNERS)), progress)
    model = levelled(model, seams)
    clear = assembled(model, seams)
    model = fitting.with_cover(fitting.with_seams(model, clear, rng), clear)
    return Scorer(model, candidates(model, seams))


def _seams_of(scorer: Scorer, joins: np.ndarray) -> Seams:
    seams, lengths, _ = scorer.facing(joins["a"], joins["b"], joins["pose"])
    return scorer.fitted(seams.where(lengths > 0))
