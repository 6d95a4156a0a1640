"""What a scene is made of: things to lay paper on, and things that are printed on it.

Every picture here is float32 RGB from 0 to 1, and sizes are (width, height).
"""

import colorsys
from functools import cache

import cv2
import numpy as np

from engine.simulate.pages import mixed_page
from engine.simulate.pages.prose import phrase
from engine.simulate.pages.scenery import clouds, landscape

TILE = 512  # pixels along a stock texture
STOCK = 24  # textures of each sort


def log_uniform(rng: np.random.Generator, low: float, high: float) -> float:
    return float(np.exp(rng.uniform(np.log(low), np.log(high))))


def colour(rng: np.random.Generator, hue: tuple, saturation: tuple, value: tuple) -> np.ndarray:
    drawn = (rng.uniform(*limits) for limits in (hue, saturation, value))
    return np.array(colorsys.hsv_to_rgb(*drawn), np.float32)


def patch(
    rng: np.random.Generator, texture: np.ndarray, size: tuple[int, int], zoom: float, stretch: float = 1
) -> np.ndarray:
    """Part of a texture that repeats for ever, enlarged, and usually square to the axes."""
    angle = np.pi / 2 * rng.integers(4) + rng.normal(0, 0.03 if rng.random() < 0.8 else 1)
    cos, sin = np.cos(angle) / zoom, np.sin(angle) / zoom
    x, y = rng.uniform(0, TILE, 2)
    place = np.array([[cos / stretch, -sin / stretch, x], [sin, cos, y]])
    return cv2.warpAffine(
        texture, place, size, None, cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP, cv2.BORDER_REFLECT
    )


def noise(
    rng: np.random.Generator, size: tuple[int, int], grain: float, *, stretch: float = 1, rough: float = 0.6
) -> np.ndarray:
    """(h, w, 1): of about unit spread, with features from `grain` pixels up."""
    return patch(rng, _clouds(int(rng.integers(4)), rough), size, grain / 2, stretch)[..., None]


def backdrop(rng: np.random.Generator, size: tuple[int, int], sort: str) -> np.ndarray:
    """`sort` is card, pale, white, grey, black, wood, cardboard or cloth."""
    tone = colour(
        rng,
        *{
            "card": ((0, 1), (0.45, 1), (0.35, 1)),
            "pale": ((0, 1), (0.18, 0.45), (0.7, 1)),
            "white": ((0, 1), (0, 0.06), (0.8, 1)),
            "grey": ((0, 1), (0, 0.15), (0.25, 0.75)),
            "black": ((0, 1), (0, 0.3), (0, 0.2)),
            "wood": ((0.03, 0.11), (0.25, 0.8), (0.2, 0.9)),
            "cardboard": ((0.06, 0.11), (0.25, 0.55), (0.5, 0.85)),
            "cloth": ((0, 1), (0, 0.8), (0.1, 0.7)),
        }[sort],
    )
    if sort == "white" and rng.random() < 0.25:
        tone[:] = 1.05  # clipped
    scale = max(size) / 256
    if sort == "wood":
        grain = noise(rng, size, scale * rng.uniform(0.7, 2), stretch=rng.uniform(5, 40), rough=0.95)
        grain = grain / 2 + rng.uniform(0, 1) * np.sin(grain * rng.uniform(1, 4))
        shade = 1 + rng.uniform(0.03, 0.16) * grain * np.array([0.8, 1, 1.25], np.float32)
        for _ in range(rng.integers(3) * rng.integers(2)):  # the joints between planks
            shade[rng.integers(size[1]) :][: round(scale)] *= rng.uniform(0.4, 0.9)
        return tone * shade.astype(np.float32)
    strength = {"cardboard": 0.035, "cloth": 0.09}.get(sort, 0.012) * rng.uniform(0, 1.2)
    stretch = rng.uniform(1, 20) if sort == "cardboard" else 1
    return tone * (1 + strength * noise(rng, size, scale * rng.uniform(0.8, 2), stretch=stretch, rough=0.95))


