"""`--method best`, from seam weights to clusters, with the clues to how far each seam can be believed."""

import numpy as np

from engine.cut.assembly.clues import PLAIN, for_made, for_unmade
from engine.cut.assembly.growth import CLOSING, grow
from engine.cut.assembly.repair import Repair
from engine.cut.confidence import Arrangement
from engine.cut.decided import joined
from engine.cut.seams import Seams
from engine.work import Progress


def arrange(seams: Seams, accepted: np.ndarray, progress: Progress) -> Arrangement:
    closings = np.full((len(seams), len(seams.lattice.steps)), np.array((PLAIN, PLAIN, 1), CLOSING))
    repair = Repair(grow(joined(seams, accepted), seams, closings, progress=progress), seams, accepted)
    repair.run(progress)
    best = repair.best
    return Arrangement(
        best.clusters,
        for_made(best, repair.alternatives, seams),
        for_unmade(best, repair.alternatives, seams),
    )
