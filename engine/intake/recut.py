"""Cutting a stored scan again where the operator says that it was cut badly. Nothing given is changed.

New fragments have the scale, tones and colour of the one they replace, and are straightened as its batch is.
"""

from collections.abc import Collection, Sequence
from dataclasses import replace
from typing import NamedTuple

import cv2
import numpy as np

from engine.errors import InputError
from engine.intake.cutting import Treatment, fragment_of
from engine.intake.decode import Scan, decode
from engine.intake.finish import in_colour, marked_blank
from engine.intake.measures import box_of, shape_of, shrink_of
from engine.intake.names import made_unique
from engine.intake.outlines import Split
from engine.intake.piece import Piece, Shape, contours_of, largest_contour, typical
from engine.intake.split import split, unsplit
from engine.intake.touching import parts_of
from engine.intake.warp import on_scan
from engine.kinds import Kind
from engine.model import Fragment, Source

Line = tuple[tuple[float, float], tuple[float, float]]

LEAST_PART = 0.02  # of the piece: less on one side of a line is a slip of the hand
STILL_FOUND = 0.9  # of a fragment's paper; if the sheet's split finds less today, the stored mask is used


class Resplit(NamedTuple):
    """A stored scan, split afresh."""

    source: Source
    scan: Scan
    found: Split
    pixels: np.ndarray
    """The sheet, with the backdrop's colour taken out of its pieces' edges."""
    paper: np.ndarray

    @classmethod
    def of(cls, source: Source, fragment: Fragment) -> "Resplit":
        scan = next(decode(source, [fragment.frame]))
        found = unsplit(scan) if box_of(fragment) else split(scan)
        pixels, paper = found.pixels.copy(), np.zeros(found.pixels.shape[:2], np.uint8)
        for piece in found.pieces:
            cv2.copyTo(piece.pixels, piece.paper, pixels[piece.box])
            paper[piece.box] |= piece.paper
        return cls(source, scan, found, pixels, paper)

    def seen(self, points: np.ndarray) -> np.ndarray:
        """(n, 2): points of the source image, on the picture that its pieces were found on."""
        view = np.eye(3) if self.found.view is None else self.found.view
        return cv2.perspectiveTransform(points[None].astype(np.float64), view)[0]

    def piece_of(self, fragment: Fragment) -> Piece:
        return _piece(_paper_of(fragment, self), self)


def split_piece(
    source: Source,
    fragment: Fragment,
    kind: Kind,
    taken_names: Collection[str],
    line: Line | None = None,
    *,
    like: Sequence[Fragment] = (),
) -> list[Fragment]:
    """The parts of a fragment, named `NAME.1`, `NAME.2` and so on.

    `line` is two points on the source image, and runs on beyond both. Without it, the piece is parted where
    its shape suggests. `like` are others of its batch, which show the usual size; by default, its sheet's do.
    """
    sheet = Resplit.of(source, fragment)
    clump = sheet.piece_of(fragment)
    usual = _usual(sheet, fragment, like)
    parts = _halves(clump, line, sheet) if line else parts_of(clump, kind, usual, sheet.pixels)
    if len(parts) < 2:
        cause = "the line does not cross it" if line else "its shape shows no place to part it; draw a line"
        raise InputError(f"{fragment.name}: {cause}")
    parts.sort(key=lambda part: part.origin)
    names = made_unique((f"{fragment.name}.{number + 1}" for number in range(len(parts))), taken_names)
    made = made_like(parts, sheet, kind, fragment, shrink_of(fragment), like)
    return [replace(part, name=name) for part, name in zip(made, names, strict=True)]


def merge_pieces(
    source: Source,
    a: Fragment,
    b: Fragment,
    kind: Kind,
    taken_names: Collection[str],
    *,
    like: Sequence[Fragment] = (),
) -> Fragment:
    """One fragment, named `A+B`, of two that lie together on a sheet and of what lies between them."""
    if (a.sha256, a.frame) != (b.sha256, b.frame) or a.name == b.name:
        raise InputError(f"{a.name} and {b.name} are not two pieces of one sheet")
    sheet = Resplit.of(source, a)
    these, those = _paper_of(a, sheet), _paper_of(b, sheet)
    to_a, to_b = (cv2.distanceTransform(cv2.bitwise_not(m), cv2.DIST_L2, 5) for m in (these, those))
    gap = float(to_a[those > 0].min())
    if gap > 2 * max(_piece(these, sheet).shape.width, _piece(those, sheet).shape.width):
        raise InputError(f"{a.name} and {b.name} lie too far apart on the sheet to be one piece")
    both = these | those
    hull = cv2.fillConvexPoly(np.zeros_like(both), cv2.convexHull(cv2.findNonZero(both)), 255)
    between = cv2.compare(to_a + to_b, np.array(1.5 * gap + 4 * shrink_of(a)), cv2.CMP_LE)
    (made,) = made_like([_piece(both | (between & hull), sheet)], sheet, kind, a, shrink_of(a), like)
    return replace(made, name=made_unique([f"{a.name}+{b.name}"], taken_names)[0])


