"""What a scene is made of: things to lay paper on, and things that are printed on it.

A picture here is float32, (3, h, w), from 0 to 1. Sizes are (width, height).
"""

import colorsys
from functools import cache

import cv2
import numpy as np

from engine.simulate.pages import mixed_page
from engine.simulate.pages.prose import phrase
from engine.simulate.pages.scenery import clouds, landscape

TILE = 512  # pixels along a stock texture
STOCK = 36  # textures of each sort
ANY = 0, 1
# Ranges of hue, saturation and value:
BACKDROP_TONES = {
    "card": (ANY, (0.45, 1), (0.35, 1)),
    "pale": (ANY, (0.18, 0.45), (0.7, 1)),
    "white": (ANY, (0, 0.06), (0.8, 1)),
    "grey": (ANY, (0, 0.15), (0.22, 0.72)),
    "black": (ANY, (0, 0.3), (0, 0.22)),
    "wood": ((0.03, 0.12), (0.25, 0.8), (0.2, 0.9)),
    "cardboard": ((0.06, 0.11), (0.25, 0.55), (0.45, 0.85)),
    "cloth": (ANY, (0, 0.8), (0.1, 0.7)),
    "ruled": (ANY, (0, 0.9), (0.15, 0.7)),
}
PAPER_TONES = {
    "white": (ANY, (0, 0.1), (0.85, 1)),
    "newspaper": ((0.08, 0.17), (0, 0.18), (0.7, 0.92)),
    "tinted": (ANY, (0.12, 0.55), (0.7, 1)),
    "dark": (ANY, (0.2, 0.9), (0.2, 0.7)),
}

Size = tuple[int, int]


def log_uniform(rng: np.random.Generator, low: float, high: float) -> float:
    return float(np.exp(rng.uniform(np.log(low), np.log(high))))


def colour(rng: np.random.Generator, hue: tuple, saturation: tuple, value: tuple) -> np.ndarray:
    """(3, 1, 1)."""
    drawn = (rng.uniform(*limits) for limits in (hue, saturation, value))
    return np.array(colorsys.hsv_to_rgb(*drawn), np.float32)[:, None, None]


def patch(
    rng: np.random.Generator, texture: np.ndarray, size: Size, zoom: float, stretch: float = 1
) -> np.ndarray:
    """Part of a texture that repeats for ever, enlarged, and usually square to the axes."""
    angle = np.pi / 2 * rng.integers(4) + rng.normal(0, 0.03 if rng.random() < 0.8 else 1)
    cos, sin = np.cos(angle) / zoom, np.sin(angle) / zoom
    x, y = rng.uniform(0, TILE / 2, 2) + TILE / 4
    place = np.array([[cos / stretch, -sin / stretch, x], [sin, cos, y]])
    place[:, 2] -= place[:, :2] @ size / 2
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    return cv2.warpAffine(texture, place, size, None, flags, cv2.BORDER_REFLECT)


def noise(
    rng: np.random.Generator, size: Size, grain: float, *, stretch: float = 1, rough: float = 0.6
) -> np.ndarray:
    """(h, w): of about unit spread, with features from `grain` pixels up."""
    return patch(rng, _clouds(int(rng.integers(4)), rough), size, grain / 2, stretch)


def swell(rng: np.random.Generator, size: Size, waves: int) -> np.ndarray:
    """(h, w): a smooth field of about unit spread, with so many rises and falls across it."""
    return cv2.resize(rng.standard_normal((waves, waves), np.float32), size, interpolation=cv2.INTER_CUBIC)


def backdrop(rng: np.random.Generator, size: Size, sort: str, scale: float) -> np.ndarray:
    """`sort` is one of `BACKDROP_TONES`. Its grain is about `scale` pixels."""
    tone = colour(rng, *BACKDROP_TONES[sort])
    if sort == "white" and rng.random() < 0.25:
        tone[:] = 1.05  # clipped
    if sort == "wood":
        return tone * (1 + _wood(rng, size, scale) * np.array([0.8, 1, 1.25], np.float32)[:, None, None])
    strength = {"cardboard": 0.05, "cloth": 0.18, "black": 0.1, "grey": 0.04}.get(sort, 0.012)
    stretch = rng.uniform(1, 20) if sort == "cardboard" or rng.random() < 0.2 else 1
    grain = noise(rng, size, scale * log_uniform(rng, 0.6, 3), stretch=stretch, rough=0.95)
    if sort == "cloth" and rng.random() < 0.6:  # folds
        grain += rng.uniform(0, 1.5) * np.abs(noise(rng, size, 3 * scale, stretch=3, rough=0.4))
    picture = tone * (1 + strength * rng.uniform(0, 1.2) * grain)
    if sort == "ruled":  # a cutting mat, or tiles
        lines = patch(rng, _grid(int(rng.integers(4))), size, scale * log_uniform(rng, 0.4, 1.5))
        picture += rng.uniform(0.2, 0.8) * lines * (colour(rng, ANY, (0, 0.6), ANY) - picture)
    return picture


