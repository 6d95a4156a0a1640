"""What the ends of shreds show: which way each went through the machine, and the page's borders.

A chopper leaves a point at one end of every shred and the matching notch at the other.
"""

from typing import NamedTuple

import numpy as np

POINTED = 1.0  # spreads by which a pile's ends must bulge, to count as points and notches
FLAT = 0.25  # of a chopped end's usual distance from a straight line
RAGGED = 0.01  # of the width: ends that are straighter than this were cut clean, and show nothing
TAILS = 5  # degrees of freedom of a bulge's t distribution: ends get folded and torn
CORNER = 0.08  # of an end: left out at each side, where the paper is rounded off


def shape_of_end(rim: np.ndarray) -> tuple[float, float]:
    """How far an end bulges at its middle, and how far it lies from a straight line. Both are in widths."""
    corner = round(CORNER * len(rim))
    if len(rim) < 6:
        return 0.0, 0.0
    profile = rim[corner : len(rim) - corner] / len(rim)
    profile, across = profile - profile.mean(), np.linspace(-1, 1, len(profile))
    point = np.abs(across).mean() - np.abs(across)
    crooked = profile - across * (profile @ across) / (across @ across)
    return float(profile @ point / (point @ point)), float(np.sqrt(crooked @ crooked / len(crooked)))


class Chopper(NamedTuple):
    """The ends that one machine leaves, measured as by `shape_of_end`."""

    bulge: float
    spread: float
    roughness: float

    @classmethod
    def fitted(cls, ends: np.ndarray) -> "Chopper":
        """`ends` is (shreds, 2, 2): the shape of each lower end and each upper one."""
        bulges, roughness = ends[..., 0], float(np.median(ends[..., 1]))
        usual = float(np.sqrt(max(-np.quantile(bulges.prod(1), 0.4), 0)))
        scatter = np.median(np.abs(np.abs(bulges[ends[..., 1] >= FLAT * roughness]) - usual))
        spread = 1.48 * float(scatter) + 0.02
        return cls(usual * (usual >= POINTED * spread), spread, roughness * (roughness > RAGGED))

    def flat(self, ends: np.ndarray) -> np.ndarray:
        """bool, (..., 2): the ends that no chopper made, which are the page's own borders."""
        return ends[..., 1] < FLAT * self.roughness

    def as_fed(self, ends: np.ndarray) -> np.ndarray:
        """(...): the log odds that the point is at the foot of the picture."""
        as_notch, as_point = (
            np.log1p(((ends[..., 0] - sign * self.bulge) / self.spread) ** 2 / TAILS) for sign in (-1, 1)
        )
        pointed = (TAILS + 1) / 2 * (as_notch - as_point) * ~self.flat(ends)
        return pointed[..., 0] - pointed[..., 1]


NO_CHOPPER = Chopper(bulge=0.0, spread=1.0, roughness=0.0)
"""For strips, whose ends show nothing."""
