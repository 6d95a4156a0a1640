"""From clusters to a layout: upright pages, and every join on them."""

import numpy as np

from engine.assembly import motions
from engine.model import UNPLACED, Layout
from engine.torn.clusters import Clusters
from engine.torn.seams import surveyed
from engine.torn.tables import first_of_each_pair


def page_seams(clusters: Clusters) -> np.ndarray:
    """Every pair that touches, once: the accepted joins, then the others that were made, then the rest."""
    made = clusters.made.copy()
    made["motion"] = clusters.relative(made)
    proposed = np.r_[made, clusters.inner_seams()]
    seams = np.r_[clusters.accepted, proposed[~clusters.forbidden(proposed)]]
    return surveyed(clusters.outlines, seams[first_of_each_pair(seams)], clusters.fray)


def layout_of(clusters: Clusters, upright: np.ndarray, joins: np.ndarray, links: np.ndarray) -> Layout:
    """`upright` is each piece's vote for the turn that stands it up, as `upright_turns` gives it."""
    pages = np.full(len(clusters.labels), UNPLACED, np.int32)
    placed = motions.still(len(pages))
    for page, pieces in enumerate(clusters.groups()):
        turn = np.exp(1j * np.angle((upright[pieces] * clusters.motions[pieces, 0].conj()).sum()))
        pages[pieces], placed[pieces] = page, turn * clusters.motions[pieces]
    return Layout(pages, motions.to_poses(placed), joins, links)
