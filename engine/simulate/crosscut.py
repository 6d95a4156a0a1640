"""A cross-cut shredder: wandering blades, and a chopper that tears a point and a notch across each strip.

Everything is worked out in the feed frame, where the paper runs down through the machine.
"""

import math
from collections.abc import Iterator, Sequence
from itertools import pairwise, product
from typing import NamedTuple

import cv2
import numpy as np

from engine.simulate.cut import INK_BELOW, LEAST_STUB, SEAM_DEPTH, has_ink
from engine.simulate.heap import Face, Heap, TruePair
from engine.simulate.options import Shredding
from engine.simulate.wear import wander

PAGE_LENGTH = 290  # mm, between A4 and US Letter; a page's longer side is taken to be this long
BLADE_WANDER = ((0.5, 0.035), (2.0, 0.06), (8.0, 0.1))  # mm between turns, and mm from the blade's line
END_WANDER = ((0.35, 0.08), (1.2, 0.16))  # the same for the tear across a strip
POINT_DEPTH = 0.2, 0.45  # of the width
CHOP_PLAY = 0.25  # mm by which a chop comes early or late
NICKS = 0.012  # per mm of edge
CORNER = 0.2  # of a shred's length: neighbours that share less are neither asked for nor false
LEAST_AREA = 0.5  # of a square of the shred's width: smaller crumbs are lost
TILT = 0.05  # radians by which a shred lies askew in its file
SIDES = ("right", "below", "left", "above")


class Shred(NamedTuple):
    """A region of the feed frame: x of its long edges for each row, and y of its ends for each column."""

    left: np.ndarray
    right: np.ndarray
    top: np.ndarray
    bottom: np.ndarray
    columns: slice
    rows: slice

    def cover(self, lost: Sequence[np.ndarray | float] = (0, 0, 0)) -> np.ndarray:
        """The share of each pixel of its box that is inside, after the left, right and ends lose so much."""
        y, x = (axis + 0.5 for axis in np.ogrid[self.rows, self.columns])
        across = np.minimum(
            x - (self.left[self.rows] + lost[0])[:, None], (self.right[self.rows] - lost[1])[:, None] - x
        )
        along = np.minimum(y - self.top[self.columns], self.bottom[self.columns] - y) - lost[2]
        return np.clip(np.minimum(across, along) + 0.5, 0, 1).astype(np.float32)


def crosscut(heap: Heap, sides: Sequence[np.ndarray], options: Shredding, rng: np.random.Generator) -> None:
    """Add one sheet's shreds to the heap. `sides` are its front and, if it has one, its back."""
    millimetre = max(sides[0].shape[:2]) / PAGE_LENGTH
    sheet = _fed(np.full(sides[0].shape[:2], 255, np.uint8), options.skew, cv2.BORDER_CONSTANT)
    through = [sides[0], *(back[:, ::-1] for back in sides[1:])]
    fed = [_fed(page, options.skew, cv2.BORDER_REPLICATE) for page in through]
    greys = [page if page.ndim == 2 else cv2.cvtColor(page, cv2.COLOR_RGB2GRAY) for page in fed]
    greys = [np.where(sheet == 255, grey, 255) for grey in greys]
    strips: list[list[tuple[Shred, tuple[Face, ...]]]] = []
    for shreds in _strips(sheet.shape, options, millimetre, rng):
        strips.append([])
        for shred in shreds:
            box = shred.rows, shred.columns
            paper = (shred.cover() > 0.5) & (sheet[box] > 127)
            if paper.sum() >= LEAST_AREA * (options.shred_size[0] * millimetre) ** 2:
                images = _scanned(shred, sheet, fed, options, millimetre, rng)
                faces = tuple(
                    Face(image, not has_ink(grey[box][paper]))
                    for image, grey in zip(images, greys, strict=True)
                )
                strips[-1].append((shred, faces))
                heap.pieces.append(faces)

    def pair(first: Sequence[Face], second: Sequence[Face], side: int, x: np.ndarray, y: np.ndarray) -> None:
        """The seam runs through (x, y), and the second lies on the first's `side` in the feed frame."""
        on_page = sheet[y, x] > 127
        step = np.arange(1, SEAM_DEPTH + 1)[:, None]
        flanks = [(y - s, x) if side else (y, x - s) for s in (step, 1 - step)]
        barely = not side and on_page.sum() < CORNER * options.shred_size[1] * millimetre
        for back, (a, b, grey) in enumerate(zip(first, second, greys, strict=True)):
            facing = (side - round(options.skew / 90)) % 4
            facing = (2 - facing) % 4 if back else facing
            inked = all(grey[flank].min(initial=255) < INK_BELOW for flank in flanks)
            entry = TruePair(*((a, b) if facing < 2 else (b, a)), {"side": SIDES[facing % 2], "inked": inked})
            if on_page.any():
                (heap.corners if barely else heap.pairs).append(entry)

    for strip, following in zip(strips, [*strips[1:], []], strict=True):
        for (shred, upper), (_, lower) in pairwise(strip):
            row = min(round(shred.bottom.mean()), len(sheet) - 1)
            x = np.arange(round(shred.left[row]), round(shred.right[row]))
            pair(upper, lower, 1, *_inside(x, shred.bottom.take(x, mode="clip"), sheet))
        for (shred, left), (other, right) in product(strip, following):
            top, bottom = max(shred.top.min(), other.top.min()), min(shred.bottom.max(), other.bottom.max())
            if bottom > top:
                y = np.arange(max(round(top), 0), min(round(bottom), len(sheet)))
                pair(left, right, 0, *_inside(shred.right[y], y, sheet))


