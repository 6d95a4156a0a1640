"""What cross-cut shreds supply as a kind of paper (see `engine.model.Kind`)."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from engine.errors import InputError
from engine.model import Constraints, Evidence, Fragment, Join, Layout, Pile, Settings
from engine.shreds.learning import learn
from engine.shreds.pages import laid_out, stood_up, upright_of
from engine.shreds.scorer import Scorer
from engine.shreds.stored import evidence_of, model_of
from engine.work import Progress, in_tiles, repeatable

WORKING_VERSION = 9
LEARNS = True
FAINT_SEAMS = True


@repeatable()
def propose(
    fragments: Sequence[Fragment],
    pile: Pile,
    settings: Settings,
    progress: Progress,
    accepted: Sequence[Join] = (),
    *,
    part: bool = False,
) -> Evidence:
    if settings.method == "paper":
        raise InputError("--method paper handles equal rectangles and strips, not staggered shreds")
    if pile.blank.all():
        raise InputError("every fragment is blank, so there is nothing to match: scan the printed side")
    found = learn(fragments, pile, accepted, settings.seed, progress, part=part)
    upright = np.array(list(in_tiles(upright_of, fragments, "Finding the top", progress)), np.float32)
    return evidence_of(found.model, found.candidates, upright)


propose_for_part = partial(propose, part=True)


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
    layout = laid_out(pile, judge, constraints, members, settings.seed, progress)
    return stood_up(layout, judge.model, evidence.extras["upright"])
