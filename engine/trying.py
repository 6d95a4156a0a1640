"""Choosing the kind of a small or unclear pile, by solving it as each that it could be."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace

import numpy as np

from engine.errors import InputError
from engine.intake import Intake
from engine.kinds import solver_for
from engine.model import Constraints, Settings
from engine.model.tables import clusters_of, touching
from engine.work import Progress

WELL_EXPLAINED = 0.95  # a pile that its first kind explains so well is not tried as another
CLEARLY_BETTER = 0.05  # by which another must explain it better
LEVELS = np.linspace(0.05, 0.95, 10)  # of confidence


def best_explained(
    first: Intake, read_as: Callable[[str], Intake], settings: Settings, progress: Progress
) -> Intake:
    """The pile as it was `first` read, or as one of its rival kinds."""
    if not first.rival_kinds or settings.method != "best":
        return first
    best, standard = first, _explained(first, settings, progress)
    if standard >= WELL_EXPLAINED:
        return first
    standard += CLEARLY_BETTER
    for kind in first.rival_kinds:
        with suppress(InputError):  # it cannot be read as that kind
            if (share := _explained(other := read_as(kind), settings, progress)) > standard:
                best, standard = other, share
    if best is first:
        return first
    note = f"The pieces look {first.kind}, but fit together better as {best.kind}. --kind overrules that."
    return replace(best, notes=[*best.notes, note])


def _explained(intake: Intake, settings: Settings, progress: Progress) -> float:
    """The share of the merges that would make the pile one page which can be expected to be true.

    Every solver's confidence comes from one model, so the shares of different kinds can be compared.
    """
    settings, pile = settings.for_kind(intake.kind), intake.pile
    members = np.setdiff1d(np.arange(len(pile)), list(intake.aside))
    if len(members) < 2 or pile.blank.all():
        return 0.0
    solver = solver_for(settings)
    evidence = solver.propose(intake.fragments, pile, settings, progress)
    joins = touching(solver.assemble(pile, evidence, settings, Constraints(), members, progress).joins)
    believed = (joins[joins["confidence"] > level] for level in LEVELS)
    merges = [len(pile) - 1 - clusters_of(len(pile), own["a"], own["b"]).max() for own in believed]
    return float(np.mean(merges)) / (len(members) - 1)
