"""What cross-cut shreds supply as a kind of paper (see `engine.model.Kind`)."""

from collections.abc import Sequence

import numpy as np

from engine.errors import InputError
from engine.model import Constraints, Evidence, Fragment, Join, Layout, Pile, Settings
from engine.shreds.learning import learn
from engine.shreds.pages import laid_out, stood_up
from engine.shreds.scorer import Scorer
from engine.shreds.stored import evidence_of, model_of
from engine.work import Progress, repeatable

WORKING_VERSION = 5
LEARNS = True


@repeatable()
def propose(
    fragments: Sequence[Fragment],
    pile: Pile,
    settings: Settings,
    progress: Progress,
    accepted: Sequence[Join] = (),
) -> Evidence:
    if settings.method == "paper":
        raise InputError("--method paper handles equal rectangles and strips, not staggered shreds")
    if pile.blank.all():
        raise InputError("every fragment is blank, so there is nothing to match: scan the printed side")
    found = learn(fragments, pile, accepted, settings.seed, progress)
    return evidence_of(found.model, found.candidates)


def scorer(pile: Pile, evidence: Evidence, settings: Settings) -> Scorer:
    return Scorer(model_of(evidence), evidence.candidates)


@repeatable()
def assemble(
    pile: Pile,
    evidence: Evidence,
    settings: Settings,
    constraints: Constraints,
    members: np.ndarray,
    progress: Progress,
) -> Layout:
    judge = scorer(pile, evidence, settings)
    return stood_up(laid_out(pile, judge, constraints, members, settings.seed, progress), judge.model)
