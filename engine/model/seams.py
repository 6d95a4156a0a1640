"""Seams between shreds that stand in columns: what matching proposes, and assembly weighs.

A piece can lie four ways: turned by half a turn or not, and flipped to show its back or not. A *view* is a
piece lying one way, and is numbered 4 * piece + way. Turning or flipping a view is an exclusive or.
"""

import numpy as np

TURNED, FLIPPED = 1, 2

SEAMS = np.dtype(
    [
        ("a", "<i4"),
        ("b", "<i4"),
        ("end", "?"),  # whether view b lies below view a; if not, it lies on a's right
        ("drop", "<f4"),  # steps by which b's centre is lower than a's
        ("score", "<f4"),  # log-likelihood ratio, joined against unrelated
        ("shared", "<f4"),  # the part of that which a look-alike would earn too, here and all along the cut
    ],
    align=True,
)
NO_SEAMS = np.zeros(0, SEAMS)


def seams_of(a: np.ndarray, b: np.ndarray, end: np.ndarray | bool, drop: np.ndarray) -> np.ndarray:
    seams = np.zeros(len(a), SEAMS)
    seams["a"], seams["b"], seams["end"], seams["drop"] = a, b, end, drop
    return seams


def across_sign(ways: np.ndarray) -> np.ndarray:
    """-1 for the ways that exchange left and right, else 1."""
    return 1 - 2 * ((ways ^ ways >> 1) & 1)


def down_sign(ways: np.ndarray) -> np.ndarray:
    """-1 for the ways that exchange top and bottom, else 1."""
    return 1 - 2 * (ways & TURNED)


def seen(seams: np.ndarray, ways: np.ndarray | int) -> np.ndarray:
    """The same seams, with the paper turned or flipped."""
    ways = np.asarray(ways)
    a, b, result = seams["a"] ^ ways, seams["b"] ^ ways, joined(seams)
    order = np.where(seams["end"], down_sign(ways), across_sign(ways))
    result["a"], result["b"] = np.where(order > 0, a, b), np.where(order > 0, b, a)
    result["drop"] = seams["drop"] * down_sign(ways) * order
    return result


def joined(*tables: np.ndarray) -> np.ndarray:
    """The tables end to end. NumPy copies plain bytes many times faster than it copies fields."""
    raw = np.dtype((np.void, SEAMS.itemsize))
    return np.concatenate([np.ascontiguousarray(table).view(raw) for table in tables]).view(SEAMS)