def document(rng: np.random.Generator, size: tuple[int, int], sort: str, letter: float) -> np.ndarray:
    """`sort` is white, tinted, dark or picture; `letter` is about the height of its type, in pixels."""
    if sort == "picture":
        picture = patch(
            rng, _picture(int(rng.integers(3 * STOCK))), size, log_uniform(rng, 0.3, 1.5) * max(size) / 256
        )
        if rng.random() < 0.35:  # a wide, smooth sky
            sky = np.clip(8 * (noise(rng, size, max(size) / 30, rough=0.5) + rng.uniform(-0.5, 1)), 0, 1)
            picture += sky * (colour(rng, (0, 1), (0, 0.8), (0.4, 1)) - picture)
        grey = picture.mean(2, keepdims=True)
        picture = grey + (picture[..., rng.permutation(3)] - grey) * rng.choice([0, 0.5, 1, 1, 1.3])
        return np.clip(picture * rng.uniform(0.8, 1.3), 0, rng.uniform(0.85, 1)).astype(np.float32)
    paper = colour(
        rng,
        *{
            "white": ((0, 1), (0, 0.08), (0.85, 1)),
            "tinted": ((0, 1), (0.12, 0.55), (0.7, 1)),
            "dark": ((0, 1), (0.2, 0.9), (0.2, 0.7)),
        }[sort],
    )
    ink = colour(rng, (0, 1), (0, 1), (0, 0.2) if rng.random() < 0.7 else (0.2, 0.6))
    if paper.max() < 0.45:
        ink = 1 - ink / 2
    if sort == "white" and rng.random() < 0.3:
        paper[:] = 1  # as a scanner that clips its highlights shows it
    level = int(np.clip(np.log2(16 / letter), 0, 3))
    cover = patch(rng, _print(int(rng.integers(STOCK)), level), size, letter / 16 * 2**level)[..., None]
    if rng.random() < 0.4:  # bare margins
        cover[: round(rng.uniform(0, 0.3) * size[1])] = cover[round(rng.uniform(0.6, 1) * size[1]) :] = 0
    page = paper + (ink - paper) * cover * np.float32(rng.uniform(0.6, 1))
    if rng.random() < 0.2:  # pictures or coloured panels among the text
        where = noise(rng, size, 6 * letter, rough=0.3) > rng.uniform(0.3, 1)
        page = np.where(where, document(rng, size, "picture", letter), page)
    return page * (1 + rng.uniform(0, 0.015) * noise(rng, size, 3, rough=0.8))


@cache
def _clouds(number: int, rough: float) -> np.ndarray:
    field = clouds(np.random.default_rng(number), (TILE, TILE), roughness=rough)
    return (field - field.mean()) / field.std()


@cache
def _print(number: int, level: int) -> np.ndarray:
    """How much ink covers each pixel, with letters 16 pixels tall, halved `level` times."""
    if level:
        return cv2.resize(_print(number, level - 1), None, None, 0.5, 0.5, cv2.INTER_AREA)
    rng = np.random.default_rng(number)
    if number % 2:
        page = cv2.resize(mixed_page(number, size=(1024, 1024)), (TILE, TILE), interpolation=cv2.INTER_AREA)
    else:
        page = np.full((TILE, TILE), 255, np.uint8)
        pitch, weight = int(rng.integers(20, 44)), int(rng.integers(1, 4))
        for y in range(pitch, TILE - 2, pitch):
            if number % 6 == 0:
                page[y + 2] = 170
            words = " ".join(phrase("heading", rng) for _ in range(rng.integers(3)))
            cv2.putText(page, words, (int(rng.integers(99)), y), int(rng.integers(8)), 0.7, 0, weight)
        if number % 8 == 0:
            page[200:230, 100:400] = 0
    margin = int(rng.choice([0, 40, 120]))
    return np.pad(1 - page / np.float32(255), margin)


@cache
def _picture(number: int) -> np.ndarray:
    """A landscape, or overlapping shapes of every size, which have the statistics of photographs."""
    rng = np.random.default_rng(number)
    if number % 6 == 0:
        return landscape(rng, (TILE, TILE)) / np.float32(255)
    palette = [colour(rng, (0, 1), (0, 0.9), (0.05, 1)) for _ in range(rng.integers(2, 7))]
    palette += [colour(rng, (0, 1), (0, 0.15), (0.75, 1)), colour(rng, (0, 1), (0, 0.6), (0, 0.2))]
    picture = np.full((TILE, TILE, 3), palette[0], np.float32)
    busy = _clouds(number % 4, 0.6) > rng.uniform(-1.5, 0.7)
    for radius in np.sort(rng.pareto(1.2, 2500) * 3 + 1)[::-1].clip(max=170):
        x, y = rng.integers(TILE, size=2).tolist()
        if radius > 25 or busy[y, x]:
            tone = (palette[rng.integers(len(palette))] * rng.uniform(0.7, 1.15)).tolist()
            box = (x, y), (radius * rng.uniform(0.3, 2), 2 * radius), rng.choice([0, 90, rng.uniform(0, 180)])
            if rng.random() < 0.5:
                cv2.ellipse(picture, box, tone, cv2.FILLED)
            else:
                cv2.fillConvexPoly(picture, cv2.boxPoints(box).astype(np.int32), tone)
    shade = 1 + rng.uniform(0.02, 0.2) * noise(rng, (TILE, TILE), 2, rough=0.8)
    return cv2.GaussianBlur(picture * shade, (0, 0), rng.uniform(0.6, 1.5))
