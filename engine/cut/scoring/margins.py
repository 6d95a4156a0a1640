"""Where a fragment's ink lies as a whole: its blank margins, and its lines of text."""

from collections.abc import Sequence

import cv2
import numpy as np

from engine.cut.scoring.edges import Edges
from engine.model import Fragment, Side

STROKE = 5  # pixels along the edge that ink must fill, which noise does not
INKED = 165  # the brightness under which paper is inked
FEWEST_ALIKE = 5
ALIKE_SHARE = 0.015
ODD_DEPTH = 1.0
SHALLOW = -1.0
STRIP_MARGIN = 8
SPARSE = 0.15
SPARSE_ODDS = 5.0
NARROWEST_MARGIN = 4  # pixels
INKED_EDGE, WIDEST_MARGIN = -4.0, 3.0  # nats: an inked border is rare, and no blank edge is proof


def margin_odds(edges: Edges, nodes: np.ndarray, count: int, side: Side) -> np.ndarray:
    """(count,): log odds that this side is a border, from how rare so deep a blank is in the pile."""
    depths = np.array([_blank_depth(edges.band(node, side), edges) for node in nodes.tolist()])
    ordered = np.sort(depths)
    as_deep = len(depths) - np.searchsorted(ordered, depths - 1)
    rarity = np.minimum(np.log(len(depths) / as_deep), WIDEST_MARGIN)
    if side in (Side.LEFT, Side.RIGHT):  # the pieces down a margin all have the same depth; word gaps vary
        alike = np.searchsorted(ordered, depths + 1, side="right") - np.searchsorted(ordered, depths - 1)
        usual = (alike >= max(FEWEST_ALIKE, ALIKE_SHARE * len(depths))) & (depths > NARROWEST_MARGIN + 1)
        if usual.any():
            rarity = np.where(
                usual, rarity, np.where(depths > depths[usual].min(), rarity - ODD_DEPTH, SHALLOW)
            )
    odds = np.zeros(count, np.float32)
    odds[nodes] = np.where(depths < NARROWEST_MARGIN, INKED_EDGE, rarity)
    return odds


def strip_margin_odds(edges: Edges, nodes: np.ndarray, count: int, side: Side) -> np.ndarray:
    """The same for strips, whose margins always hold some speck or rule: from how little ink they have."""
    near = (edges.band(node, side)[:, :STRIP_MARGIN, 0] for node in nodes.tolist())
    inked = 1 + np.array([(ink.max(1) > edges.to_ink[INKED]).sum() for ink in near])
    odds = np.zeros(count, np.float32)
    odds[nodes] = np.maximum(SPARSE_ODDS * np.log(SPARSE * np.median(inked) / inked), INKED_EDGE)
    return odds


def _blank_depth(band: np.ndarray, edges: Edges) -> int:
    ink = np.ascontiguousarray(band[:, :, 0])
    inked = cv2.blur(ink, (3, STROKE)).max(0) > edges.to_ink[INKED] + 0.6 * np.median(ink[::8])
    return int(inked.argmax()) if inked.any() else len(inked)


def row_profiles(fragments: Sequence[Fragment], height: int) -> np.ndarray:
    """(fragments, height): the mean ink of each row of pixels."""
    profiles = np.zeros((len(fragments), height), np.float16)
    for profile, fragment in zip(profiles, fragments, strict=True):
        rows = 255 - fragment.grey[:height].mean(1)
        profile[: len(rows)] = rows
    return profiles
