"""Where a fragment's ink lies as a whole: its blank margins, and its lines of text."""

from collections.abc import Sequence

import cv2
import numpy as np

from engine.cut.scoring.edges import Edges
from engine.model import Fragment, Side

STROKE = 5  # pixels along the edge that ink must fill, which noise does not
INKED = 165  # the brightness under which paper is inked
TINTED = 240  # and under which, all along an edge, it is a pale picture
PAPER_SAMPLE = 200  # pieces
NARROWEST_MARGIN = 4  # pixels
INKED_EDGE, WIDEST_MARGIN = -4.0, 3.0  # nats: an inked border is rare, and no blank edge is proof
FEWEST_ALIKE, ALIKE_SHARE = 5, 0.008  # so many edges with one depth of blank are a side margin
ODD_DEPTH, SHALLOW = 1.0, -1.0  # nats off for a blank deeper than that, and nats for one less deep
STRIP_MARGIN = 8  # pixels from a strip's edge in which ink is counted
SPARSE = 0.15  # of the usual ink, at which a strip's edge is as likely a margin as not
SPARSE_ODDS = 5.0  # nats for each factor of e from there


def blank_depths(edges: Edges, nodes: np.ndarray, count: int) -> np.ndarray:
    """(count, 4): how many pixels of blank paper lie along each side of the `nodes`."""
    depths = np.zeros((count, 4), np.int16)
    tones = [np.median(edges.band(node, Side.LEFT)[::8, :, 0]) for node in nodes[:PAPER_SAMPLE].tolist()]
    paper = float(np.quantile(tones, 0.25))
    for node in nodes.tolist():
        depths[node] = [_blank_depth(edges.band(node, Side(side)), edges, paper) for side in range(4)]
    return depths


def margin_odds(depths: np.ndarray, nodes: np.ndarray) -> np.ndarray:
    """(count, 4): log odds that each side is a border, from how rare so deep a blank is among `nodes`."""
    odds = np.zeros(depths.shape, np.float32)
    for side, own in enumerate(depths[nodes].T):
        ordered = np.sort(own)
        as_deep = len(own) - np.searchsorted(ordered, own - 1)
        rarity = np.minimum(np.log(len(own) / as_deep), WIDEST_MARGIN)
        alike = np.searchsorted(ordered, own + 1, side="right") - np.searchsorted(ordered, own - 1)
        usual = (alike >= max(FEWEST_ALIKE, ALIKE_SHARE * len(own))) & (own > NARROWEST_MARGIN + 1)
        if side in (Side.LEFT, Side.RIGHT) and usual.any():  # a margin has one depth; word gaps vary
            rarity = np.where(usual, rarity, np.where(own > own[usual].min(), rarity - ODD_DEPTH, SHALLOW))
        odds[nodes, side] = np.where(own < NARROWEST_MARGIN, INKED_EDGE, rarity)
    return odds


def strip_margin_odds(edges: Edges, nodes: np.ndarray, count: int) -> np.ndarray:
    """The same for strips, whose margins always hold some speck or rule: from how little ink they have."""
    odds = np.zeros((count, 4), np.float32)
    for side in Side.RIGHT, Side.LEFT:
        near = (edges.band(node, side)[:, :STRIP_MARGIN, 0] for node in nodes.tolist())
        inked = 1 + np.array([(ink.max(1) > edges.to_ink[INKED]).sum() for ink in near])
        odds[nodes, side] = np.maximum(SPARSE_ODDS * np.log(SPARSE * np.median(inked) / inked), INKED_EDGE)
    return odds


def _blank_depth(band: np.ndarray, edges: Edges, paper: float) -> int:
    """`paper` is the ink that noise alone gives."""
    ink = cv2.blur(np.ascontiguousarray(band[:, :, 0]), (3, STROKE))
    inked = (ink.max(0) > edges.to_ink[INKED] + 0.6 * paper) | (ink.min(0) > edges.to_ink[TINTED] + paper)
    return int(inked.argmax()) if inked.any() else len(inked)


def row_profiles(fragments: Sequence[Fragment], height: int) -> np.ndarray:
    """(fragments, height): the mean ink of each row of pixels."""
    profiles = np.zeros((len(fragments), height), np.float16)
    for profile, fragment in zip(profiles, fragments, strict=True):
        rows = 255 - fragment.grey[:height].mean(1)
        profile[: len(rows)] = rows
    return profiles
