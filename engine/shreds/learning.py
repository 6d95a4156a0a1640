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
from engine.shreds.norms import Norms
from engine.shreds.outlook import WHOLE_FROM
from engine.shreds.pages import laid_out
from engine.shreds.practice import WIDEST_GAP
from engine.shreds.scorer import Scorer
from engine.shreds.strokes import strokes_of
from engine.work import Progress

FIRST_PARTNERS = 6  # of each end and each half of a side, for the first assembly
PARTNERS = 12, 40  # and for the second: the fewest and the most
ALL_PARTNERS = 6000  # shared out between the shreds, within those limits
TRIAL_EFFORT = 0.15  # of the repairs that a faint pile gets, to see whether this is one
CLEARLY_MORE = 0.1  # of the inked sides
LIKELY, CLEAR = 0.5, 0.8  # the chances from which a lone seam, and an assembled one, is learned from


def learn(
    fragments: Sequence[Fragment],
    pile: Pile,
    accepted: Sequence[Join],
    seed: int,
    progress: Progress,
    *,
    part: bool,
) -> Scorer:
    """A `part` of a larger batch lacks its blank shreds, so its outlook is not judged by its cover."""
    rng = np.random.default_rng(seed)
    edges, paper = measure(fragments, Norms(), progress)
    edges, wear = replace(edges, several_sheets=edges.several_sheets | part), paper.likely_wear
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

    def taught(model: Model, clear: Seams) -> Model:
        """With the machine and the stroke models fitted to these seams."""
        worn = fitting.wear_of(edges, paper, clear, wear)
        strokes = strokes_of(edges, paper, worn, pile_elm(edges, paper, vouched, worn, rng), progress)
        return replace(fitting.with_seams(model, clear, rng), strokes=strokes)

    def matched(model: Model) -> tuple[Model, Seams]:
        seams = searched(model, int(np.clip(ALL_PARTNERS / len(pile), *PARTNERS)), progress)
        return levelled(model, seams), seams

    seams, scores = model.best(searched(model, FIRST_PARTNERS, progress))
    likely = seams.where(chances(edges, model.machine, seams, scores) > LIKELY)
    model = fitting.with_seams(model, likely, rng)
    clear = assembled(levelled(model, seams), seams, accepted)
    if part:
        model, seams = matched(taught(_knowing(model, part=True), clear))
        return Scorer(model, candidates(model, seams))

    easy = not accepted and fitting.cover_of(model, clear) >= WHOLE_FROM
    model, seams = matched(taught(model, clear))
    if not easy:
        clear = assembled(model, seams)  # unaided, or a person's work would make a faint pile look clear
    covered = fitting.cover_of(model, clear)
    model = fitting.with_seams(model, Seams(*map(np.concatenate, zip(clear, vouched, strict=True))), rng)
    model = _knowing(model, covered=covered, easy=easy)
    if covered < WHOLE_FROM:
        # Either shreds are lost, or their seams are faint. Only in the second case do loops find more.
        bold = _knowing(model, faint=True)
        clear = assembled(bold, seams, effort=TRIAL_EFFORT)
        if fitting.cover_of(model, clear) > covered + CLEARLY_MORE:
            model, seams = matched(taught(bold, clear))
    return Scorer(model, candidates(model, seams))


def _knowing(model: Model, **facts: float) -> Model:
    return replace(model, machine=replace(model.machine, **{name: np.array(facts[name]) for name in facts}))


def _seams_of(scorer: Scorer, joins: np.ndarray) -> Seams:
    seams, lengths, _ = scorer.facing(joins["a"], joins["b"], joins["pose"])
    return scorer.fitted(seams.where(lengths > 0))
