"""The shapes of pieces, and the ways in which people lay them out."""

from typing import NamedTuple

import cv2
import numpy as np

from training.finder.surfaces import log_uniform

CORNERS = 8  # of every outline, though some lie in line
STEPS = 8  # points from one corner to the next
MOST = 260  # pieces that are tried in a scattered layout
BOX = np.array([[-1, -1], [0, -1], [1, -1], [1, 0], [1, 1], [0, 1], [-1, 1], [-1, 0]]) / 2


class Layout(NamedTuple):
    outlines: np.ndarray
    """(n, points, 2)."""
    turns: np.ndarray
    """(n,): radians by which each piece was turned."""
    breadth: float
    """Of the usual piece."""


def layout(rng: np.random.Generator, area: np.ndarray, cut: str, scale: float, whole: bool) -> Layout:
    """Pieces in `area`: left, top, right and bottom. In a `whole` layout all are inside, and none touch."""
    room = area[2:] - area[:2]
    if cut == "single":
        size = room * rng.uniform((0.45, 0.3), (0.85, 0.85) if whole else (1.05, 0.92))
        sort = "torn" if rng.random() < 0.25 else "hand-cut"
        turns = rng.normal(0, 0.02 if whole or rng.random() < 0.8 else 0.3, 1)
        outlines = _turned(_outlines(rng, sort, size[None], 0), turns)
        slack = (room - size) * rng.uniform(-1, 1, 2) * (0.25 if whole else 0.55)
        return Layout(outlines + area[:2] + room / 2 + slack, turns, size.min())
    slim = cut in ("strips", "shreds")
    breadth = scale * log_uniform(rng, 4 if whole else 2.6, 15)
    if not slim:
        breadth = room.min() * log_uniform(rng, 0.09, 0.55) * (0.7 if cut == "hand-cut" else 1)
    aspect = {"strips": 99, "shreds": rng.uniform(4, 11), "hand-cut": log_uniform(rng, 1.2, 9)}.get(cut, 1.3)
    gap = breadth * (log_uniform(rng, 0.12, 1.3) if slim else log_uniform(rng, 0.025, 0.6))
    gap = max(gap, scale * (1.2 if whole else 0.6))
    if aspect * breadth < room.min() / 2 and rng.random() < {"shreds": 0.55, "hand-cut": 0.3}.get(cut, 0.75):
        return _scattered(rng, area, cut, np.array([breadth, aspect * breadth]), gap, whole)
    return _in_rows(rng, area, cut, np.array([breadth, aspect * breadth]), gap, whole)


