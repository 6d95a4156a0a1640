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
from engine.shreds.outlook import WHOLE_FROM
from engine.shreds.pages import laid_out
from engine.shreds.practice import WIDEST_GAP
from engine.shreds.scorer import Scorer
from engine.shreds.strokes import strokes_of
from engine.work import Progress

USUAL_WEAR = 0.4  # of real shreds, until the pile has shown its own
FIRST_PARTNERS = 6  # of each end and each half of a side, for the first assembly
PARTNERS = 12, 40  # and for the second: the fewest and the most
ALL_PARTNERS = 6000  # shared out between the shreds, within those limits
TRIAL_EFFORT = 0.15  # of the repairs that a faint pile gets, to see whether this is one
CLEARLY_MORE = 0.1  # of the inked sides
LIKELY, CLEAR = 0.5, 0.8  # the chances from which a lone seam, and an assembled one, is learned from


def learn(
    fragments: Sequence[Fragment], pile: Pile, accepted: Sequence[Join], seed: int, progress: Progress
) -> Scorer:
    rng = np.random.default_rng(seed)
    edges, paper = measure(fragments, progress)
    wear = 0.0 if np.median([mask.all() for mask in paper.masks]) else USUAL_WEAR
    machine = Machine.unknown(edges, wear * WIDEST_GAP)
    model = fitting.with_density(Model(edges, strokes_of(edges, paper, wear, None, progress), machine), rng)
    vouched = _seams_of(Scorer(model, NO_JOINS), join_table((join, 0, 1, 1) for join in accepted))

    def assembled(model: Model, seams: Seams, held: Sequence[Join] = (), effort: float = 0) -> Seams:
        """The seams that an assembly is sure of. Loops vouch for many that are weak alone."""
        scorer = Scorer(model, candidates(model, seams))
        layout = laid_out(
            pile, scorer, Constraints(tuple(held)), np.arange(len(pile)), seed, progress, effort
        )
        return _seams_of(scorer, layout.joins[layout.joins["confidence"] > CLEAR])

    def matched(model: Model, clear: Seams) -> tuple[Model, Seams]:
        """Learn from these seams, and search the pile again."""
        worn = fitting.wear_of(edges, paper, clear, wear)
        strokes = strokes_of(edges, paper, worn, pile_elm(edges, paper, vouched, worn, rng), progress)
        model = replace(fitting.with_seams(model, clear, rng), strokes=strokes)
        seams = searched(model, int(np.clip(ALL_PARTNERS / len(pile), *PARTNERS)), progress)
        return levelled(model, seams), seams

    seams, scores = model.best(searched(model, FIRST_PARTNERS, progress))
    model = fitting.with_seams(model, seams.where(chances(model, seams, scores) > LIKELY), rng)
    model, seams = matched(model, assembled(levelled(model, seams), seams, accepted))
    clear = assembled(model, seams)  # unaided, or a person's work would make a faint pile look clear
    covered = fitting.cover_of(model, clear)
    model = fitting.with_seams(model, Seams(*map(np.concatenate, zip(clear, vouched, strict=True))), rng)
    model = replace(model, machine=replace(model.machine, covered=np.array(covered)))
    if covered < WHOLE_FROM:
        # Either shreds are lost, or their seams are faint. Only in the second case do loops find more.
        bold = replace(model, machine=replace(model.machine, faint=np.array(True)))
        clear = assembled(bold, seams, effort=TRIAL_EFFORT)
        if fitting.cover_of(model, clear) > covered + CLEARLY_MORE:
            model, seams = matched(bold, clear)
    return Scorer(model, candidates(model, seams))


def _seams_of(scorer: Scorer, joins: np.ndarray) -> Seams:
    seams, lengths, _ = scorer.facing(joins["a"], joins["b"], joins["pose"])
    return scorer.fitted(seams.where(lengths > 0))
