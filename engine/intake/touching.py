"""Pieces that touch on a sheet: parting them where their shapes say how, and flagging them either way."""

import math
from collections.abc import Sequence
from dataclasses import replace

import cv2
import numpy as np

from engine.intake.litter import RECTANGLE, is_ruler
from engine.intake.piece import Piece, Shape, largest_contour, typical
from engine.intake.recognise import SAME_LENGTH, STRIP_ASPECT, kind_of_shreds
from engine.kinds import KINDS, Kind

PARTED = "touched another piece, and was parted from it"
TANGLED = "may be several pieces that touch or overlap"
HEAP = "a heap of shreds; lay them out apart, and scan them again"

TOO_LARGE, TOO_LONG, TOO_WIDE = 1.45, 1.2, 1.4  # times the usual shred's area, length and width
SOUND_FILL = 0.75  # of the usual shred's: a part that fills less of its rectangle is bits of several
LEAST_HEAP = 2.5  # shreds' worth of paper
BROAD = 2.2  # shred widths: more than two shreds side by side
MOSTLY_CLUMPS = 1.15  # if the usual piece is so much wider than the usual run of paper, it is a clump
RUN_STEP = 16  # pixels between the lines on which runs are measured
WIDEST = 0.05  # of a sheet's length, 15 mm: a longer run goes along a shred, not across it
NECK = 0.55  # shred widths: paper narrower than this is where two pieces meet
CORE = 0.2  # shred widths either side of the centre line that surely belong to one shred
TORN_NECKS = (0.05, 0.11, 0.18)  # half-widths of a contact, in usual widths; one piece has no such waist
TORN_SOLIDITY = 0.8  # of its convex hull; one torn piece fills more
TORN_GRAIN = 0.025  # of the usual width: smaller wiggles belong to the tear, not to the piece's shape
SHARPEST_NOTCH = math.radians(65)  # a tear bends gently, so a sharper inward corner is where two pieces meet
LEAST_LOBE = 0.2  # of the usual width: less beyond a waist is a spur of one piece, not a second


def parted(pieces: Sequence[Piece], pixels: np.ndarray, paper: np.ndarray) -> list[Piece]:
    """The same pieces, with each clump replaced by its parts. `paper` is the whole scan's mask."""
    shapes = [piece.shape for piece in pieces]
    usual, kind = typical(shapes), KINDS[kind_of_shreds(shapes)]
    width = run_width(paper)
    if width and usual.width > MOSTLY_CLUMPS * width:
        usual = Shape(width, usual.length, 1.0)
        kind = KINDS[kind_of_shreds([usual])]
    upright = np.mean([abs(piece.lean) < math.pi / 4 for piece in pieces]) >= 0.5
    chopped = kind.slides and not kind.page_long
    result = []
    for piece in pieces:
        if not kind.torn and _is_one_thing(piece, usual):
            result.append(piece)
            continue
        clump = piece
        if kind.torn:
            clump = _with_gaps(piece, paper, usual)
            seeds = _torn_seeds(clump, usual)
        elif _too_big(piece.shape, usual) or (chopped and piece.shape.fill < 0.9 * usual.fill):
            clump = _with_gaps(piece, paper, usual)
            slim = piece.shape.length > 3 * piece.shape.width
            seeds = _shred_seeds(clump, usual, piece.lean if slim else _lean_near(piece.lean, upright))
        else:
            seeds = np.zeros((1, 1), np.uint8)
        parts = _grown(clump, seeds, pixels) if _several(seeds) else [piece]
        if chopped and not kind.torn and _too_big(piece.shape, usual) and not _are_shreds(parts, usual):
            parts = _at_angles(clump, usual, pixels) or parts
        for part in parts:
            tangled = _is_ragged(part, usual) if kind.torn else _too_big(part.shape, usual)
            result.append(replace(part, warning=TANGLED) if tangled and part.warning != HEAP else part)
    return result


def parts_of(clump: Piece, kind: Kind, usual: Shape, pixels: np.ndarray) -> list[Piece]:
    """The parts of a piece that the operator knows to be several. Just itself, if its shape shows no way."""
    seeds = _torn_seeds(clump, clump.shape) if kind.torn else _shred_seeds(clump, usual, clump.lean)
    if not _several(seeds):
        seeds = _either_side_of_notches(clump)
    return _grown(clump, seeds, pixels) if _several(seeds) else [clump]


