"""How much each edge looks like a page's margin."""

import cv2
import numpy as np

from engine.cut.scoring.edges import Edges
from engine.model import Side

STROKE = 5  # pixels along the edge that ink must fill, which noise does not
INKED = 0.4  # of full ink, above the paper
NARROWEST_MARGIN = 4  # pixels
INKED_EDGE, WIDEST_MARGIN = -4.0, 3.0  # nats: an inked border is rare, and no blank edge is proof


def margin_odds(edges: Edges, nodes: np.ndarray, count: int, side: Side) -> np.ndarray:
    """(count,): log odds that this side is a border, from how rare so deep a blank is in the pile."""
    depths = np.array([_blank_depth(edges.band(node, side)) for node in nodes.tolist()])
    as_deep = len(depths) - np.searchsorted(np.sort(depths), depths - 1)
    odds = np.zeros(count, np.float32)
    rarity = np.minimum(np.log(len(depths) / as_deep), WIDEST_MARGIN)
    odds[nodes] = np.where(depths < NARROWEST_MARGIN, INKED_EDGE, rarity)
    return odds


def _blank_depth(band: np.ndarray) -> int:
    ink = np.ascontiguousarray(band[:, :, 0])
    inked = cv2.blur(ink, (3, STROKE)).max(0) > 255 * INKED + np.median(ink[::8])
    return int(inked.argmax()) if inked.any() else len(inked)
