"""What either method leaves in the case for assembly, which then needs no pixels."""

from dataclasses import dataclass

import numpy as np

from engine.model import Evidence
from engine.torn.outlines import ARRAYS, Outlines
from engine.torn.wear import Wear

CANDIDATES_PER_PIECE = 12  # a piece has about four neighbours, so this leaves each a few rivals
ALIGNMENTS_PER_PAIR = 3  # so that rejecting one leaves another


@dataclass(frozen=True, eq=False)
class TornEvidence:
    candidates: np.ndarray
    """`JOINS`."""
    outlines: Outlines
    wear: Wear
    upright: np.ndarray
    """complex, (n,): the turn that stands each piece up, times the weight of its vote."""

    def packed(self) -> Evidence:
        extras = {name: getattr(self.outlines, name) for name in ARRAYS}
        extras |= {
            "unit": np.array([self.outlines.unit]),
            "wear": np.array(self.wear),
            "upright": self.upright,
        }
        return Evidence(self.candidates, extras)

    @classmethod
    def unpacked(cls, evidence: Evidence) -> "TornEvidence":
        extras = evidence.extras
        outlines = Outlines(**{name: extras[name] for name in ARRAYS}, unit=extras["unit"].item())
        return cls(evidence.candidates, outlines, Wear(*extras["wear"].tolist()), extras["upright"])
