"""`--method best`, from seam weights to clusters whose seams have confidences."""

import numpy as np

from engine.cut.assembly.growth import grow
from engine.cut.clusters import Clusters
from engine.cut.decided import joined
from engine.cut.pages import Judged
from engine.cut.seams import Seams
from engine.work import Progress


def arrange(seams: Seams, accepted: np.ndarray, progress: Progress) -> tuple[Clusters, Judged, Judged]:
    """The clusters, their seams, and the seams worth asking about that were not made."""
    growth = grow(joined(seams, accepted), seams, np.full((len(seams), len(seams.lattice.steps)), 30.0))
    made, unmade = growth.clusters.seams, growth.unmade
    odds = growth.odds[made[:, 1], made[:, 0]]
    return (
        growth.clusters,
        Judged(made, 0.999 / (1 + np.exp(-odds / 2)), np.ones(len(made))),
        Judged(unmade.seams, 1 / (1 + np.exp(-unmade.odds.clip(-30, 0))), unmade.contacts),
    )
