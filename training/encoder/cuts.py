"""Lessons for the encoder: many cuts through one square of paper, by one machine, on one scan.

The other cuts of a lesson are each cut's rivals, as alike as the shreds in a bag from one office.
"""

from typing import NamedTuple

import cv2
import numpy as np

from engine.edges.unroll import FACES_BACK, FEATURES, IS_END, rim_of, unrolled, upside_down
from training.encoder.blades import Blades, Rims, noise
from training.encoder.paper import SIDE, smudged, written_square
from training.encoder.scanner import scanned

CUTS, SIDE_ROWS = 64, 160
ABREAST = 16  # cuts that fit side by side on a square
BANDS = (5, 128), (3, 208), (2, 320)  # of cuts that lie abreast, and their rows: each is as much work
SIDE_SLIDE, END_SLIDE = 24, 4  # rows: the most by which the two edges of a cut start apart
PATCH, RIM_AT = 80, 56  # each edge is drawn on a patch of card so wide, with the blade's line here
STRETCH = 0.003  # the spread of an edge's length, as measured on real strips


class Lesson(NamedTuple):
    left: np.ndarray
    """float16, (cuts, rows, FEATURES): the edge on the left of each cut, or above it."""
    right: np.ndarray
    slide: np.ndarray
    """(cuts,): row y of the left edge faces row y + slide of the right one."""

    def turned(self) -> "Lesson":
        """The same cuts, seen upside down."""
        return Lesson(upside_down(self.right), upside_down(self.left), self.slide)


def lessons(rng: np.random.Generator, level: int) -> tuple[Lesson, Lesson]:
    """One in sides and one in ends. From `level` 0 to 2 the wiggles say less, and more can go wrong.

    At level 3 the sides differ in length, and cross the same lines of writing as many of their rivals do.
    """

    def machine(blades: Blades) -> Blades:
        for change in (Blades.unusual, Blades.straight)[:level]:
            blades = change(blades, rng)
        return blades

    scale = rng.choice([1, 0.8, 1.33, 2], p=[0.72, 0.05, 0.09, 0.14]) * rng.uniform(0.95, 1.05)
    width = float(np.clip(rng.choice([47, 47, 70, 90]) * rng.lognormal(0, 0.12), 36, 110))
    coarseness = rng.choice([1, 2], p=[0.87, 0.13] if scale < 1.2 else [0.6, 0.4])
    if level and scale > 1.2 and rng.random() < 0.6:
        coarseness = 1
    ink = written_square(rng, scale)
    ink = cv2.GaussianBlur(ink, (0, 0), rng.uniform(0.3, 0.75) * scale) * rng.triangular(0.35, 0.9, 0.97)
    bands, rows = BANDS[rng.integers(len(BANDS))] if level == 3 else (0, SIDE_ROWS)
    sides = _lesson(rng, ink, machine(Blades.for_sides(rng)), bands, rows, width, scale, coarseness)
    rows = 4 * round(width / 4)
    ends = _lesson(rng, ink.T.copy(), machine(Blades.for_ends(rng)), 0, rows, PATCH, scale, coarseness)
    return sides, ends


