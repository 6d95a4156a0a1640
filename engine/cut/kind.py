"""What a kind of paper supplies (see `engine.model.Kind`)."""

from collections.abc import Sequence

import numpy as np

from engine.cut.assembly import pipeline as best_assembly
from engine.cut.candidates import candidate_sets
from engine.cut.confidence import LEAST_LINK, judged
from engine.cut.contacts import LatticeScorer
from engine.cut.decided import under_decisions
from engine.cut.pages import Judged, layout_of
from engine.cut.paper import elm, rows
from engine.cut.pruning import pruned
from engine.cut.scoring.pipeline import score_pile
from engine.errors import InputError
from engine.model import (
    JOINS,
    UNPLACED,
    Constraints,
    ContactScorer,
    Evidence,
    Fragment,
    Join,
    Layout,
    Pile,
    Settings,
    Side,
)
from engine.work import Progress, repeatable

WORKING_VERSION = 2
LEARNS = False  # the ELM learns from cuts imagined inside the pieces, and needs no accepted joins

SCORERS = {"best": score_pile, "paper": elm.score_pile}
ARRANGERS = {"best": best_assembly.arrange, "paper": rows.arrange}


@repeatable()
def propose(
    fragments: Sequence[Fragment],
    pile: Pile,
    settings: Settings,
    progress: Progress,
    accepted: Sequence[Join] = (),
) -> Evidence:
    if pile.blank.all():
        raise InputError("every fragment is blank, so there is nothing to match: scan the printed side")
    extras = SCORERS[settings.method](fragments, pile, settings, progress)
    seams, _ = under_decisions(pile, extras, Constraints(), np.arange(len(pile)))
    return Evidence(candidate_sets(seams, progress), extras)


@repeatable()
def assemble(
    pile: Pile,
    evidence: Evidence,
    settings: Settings,
    constraints: Constraints,
    members: np.ndarray,
    progress: Progress,
) -> Layout:
    seams, accepted = under_decisions(pile, evidence.extras, constraints, members)
    if not len(seams):
        return Layout(np.full(len(pile), UNPLACED), np.zeros((len(pile), 3)), *np.zeros((2, 0), JOINS))
    clusters, *clues = ARRANGERS[settings.method](seams, accepted, progress)
    made, links = (judged(each, seams) for each in clues)
    if settings.method == "best":  # the published method places every piece, believably or not
        clusters, kept = pruned(clusters, seams, made, accepted)
        made, links = (
            made.where(kept),
            Judged(*map(np.concatenate, zip(made.where(~kept), links, strict=True))),
        )
    return layout_of(clusters, seams, made, links.where(links.confidence >= LEAST_LINK))


def align(pile: Pile, evidence: Evidence, settings: Settings, a: int, b: int, side: Side) -> list[Join]:
    return scorer(pile, evidence, settings).align(a, b, side)


def scorer(pile: Pile, evidence: Evidence, settings: Settings) -> ContactScorer:
    return LatticeScorer(pile, evidence, settings)
