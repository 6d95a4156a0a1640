"""What the finder learns from: scenes on every sort of backdrop, each shown several times in other ways."""

from collections import deque
from collections.abc import Callable

import cv2
import numpy as np

from training.finder.scenes import mark, scene
from training.finder.surfaces import Size, backdrop, log_uniform, noise, patterned, swell

Example = tuple[np.ndarray, np.ndarray]
"""A scene's pixels, and how much of each is paper."""

PATTERNED, PLAIN = 0.36, 0.14  # of scenes are photographs on such backdrops, besides those that `scene` picks
PICTURED_STRIPS = 0.12  # of scenes: a picture across strips is the hardest print to tell from the gaps
FIRST, KEPT = 40, 400  # scenes in a stock
LIGHT_SIDE = 128  # pixels: light is drawn at this size, and enlarged


class Stock:
    """The latest scenes of one size. Drawing one costs more than learning from it, so each serves often."""

    def __init__(self, draw: Callable[[np.random.Generator, Size], Example], size: Size, uses: int) -> None:
        self._draw, self._size, self._uses = draw, size, uses
        self._scenes: deque[Example] = deque(maxlen=KEPT)

    def take(self, rng: np.random.Generator, count: int) -> list[Example]:
        fresh = rng.binomial(count, 1 / self._uses if len(self._scenes) > FIRST else 1)
        self._scenes.extend(self._draw(rng, self._size) for _ in range(fresh))
        return [self._scenes[n] for n in rng.choice(len(self._scenes), count, replace=False)]


def any_scene(rng: np.random.Generator, size: Size) -> Example:
    scale, chance, ground = max(size) / 256, rng.random(), None
    if chance < PATTERNED:
        ground = patterned(rng, size, scale)
    elif chance < PATTERNED + PLAIN:
        ground = backdrop(rng, size, str(rng.choice(["grey", "cardboard", "cloth", "wood", "black"])), scale)
    if ground is not None and rng.random() < 0.25:
        mark(rng, ground, scale)
    cut, paper = ("strips", "newspaper") if rng.random() < PICTURED_STRIPS else (None, None)
    made = scene(rng, size, whole=rng.random() < 0.5, ground=ground, cut=cut, paper=paper)
    quality = int(rng.integers(70, 98))
    saved = cv2.imencode(".jpg", made.pixels[..., ::-1], [cv2.IMWRITE_JPEG_QUALITY, quality])[1]
    return np.asarray(cv2.imdecode(saved, cv2.IMREAD_COLOR_RGB)), made.paper


def shown(rng: np.random.Generator, example: Example, size: Size) -> Example:
    """The scene from another angle, in other light and colours, at this size."""
    height, width = example[1].shape
    corners = np.array([[-1, -1], [1, -1], [1, 1], [-1, 1]])
    if size[0] == size[1] and rng.random() < 0.7:
        seen = corners * (1 - rng.uniform(0, rng.uniform(0, 0.2), (4, 2)))
        if rng.random() < 0.12:
            seen = seen @ cv2.getRotationMatrix2D((0, 0), rng.uniform(-45, 45), 1)[:, :2]
        before, after = (seen + 1) / 2 * (width, height), (corners + 1) / 2 * size
        view = cv2.getPerspectiveTransform(before.astype(np.float32), after.astype(np.float32))
        layers = [cv2.warpPerspective(layer, view, size, borderMode=cv2.BORDER_REFLECT) for layer in example]
    else:
        layers = [cv2.resize(layer, size) for layer in example]
    if (flip := int(rng.integers(-1, 3))) < 2:
        layers = [cv2.flip(layer, flip) for layer in layers]
    pixels, paper = layers
    mixing = np.eye(3)[rng.permutation(3) if rng.random() < 0.3 else [0, 1, 2]]
    if rng.random() < 0.3:  # duller or more vivid
        mixing += rng.uniform(-0.25, 0.4) * (1 / 3 - mixing)
    pixels = cv2.transform(pixels, mixing * rng.uniform(0.88, 1.1))
    if size[0] == size[1] and rng.random() < 0.45:
        pixels = cv2.multiply(pixels, cv2.resize(_lamps(rng), size), scale=1 / 128)
    return pixels, paper


def _lamps(rng: np.random.Generator) -> np.ndarray:
    """uint8, (h, w, 3), with 128 for no change: uneven, coloured light, and the shadows of anything."""
    size = LIGHT_SIDE, LIGHT_SIDE
    light = rng.uniform(0, 0.3) * swell(rng, size, int(rng.integers(2, 6)))
    if rng.random() < 0.5:
        shapes = noise(rng, size, log_uniform(rng, 1, 8), stretch=log_uniform(rng, 1, 40), rough=0.5)
        light -= rng.uniform(0.1, 0.5) * np.clip(log_uniform(rng, 1, 8) * shapes, 0, 1)
    tint = rng.normal(0, 0.03, 3) + rng.normal(0, 0.1) * np.array([1, 0, -1])
    light = light[..., None] + tint * swell(rng, size, int(rng.integers(1, 4)))[..., None]
    return np.clip(128 * np.exp(light - np.quantile(light[::4, ::4], 0.8)), 40, 170).astype(np.uint8)