def _lesson(
    rng: np.random.Generator,
    ink: np.ndarray,
    blades: Blades,
    bands: int,
    rows: int,
    width: float,
    scale: float,
    coarseness: float,
) -> Lesson:
    """With no `bands`, the cuts are scattered."""
    is_end, cuts = blades.point != 0, ABREAST * bands or CUTS
    reach = END_SLIDE if is_end else SIDE_SLIDE
    length = rows + reach + 4
    slide = rng.uniform(-reach, reach, cuts)
    across, down = np.divmod(rng.permutation(ABREAST * (bands or 5))[:cuts], bands or 5)
    x = 50 + (across + rng.uniform(0, 0.7, cuts)) * (SIDE - 100) / ABREAST
    if bands:
        y = down * (SIDE - length - reach) / (bands - 1) + rng.uniform(0, reach, cuts)
    else:
        y = (down + rng.uniform(-0.3, 0.3, cuts)).clip(0, 4) * (SIDE - length) / 4
    left, right = blades.cut(rng, cuts, length, scale)
    rims = Rims(*(np.concatenate(pair) for pair in zip(left, right, strict=True)))
    # Each row of each patch shows this row of its cut.
    middles = length / 2 + np.concatenate([slide, -slide]) / 2
    shown = middles[:, None] + (np.arange(rows) - rows / 2) * rng.normal(1, STRETCH, (2 * cuts, 1))
    if blades.crumpling:
        shown += blades.crumpling * noise(rng, 2 * cuts, rows, 30)
    rims = Rims(*(at_rows(rim, shown) for rim in rims))
    along = np.linspace(-1, 1, rows)[:, None]
    bend = rng.normal(0, 0.5, 2 * cuts) * along**2 + rng.normal(0, 0.008 * rows, 2 * cuts) * along
    askew = rng.normal(0, 0.015 * rows, 2 * cuts).clip(-5, 5) * along + rng.random(2 * cuts)

    if blades.digital:
        bend, askew = 0 * bend, 0 * askew + 0.5

    # The sheet is (rows, patches, PATCH), and every patch has its paper on the left.
    columns = np.arange(PATCH, dtype=np.float32) - RIM_AT
    outwards = columns - (bend + askew).astype(np.float32)[..., None]
    facing = np.repeat(np.array([1, -1], np.float32), cuts)[:, None]
    on_page_x = np.tile(x, 2).astype(np.float32)[:, None] + facing * outwards
    on_page_y = np.broadcast_to((np.tile(y, 2) + shown.T).astype(np.float32)[..., None], outwards.shape)
    paper, surface = (rim.T.clip(-20, 15)[..., None] for rim in rims)
    paper = paper - _worn_corners(rng, 2 * cuts, rows)[..., None] * (not blades.digital)
    far = np.maximum(np.roll(paper, 1, axis=1) / 2 - np.float32(width - blades.loss * scale), -RIM_AT + 5)
    cover = (np.minimum(paper - outwards, outwards - far) + 0.5).clip(0, 1)
    printed = sampled(ink, on_page_x, on_page_y) * ((surface - outwards) / 1.5 + 0.5).clip(0, 1)
    printed = printed * rng.normal(1, 0.04, (2 * cuts, 1)).astype(np.float32)
    printed += rng.normal(0, 0.008, (2 * cuts, 1)).astype(np.float32)
    printed, sheet = printed.reshape(rows, -1), cover.reshape(rows, -1)
    printed = smudged(rng, printed) if blades.bites else printed
    found = (printed, sheet) if blades.digital else scanned(rng, printed, sheet, coarseness=coarseness)

    on_sheet_x = np.arange(2 * cuts * PATCH, dtype=np.float32).reshape(-1, PATCH)
    on_sheet_x = on_sheet_x + askew.astype(np.float32)[..., None]
    on_sheet_y = (
        (np.arange(rows)[:, None] + rng.uniform(-0.5, 0.5, 2 * cuts)).astype(np.float32).repeat(PATCH, 1)
    )
    seen_ink, seen_cover = (sampled(each, on_sheet_x, on_sheet_y) for each in found)
    seen_cover[..., -5:] = 0  # the next patch
    features = np.zeros((2 * cuts, rows, FEATURES), np.float16)
    for n, (first, spare) in enumerate(rng.integers(0, 3, (2 * cuts, 2)).tolist()):
        own = np.s_[first : rows - spare, n]
        rim = rim_of(seen_cover[own])
        edge = unrolled(seen_ink[own], seen_cover[own], rim, np.zeros_like(rim))
        edge[:, IS_END], edge[:, FACES_BACK] = is_end, n >= cuts
        features[n, first : rows - spare] = edge
    return Lesson(features[:cuts], features[cuts:], slide.astype(np.float32))


def _worn_corners(rng: np.random.Generator, patches: int, rows: int) -> np.ndarray:
    """(rows, patches): how far each edge falls away at its two ends."""
    from_end = np.arange(rows)[:, None]
    depth, length = rng.exponential(4, (2, patches)), rng.uniform(0.7, 4, (2, patches))
    worn = depth[0] * np.exp(-from_end / length[0]) + depth[1] * np.exp(-from_end[::-1] / length[1])
    return worn.astype(np.float32)


def at_rows(values: np.ndarray, rows: np.ndarray) -> np.ndarray:
    own = np.broadcast_to(np.arange(len(values), dtype=np.float32)[:, None], rows.shape)
    return cv2.remap(
        values, rows.astype(np.float32), own.copy(), cv2.INTER_LINEAR, None, cv2.BORDER_REPLICATE
    )


def sampled(picture: np.ndarray, x: np.ndarray, y: np.ndarray) -> np.ndarray:
    x_map, y_map = (each.reshape(len(x), -1).astype(np.float32, copy=False) for each in (x, y))
    return cv2.remap(picture, x_map, y_map, cv2.INTER_LINEAR, None, cv2.BORDER_REPLICATE).reshape(x.shape)
