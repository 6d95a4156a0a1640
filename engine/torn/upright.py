"""Standing pages upright: square to their text, or else to their borders, and reading from left to right."""

from collections.abc import Sequence

import cv2
import numpy as np

from engine.assembly.free import motions
from engine.edges.skew import CLEAR_LINES, text_skew
from engine.edges.way_up import quarter_turn_evidence
from engine.model import Fragment
from engine.torn.outlines import Outlines

ENOUGH_BORDER = 60  # outline points that agree, for straight edges to suggest the page's axes
BORDER_SPREAD = np.radians(4)  # from the commonest direction; further off is a cut, or a straight tear
PAPER = 230  # the grey level above which a pixel is bare paper
PHOTOGRAPH = 0.3  # a page with a smaller share of bare paper is a picture
AS_LAID = 0.9  # the mean of a picture's pieces' turns from which they were all scanned the right way up
LARGEST = 2400  # pixels across, to which a page is shrunk to be read


def upright_votes(
    fragments: Sequence[Fragment], outlines: Outlines, labels: np.ndarray, placed: np.ndarray
) -> np.ndarray:
    """complex, (n,): the turn that stands each piece upright, scaled by how sure its cluster is of it.

    `labels` and `placed` give each piece's cluster and its motion there. Assembly has no pixels, so the
    pieces carry these votes into whatever cluster they end up in.
    """
    votes = np.zeros(len(fragments), complex)
    for label in np.unique(labels):
        pieces = np.flatnonzero(labels == label)
        own = [fragments[piece] for piece in pieces.tolist()]
        by_borders = _border_turn(outlines, pieces, placed[pieces])
        turn = _standing_turn(
            own, placed[pieces], by_borders, _lines_turn(outlines.lines[pieces], placed[pieces])
        )
        votes[pieces] = placed[pieces, 0] * turn / len(pieces)
    return votes


def _standing_turn(
    fragments: Sequence[Fragment], placed: np.ndarray, by_borders: complex | None, by_lines: complex
) -> complex:
    """The turn that stands a cluster up, times its weight. Borders may be cuts, so text comes first."""
    greys = np.concatenate(
        [fragment.grey[::3, ::3][fragment.mask[::3, ::3]] for fragment in fragments] + [[255]]
    )
    if np.mean(greys > PAPER) < PHOTOGRAPH:
        return _picture_turn(fragments, placed, by_borders or by_lines)
    if by_borders and (turn := _reading_turn(fragments, placed, by_borders)):
        return turn
    if turn := _reading_turn(fragments, placed, by_lines):
        return turn
    square = by_borders or by_lines
    return square * _quarter_turn(_composed(fragments, placed * square))


def _reading_turn(fragments: Sequence[Fragment], placed: np.ndarray, square: complex) -> complex | None:
    """None unless the cluster, once turned roughly `square`, shows clear lines of writing."""
    page = _composed(fragments, placed * square)
    quarter = _quarter_turn(page)
    skew = text_skew(np.rot90(page, -round(np.angle(quarter) / (np.pi / 2))))
    return square * quarter * np.exp(-1j * skew.angle) if skew.clarity >= CLEAR_LINES else None


def _quarter_turn(page: np.ndarray) -> complex:
    """The likeliest, times its lead over the next; never nothing, so that even a blank page is squared."""
    evidence = quarter_turn_evidence(page)
    return 1j ** int(evidence.argmax()) * (float(np.diff(np.sort(evidence))[-1]) + 0.5)


def _picture_turn(fragments: Sequence[Fragment], placed: np.ndarray, square: complex) -> complex:
    """As its pieces were laid for scanning, if they agree; otherwise with its lighter side at the top."""
    turns, centres = (placed * square).T
    if len(turns) > 2 and abs(turns.mean()) > AS_LAID:
        wanted = turns.mean().conj()
    else:
        light = np.array([fragment.grey[fragment.mask].mean() for fragment in fragments])
        wanted = -1j * np.conj((light - light.mean()) @ centres)
    return square * 1j ** round(np.angle(wanted) / (np.pi / 2))


def _border_turn(outlines: Outlines, pieces: np.ndarray, placed: np.ndarray) -> complex | None:
    """The turn that squares the straight edges round the outside of a cluster, if it has any."""
    rows, points = outlines.round_pieces(pieces, every=2)
    places, facing = (
        motions.move(placed[rows], outlines.points[points]),
        placed[rows, 0] * outlines.facing[points],
    )
    hull = cv2.convexHull(np.c_[places.real, places.imag].astype(np.float32))[:, 0] @ np.array([1, 1j])
    places, facing = places[outlines.straight[points]], facing[outlines.straight[points]]
    inset = ((hull - places[:, None]) * facing[:, None].conj()).real.max(1)
    outermost = inset < 0.05 * np.abs(hull - hull[0]).max()
    axes = facing[outermost] ** 4  # fourth powers make directions that are quarter turns apart agree
    guesses = np.exp(2j * np.pi * np.arange(90) / 90)
    agree = np.abs(np.angle(np.outer(guesses, axes))) < 4 * BORDER_SPREAD
    total = axes[agree[agree.sum(1).argmax()]].sum()
    return np.exp(-1j * np.angle(total) / 4) if 2 * abs(total) >= ENOUGH_BORDER else None


def _lines_turn(lines: np.ndarray, placed: np.ndarray) -> complex:
    """The turn that squares the pieces' `LINES`, going by the clearest."""
    axes = np.exp(4j * np.angle(placed[:, 0] * lines["wave"])) @ lines["clarity"].clip(0) ** 8
    return np.exp(-1j * np.angle(axes) / 4)


def _composed(fragments: Sequence[Fragment], placed: np.ndarray) -> np.ndarray:
    """The pieces in grey on white, as they lie."""
    halves = np.array([complex(*fragment.size) for fragment in fragments]) / 2
    corners = motions.move(placed[:, None], np.c_[halves, -halves, halves.conj(), -halves.conj()])
    corners = np.stack([corners.real, corners.imag], -1)
    lows, highs = np.floor(corners.min(1)).astype(int), np.ceil(corners.max(1)).astype(int)
    page = np.full((highs.max(0) - lows.min(0))[::-1], 255, np.uint8)
    for fragment, (turn, shift), half, low, high in zip(fragments, placed, halves, lows, highs, strict=True):
        origin = shift - turn * half - complex(*low)
        matrix = np.array([[turn.real, -turn.imag, origin.real], [turn.imag, turn.real, origin.imag]])
        (left, top), (right, bottom) = low - lows.min(0), high - lows.min(0)
        window = page[top:bottom, left:right]
        turned = cv2.warpAffine(fragment.grey, matrix, (high - low).tolist(), borderValue=(255,))
        np.minimum(window, turned, out=window)
    scale = min(1, LARGEST / max(page.shape))
    return cv2.resize(
        page, np.ceil(np.multiply(page.shape[::-1], scale)).astype(int).tolist(), interpolation=cv2.INTER_AREA
    )
