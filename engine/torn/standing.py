"""Standing pages upright: square to their borders, with the text reading from left to right."""

from collections.abc import Sequence

import cv2
import numpy as np

from engine.model import Fragment
from engine.torn.clusters import Clusters
from engine.torn.orientation import orientation_of
from engine.upright import INK_BELOW, upright_evidence

ENOUGH_BORDER = 60  # outline points that agree, to square a page by its borders and not by its text
BORDER_SPREAD = np.radians(4)  # from the commonest direction; further off is a straight stretch of tear
PAPER = 235  # the grey level above which a pixel is bare paper
PHOTOGRAPH = 0.3  # a page with a smaller share of bare paper is a picture, lit from above
PIECES_READ = 20  # of a cluster, those with the most ink; the rest add time and few votes
STROKE = 7  # pixels; anything dark and wider is a rule or a picture
WORDS = 91  # pixels; smeared over this, lines of text survive along their length and fade across it


def upright_turns(fragments: Sequence[Fragment], clusters: Clusters) -> np.ndarray:
    """complex, (n,): the turn that stands each piece upright, scaled by how sure its cluster is of it.

    Assembly has no pixels, so the pieces carry these votes into whatever cluster they end up in.
    """
    turns = np.zeros(len(fragments), complex)
    for label in np.unique(clusters.labels):
        pieces = np.flatnonzero(clusters.labels == label)
        placed = clusters.motions[pieces] * _squaring_turn(fragments, clusters, pieces)
        turns[pieces] = (
            placed[:, 0]
            * _quarter_turn([fragments[piece] for piece in pieces.tolist()], placed)
            / len(pieces)
        )
    return turns


def _squaring_turn(fragments: Sequence[Fragment], clusters: Clusters, pieces: np.ndarray) -> complex:
    """Fourth powers make directions that are quarter turns apart agree."""
    outlines, turns = clusters.outlines, clusters.motions[pieces, 0]
    rows, points = outlines.round_pieces(pieces)
    borders = ((turns[rows] * outlines.facing[points]) ** 4)[outlines.border[points]]
    guesses = np.exp(2j * np.pi * np.arange(90) / 90)
    agree = np.abs(np.angle(np.outer(guesses, borders))) < 4 * BORDER_SPREAD
    axes = borders[agree[agree.sum(1).argmax()]].sum()
    if abs(axes) < ENOUGH_BORDER:
        found = [orientation_of(fragments[piece].grey, fragments[piece].mask) for piece in pieces]
        axes = turns**4 @ [one.profile.max() * np.exp(4j * one.angle) for one in found]
    return np.exp(-1j * np.angle(axes) / 4)


def _quarter_turn(fragments: Sequence[Fragment], placed: np.ndarray) -> complex:
    """The quarter turn that stands a squared cluster up, times the votes for it."""
    papers = [fragment.grey[fragment.mask] for fragment in fragments]
    if np.mean([np.mean(paper > PAPER) for paper in papers]) < PHOTOGRAPH:
        light = np.array([paper.mean() for paper in papers])
        brighter = (light - light.mean()) @ placed[:, 1]
        return 1j ** round(np.angle(-1j * np.conj(brighter)) / (np.pi / 2))
    inkiest = np.argsort([-np.count_nonzero(paper < INK_BELOW) for paper in papers])[:PIECES_READ].tolist()
    pictures = [_turned(fragments[piece].grey, placed[piece, 0]) for piece in inkiest]
    clockwise = [cv2.rotate(picture, cv2.ROTATE_90_CLOCKWISE) for picture in pictures]
    turn = 1j if sum(map(_lines, clockwise)) > sum(map(_lines, pictures)) else 1
    votes = sum(map(upright_evidence, pictures if turn == 1 else clockwise))
    return turn * (votes + 0.5)  # never nothing, so that even a blank page is squared


def _lines(grey: np.ndarray) -> float:
    """How much a picture consists of level lines of small marks, as opposed to rules and solid areas."""
    busy = cv2.morphologyEx(grey, cv2.MORPH_BLACKHAT, np.ones((1, STROKE), np.uint8))
    words = cv2.blur(busy, (WORDS, 3))
    return float(cv2.norm(words, cv2.blur(words, (1, WORDS)), cv2.NORM_L2SQR))


def _turned(grey: np.ndarray, turn: complex) -> np.ndarray:
    side = int(np.hypot(*grey.shape))
    shift = side * (1 + 1j) / 2 - turn * complex(*grey.shape[::-1]) / 2
    matrix = np.array([[turn.real, -turn.imag, shift.real], [turn.imag, turn.real, shift.imag]])
    turned = cv2.warpAffine(grey, matrix, (side, side), borderValue=(255,))
    left, top, width, height = cv2.boundingRect((turned < PAPER).view(np.uint8))
    return turned[top : top + height + 1, left : left + width + 1]