def _in_rows(
    rng: np.random.Generator, area: np.ndarray, cut: str, size: np.ndarray, gap: float, whole: bool
) -> Layout:
    room = area[2:] - area[:2]
    reach = rng.uniform(0.75, 0.93) if whole or cut != "strips" else rng.uniform(0.8, 1.25)
    size = np.minimum(size, reach * room)
    counts = np.maximum(1, (room * rng.uniform(0.85, 0.97 if whole else 1.08)) // (size + gap)).astype(int)
    start = area[:2] + (room - counts * (size + gap)) * rng.uniform(0.3, 0.7, 2)
    used = max(1, round(counts.prod() * min(1, rng.uniform(0.1, 2.2))))
    places = start + (size + gap) * (np.argwhere(np.ones(counts))[:used] + 0.5)
    places += rng.uniform(-1, 1, (used, 2)) * gap * (0.12 if whole else 0.2)
    turns = rng.uniform(-1, 1, used) * gap / size[1] * (0.3 if whole else 0.5)
    outlines = _turned(_outlines(rng, cut, _sizes(rng, cut, size, used), gap), turns)
    return Layout(outlines + places[:, None], turns, size[0])


def _scattered(
    rng: np.random.Generator, area: np.ndarray, cut: str, size: np.ndarray, gap: float, whole: bool
) -> Layout:
    """At any angle, each where there is still room; and perhaps some in a heap."""
    room = area[2:] - area[:2]
    count = int(np.clip(room.prod() / size.prod() * rng.uniform(0.4, 6), 8, MOST))
    sizes, turns = _sizes(rng, cut, size, count), rng.uniform(0, 2 * np.pi, count)
    sizes = sizes[np.argsort(-sizes.prod(1))]
    margin = 0.6 * np.hypot(*size) * (whole or rng.random() < 0.5)
    spread = (room - 2 * margin) * (rng.uniform(0.5, 1, 2) if rng.random() < 0.4 else 1)
    places = (
        area[:2] + margin + (room - 2 * margin - spread) * rng.random(2) + spread * rng.random((count, 2))
    )
    heaped = int(rng.integers(count // 3)) if cut == "shreds" and not whole and rng.random() < 0.3 else 0
    places[:heaped] = places[0] + rng.normal(0, 0.7 * size[1], (heaped, 2))
    outlines = _turned(_outlines(rng, cut, sizes, size[0]), turns) + places[:, None]
    taken, kept = np.zeros(area[:1:-1].astype(int) + 1, np.uint8), []
    for index, points in enumerate(np.clip(outlines, 0, area[2:]).astype(np.int32)):
        if index < heaped or not taken[points[:, 1], points[:, 0]].any():
            cv2.fillPoly(taken, [points], 1)
            cv2.polylines(taken, [points[::2].copy()], True, 1, 1 + round(2 * min(gap, size[0] / 2)))
            kept.append(index)
    return Layout(outlines[kept], turns[kept], size[0])


def _sizes(rng: np.random.Generator, cut: str, size: np.ndarray, count: int) -> np.ndarray:
    """(n, 2): breadths and lengths."""
    sizes = np.tile(size, (count, 1))
    if cut == "shreds":
        sizes[:, 1] *= np.where(rng.random(count) < 0.15, rng.uniform(0.3, 1, count), 1)
    elif cut == "hand-cut":
        sizes[:, 0] *= 1 - rng.uniform(0, rng.uniform(0, 0.3), count)
    elif cut != "strips":
        sizes *= 1 - rng.uniform(0, rng.uniform(0, 0.5), (count, 2))
    return sizes


def _outlines(rng: np.random.Generator, cut: str, sizes: np.ndarray, gap: float) -> np.ndarray:
    """(n, points, 2): upright, round the origin."""
    count, corners = len(sizes), np.tile(BOX, (len(sizes), 1, 1))
    if cut != "strips":
        corners[:, ::2] *= rng.uniform({"shreds": 0.93, "hand-cut": 0.97}.get(cut, 0.5), 1, (count, 4, 2))
    if cut in ("torn", "scissors"):
        three = rng.random(count) < 0.2
        corners[three, 6] = (corners[three, 0] + corners[three, 4]) / 2
    corners[:, 1::2] = (corners[:, ::2] + np.roll(corners[:, ::2], -1, axis=1)) / 2
    if cut in ("torn", "scissors"):
        kinks = rng.normal(0, 0.09, (count, 4, 2)) * (rng.random((count, 4, 1)) < 0.5)
        corners[:, 1::2] = np.clip(corners[:, 1::2] + kinks, -0.5, 0.5)
    corners *= sizes[:, None]
    along = np.linspace(0, 1, STEPS, endpoint=False)[:, None]
    rough = {"torn": 0.012, "scissors": 0.002, "hand-cut": 0.001}.get(cut, 0.015) * rng.uniform(0.3, 1.2)
    wander = rng.normal(0, rough * sizes.min(1).mean(), (count, CORNERS, STEPS, 2)).cumsum(2)
    sides = corners[:, :, None] + along * (np.roll(corners, -1, axis=1) - corners)[:, :, None]
    points = (sides + wander - along * wander[:, :, -1:]).reshape(count, -1, 2)
    waves = points[..., 1] / sizes[:, 1:] * rng.uniform(2, 14, (count, 1)) + rng.uniform(0, 7, (count, 1))
    points[..., 0] += (cut in ("strips", "shreds")) * rng.uniform(0, 0.13) * gap * np.sin(waves)
    return points


def _turned(outlines: np.ndarray, turns: np.ndarray) -> np.ndarray:
    turned = (outlines @ [1, 1j]) * np.exp(1j * turns)[:, None]
    return np.stack([turned.real, turned.imag], -1)
