"""What happens to a piece between the page and the file: blades, bending and scanner noise.

A piece is uint8: (h, w) grey, or (h, w, c) with 2 channels for grey and alpha, 3 for RGB, 4 for RGBA.
"""

import cv2
import numpy as np

CHEW_LENGTHS = (3, 40)  # rows: the blade's teeth, and the slower wander of the cut
FRAYING = 0.7  # each edge's own losses, against the wander that both sides of a cut share
BEND_LENGTH = 500  # rows between a strip's turns, about 8 cm at 150 dpi


def blade_path(rng: np.random.Generator, rows: int) -> np.ndarray:
    """(rows,): how a cut wanders to the right of its line, as a share of the damage."""
    return sum((0.4 * wander(rng, rows, length) for length in CHEW_LENGTHS), np.zeros(rows))


def worn(
    piece: np.ndarray,
    rng: np.random.Generator,
    *,
    damage: float,
    bend: float,
    paths: tuple[np.ndarray | float, np.ndarray | float] = (0.0, 0.0),
) -> np.ndarray:
    """The piece with its long edges chewed and its length bent, and alpha to show what is left.

    `paths` are those of the cuts at its left and right, which its neighbours share.
    """
    height, width = piece.shape[:2]
    left, right = (
        damage * np.abs(1 + inwards + FRAYING * blade_path(rng, height)) for inwards in (paths[0], -paths[1])
    )
    shift = bend * wander(rng, height, BEND_LENGTH)
    shift -= shift.min()
    x = np.arange(width + int(np.ceil(shift.max()))) - shift[:, None]
    y = np.broadcast_to(np.arange(height)[:, None], x.shape)
    bent = cv2.remap(
        piece, x.astype(np.float32), y.astype(np.float32), cv2.INTER_LINEAR, None, cv2.BORDER_REPLICATE
    )
    most = width / 3  # however blunt the blades, a core of paper comes through
    paper = (x + 0.5 >= np.minimum(left, most)[:, None]) & (
        x + 0.5 <= width - np.minimum(right, most)[:, None]
    )
    bent[~paper] = 0
    return np.dstack([bent, paper * np.uint8(255)])


def noisy(piece: np.ndarray, rng: np.random.Generator, *, variance: float) -> np.ndarray:
    """With Gaussian noise of `variance` on a scale of 0 to 1, clipped as a scanner clips it."""
    noise = 255 * variance**0.5 * rng.standard_normal(piece.shape, np.float32)
    if has_alpha(piece):
        noise[..., -1] = 0
    return np.clip(np.rint(piece + noise), 0, 255).astype(np.uint8)


def has_alpha(piece: np.ndarray) -> bool:
    return piece.ndim == 3 and piece.shape[2] in (2, 4)


def wander(rng: np.random.Generator, rows: int, length: int) -> np.ndarray:
    """(rows,): a smooth random curve of about unit spread, which turns every `length` rows."""
    knots = rng.standard_normal((rows // length + 3, 1))
    return cv2.resize(knots, (1, len(knots) * length), interpolation=cv2.INTER_CUBIC)[length:, 0][:rows]
