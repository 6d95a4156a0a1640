"""Taking the perspective out of a photograph.

A card whose four sides show gives the perspective outright. Otherwise the pieces do, if a machine cut them.
Seen through w = 1 + g.r, a length along the unit vector d at the point r changes, to first order, by

    log length = constant - g.r - (g.d)(d.r)

and a piece's width tapers along d at the rate -g.d. Least squares on both gives g.
"""

from collections.abc import Sequence
from dataclasses import replace

import cv2
import numpy as np

from engine.intake.piece import Piece, contours_of, typical
from engine.intake.recognise import SHRED_ASPECT
from engine.model import Fragment

LEAST_KEYSTONE = 0.015  # the scale must change by so much across the picture; a card is cut no truer
MOST_KEYSTONE = 0.6
FOUR_SIDED = 0.97  # of its hull's area: a card fills so much of the quadrilateral, and the reverse
LEAST_CARD = 0.15  # of the picture
ON_FRAME = 0.004  # of the picture: a side so near to its frame is the picture's, and not the card's
MARGIN = 0.04  # of the card's size, kept round it for pieces that hang over
FOCAL = 0.8  # of a picture's longer side: a telephone's usual lens
LEAST_PIECES = 5
WHOLE = 0.2  # in log units: a piece further from the usual length is a stub
CERTAIN = 6  # standard errors by which the pieces must show a keystone
STEADIEST = 0.002  # in log units: the least error that is believed of one measurement


def view_of_card(card: np.ndarray) -> np.ndarray | None:
    """The homography that makes a rectangle of the card in this mask. None if it needs or allows none."""
    patches = [contour for contour in contours_of(card) if cv2.contourArea(contour) > 0.001 * card.size]
    if not patches:
        return None
    hull = cv2.convexHull(np.concatenate(patches))
    corners = _corners(hull)
    size = np.array(card.shape[::-1])
    if corners is None or cv2.contourArea(hull) < LEAST_CARD * card.size:
        return None
    middles = (corners + np.roll(corners, -1, axis=0)) / 2
    if (np.minimum(middles, size - middles) < ON_FRAME * size).any():
        return None
    square = np.array([[0, 0], [1, 0], [1, 1], [0, 1]], np.float32)
    horizon = cv2.getPerspectiveTransform((corners - size / 2).astype(np.float32), square)[2]
    view = _facing(horizon[:2] / horizon[2], size)
    if view is None:
        return None
    # The lens is only a guess, so what skew it leaves is taken out by the card's right angles.
    seen = cv2.perspectiveTransform(corners[None], view)[0]
    across, down = seen[1] - seen[0], seen[3] - seen[0]
    right = across / np.linalg.norm(across)
    normal = np.array([-right[1], right[0]])
    shear = np.eye(3)
    shear[:2, :2] -= np.outer(right, normal) * (down @ right) / (down @ normal)
    return shear @ view


def view_of_pieces(pieces: Sequence[Piece], size: tuple[int, int]) -> np.ndarray | None:
    """The homography that makes strips or shreds equally long and parallel-sided, if they plainly are not."""
    usual = typical([piece.shape for piece in pieces])
    whole = [p for p in pieces if abs(np.log(p.shape.length / usual.length)) < WHOLE and not p.warning]
    if len(whole) < LEAST_PIECES or usual.length < SHRED_ASPECT * usual.width:
        return None
    middle = np.divide(size, 2)
    samples = [_paper_points(piece) - middle for piece in whole]
    outlines = [piece.outline - middle for piece in whole]
    tilt = np.zeros(2)
    for attempt in range(3):
        step, error = _fitted_tilt(samples, outlines, tilt)
        if attempt == 0 and (np.abs(step) < CERTAIN * error).all():
            return None
        tilt += step
    return _facing(-tilt, np.array(size))