def _paper_of(fragment: Fragment, sheet: Resplit) -> np.ndarray:
    """The fragment's mask on the sheet, with the sheet's own fine edges where they agree with it."""
    shrink = shrink_of(fragment)
    contours, _ = cv2.findContours(fragment.mask.astype(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_NONE)
    stored = np.zeros_like(sheet.paper)
    for contour in contours:
        on_sheet = sheet.seen(on_scan(fragment, contour[:, 0] + 0.5))
        cv2.fillPoly(stored, [np.floor(on_sheet).astype(np.int32)], 255)
    fine = cv2.dilate(stored, np.ones((2 * round(shrink) + 1,) * 2)) & sheet.paper
    if cv2.countNonZero(fine & stored) < STILL_FOUND * cv2.countNonZero(stored):
        return stored
    return fine | cv2.erode(stored, np.ones((4 * round(shrink) + 1,) * 2))


def _piece(paper: np.ndarray, sheet: Resplit) -> Piece:
    return Piece.inside(largest_contour(paper), sheet.pixels)


def _halves(clump: Piece, line: Line, sheet: Resplit) -> list[Piece]:
    start, end = sheet.seen(np.array(line)) - clump.origin
    rows, columns = np.ogrid[: clump.paper.shape[0], : clump.paper.shape[1]]
    left = (columns + 0.5 - start[0]) * (end[1] - start[1]) < (rows + 0.5 - start[1]) * (end[0] - start[0])
    least = max(LEAST_PART * cv2.countNonZero(clump.paper), 4)
    return [
        Piece.inside(contour, sheet.pixels)
        for side in (left, ~left)
        for contour in contours_of(clump.paper * side, clump.origin)
        if cv2.contourArea(contour) >= least
    ]


def _usual(sheet: Resplit, fragment: Fragment, like: Sequence[Fragment], shrink: float = 0) -> Shape:
    shapes = [shape_of(other, shrink or shrink_of(fragment)) for other in like]
    return typical(shapes or [piece.shape for piece in sheet.found.pieces])


def made_like(
    pieces: Sequence[Piece],
    sheet: Resplit,
    kind: Kind,
    old: Fragment,
    shrink: float,
    like: Sequence[Fragment],
) -> list[Fragment]:
    usual = _usual(sheet, old, like, shrink)
    box = round(usual.width / shrink), round(usual.length / shrink)
    if like:
        box = sorted(other.size for other in like)[len(like) // 2]
    elif abs(pieces[0].lean) > np.pi / 4:
        box = box[::-1]
    made = []
    for piece in pieces:
        treatment = Treatment.of(kind, piece.shape, piece.lean, shrink, usual.width)
        treatment = treatment._replace(box=None if kind.slides else box)
        made.append(fragment_of(sheet.source, sheet.scan.frame, piece, treatment, sheet.found.view))
    before = fragment_of(sheet.source, sheet.scan.frame, sheet.piece_of(old), Treatment(shrink))
    table = _tones(in_colour(before, old.picture.ndim == 3), old)
    for index, fragment in enumerate(made):
        picture = cv2.LUT(in_colour(fragment, old.picture.ndim == 3).picture, table)
        picture[~fragment.mask] = 255
        made[index] = replace(fragment, picture=picture, warning="")
    return marked_blank(made, kind)


def _tones(raw: Fragment, evened: Fragment) -> np.ndarray:
    """The level map that gave a piece's stored picture: straight lines through black, its paper and white."""
    before, after = (np.atleast_1d(np.quantile(f.picture[f.mask], 0.7, axis=0)) for f in (raw, evened))
    channels = [
        np.interp(np.arange(256), [0, a, 255.01], [0, b, 255]) for a, b in zip(before, after, strict=True)
    ]
    return np.rint(np.stack(channels, -1)[None]).astype(np.uint8)
