"""Stands a page square to its writing, from what was noted of each piece. Assembly has no pixels."""

import numpy as np

from engine.cut.scores import PileScores
from engine.edges.skew import CLEAR_LINES, skew_of_bands

SIDEWAYS = 20.0  # nats for writing that runs along the strips, from which a page is given a quarter turn
LEAST_SKEW = np.radians(0.25)  # a smaller lean is left, since turning a page resamples its pixels


def page_turn(scores: PileScores, nodes: np.ndarray, centres: np.ndarray) -> float:
    """The radians by which to turn a page whose `nodes` lie at `centres`."""
    lattice, appearance = scores.lattice, scores.appearance
    fragments, turned = nodes % lattice.fragments, nodes >= lattice.fragments
    way_up = way_up_of(scores, nodes).sum(0)
    # A photograph may favour an axis, but only writing favours one of the four turns over all the others.
    if way_up.argmax() % 2 and way_up.max() - np.sort(way_up)[-2] > SIDEWAYS:
        quarters = 1 if way_up[1] > way_up[3] else -1
        skews = appearance.lengthwise_skew[fragments]
        return quarters * np.pi / 2 - (float(np.nanmedian(skews)) if np.isfinite(skews).any() else 0.0)
    profiles = appearance.profiles[fragments]
    _, bands, rows = profiles.shape
    profiles[turned] = profiles[turned, ::-1, ::-1]
    widths = lattice.sizes[nodes, :1]
    x = centres[:, :1] + lattice.boxes[nodes, 2:3] + widths * (np.arange(bands) + 0.5) / bands
    corners = np.column_stack([x.ravel(), np.repeat(centres[:, 1] - rows / 2, bands)])
    skew = skew_of_bands(profiles.reshape(-1, rows), corners)
    return -skew.angle if skew.clarity >= CLEAR_LINES and abs(skew.angle) >= LEAST_SKEW else 0.0


def way_up_of(scores: PileScores, nodes: np.ndarray) -> np.ndarray:
    """(nodes, 4): the log likelihood that each node needs 0 to 3 clockwise quarter turns."""
    turned, fragments = np.divmod(nodes, scores.lattice.fragments)
    return scores.appearance.way_up[fragments[:, None], (np.arange(4) + 2 * turned[:, None]) % 4]