def patterned(rng: np.random.Generator, size: Size, scale: float) -> np.ndarray:
    """A backdrop of no material in particular: any colour, under up to three random patterns."""
    tone = colour(rng, ANY if rng.random() < 0.6 else (0, 0.14), (0, rng.uniform(0.2, 1)), (0.12, 0.85))
    view = np.tile(tone, (1, size[1], size[0]))
    for _ in range(rng.integers(1, 4)):
        other = colour(rng, ANY, ANY, ANY) if rng.random() < 0.25 else tone * np.float32(rng.uniform(0, 0.4))
        if rng.random() < 0.4:
            other = 1 - other / 2
        view += log_uniform(rng, 0.08, 0.55) * _pattern(rng, size, scale) * (other - view)
    return view


def _pattern(rng: np.random.Generator, size: Size, scale: float) -> np.ndarray:
    """(h, w), from 0 to 1: noise, a repeating tile or loose shapes, through a random curve."""
    sort, stretch = rng.random(), log_uniform(rng, 1, 40) if rng.random() < 0.35 else 1
    if sort < 0.6:
        grain, rough = scale * log_uniform(rng, 0.3, 8), float(rng.choice([0.5, 0.6, 0.8, 0.95, 1.3]))
        field = 0.5 + noise(rng, size, grain, stretch=stretch, rough=rough) / 5
    elif sort < 0.85:
        tile = rng.random(rng.choice([1, 2, 4, 8], 2), np.float32).repeat(2, 0).repeat(2, 1)
        tiles = np.tile(tile, np.floor_divide(TILE, tile.shape))
        field = patch(rng, tiles, size, scale * log_uniform(rng, 0.25, 6))
    else:
        shapes = _picture(int(rng.integers(2 * STOCK)))[..., 1].copy()
        field = patch(rng, shapes, size, scale * log_uniform(rng, 0.1, 0.8), stretch)
    knots = rng.random(round(log_uniform(rng, 2, 24))) ** log_uniform(rng, 1, 8)
    curve = np.interp(np.arange(256), np.linspace(0, 255, len(knots)), knots / knots.max())
    return cv2.LUT(cv2.convertScaleAbs(field, alpha=255), curve.astype(np.float32))


def _wood(rng: np.random.Generator, size: Size, scale: float) -> np.ndarray:
    grain = noise(rng, size, scale * rng.uniform(0.7, 3), stretch=rng.uniform(5, 40), rough=0.95)
    grain = rng.uniform(0.03, 0.17) * (grain / 2 + rng.uniform(0, 1) * np.sin(grain * rng.uniform(1, 4)))
    for _ in range(rng.integers(6) * rng.integers(2)):  # planks, and the joints between them
        beyond = grain[rng.integers(size[1]) :]
        beyond += rng.normal(0, 0.07)
        beyond[: round(scale)] -= rng.uniform(0, 0.5)
    return grain


def document(rng: np.random.Generator, size: Size, sort: str, letter: float, scale: float) -> np.ndarray:
    """`sort` is picture, or one of `PAPER_TONES`; `letter` is about the height of its type, in pixels."""
    if sort == "picture":
        return picture(rng, size, scale)
    paper = colour(rng, *PAPER_TONES[sort])
    ink = colour(rng, ANY, ANY, (0, 0.2) if rng.random() < 0.7 else (0.2, 0.6))
    if paper.max() < 0.45:
        ink = 1 - ink / 2
    if sort == "white" and rng.random() < 0.3:
        paper[:] = 1  # as a scanner that clips its highlights shows it
    cover = lettering(rng, size, letter) * (rng.uniform(0.6, 1) if rng.random() < 0.85 else 0.3)
    if rng.random() < 0.4:  # bare margins
        cover[: round(rng.uniform(0, 0.3) * size[1])] = cover[round(rng.uniform(0.6, 1) * size[1]) :] = 0
    for _ in range(rng.integers(4) * (rng.random() < 0.2)):  # bold rules
        cover[rng.integers(size[1]) :][: round(letter * rng.uniform(0.2, 1.5))] = 1
    page = paper + (ink - paper) * cover
    for _ in range(rng.integers(1, 3) * (rng.random() < (0.9 if sort == "newspaper" else 0.12))):
        width, height = (np.multiply(size, rng.uniform((0.4, 0.1), (1, 0.45)))).astype(int).tolist()
        x, y = rng.integers(np.subtract(size, (width, height)) + 1)
        page[:, y : y + height, x : x + width] = paper * picture(rng, (width, height), scale / 2)
    return page


def lettering(rng: np.random.Generator, size: Size, letter: float) -> np.ndarray:
    """(h, w): how much ink covers each pixel."""
    level = int(np.clip(np.log2(16 / letter), 0, 3))
    cover = patch(rng, _print(int(rng.integers(STOCK)), level), size, letter / 16 * 2**level)
    return cover if letter < 20 else np.clip((cover - 0.4) * (letter / 14) + 0.5, 0, 1)


