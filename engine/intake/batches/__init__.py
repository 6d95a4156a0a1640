"""Sorting a bag's pieces into batches: one kind of cut, one machine, one scale.

A machine shows as a *run*: many pieces of one width and length. Its stubs, edge strips and clumps are not of
that size, so they join the run that could have made them. What no run explains was torn or cut by hand.
Parting one page's pieces costs more than pooling two machines, so a doubtful run is pooled.
"""

from collections.abc import Sequence

import numpy as np

from engine.intake.batches.machines import add_run, without_offcuts
from engine.intake.batches.peaks import largest_run
from engine.intake.batches.sizes import Grouping, Sizes, Specimen
from engine.intake.batches.strays import place_strays
from engine.intake.piece import SHEET_PIECES
from engine.intake.recognise import FINE_SHRED_ASPECT

__all__ = ["Specimen", "sort_into_batches"]


def sort_into_batches(specimens: Sequence[Specimen]) -> tuple[list[str], np.ndarray]:
    """Each batch's kind, largest batch first, and each piece's batch."""
    batches = _batches(Sizes(specimens))
    batches.sort(key=lambda batch: -len(batch.members))
    labels = np.zeros(len(specimens), np.int32)
    for number, batch in enumerate(batches):
        labels[batch.members] = number
    return [batch.kind for batch in batches], labels


def _batches(pile: Sizes) -> list[Grouping]:
    batches: list[Grouping] = []
    loose = np.ones(len(pile.specimens), bool)
    makers = np.full(len(loose), -1)  # a batch whose machine could have made each lesser run's pieces
    for whole in True, False:
        while (run := largest_run(pile, np.flatnonzero(loose & (pile.whole == whole)))) is not None:
            loose[run] = False
            makers[run] = add_run(pile, batches, Grouping(pile.kind_of(run), run, run))
    for sheet in np.unique(pile.exposures[loose]):
        own = np.flatnonzero(pile.exposures == sheet)
        if loose[own].all() and len(own) >= SHEET_PIECES and pile.kind_of(own) == "strips":
            loose[own] = False
            makers[own] = add_run(pile, batches, Grouping("strips", own, own))
    batches, makers = without_offcuts(pile, batches, makers)
    place_strays(pile, batches, np.flatnonzero(loose | (makers >= 0)), makers)
    for batch in batches:  # stubs show that chops are out of step, and other widths that hands cut
        own = batch.members[np.isin(pile.exposures[batch.members], pile.exposures[batch.core])]
        if batch.kind == "grid" or (batch.kind == "strips" and pile.is_short(batch.core, FINE_SHRED_ASPECT)):
            again = pile.kind_of(own)
            batch.kind = again if again != "torn" else batch.kind
        if batch.kind == "staggered" and len(batch.members) < SHEET_PIECES:  # too few to show a machine
            batch.kind = "torn"
    return batches
