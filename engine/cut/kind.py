"""The three things that a kind of paper supplies (see `engine.model.Kind`)."""

from collections.abc import Sequence

import numpy as np

from engine.cut.assembly import pipeline as best_assembly
from engine.cut.candidates import candidate_sets
from engine.cut.confidence import LEAST_LINK, judged
from engine.cut.decided import under_decisions
from engine.cut.lattice import Lattice
from engine.cut.pages import Judged, join_rows, layout_of
from engine.cut.paper import elm, rows
from engine.cut.pruning import pruned
from engine.cut.scoring.pipeline import score_pile
from engine.cut.seams import Seams
from engine.errors import InputError
from engine.model import (
    JOINS,
    UNPLACED,
    Constraints,
    Evidence,
    Fragment,
    Join,
    Layout,
    Pile,
    Settings,
    Side,
    join_at,
)
from engine.work import Progress, repeatable

SCORERS = {"best": score_pile, "paper": elm.score_pile}
ARRANGERS = {"best": best_assembly.arrange, "paper": rows.arrange}


@repeatable()
def propose(fragments: Sequence[Fragment], pile: Pile, settings: Settings, progress: Progress) -> Evidence:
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
    lattice = Lattice.stored(pile, evidence.extras)
    nodes = np.flatnonzero(np.isin(np.arange(lattice.nodes) % len(pile), (a, b)))
    seams = Seams(
        lattice, {name: evidence.extras[name] for name in evidence.extras if name != "shortfall"}, nodes
    )
    ways = seams.locally(
        (step, a, other) if side in (Side.RIGHT, Side.BELOW) else (step, other, a)
        for step in range(len(lattice.steps))
        for other in range(b, lattice.nodes, len(pile))
        if side is not Side.TEAR and lattice.side(step) == side % 2
    )
    if not len(ways):
        sides = "left or right" if len(lattice.steps) == 1 else "left, right, above or below"
        raise InputError(f"fragments of this case ({settings.kind}) join only {sides}")
    ways = ways[np.argsort(-seams.of(ways), kind="stable")]
    table = join_rows(seams, Judged(ways, np.zeros(len(ways)), np.ones(len(ways))))
    return [join_at(table, index).seen_from(a) for index in range(len(table))]
