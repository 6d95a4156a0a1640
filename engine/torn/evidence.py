"""What either method leaves in the case for assembly, which then needs no pixels."""

from collections.abc import Sequence

import numpy as np

from engine.model import Constraints, Evidence, Fragment, Pile
from engine.torn.clusters import Clusters
from engine.torn.outlines import Outlines
from engine.torn.seams import SHORTEST, surveyed
from engine.torn.standing import upright_turns
from engine.torn.tables import best_first, from_table

CANDIDATES_PER_PIECE = 12  # a piece has about four neighbours, so this leaves each a few rivals
ALIGNMENTS_PER_PAIR = 3  # so that rejecting one leaves another


def evidence_of(fragments: Sequence[Fragment], clusters: Clusters, candidates: np.ndarray) -> Evidence:
    """`clusters` is the assembly without any decisions, which is enough to tell which way is up."""
    extras = {"fray": np.array([clusters.fray]), "upright": upright_turns(fragments, clusters)}
    return Evidence(candidates, clusters.outlines.extras() | extras)


def resume(
    pile: Pile, evidence: Evidence, constraints: Constraints, members: np.ndarray
) -> tuple[Clusters, np.ndarray]:
    """Clusters that hold the accepted joins, and the `SEAMS` still allowed between members, best first."""
    outlines, fray = Outlines.stored(evidence.extras), evidence.extras["fray"].item()
    clusters = Clusters(pile, outlines, fray, constraints, members)
    seams = from_table(evidence.candidates)
    seams = surveyed(outlines, seams[~clusters.forbidden(seams)], fray)
    return clusters, best_first(seams[seams["length"] >= SHORTEST])
