"""What a person sees in a fragment at a glance. The queue and the gallery's filters go by these."""

from collections.abc import Iterable

import cv2
import numpy as np

from engine.model import Fragment, Side
from engine.model.tables import swapped

STRETCHES = 16  # into which each edge is divided
EDGE_DEPTH = 6  # pixels inside an edge within which ink meets a seam
INK_BELOW = 140  # grey level; paper has been evened to white, and ruled lines are lighter
PAPER_ABOVE = 200
LEGIBLE = 6.0  # pixels of inked edge, on the barer side, from which a seam is mostly judged by its ink
BARE_SEAM = 0.03  # the chance that a person can judge a machine's cut that no ink crosses
MARGIN_LINE = 0.8  # of a piece's length, for which a thin line runs along it
LINE_CONTRAST = 12  # grey levels by which such a line is darker than the paper beside it
ACROSS_LINE = np.ones((7, 1), np.uint8)  # wider than such a line
STRAIGHT = 0.8  # pixels by which a machine-cut edge of the page strays from a line

TRAITS = np.dtype(
    [
        ("edge_ink", "u1", (4, STRETCHES)),  # inked pixels of edge, by `Side`, downward or rightward
        ("ink", "<i4"),  # inked pixels in all
        ("shade", "u1", 3),  # the bare paper's colour
        ("margin_line", "?"),
        ("straight_run", "<f4"),  # the longest straight stretch of outline, in widths of the piece
        ("flat_end", "?"),  # an end is square, as the page's top or bottom is among pointed shreds
        ("bare_depth", "<f4"),  # the largest share of the piece that lies between an edge and any ink
    ]
)


def traits_of(fragments: Iterable[Fragment]) -> np.ndarray:
    """`TRAITS`, one for each fragment."""
    return np.array([_traits(fragment) for fragment in fragments], TRAITS)


def _traits(fragment: Fragment) -> tuple[object, ...]:
    grey, mask = fragment.grey, fragment.mask
    ink = (grey < INK_BELOW) & mask
    paper = cv2.mean(fragment.picture, (mask & (grey > PAPER_ABOVE)).view(np.uint8))
    views = (mask[:, ::-1], ink[:, ::-1]), (mask[::-1].T, ink[::-1].T), (mask, ink), (mask.T, ink.T)
    if mask.all() and min(mask.shape) >= EDGE_DEPTH:  # a rectangle's edges need no following
        rims = [inked.T[1:EDGE_DEPTH] for _, inked in views]
        run, flat = max(mask.shape) / min(mask.shape), True
    else:
        starts = [edge.argmax(1) for edge, _ in views]
        rims = [_inside_edge(inked, start) for (_, inked), start in zip(views, starts, strict=True)]
        corners = fragment.polygon()
        run = np.hypot(*(corners - np.roll(corners, 1, 0)).T).max() / min(fragment.size)
        middle = slice(mask.shape[1] // 6, -(mask.shape[1] // 6) or None)
        flat = min(starts[side][middle].std() for side in (Side.BELOW, Side.ABOVE)) < STRAIGHT
    edge_ink = [_by_stretch(rim.any(0)) for rim in rims]
    x, y, width, height = cv2.boundingRect(ink.view(np.uint8))
    bare = np.array([x, y, mask.shape[1] - x - width, mask.shape[0] - y - height]) / (fragment.size * 2)
    shade = paper[:3] if fragment.picture.ndim == 3 else paper[:1] * 3
    return edge_ink, np.count_nonzero(ink), shade, _has_margin_line(grey, mask), run, flat, bare.max()


def _inside_edge(ink: np.ndarray, starts: np.ndarray) -> np.ndarray:
    """(depths, rows). Each row of `ink` runs inward from an edge, and its paper begins at `starts`."""
    columns = np.minimum(starts + np.arange(1, EDGE_DEPTH)[:, None], ink.shape[1] - 1)
    return ink[np.arange(len(ink)), columns]


def _by_stretch(inked: np.ndarray) -> np.ndarray:
    return np.minimum(np.bincount(inked.nonzero()[0] * STRETCHES // len(inked), minlength=STRETCHES), 255)


def _has_margin_line(grey: np.ndarray, mask: np.ndarray) -> bool:
    # On its side, since OpenCV is several times as fast on long rows.
    grey, paper = cv2.transpose(grey), cv2.transpose(mask.view(np.uint8))
    darker = cv2.morphologyEx(grey, cv2.MORPH_BLACKHAT, ACROSS_LINE) > LINE_CONTRAST
    line = cv2.dilate(darker * cv2.erode(paper, ACROSS_LINE, borderValue=(0,)), ACROSS_LINE[:3])
    return bool(cv2.reduce(line, 1, cv2.REDUCE_SUM, dtype=cv2.CV_32S).max() > MARGIN_LINE * len(mask))


class SeamInk:
    """How much writing meets at the seams of `JOINS` tables."""

    def __init__(self, traits: np.ndarray, sizes: np.ndarray) -> None:
        self._sizes, edge_ink = sizes, traits["edge_ink"]
        self._before = np.zeros((*edge_ink.shape[:2], STRETCHES + 1), np.uint16)
        edge_ink.cumsum(2, out=self._before[..., 1:])
        edges = -np.expm1(-self._before[..., -1].astype(np.float32) / LEGIBLE)
        self.written = (edges * sizes[:, [1, 0, 1, 0]]).sum(1) / (2 * sizes.sum(1))
        """(n,): the share of each piece's outline that writing runs off."""

    def legibility(self, joins: np.ndarray) -> np.ndarray:
        """(m,): the chance that a person can judge each join by eye. A tear can be judged by its shape, and
        a gap by the words on either side.
        """
        return np.where(joins["side"] >= Side.TEAR, 1, BARE_SEAM + (1 - BARE_SEAM) * self.crossed(joins))

    def crossed(self, joins: np.ndarray) -> np.ndarray:
        """(m,): the chance that writing crosses each seam."""
        ink = np.minimum(self._along(joins), self._along(swapped(joins)))
        return np.where(joins["side"] >= Side.TEAR, self.roughly(joins), -np.expm1(-ink / LEGIBLE))

    def roughly(self, joins: np.ndarray) -> np.ndarray:
        """The same, going by the whole pieces."""
        return np.minimum(self.written.take(joins["a"]), self.written.take(joins["b"]))

    def _along(self, joins: np.ndarray) -> np.ndarray:
        """The inked pixels on the stretch of a's edge that b lies against."""
        a, side = joins["a"].astype(np.intp), joins["side"] % 4
        axis = 1 - side % 2
        centres = np.where(axis, joins["pose"][:, 1], joins["pose"][:, 0])
        reach = self._sizes[joins["b"], axis] / 2
        ends = np.array([centres - reach, centres + reach]) / self._sizes[a, axis]
        first, last = self._before[a, side, np.rint((ends + 0.5).clip(0, 1) * STRETCHES).astype(np.intp)]
        return (last - first).astype(float)