def _inside(x: np.ndarray, y: np.ndarray, sheet: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    height, width = (side - SEAM_DEPTH for side in sheet.shape)
    return np.rint(x).astype(int).clip(SEAM_DEPTH, width), np.rint(y).astype(int).clip(SEAM_DEPTH, height)


def _fed(page: np.ndarray, degrees: float, border: int) -> np.ndarray:
    """The page turned clockwise, in a picture that just holds it."""
    height, width = page.shape[:2]
    turn = cv2.getRotationMatrix2D(((width - 1) / 2, (height - 1) / 2), -degrees, 1)
    size = np.rint(np.abs(turn[:, :2]) @ (width, height)).astype(int)
    turn[:, 2] += (size - (width, height)) / 2
    return cv2.warpAffine(np.ascontiguousarray(page), turn, size.tolist(), None, cv2.INTER_CUBIC, border)


def _strips(
    shape: tuple[int, ...], options: Shredding, millimetre: float, rng: np.random.Generator
) -> Iterator[list[Shred]]:
    """The shreds of each strip, from the left and from the top."""
    height, breadth = shape
    width, length = (size * millimetre for size in options.shred_size)

    def ragged(count: int, scales: Sequence[tuple[float, float]]) -> np.ndarray:
        curves = (size * wander(rng, count, max(2, round(turns * millimetre))) for turns, size in scales)
        return millimetre * sum(curves, np.zeros(count))

    lines = np.arange(-rng.uniform(0, 0.5) * width, breadth + width, width)
    blades = [line + ragged(height, BLADE_WANDER) for line in lines]
    point, start = rng.uniform(*POINT_DEPTH) * width, rng.random()
    for number, (line, (left, right)) in enumerate(zip(lines, pairwise(blades), strict=False)):
        steps = {"constant": number, "alternating": number % 2}
        phase = start + steps[options.pattern] * options.stagger if options.pattern in steps else rng.random()
        chops = np.arange(phase % 1 * length, height, length)
        chops = chops[(chops > LEAST_STUB * length) & (chops < height - LEAST_STUB * length)]
        across = np.clip((np.arange(breadth) - line) / width, 0, 1)
        ends = [
            rng.normal(chop, CHOP_PLAY * millimetre)
            + point * rng.uniform(0.7, 1.3) * np.interp(across, [0, rng.uniform(0.35, 0.65), 1], [0, 1, 0])
            + ragged(breadth, END_WANDER)
            for chop in chops
        ]
        columns = slice(max(math.floor(left.min()), 0), min(math.ceil(right.max()), breadth))
        if columns.stop > columns.start:
            yield [
                Shred(left, right, top, bottom, columns, slice(max(int(top.min()), 0), int(bottom.max()) + 1))
                for top, bottom in pairwise([np.zeros(breadth), *ends, np.full(breadth, height - 0.01)])
            ]


def _scanned(
    shred: Shred,
    sheet: np.ndarray,
    pages: Sequence[np.ndarray],
    options: Shredding,
    millimetre: float,
    rng: np.random.Generator,
) -> list[np.ndarray]:
    """Each face, with alpha: frayed, nicked, bent, and laid a little askew and perhaps upside down."""
    box = shred.rows, shred.columns
    height, width = sheet[box].shape
    lost = []
    for _ in range(2):
        loss = options.damage * np.abs(0.7 + 0.25 * wander(rng, height, 4) + 0.3 * wander(rng, height, 40))
        for row in rng.uniform(0, height, rng.poisson(NICKS * height / millimetre)):
            reach = rng.uniform(0.3, 1.5) * millimetre
            loss += options.damage * rng.uniform(1, 3) * np.exp(-(((np.arange(height) - row) / reach) ** 2))
        lost.append(np.minimum(loss, width / 4))
    fraying = min(options.damage, width / 4) * np.abs(0.5 + 0.3 * wander(rng, width, 3))
    cover = shred.cover([*lost, fraying]) * sheet[box]
    shift = options.bend * wander(rng, height, round(30 * millimetre))
    shift += rng.uniform(-TILT, TILT) * np.arange(height)
    lean = np.gradient(shift)
    reach = math.ceil(np.abs(lean).max() * width / 2) + 1
    y, x = np.indices((height + 2 * reach, width + math.ceil(np.ptp(shift)) + 2), np.float32)
    x -= np.pad(shift - shift.min(), reach, "edge")[:, None] + 1
    y += np.pad(lean, reach, "edge")[:, None] * (x - width / 2) - reach
    alpha = (cv2.remap(cover, x, y, cv2.INTER_LINEAR) > 127) * np.uint8(255)
    turns = 2 * (options.turn and rng.random() < 0.5)
    images = []
    for back, page in enumerate(pages):
        picture = cv2.remap(page[box], x, y, cv2.INTER_CUBIC, None, cv2.BORDER_REPLICATE)
        picture[alpha == 0] = 0
        image = np.rot90(np.dstack([picture, alpha]), turns)
        images.append(image[:, ::-1] if back else image)
    return images
