"""What the ends of a pile's shreds show: which way each went through the machine, and the page's borders.

A chopper leaves a point at one end of every shred and the matching notch at the other.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from engine.shreds.norms import Norms
from engine.shreds.outline import Edge

POINTED = 1.0  # spreads by which a pile's ends must bulge, to count as points and notches
FLAT = 0.25  # of a chopped end's usual distance from a straight line
RAGGED = 0.01  # of the width: ends that are straighter than this were cut clean, and show nothing
TAILS = 5  # degrees of freedom of a bulge's t distribution: ends get folded and torn


class Ends(NamedTuple):
    as_fed: np.ndarray
    """(fragments,): the log odds that the point is at the foot of the picture."""
    flat: np.ndarray
    """bool, (ends,)."""
    residues: list[np.ndarray]
    """Each end's profile, less the usual point or notch."""


def read_ends(ends: Sequence[Edge], width: float, norms: Norms) -> Ends:
    """`ends` are each fragment's lower and upper end in turn."""
    profiles = [end.profile - end.profile.mean() for end in ends]
    across = [np.linspace(-1, 1, len(profile)) for profile in profiles]
    points = [np.abs(x).mean() - np.abs(x) for x in across]
    bulges = np.array([p @ v / (v @ v + 1e-6) for p, v in zip(profiles, points, strict=True)])
    roughness = np.array([np.std(p - x * (p @ x) / (x @ x)) for p, x in zip(profiles, across, strict=True)])
    lower, upper = bulges.reshape(-1, 2).T
    usual = norms.get("bulge", lambda: np.sqrt(max(-np.quantile(lower * upper, 0.4), 0)))
    usual_roughness = norms.get("roughness", lambda: np.median(roughness))
    flat = roughness < FLAT * usual_roughness
    scatter = norms.get("bulge scatter", lambda: np.median(np.abs(np.abs(bulges[~flat]) - usual)))
    spread = 1.48 * scatter + 0.02 * width
    if usual < POINTED * spread:
        ragged = usual_roughness > RAGGED * width
        return Ends(np.zeros(len(lower), np.float32), flat & ragged, [ragged * each for each in profiles])
    misfits = (np.log1p(((bulges - sign * usual) / spread) ** 2 / TAILS) for sign in (-1, 1))
    pointed = (TAILS + 1) / 2 * np.subtract(*misfits) * ~flat
    as_fed = pointed[::2] - pointed[1::2]
    signs = np.outer(np.tanh(as_fed), [1, -1]).ravel()
    residues = [profile - sign * usual * v for profile, sign, v in zip(profiles, signs, points, strict=True)]
    return Ends(as_fed.astype(np.float32), flat, residues)