def _are_shreds(parts: Sequence[Piece], usual: Shape) -> bool:
    """Whether most of the paper is in parts that could each be one whole shred."""
    widths, lengths, fills = np.transpose([np.divide(part.shape, usual) for part in parts])
    sound = (np.abs(lengths - 1) < TOO_LONG - 1) & (widths < TOO_WIDE) & (fills > SOUND_FILL)
    return bool(np.average(sound, weights=widths * lengths) > 0.5)


def _at_angles(clump: Piece, usual: Shape, pixels: np.ndarray) -> list[Piece]:
    """Shreds that do not lie in line: two that touch, or else a heap. None if they are too few for one."""
    seeds = _either_side_of_notches(clump)
    if _several(seeds) and _are_shreds(parts := _grown(clump, seeds, pixels), usual):
        return parts
    heaped = cv2.countNonZero(clump.paper) > LEAST_HEAP * usual.width * usual.length
    return [replace(clump, warning=HEAP)] if heaped else []


def _either_side_of_notches(clump: Piece) -> np.ndarray:
    """The paper, cut from one to the other of its two deepest notches."""
    contour = largest_contour(clump.paper)
    notches = cv2.convexityDefects(contour, np.sort(cv2.convexHull(contour, returnPoints=False), axis=0))
    seeds = clump.paper // 255
    if notches is not None and len(notches) > 1:
        deepest = sorted(notches.reshape(-1, 4).tolist(), key=lambda notch: notch[3])[-2:]
        if deepest[0][3] / 256 > TORN_NECKS[0] * clump.shape.width:
            start, end = (contour[int(notch[2]), 0].tolist() for notch in deepest)
            cv2.line(seeds, start, end, 0, 5)
    return _sizeable(seeds, (LEAST_LOBE * clump.shape.width) ** 2)


def _is_one_thing(piece: Piece, usual: Shape) -> bool:
    """Whether a piece is too broad for a shred, yet no clump of them: a label, a ruler or a torn piece."""
    if piece.shape.width < BROAD * usual.width:
        return False
    solid = piece.shape.width * piece.shape.length > 0.85 * cv2.contourArea(cv2.convexHull(piece.outline))
    spans = np.array(cv2.minAreaRect(piece.outline)[1]) / usual.length
    shred_long = (np.abs(spans - 1) < SAME_LENGTH).any()
    other_size = solid and (spans.max() < 1 or piece.shape.fill >= RECTANGLE) and not shred_long
    return bool(
        other_size
        or (piece.shape.fill >= RECTANGLE and piece.shape.width > 3.5 * usual.width)
        or is_ruler(piece)
    )


def run_width(paper: np.ndarray) -> float | None:
    """The width of machine-cut shreds, which shows in runs of paper even when most of them touch."""
    for lines in paper[::RUN_STEP], paper[:, ::RUN_STEP].T:
        changes = np.flatnonzero(np.diff(lines > 0, prepend=False, append=False))
        runs = changes[1::2] - changes[::2]
        width = float(np.median(runs)) if len(runs) else 0.0
        if width and np.mean(np.abs(runs - width) < CORE * width) > 0.5 and width < WIDEST * max(paper.shape):
            return width
    return None


def _with_gaps(piece: Piece, paper: np.ndarray, usual: Shape) -> Piece:
    """Pieces that touch at two places enclose some card, which their common outline takes in."""
    enclosed = piece.paper > paper[piece.box]
    if not enclosed.any():
        return piece
    return replace(piece, mask=piece.paper * (1 - _sizeable(enclosed.view(np.uint8), usual.width)))


def _too_big(shape: Shape, usual: Shape) -> bool:
    wider, longer = shape.width / usual.width, shape.length / usual.length
    return wider * longer > TOO_LARGE or longer > TOO_LONG or wider > TOO_WIDE


def _is_ragged(piece: Piece, usual: Shape) -> bool:
    area = piece.shape.width * piece.shape.length
    hull = cv2.contourArea(cv2.convexHull(piece.outline))
    sprawling = area > TOO_LARGE * usual.width * usual.length and area < TORN_SOLIDITY * hull
    return sprawling or _sharpest_notch(piece.outline, TORN_GRAIN * usual.width) > SHARPEST_NOTCH


def _sharpest_notch(outline: np.ndarray, grain: float) -> float:
    """Radians by which the outline turns at its sharpest inward corner."""
    corners = cv2.approxPolyDP(outline, grain, closed=True)[:, 0]
    edges = (np.roll(corners, -1, axis=0) - corners) @ [1, 1j]
    turns = np.angle(edges * np.roll(edges, 1).conj())
    return float(np.max(-turns * np.sign(turns.sum())))


