"""What either method leaves in the case for assembly, which then needs no pixels."""

from dataclasses import dataclass, fields

import numpy as np

from engine.model import Evidence
from engine.torn.outlines import Outlines

CANDIDATES_PER_PIECE = 12  # a piece has about four neighbours, so this leaves each a few rivals
ALIGNMENTS_PER_PAIR = 3  # so that rejecting one leaves another
ARRAYS = [field.name for field in fields(Outlines) if field.name != "unit"]


@dataclass(frozen=True, eq=False)
class TornEvidence:
    candidates: np.ndarray
    """`JOINS`."""
    outlines: Outlines
    fray: float
    upright: np.ndarray
    """complex, (n,): the turn that stands each piece up, times the weight of its vote."""

    def packed(self) -> Evidence:
        extras = {name: getattr(self.outlines, name) for name in ARRAYS}
        extras |= {
            "unit": np.array([self.outlines.unit]),
            "fray": np.array([self.fray]),
            "upright": self.upright,
        }
        return Evidence(self.candidates, extras)

    @classmethod
    def unpacked(cls, evidence: Evidence) -> "TornEvidence":
        extras = evidence.extras
        outlines = Outlines(**{name: extras[name] for name in ARRAYS}, unit=extras["unit"].item())
        return cls(evidence.candidates, outlines, extras["fray"].item(), extras["upright"])
