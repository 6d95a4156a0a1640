"""From clusters of views to pages of fragments: each laid out, stood up and levelled."""

import numpy as np

from engine.assembly.columns.merges import Assembly
from engine.assembly.columns.relax import balanced
from engine.edges.skew import CLEAR_LINES, skew_of_bands
from engine.matching.poses import across
from engine.matching.views import Views
from engine.model import UNPLACED
from engine.model.poses import compose
from engine.model.seams import FLIPPED, TURNED, across_sign
from engine.model.tables import by_label

SETTLING = 300  # iterations, which carry a strain right across a page
MISFIT = 2.0  # steps: a seam that is further off than this, such as one with a sliver, pulls ever less
AS_SCANNED = 0.1  # the vote of each shred for lying as it was scanned, which decides when the writing cannot
# The log odds that a page must show to be turned a quarter, and more for each inked shred: the columns of a
# table look like lines of writing, and mislead all its shreds alike.
SIDEWAYS, SIDEWAYS_EACH = 10.0, 0.4
LIKE_THE_PILE = 8.0  # the most that a small cluster borrows from how the whole pile was fed
LEVELLED_FROM = 12  # shreds: fewer do not show which way their lines run
LEAST_LEAN = np.radians(0.25)  # a smaller one is left, since turning a page resamples its pixels
STEEPEST = np.radians(6)  # by which a page can go askew into a shredder's slot


def poses_of(views: Views, assembly: Assembly, kerf: float, lost: np.ndarray) -> np.ndarray:
    """(fragments, 3): each in the frame of its cluster, or of that cluster's back.

    Sides lie `kerf` apart, and the width of a piece more at the seams where one is `lost`.
    """
    clusters, held = assembly
    a, b, gaps = held["a"] >> 2, held["b"] >> 2, across(views, held, kerf) + views.width * lost
    weights = held["score"].clip(0.5, 10) / 10
    y = balanced(clusters.y, a, b, held["drop"], weights * np.where(held["end"], 0.3, 1), SETTLING)
    x = balanced(clusters.columns * (views.width + kerf), a, b, gaps, weights, SETTLING)
    for _ in range(2):
        x = balanced(x, a, b, gaps, weights / (1 + ((x[b] - x[a] - gaps) / MISFIT) ** 2), SETTLING)
    poses = np.zeros((len(views.pile), 3))
    for way in 0, FLIPPED:
        shown = clusters.views ^ way
        lying = np.column_stack([across_sign(np.array(way)) * x, y, np.zeros(len(y))]) * views.shreds.step
        lying[:, 2] = np.pi * (shown & TURNED)
        poses[views.fragments[shown[views.exists[shown]]]] = lying[views.exists[shown]]
    return poses


def stood_up(views: Views, pages: np.ndarray, poses: np.ndarray) -> np.ndarray:
    """The poses, with each page turned by the quarters that its writing asks for, and then levelled."""
    shreds, result = views.shreds, np.zeros_like(poses)
    fed = np.tanh(shreds.as_fed / 2)[:, None]
    usual = ((1 + fed) * shreds.upright + (1 - fed) * np.roll(shreds.upright, 2, 1)).sum(0) / 2
    usual = np.maximum(usual - usual.max(), -LIKE_THE_PILE)
    firsts = np.cumsum(np.r_[0, views.pile.sizes[:, 1]])
    for page, members in by_label(pages).items():
        if page == UNPLACED:
            continue
        over = np.cos(poses[members, 2:]) < 0
        votes = shreds.upright[members] + AS_SCANNED * np.array([1, 0, -1, 0])
        point_down = np.tanh((fed[members] * (1 - 2 * over)).sum())
        sideways = SIDEWAYS + SIDEWAYS_EACH * np.count_nonzero(~views.pile.blank[members])
        totals = np.where(over, np.roll(votes, 2, 1), votes).sum(0) - sideways * np.array([0, 1, 0, 1])
        quarters = int(
            (totals + ((1 + point_down) * usual + (1 - point_down) * np.roll(usual, 2)) / 2).argmax()
        )
        lines = [shreds.lines[firsts[n] : firsts[n + 1]] for n in members]
        lean = 0 if quarters % 2 else _lean(lines, poses[members])
        result[members] = compose(np.array([0, 0, quarters * np.pi / 2 - lean]), poses[members])
    return result


def _lean(lines: list[np.ndarray], poses: np.ndarray) -> float:
    """Radians by which the writing on a page runs down to the right, from the ink in each shred's rows."""
    if len(lines) < LEVELLED_FROM:
        return 0.0
    ink = np.zeros((len(lines), max(map(len, lines))), np.float32)
    for row, (own, turn) in enumerate(zip(lines, poses[:, 2], strict=True)):
        ink[row, : len(own)] = own[::-1] if np.cos(turn) < 0 else own
    tops = poses[:, 1] - [len(own) / 2 for own in lines]
    skew = skew_of_bands(ink, np.column_stack([poses[:, 0], tops]), reach=STEEPEST)
    return skew.angle if skew.clarity >= CLEAR_LINES and abs(skew.angle) >= LEAST_LEAN else 0.0