def flattened(pixels: np.ndarray, view: np.ndarray, region: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The picture that `view` makes of the (n, 2) `region` and a margin, and the homography to that."""
    seen = cv2.perspectiveTransform(region[None].astype(np.float64), view)[0]
    margin = MARGIN * np.ptp(seen, axis=0)
    left, top = seen.min(0) - margin
    view = np.array([[1, 0, -left], [0, 1, -top], [0, 0, 1]]) @ view
    size = np.minimum(np.ptp(seen, axis=0) + 2 * margin, 1.5 * max(pixels.shape)).astype(int).tolist()
    return warped(pixels, view, size, cv2.BORDER_REPLICATE), view


def warped(pixels: np.ndarray, view: np.ndarray, size: Sequence[int], border: int) -> np.ndarray:
    corner = np.array([[1, 0, 0.5], [0, 1, 0.5], [0, 0, 1]])  # OpenCV counts from a pixel's centre
    by_index = np.linalg.inv(corner) @ view @ corner
    return cv2.warpPerspective(pixels, by_index, size, None, cv2.INTER_LINEAR, border)


def on_photograph(fragment: Fragment, view: np.ndarray) -> Fragment:
    """A fragment that was cut from the picture which `view` makes of its source, in terms of the source."""
    outline = cv2.perspectiveTransform(fragment.outline[None], np.linalg.inv(view))[0]
    centre = np.append((outline.min(0) + outline.max(0)) / 2, 1)
    image = view @ centre
    tangent = np.eye(3)
    tangent[:2, :2] = (view[:2, :2] - np.outer(image[:2] / image[2], view[2, :2])) / image[2]
    tangent[:2, 2] = image[:2] / image[2] - tangent[:2, :2] @ centre[:2]
    keystone = np.linalg.inv(tangent) @ view / image[2]
    return replace(fragment, outline=outline, to_picture=fragment.to_picture @ tangent, keystone=keystone)


def _corners(hull: np.ndarray) -> np.ndarray | None:
    """(4, 2): where the hull's four straight sides meet, though a piece may hide the corner itself."""
    points = cv2.approxPolyDP(hull, 0.001 * cv2.arcLength(hull, True), closed=True)[:, 0] + 0.5
    if len(points) < 4:
        return None
    ends = np.column_stack([points, np.ones(len(points))])
    lengths = np.linalg.norm(np.roll(points, -1, axis=0) - points, axis=1)
    sides = np.cross(ends, np.roll(ends, -1, axis=0))[np.sort(np.argsort(lengths)[-4:])]
    meetings = np.cross(np.roll(sides, 1, axis=0), sides)
    if not meetings[:, 2].all():
        return None
    corners = meetings[:, :2] / meetings[:, 2:]
    share = cv2.contourArea(hull) / (cv2.contourArea(corners.astype(np.float32)) + 1)
    return corners if FOUR_SIDED < share < 1 / FOUR_SIDED else None


def _facing(horizon: np.ndarray, size: np.ndarray) -> np.ndarray | None:
    """The homography that divides by 1 + horizon.r, where r is measured from the picture's middle."""
    if not LEAST_KEYSTONE <= np.abs(horizon) @ size <= 2 * MOST_KEYSTONE:
        return None
    # A plane that slopes away is also foreshortened along its slope.
    slope = np.linalg.norm(horizon)
    stretch = np.hypot(1, FOCAL * size.max() * slope) - 1
    view = np.eye(3)
    view[:2, :2] += stretch * np.outer(horizon, horizon) / slope**2
    view[2, :2] = horizon
    return view @ np.array([[1, 0, -size[0] / 2], [0, 1, -size[1] / 2], [0, 0, 1]])


def _paper_points(piece: Piece) -> np.ndarray:
    step = max(1, round(piece.shape.width / 24))
    return np.argwhere(piece.paper[::step, ::step])[:, ::-1] * step + piece.origin


def _fitted_tilt(
    samples: Sequence[np.ndarray], outlines: Sequence[np.ndarray], tilt: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """What remains of g once `tilt` is taken out, and its standard error."""
    rows, values = [], []
    for points, outline in zip(samples, outlines, strict=True):
        depth = 1 - points @ tilt
        box = cv2.boxPoints(cv2.minAreaRect((outline / (1 - outline @ tilt)[:, None]).astype(np.float32)))
        centre, side = box.mean(0), max(box[1] - box[0], box[2] - box[1], key=np.linalg.norm)
        along = (points / depth[:, None] - centre) @ side / (side @ side)
        halves = [np.sum(depth[np.abs(along - at) < 0.2] ** -3) + 1 for at in (-0.22, 0.22)]
        rows.append([[*(-centre - side * (side @ centre) / (side @ side)), 1], [*(-0.44 * side), 0]])
        values.append([np.log(np.linalg.norm(side)), np.log(halves[1] / halves[0])])
    design, measured = np.array(rows), np.array(values)
    residuals = measured - [np.median(measured[:, 0]), 0]
    for _ in range(4):
        spread = np.maximum(1.5 * np.median(np.abs(residuals), axis=0), STEADIEST)
        weights = 1 / np.hypot(spread, residuals / 2)
        weighted = (design * weights[..., None]).reshape(-1, 3)
        fit = np.linalg.lstsq(weighted, (measured * weights).ravel())[0]
        residuals = measured - design @ fit
    return fit[:2], np.sqrt(np.diag(np.linalg.pinv(weighted.T @ weighted, rcond=1e-14)))[:2]
