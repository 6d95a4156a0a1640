"""The outline of a shred's printed surface, which is not quite the outline of its paper.

A tear runs aslant through the sheet, and leaves one side with a bevel of bare fibres that its neighbour
covered. Only the surfaces of two neighbours fit. The bevel shows on tinted paper, where it lacks the tint.
"""

from dataclasses import replace

import cv2
import numpy as np

from engine.intake.piece import Piece, contours_of

TINTED = 0.4  # the saturation from which paper shows its bevels
BARE = 0.3  # of the paper's tint, which a bevel has less than
BRIGHT = 0.75  # of the paper's brightest channel; ink has no tint either, but is dark
WIDEST = 0.2  # of the shred's width
LEAST_KEPT = 0.7  # of the area: a piece that would lose more is white paper with a tinted picture on it
LARGE = 120_000  # pixels; of a larger piece, fewer rows are sampled for the paper's colour
SMOOTHING = 1.2  # pixels


def without_bevel(piece: Piece) -> Piece:
    if piece.mask is None or piece.pixels.ndim == 2:
        return piece
    rows = 3 * (1 + piece.mask.size // LARGE)
    sample = piece.pixels[::rows, ::3][piece.mask[::rows, ::3] > 0]
    paper = np.median(sample, axis=0).astype(np.float32) if len(sample) else np.ones(3)
    if np.ptp(paper) <= TINTED * paper.max():
        return piece
    inside = piece.mask.astype(np.float32) / 255
    colours = cv2.GaussianBlur(piece.pixels * inside[..., None], (0, 0), SMOOTHING)
    colours /= cv2.GaussianBlur(inside, (0, 0), SMOOTHING)[..., None] + 1e-6
    # The tint is the share of the paper's middle channel that its weakest one lacks.
    weakest, middle, _ = np.argsort(paper)
    if paper[middle] - paper[weakest] < paper.max() - paper[middle]:
        middle = paper.argmax()
    tint = 1 - colours[..., weakest] / (colours[..., middle] + 1)
    bare = (tint < BARE * (1 - paper[weakest] / paper[middle])) & (colours.max(2) > BRIGHT * paper.max())
    depth = cv2.distanceTransform(np.pad(piece.mask, 1), cv2.DIST_L2, 3)[1:-1, 1:-1]
    surface = piece.mask * ~(bare & (depth < WIDEST * piece.shape.width))
    surface = cv2.medianBlur(cv2.morphologyEx(surface, cv2.MORPH_OPEN, np.ones((3, 3))), 3) & piece.mask
    contours = contours_of(surface)
    mask = np.zeros_like(surface)
    cv2.drawContours(mask, sorted(contours, key=cv2.contourArea)[-1:], -1, 255, cv2.FILLED)
    kept = cv2.countNonZero(mask) >= LEAST_KEPT * cv2.countNonZero(piece.mask)
    return replace(piece, mask=mask) if kept else piece
