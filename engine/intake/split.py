"""Finding the pieces of paper on one scan: by its transparency, a flat backdrop, or a survey of the scene."""

from collections.abc import Sequence
from dataclasses import replace

import cv2
import numpy as np

from engine.intake.backdrop import WHITE_FROM, bold_pen, round_one_piece
from engine.intake.decode import Scan, Unreadable
from engine.intake.finder import border_of
from engine.intake.flat import off_flat, with_clean_rim
from engine.intake.lid import SPAN, is_slim, lone_strip
from engine.intake.outlines import BED_SIDE, NOTHING_FOUND, Split, are_solid, outlines, pieces_within
from engine.intake.piece import Piece, contours_of
from engine.intake.sheet import on_sheet

SHEET_SIDE = 500  # pixels: a scan with a shorter side cannot hold a scanner's whole bed
SHEET_ASPECT = 2.5  # nor is any bed slimmer than this
CARD_SHARE, CARD_FILL = 1 / 3, 0.93  # so large and boxy a shape on white may be a card with pieces on it


def unsplit(scan: Scan) -> Split:
    pixels = scan.on_white()
    return Split("none", pixels, [Piece.whole(pixels)])


def unfound(scan: Scan) -> Split:
    """The whole scan, to stand for the pieces that it hides."""
    pixels = scan.on_white()
    (frame,) = contours_of(np.ones(pixels.shape[:2], np.uint8))
    return Split("unknown", pixels, [Piece.inside(frame, pixels, NOTHING_FOUND)])


def on_lid(scan: Scan) -> Split:
    """For a scan that looked like all paper, when the pile says that it is not."""
    return lone_strip(scan) or unsplit(scan)


def split(scan: Scan) -> Split:
    if scan.opaque is None:
        return _on_backdrop(scan) or unsplit(scan)
    if not scan.opaque.any():
        raise Unreadable("the picture is wholly transparent")
    # Without outlines, what is opaque is print, and it is the paper that is transparent.
    contours = outlines(scan.opaque)
    if not contours:
        return unsplit(scan)
    return Split("alpha", scan.pixels, *pieces_within(contours, scan.pixels, scan.opaque))


def is_sheet_sized(size: Sequence[int]) -> bool:
    return min(size) >= SHEET_SIDE and max(size) <= SHEET_ASPECT * min(size)


def _on_backdrop(scan: Scan) -> Split | None:
    side = min(scan.pixels.shape[:2])
    if side >= SHEET_SIDE and _may_be_card(scan.pixels):
        sheet = on_sheet(scan)
        return sheet if sheet and len(sheet.pieces) > 1 else _on_flat(scan.pixels) or sheet
    found = _on_flat(scan.pixels)
    if found is None and side >= SHEET_SIDE:
        found = on_sheet(scan)
    if found is None and side < BED_SIDE:
        found = _alone_on_backdrop(scan.pixels)
    size = scan.pixels.shape[:2]
    short = found and is_slim(size) and max(piece.shape.length for piece in found.pieces) < SPAN * max(size)
    if short and np.median(border_of(scan.pixels)) >= WHITE_FROM:
        return None  # only the bold print of a white strip
    return found


def _may_be_card(pixels: np.ndarray) -> bool:
    """Whether a flat backdrop surrounds one large rectangle, though pieces that overhang it may notch it."""
    step = min(pixels.shape[:2]) // SHEET_SIDE
    small = np.ascontiguousarray(pixels[::step, ::step])
    paper = off_flat(small, bold_pen(small))
    contours = () if paper is None else contours_of(paper)
    if paper is None or not contours:
        return False
    hull = cv2.convexHull(max(contours, key=cv2.contourArea))
    box = np.prod(cv2.minAreaRect(hull)[1])
    return bool(cv2.contourArea(hull) > max(CARD_SHARE * paper.size, CARD_FILL * box))


def _on_flat(pixels: np.ndarray) -> Split | None:
    paper = off_flat(pixels, bold_pen(pixels))
    if paper is None or not (contours := outlines(paper)) or not are_solid(contours):
        return None
    cv2.drawContours(paper, contours, -1, 255, cv2.FILLED)  # a program lays no piece against another
    pieces, crumbs = pieces_within(contours, pixels, paper)
    return Split("backdrop", pixels, [replace(p, pixels=with_clean_rim(p)) for p in pieces], crumbs)


def _alone_on_backdrop(pixels: np.ndarray) -> Split | None:
    found = round_one_piece(pixels)
    if found is None:
        return None
    backdrop, paper = found
    contours = outlines(paper)
    if not contours or (backdrop.is_white and not are_solid(contours)):
        return None
    if is_sheet_sized(paper.shape) and max(map(cv2.contourArea, contours)) < paper.size / 10:
        return None  # the lid beside an empty card
    pieces, crumbs = pieces_within(contours, pixels, paper)
    return Split("backdrop", pixels, [backdrop.unmixed(piece, depth=2) for piece in pieces], crumbs)
