"""A rough assembly of a whole bag from its sketches, to learn which clusters and strays belong together.

A heading or a picture does not share the style of its page, so it is first sent to some other part. Each of
its seams is one of thousands of equals. But laid into the hole that it left, it closes several at once.
"""

from dataclasses import replace

import numpy as np

from engine.assembly import Options, assemble
from engine.model import Constraints, Pile, join_at
from engine.model.tables import NO_JOINS
from engine.shreds.cues import Model
from engine.shreds.machine import Machine
from engine.shreds.outlook import IN_A_BAG, Outlook
from engine.shreds.pages import QUICK_SHOT
from engine.shreds.scorer import Scorer
from engine.shreds.shortlisting import fitted_machine
from engine.shreds.sketches import Gauge, machine_of, model_from, outlines_of
from engine.shreds.strokes import Strokes

LESSONS = 1000  # held seams that show the machine


class _MachineOfABag(Machine):
    @property
    def outlook(self) -> Outlook:
        return IN_A_BAG if self.density[0].any() else super().outlook


def gather(
    sketches: np.ndarray,
    gauge: Gauge,
    pile: Pile,
    held: np.ndarray,
    listed: np.ndarray,
    open_sides: np.ndarray,
) -> np.ndarray:
    """See `engine.model.Kind.gather`."""
    rng, machine = np.random.default_rng(0), replace(machine_of(gauge), part=np.array(True))
    lessons = rng.permutation(held)[:LESSONS]
    # Which edges face each other follows from their outlines, so no strokes are unpacked for that.
    outlines = Model(outlines_of(sketches, gauge), Strokes(*np.zeros((3, 0))), machine)
    seams, lengths, _ = Scorer(outlines, NO_JOINS).facing(lessons["a"], lessons["b"], lessons["pose"])
    machine = fitted_machine(machine, seams.where(lengths > 0), sketches, gauge, rng)

    # Closed edges are not unpacked, which saves most of the memory.
    sketches = sketches.copy()
    sketches["counts"] *= open_sides
    scorer = Scorer(model_from(sketches, gauge, _MachineOfABag(**vars(machine))), listed)
    options = Options(
        IN_A_BAG.tolerance,
        repairs=0,
        calibration=(IN_A_BAG.slope, 0.0),
        least_confidence=IN_A_BAG.least_confidence,
        turning=False,
    )
    constraints = Constraints(tuple(join_at(held, row) for row in range(len(held))))
    likely = listed[listed["confidence"] > QUICK_SHOT]
    return assemble(pile, scorer, likely, constraints, np.arange(len(pile)), options).joins