def _lean_near(lean: float, upright: np.bool_) -> float:
    """A squat clump has no long axis of its own, so it runs the way that most of the sheet does."""
    return lean if (abs(lean) < math.pi / 4) == upright else lean - math.copysign(math.pi / 2, lean)


def _torn_seeds(piece: Piece, usual: Shape) -> np.ndarray:
    depth = cv2.distanceTransform(np.pad(piece.paper, 1), cv2.DIST_L2, 3)[1:-1, 1:-1]
    for neck in TORN_NECKS:
        seeds = _sizeable((depth > neck * usual.width).view(np.uint8), (LEAST_LOBE * usual.width) ** 2)
        if _several(seeds):
            break
    return seeds


def _several(seeds: np.ndarray) -> bool:
    return cv2.connectedComponents(seeds)[0] > 2  # the background is one


def _shred_seeds(piece: Piece, usual: Shape, lean: float) -> np.ndarray:
    """Each shred's centre line. A run of paper two shreds wide holds two of them."""
    height, width = piece.paper.shape
    cos, sin = abs(math.cos(lean)), abs(math.sin(lean))
    size = math.ceil(width * cos + height * sin) + 4, math.ceil(width * sin + height * cos)
    turn = cv2.getRotationMatrix2D((width / 2, height / 2), math.degrees(lean), 1)
    turn[:, 2] += (size[0] - width) / 2, (size[1] - height) / 2
    clump = cv2.warpAffine(piece.paper, turn, size) > 127
    rows, columns = np.nonzero(np.diff(clump, axis=1))
    cores: np.ndarray = np.zeros(clump.shape, np.uint8)
    reach = CORE * usual.width
    for row, start, end in zip(
        rows[::2].tolist(), columns[::2].tolist(), columns[1::2].tolist(), strict=True
    ):
        count = round((end - start) / usual.width + 0.5 - NECK)
        for shred in range(count):
            centre = start + (shred + 0.5) * (end - start) / count
            cores[row, round(centre - reach) + 1 : round(centre + reach) + 1] = 1
    # A short contact misplaces the centres, and must not sever a strip.
    if usual.length >= STRIP_ASPECT * usual.width:
        cores = cv2.morphologyEx(cores, cv2.MORPH_CLOSE, np.ones((round(usual.width) | 1, 1)))
    _cut_to_length(cores, clump, usual)
    back = cv2.warpAffine(cores, turn, (width, height), None, cv2.INTER_NEAREST | cv2.WARP_INVERSE_MAP)
    return _sizeable(back, CORE * usual.width**2)


def _cut_to_length(cores: np.ndarray, clump: np.ndarray, usual: Shape) -> None:
    """Break a centre line that is too long, where the paper is narrowest a shred's length from an end."""
    count, labels, boxes, _ = cv2.connectedComponentsWithStats(cores)
    beside = cv2.blur(clump.astype(np.float32), (round(1.5 * usual.width), 3))
    length, slack = round(usual.length), round(usual.width / 2)
    for label in range(1, count):
        top, height = boxes[label, [1, 3]]
        line = labels[top : top + height] == label
        breadth = (beside[top : top + height] * line).max(1)
        start = 0
        while height - start > TOO_LONG * length:
            near = [np.arange(at - slack, at + slack + 1) for at in (start + length, height - length)]
            rows = np.clip(np.concatenate(near), start + slack + 1, height - slack - 1)
            row = int(rows[breadth[rows].argmin()])
            cores[top : top + height][row - 2 : row + 2][line[row - 2 : row + 2]] = 0
            start, height = (start, row) if row > start + length + slack else (row, height)


def _sizeable(seeds: np.ndarray, least: float) -> np.ndarray:
    _, labels, stats, _ = cv2.connectedComponentsWithStats(seeds)
    kept = stats[:, cv2.CC_STAT_AREA] >= least
    kept[0] = False
    return kept[np.asarray(labels, np.int32)].view(np.uint8)


def _grown(piece: Piece, seeds: np.ndarray, pixels: np.ndarray) -> list[Piece]:
    """Give every pixel of the clump to its nearest seed."""
    _, owners = cv2.distanceTransformWithLabels(1 - seeds, cv2.DIST_L2, 3)
    parts = []
    for owner in np.unique(owners[piece.paper > 0]):
        own = (owners == owner) * piece.paper
        parts.append(Piece.inside(largest_contour(own, piece.origin), pixels, PARTED))
    return parts