def picture(rng: np.random.Generator, size: Size, scale: float) -> np.ndarray:
    drawn = patch(rng, _picture(int(rng.integers(2 * STOCK))), size, log_uniform(rng, 0.3, 1.5) * scale)
    drawn = drawn.transpose(2, 0, 1)[rng.permutation(3)].copy()
    if rng.random() < 0.35:  # a wide, smooth sky
        sky = np.clip(8 * (noise(rng, size, max(size) / 30, rough=0.5) + rng.uniform(-0.5, 1)), 0, 1)
        drawn += sky * (colour(rng, ANY, (0, 0.8), (0.4, 1)) - drawn)
    grey = drawn.mean(0)
    drawn = (grey + (drawn - grey) * float(rng.choice([0, 0.5, 1, 1, 1.3]))).clip(0, 1)
    if rng.random() < 0.25:  # a night scene
        drawn *= drawn
    return np.minimum(drawn * rng.uniform(0.7, 1.3), rng.uniform(0.85, 1))


@cache
def _clouds(number: int, rough: float) -> np.ndarray:
    field = clouds(np.random.default_rng(number), (TILE, TILE), roughness=rough)
    return ((field - field.mean()) / field.std()).astype(np.float32)


@cache
def _grid(number: int) -> np.ndarray:
    lines, pitch = np.zeros((TILE, TILE), np.float32), (16, 24, 40, 128)[number]
    lines[::pitch] = lines[:, ::pitch] = lines[1 :: 5 * pitch] = lines[:, 1 :: 5 * pitch] = 1
    return cv2.GaussianBlur(lines, (0, 0), 0.6)


@cache
def _print(number: int, level: int) -> np.ndarray:
    """How much ink covers each pixel, with letters 16 pixels tall, halved `level` times."""
    if level:
        return np.tile(cv2.resize(_print(number, level - 1), None, None, 0.5, 0.5, cv2.INTER_AREA), (2, 2))
    rng, page = np.random.default_rng(number), np.full((2 * TILE, 2 * TILE), 255, np.uint8)
    pitch, weight = int(rng.integers(40, 88)), int(rng.integers(2, 7))
    if number % 2:
        page = mixed_page(number, size=page.shape[::-1])
    for y in range(pitch, 2 * TILE - 4, pitch) if number % 2 == 0 else ():
        if number % 8 == 0:
            page[y + 2 : y + 4] = 170
        if number % 6 == 2:  # handwriting
            for x in rng.integers(2 * TILE, size=rng.integers(5)):
                steps = cv2.GaussianBlur(rng.normal(0, 25, (int(rng.integers(30, 150)), 2)), (1, 9), 1.5)
                stroke = steps + np.outer(np.arange(len(steps)), (2, 0)) + (x, y)
                cv2.polylines(page, [stroke.astype(np.int32)], False, 0, weight // 2)
        else:
            words = " ".join(phrase("heading", rng) for _ in range(rng.integers(4)))
            cv2.putText(page, words, (int(rng.integers(199)), y), int(rng.integers(8)), 1.4, 0, weight)
    margin = int(rng.choice([0, 0, 80, 240]))
    page[:margin] = page[:, :margin] = 255
    return 1 - cv2.resize(page, (TILE, TILE), interpolation=cv2.INTER_AREA) / np.float32(255)


@cache
def _picture(number: int) -> np.ndarray:
    """(h, w, 3): a landscape, or overlapping shapes of all sizes, which have a photograph's statistics."""
    rng = np.random.default_rng(number)
    if number % 6 == 0:
        return landscape(rng, (TILE, TILE)) / np.float32(255)
    palette = [colour(rng, ANY, (0, 0.9), (0.05, 1)) for _ in range(rng.integers(2, 7))]
    palette += [colour(rng, ANY, (0, 0.15), (0.75, 1)), colour(rng, ANY, (0, 0.6), (0, 0.2))]
    drawn = np.full((TILE, TILE, 3), palette[0].ravel(), np.float32)
    busy = _clouds(number % 4, 0.6) > rng.uniform(-1.5, 0.7)
    for radius in np.sort(rng.pareto(1.2, 1800) * 3 + 1)[::-1].clip(max=170):
        x, y = rng.integers(TILE, size=2).tolist()
        if radius > 25 or busy[y, x]:
            tone = (palette[rng.integers(len(palette))].ravel() * rng.uniform(0.7, 1.15)).tolist()
            box = (x, y), (radius * rng.uniform(0.3, 2), 2 * radius), rng.uniform(0, 180) * rng.integers(2)
            if rng.random() < 0.5:
                cv2.ellipse(drawn, box, tone, cv2.FILLED)
            else:
                cv2.fillConvexPoly(drawn, cv2.boxPoints(box).astype(np.int32), tone)
    shade = 1 + rng.uniform(0.02, 0.2) * noise(rng, (TILE, TILE), 2, rough=0.8)
    return cv2.GaussianBlur(drawn * shade[..., None], (0, 0), rng.uniform(0.6, 1.5))
