"""Lessons in strips, at the size of intake's pictures: from a shredder, from scissors and from a program."""

import textwrap
from dataclasses import replace

import cv2
import numpy as np

from engine.edges.unroll import FACES_BACK, FEATURES, rim_of, unrolled
from training.encoder.blades import OCTAVES, Blades, noise
from training.encoder.cuts import PATCH, RIM_AT, SIDE_SLIDE, STRETCH, Lesson, at_rows, lessons, sampled
from training.encoder.paper import SIDE, clouds, written_square
from training.office.blocks import write
from training.office.typefaces import Typeface

ABREAST, BANDS, ROWS = 24, 2, 208  # the cuts of a band cross the same lines of writing
SORTS = {
    "shredder": 0.34,
    "fine scan": 0.14,
    "program": 0.17,
    "monospace": 0.17,
    "picture": 0.1,
    "marker": 0.08,
}
EXACT = Blades(0 * OCTAVES, 0 * OCTAVES, 0, 0, 0, 0, digital=True)


def strip_lesson(rng: np.random.Generator, *, hard: bool) -> Lesson:
    """A `hard` lesson may have the faults of a photograph's masks."""
    sort = rng.choice(list(SORTS), p=list(SORTS.values()))
    x = (
        60
        + (np.arange(ABREAST * BANDS) // BANDS + rng.uniform(0, 0.7, ABREAST * BANDS))
        * (SIDE - 120)
        / ABREAST
    )
    width = rng.uniform(24, 60) if rng.random() < 0.7 else rng.uniform(6, 24)
    if sort == "fine scan":
        return lessons(rng, 3)[0]
    if sort == "shredder":
        scale, blades = rng.triangular(0.4, 0.5, 0.75), Blades.for_sides(rng).unusual(rng)
        return _cut(
            rng, _printed(rng, scale), x, blades, rng.uniform(22, 56), scale, hard and rng.random() < 0.2
        )
    if sort == "monospace":
        ink, pitch = _typed(rng)
        letters = rng.choice([0.5, 1, 1.5, 2.5, 3.5], p=[0.4, 0.1, 0.2, 0.15, 0.15])
        blades = EXACT if rng.random() < 0.8 else _knife(rng, 0.4)
        return _cut(rng, ink, pitch * np.rint(x / pitch), blades, letters * pitch, 0.5, False)
    if sort == "marker":
        return _cut(
            rng,
            _printed(rng, rng.uniform(0.8, 2), "hand"),
            x,
            _knife(rng, 2),
            60,
            0.7,
            hard and rng.random() < 0.5,
        )
    ink = _leaves(rng) if sort == "picture" else _printed(rng, rng.uniform(0.4, 1.1))
    blades = EXACT if rng.random() < (0.35 if hard else 0.55) else _knife(rng, 1.5)
    return _cut(rng, ink, x, blades, width, 0.6, hard and not blades.digital and rng.random() < 0.7)


def _knife(rng: np.random.Generator, loss: float) -> Blades:
    """It leaves no wiggles that help, and takes up to so much paper, with what a rough mask takes."""
    own = rng.uniform(0, 0.6) * np.ones(len(OCTAVES))
    bevel = rng.uniform(0, 2) * (rng.random() < 0.3)
    return replace(EXACT, own=own, loss=rng.uniform(0, 2 * loss), bevel=bevel, digital=False, trimming=0.3)


def _printed(rng: np.random.Generator, scale: float, sort: str | None = None) -> np.ndarray:
    ink = written_square(rng, scale, sort)
    return cv2.GaussianBlur(ink, (0, 0), rng.uniform(0.2, 0.7)) * rng.triangular(0.4, 0.95, 1)


def _typed(rng: np.random.Generator) -> tuple[np.ndarray, int]:
    """Prose whose letters stand in columns, and the pixels from one column to the next."""
    face, ink = Typeface(rng, "typing", int(rng.uniform(16, 36))), np.zeros((SIDE, SIDE), np.uint8)
    pitch, leading = round(face.width("n")), face.size * rng.uniform(1.05, 1.6)
    text = " ".join(face.words(rng, 1500))
    for row, line in enumerate(textwrap.wrap(text, SIDE // pitch)[: int(SIDE / leading)], 1):
        for column, letter in enumerate(line):
            write(rng, face, ink, letter, column * pitch, row * leading)
    return ink.astype(np.float32) * np.float32(rng.uniform(0.7, 1) / 255), pitch


def _leaves(rng: np.random.Generator) -> np.ndarray:
    """Shapes of all sizes that hide each other, which have the edges and the textures of photographs."""
    ink, least = np.full((SIDE, SIDE), rng.random(), np.float32), rng.uniform(3, 25)
    tones = clouds(rng, ink.shape, 300) * 0.25 + rng.uniform(0.3, 0.8)
    for size in (least / np.sqrt(rng.uniform(1e-3, 1, int(1e5 / least**1.6)))).tolist():
        x, y = rng.integers(SIDE, size=2).tolist()
        box = (
            (x, y),
            (size * rng.uniform(0.1, 2), size * rng.uniform(1, 3)),
            rng.choice([0, 90, rng.uniform(0, 180)]),
        )
        cv2.fillConvexPoly(
            ink, cv2.boxPoints(box).astype(np.int32), (float(tones[y, x] + rng.normal(0, 0.2)),)
        )
    ink += rng.uniform(0, 0.05) * clouds(rng, ink.shape, rng.uniform(2, 12)) + 0.06 * clouds(
        rng, ink.shape, 70
    )
    return cv2.GaussianBlur(ink, (0, 0), rng.uniform(0.4, 1.5)).clip(0, 1)


def _cut(
    rng: np.random.Generator,
    ink: np.ndarray,
    x: np.ndarray,
    blades: Blades,
    width: float,
    scale: float,
    misread: bool,
) -> Lesson:
    """Cuts down the page at each `x`. An exact cut keeps to whole pixels.

    Where the masks are `misread`, they bite into the paper in bursts, and leave a fringe of the backdrop.
    """
    cuts, length, rough = len(x), ROWS + SIDE_SLIDE + 4, not blades.digital
    slide = 2 * np.rint(rng.uniform(-SIDE_SLIDE, SIDE_SLIDE, cuts) / 2) + rough * rng.uniform(-1, 1, cuts)
    tops = (
        rng.uniform(0, (SIDE - length - SIDE_SLIDE) / BANDS, BANDS)
        + np.arange(BANDS) * (SIDE - length) / BANDS
    )
    y = np.rint(tops[np.arange(cuts) % BANDS] + rng.uniform(0, SIDE_SLIDE / 2, cuts))
    stretch = 1 + rough * rng.normal(0, STRETCH * rng.choice([1, 1, 3]), (2 * cuts, 1))
    shown = (length + np.r_[slide, -slide][:, None]) / 2 + (np.arange(ROWS) - ROWS / 2) * stretch
    shown += blades.crumpling * scale * noise(rng, 2 * cuts, ROWS, 30 * scale)
    paper, surface = (
        at_rows(np.concatenate(pair), shown).clip(-width / 3, 15)[..., None]
        for pair in zip(*blades.cut(rng, cuts, length, scale), strict=True)
    )

    if misread:
        bites = noise(rng, 2 * cuts, ROWS, rng.uniform(0.7, 6)) + noise(rng, 2 * cuts, ROWS, 25) - 1.3
        paper = paper - (rng.uniform(0.3, 4) * bites[..., None]).clip(0, width / 3)

    # Patches are (edges, rows, PATCH), each with its paper on the left.
    outwards = np.arange(PATCH) - RIM_AT + 0.5 + rough * rng.uniform(-0.5, 0.5, (2 * cuts, 1, 1))
    far = np.roll(paper, 1, axis=0) / 2 - min(width if rough else round(width), RIM_AT - 2)
    cover = (np.minimum(paper - outwards, outwards - far) + 0.5).clip(0, 1).astype(np.float32)
    facing = np.repeat([1, -1], cuts)[:, None, None]
    across = np.tile(np.rint(x), 2)[:, None, None] - 0.5 + facing * np.minimum(outwards, paper - 0.5)
    down = np.broadcast_to((np.tile(y, 2)[:, None] + shown)[..., None], across.shape)
    seen = sampled(ink, across, down) * (surface - outwards + 0.5).clip(0, 1)
    if rough:
        seen = _as_scanned(rng, seen, paper - outwards)
    if misread:
        fringe = rng.uniform(0, 0.9) * rng.random((2 * cuts, 1, 1))
        seen += (rng.random() - seen) * fringe * np.exp(-(paper - outwards).clip(0) / rng.uniform(0.5, 2.5))
    grain = rng.choice(
        [0, 0.01, 0.03, 0.1, 0.3], p=[0.1, 0.6, 0.3, 0, 0] if rough else [0.55, 0.1, 0.15, 0.1, 0.1]
    )
    seen = (seen + grain * rng.random() * rng.standard_normal(seen.shape, np.float32)).clip(0, 1) - 0.012

    bends = rough * rng.uniform(0, 1.2) * noise(rng, 2 * cuts, ROWS, 80)
    features = np.zeros((2 * cuts, ROWS, FEATURES), np.float16)
    for n in range(2 * cuts):
        features[n] = unrolled(seen[n].astype(np.float32), cover[n], rim_of(cover[n]), bends[n])
    features[cuts:, :, FACES_BACK] = 1
    return Lesson(features[:cuts], features[cuts:], slide.astype(np.float32))


def _as_scanned(rng: np.random.Generator, ink: np.ndarray, depth: np.ndarray) -> np.ndarray:
    """Each piece is lit and evened a little differently, and its rim is shaded by the card or the blade."""
    edges, rows, _ = ink.shape
    shade = rng.uniform(0, 0.15) * (
        rng.normal(0.5, 1, (edges, 1)) + noise(rng, edges, rows, rng.uniform(1, 12))
    )
    ink = ink + (1 - ink) * shade[..., None] * np.exp(-depth.clip(0) / rng.uniform(0.5, 1.5))
    unevenness = rng.choice([0.01, 0.04, 0.1], p=[0.4, 0.45, 0.15])
    return ink * rng.normal(1, unevenness, (edges, 1, 1)) + rng.normal(0, unevenness / 6, (edges, 1, 1))
