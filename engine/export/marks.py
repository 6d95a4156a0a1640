"""A copy of a page with its seams and fragment names drawn on."""

from collections.abc import Sequence
from typing import NamedTuple

import cv2
import numpy as np
from PIL import Image

from engine.compose import Canvas
from engine.compose.patches import lightness
from engine.export.drawing import Colour, LabelSpot, draw_label, draw_outline, label_place
from engine.export.holes import Hole, Holes
from engine.export.seams import ExportedJoin
from engine.export.uncertain import TINT, tinted
from engine.model import Pile

EDGE: Colour = (30, 100, 220)
EXAMINED: Colour = (0, 140, 60)
DOUBTFUL: Colour = (220, 30, 30)
HOLE_COLOURS: dict[Hole, Colour] = {
    Hole.SEAM: (190, 210, 240),
    Hole.MISSING: (240, 160, 150),
    Hole.BLANK: (250, 240, 175),
    Hole.OUTSIDE: (205, 215, 225),
}
GAP_LABEL = 20, 130  # pixels across a gap and along it, that the words there may take up
MARK_RADIUS = 7  # pixels
GREYS = 8  # enough to read by; with the marks' colours they fit a palette of 16, and so a small file
PALETTE = [*((round(255 * step / (GREYS - 1)),) * 3 for step in range(GREYS)), *HOLE_COLOURS.values()]
PALETTE += [EDGE, EXAMINED, DOUBTFUL, TINT]


class Marked(NamedTuple):
    """Both are at the working resolution or the page's, whichever is less."""

    in_colour: np.ndarray
    """RGB, without names, for the report."""
    named: Image.Image
    """In the colours of `PALETTE`."""


def marked(
    canvas: Canvas,
    holes: Holes,
    names: Sequence[str],
    pile: Pile,
    seams: Sequence[ExportedJoin],
    uncertain: np.ndarray | None,
) -> Marked:
    """The `seams` include the page's gaps. `uncertain` is the area that may belong to another page."""
    frame = canvas.frame
    shrink = max(1.0, float(frame.zoom.min()))
    size = np.maximum(1, np.rint(np.divide(frame.size, shrink))).astype(int).tolist()
    small = cv2.resize(canvas.pixels, size, interpolation=cv2.INTER_AREA)
    covered, grey = cv2.resize(canvas.covered, size, interpolation=cv2.INTER_NEAREST), lightness(small)
    white = max(128, np.quantile(grey[covered > 0][::7], 0.75)) if covered.any() else 255
    steps = np.minimum(cv2.convertScaleAbs(grey, alpha=(GREYS - 1) / white), GREYS - 1)
    named = np.array(PALETTE, np.uint8).take(np.where(covered, steps, GREYS + holes.at(size)), axis=0)
    in_colour = cv2.copyTo(small if small.ndim == 3 else cv2.merge([small] * 3), covered, named.copy())
    in_colour = tinted(in_colour, uncertain)
    if uncertain is not None:
        bare = steps >= GREYS - 2
        named[bare & (cv2.resize(uncertain, size, interpolation=cv2.INTER_NEAREST) > 0)] = TINT
    outlines = {index: frame.outline(index, pile) / shrink for index in frame.poses}
    for outline in outlines.values():
        draw_outline(in_colour, outline, EDGE)
        draw_outline(named, outline, EDGE)
    for index, outline in outlines.items():
        draw_label(named, names[index], label_place(outline, near_top=True), EDGE)
    for seam in seams:
        if seam.side == "gap":
            said = "placed by context" if seam.accepted else "paper missing?"
            for picture in in_colour, named:
                draw_label(picture, said, _between(*(outlines[end] for end in seam.ends)), DOUBTFUL)
        elif seam.accepted or seam.doubtful or seam.disputed:
            at = _middle_of_seam(*(outlines[end] for end in seam.ends))
            _mark(in_colour, at, seam)
            _mark(named, at, seam)
    return Marked(in_colour, _in_palette(named))


def _mark(page: np.ndarray, at: tuple[int, int], seam: ExportedJoin) -> None:
    if seam.doubtful or seam.disputed:
        cv2.drawMarker(page, at, DOUBTFUL, cv2.MARKER_TILTED_CROSS, 2 * MARK_RADIUS, 3)
    if seam.accepted:
        cv2.circle(page, at, MARK_RADIUS - 1, EXAMINED, cv2.FILLED if seam.review == "examined" else 2)


def _between(first: np.ndarray, second: np.ndarray) -> LabelSpot:
    """The space between the boxes of two outlines."""
    ends = np.array([np.maximum(first.min(0), second.min(0)), np.minimum(first.max(0), second.max(0))])
    if ends[0, 0] - ends[1, 0] > ends[0, 1] - ends[1, 1]:
        return LabelSpot(ends.mean(0), *GAP_LABEL)
    return LabelSpot(ends.mean(0), *GAP_LABEL[::-1])


def _in_palette(page: np.ndarray) -> Image.Image:
    palette = Image.new("P", (1, 1))
    palette.putpalette(bytes(level for colour in PALETTE for level in colour))
    return Image.fromarray(page).quantize(palette=palette, dither=Image.Dither.NONE)


def _middle_of_seam(first: np.ndarray, second: np.ndarray) -> tuple[int, int]:
    """The point of one outline nearest to the middle of where the two outlines' boxes meet."""
    middle = (np.maximum(first.min(0), second.min(0)) + np.minimum(first.max(0), second.max(0))) / 2
    edges = np.roll(first, -1, axis=0) - first
    along = ((middle - first) * edges).sum(1) / np.maximum((edges**2).sum(1), 1e-9)
    feet = first + np.clip(along, 0, 1)[:, None] * edges
    x, y = feet[((feet - middle) ** 2).sum(1).argmin()]
    return round(x), round(y)
