"""What each fragment shows on its own: its blank margins, its lines of text, and its way up."""

from collections.abc import Sequence

import cv2
import numpy as np

from engine.cut.margin_model import INKED_EDGE
from engine.cut.scores import Appearance
from engine.cut.scoring.edges import Edges
from engine.edges.skew import text_skew
from engine.edges.way_up import quarter_turn_evidence
from engine.model import Fragment, Side

STROKE = 5  # pixels along the edge that ink must fill, which noise does not
RULE = 24  # pixels inwards from the edge that a thinner line must fill
INKED = 165  # the brightness under which paper is inked
TINTED = 240  # and under which, all along an edge, it is a pale picture
PAPER_SAMPLE = 200  # pieces
NARROWEST_MARGIN = 4  # pixels
WIDEST_MARGIN = 3.0  # nats at most for a border, since no blank edge is proof of one
FEWEST_ALIKE, ALIKE_SHARE = 5, 0.008  # so many edges with one depth of blank are a side margin
ODD_DEPTH = 1.0  # nats off for a blank that is deeper than a side margin
SHALLOW = -1.0  # nats for one that is less deep
STRIP_MARGIN = 8  # pixels from a strip's edge in which ink is counted
SPARSE = 0.15  # of the usual ink, at which a strip's edge is as likely a margin as not
SPARSE_ODDS = 5.0  # nats for each factor of e from there
BAND = 64  # pixels, about: the width of the bands whose rows of ink are kept
PATCHES_READ = 12  # of each strip, for its way up


def of_rectangles(edges: Edges, inked: np.ndarray) -> Appearance:
    """Only the `inked` fragments are measured."""
    count = len(edges.fragments)
    depths = _blank_depths(edges, inked, count)
    profiles = _row_profiles(edges.fragments)
    return Appearance(depths, _border_odds(depths, inked), profiles, np.zeros((count, 4)), np.zeros(count))


def of_strips(edges: Edges) -> Appearance:
    count = len(edges.fragments)
    way_up, skews = zip(*map(_writing, edges.fragments), strict=True)
    borders, profiles = _strip_border_odds(edges), _row_profiles(edges.fragments)
    return Appearance(np.zeros((count, 4), np.int16), borders, profiles, np.array(way_up), np.array(skews))


def _writing(strip: Fragment) -> tuple[np.ndarray, float]:
    """Its way up, and its skew if it runs along the strip."""
    way_up = quarter_turn_evidence(strip.grey, patches=PATCHES_READ * max(1, strip.size[0] // BAND))
    return way_up, text_skew(np.rot90(strip.grey)).angle if way_up.argmax() % 2 else np.nan


def _blank_depths(edges: Edges, nodes: np.ndarray, count: int) -> np.ndarray:
    """(count, 4): how many pixels of blank paper lie along each side of the `nodes`."""
    depths = np.zeros((count, 4), np.int16)
    tones = [np.median(edges.band(node, Side.LEFT)[::8, :, 0]) for node in nodes[:PAPER_SAMPLE].tolist()]
    paper = float(np.quantile(tones, 0.25))
    for node in nodes.tolist():
        depths[node] = [_blank_depth(edges.band(node, Side(side)), edges, paper) for side in range(4)]
    return depths


def _border_odds(depths: np.ndarray, nodes: np.ndarray) -> np.ndarray:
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


def _strip_border_odds(edges: Edges) -> np.ndarray:
    """The same for strips, whose margins always hold some speck or rule: from how little ink they have."""
    odds = np.zeros((len(edges.fragments), 4), np.float32)
    for side in Side.RIGHT, Side.LEFT:
        near = (edges.band(node, side)[:, :STRIP_MARGIN, 0] for node in range(len(odds)))
        inked = 1 + np.array([(ink.max(1) > edges.to_ink[INKED]).sum() for ink in near])
        odds[:, side] = np.maximum(SPARSE_ODDS * np.log(SPARSE * np.median(inked) / inked), INKED_EDGE)
    return odds


def _blank_depth(band: np.ndarray, edges: Edges, paper: float) -> int:
    """`paper` is the ink that noise alone gives."""
    least = edges.to_ink[INKED] + 0.6 * paper
    ink = np.ascontiguousarray(band[:, :, 0])
    means = (
        cv2.reduce(ink[:, :depth], 1, cv2.REDUCE_AVG, dtype=cv2.CV_32F) for depth in (RULE, NARROWEST_MARGIN)
    )
    if np.minimum(*means).max() > least:
        return 0
    ink = cv2.blur(ink, (3, STROKE))
    inked = (ink.max(0) > least) | (ink.min(0) > edges.to_ink[TINTED] + paper)
    return int(inked.argmax()) if inked.any() else len(inked)


def _row_profiles(fragments: Sequence[Fragment]) -> np.ndarray:
    """See `Appearance.profiles`. A picture of an unusual height is cropped or padded at both ends."""
    width, height = np.median([fragment.size for fragment in fragments], axis=0).astype(int)
    bands = max(1, round(width / BAND))
    profiles = np.zeros((len(fragments), bands, height), np.float16)
    for profile, fragment in zip(profiles, fragments, strict=True):
        grey = fragment.grey.astype(np.float32)
        ink = 255 - cv2.resize(grey, (bands, len(grey)), interpolation=cv2.INTER_AREA).T
        extra, rows = len(grey) - height, min(len(grey), height)
        profile[:, max(-extra, 0) // 2 :][:, :rows] = ink[:, max(extra, 0) // 2 :][:, :rows]
    return profiles
