"""More kinds of page: notes on ruled paper, sketches, tinted stock, and made-up photographs."""

import cv2
import numpy as np

from engine.simulate.pages import picture_page
from engine.simulate.pages.scenery import clouds
from training.office import office_page
from training.piles import A4, any_page


def varied_page(rng: np.random.Generator) -> np.ndarray:
    """uint8 RGB, about A4 at 150 dpi, or smaller if it is a photograph."""
    kind = rng.choice(6, p=[0.38, 0.14, 0.2, 0.12, 0.04, 0.12])
    if kind < 2:
        return _on_paper(office_page(rng), rng, ruled=kind == 1)
    if kind == 2:
        return any_page(rng)
    if kind == 5:
        return _on_paper(sketch(rng), rng, ruled=False)
    size = int(rng.uniform(700, 1400)), int(rng.uniform(600, 1100))
    return dead_leaves(rng, size) if kind == 3 else picture_page(rng, size=size, colour=True)


def sketch(rng: np.random.Generator) -> np.ndarray:
    """uint8 grey: a few long strokes of a pencil or a marker, straight or curved, on bare paper."""
    page, width = np.full(A4[::-1], 255, np.uint8), int(rng.choice([1, 1, 2, 3, 8]))
    for _ in range(round(np.exp(rng.uniform(np.log(3), np.log(30))))):
        turns = rng.normal(0, rng.choice([0.01, 0.05, 0.2]), 100) + (rng.random(100) < 0.04) * np.pi / 2
        heading = np.cumsum(turns) + rng.choice([0, rng.uniform(0, np.pi)]) + rng.integers(4) * np.pi / 2
        path = rng.random(2) * A4 + 16 * np.cumsum(np.c_[np.cos(heading), np.sin(heading)], 0)
        cv2.polylines(page, [path.astype(np.int32)], False, (rng.uniform(0, 170),), width, cv2.LINE_AA)
    return page


def dead_leaves(rng: np.random.Generator, size: tuple[int, int]) -> np.ndarray:
    """Overlapping blots of all sizes, shaded and grained, which have the statistics of photographs."""
    palette = rng.uniform(0, 255, (rng.integers(2, 7), 1)) + rng.normal(0, rng.uniform(10, 80), (1, 3))
    palette += rng.normal(0, rng.uniform(5, 60), palette.shape)
    picture = np.full((size[1], size[0], 3), palette[0].clip(0, 255), np.uint8)
    radii = np.sort(np.minimum(rng.uniform(2, 14) * rng.pareto(1.4, int(10 ** rng.uniform(2, 3.8))) + 1, 400))
    sky, stretch, lean = rng.uniform(-0.5, 0.5), rng.uniform(1, 5), rng.uniform(0, 180)
    for radius in radii[::-1]:
        centre = int(rng.uniform(0, size[0])), int(size[1] * rng.uniform(max(sky, 0), 1))
        axes = int(radius * rng.uniform(1, stretch)), int(radius)
        colour = (palette[rng.integers(len(palette))] * rng.uniform(0.6, 1.25)).clip(0, 255).tolist()
        cv2.ellipse(picture, centre, axes, rng.normal(lean, 30), 0, 360, colour, cv2.FILLED, cv2.LINE_AA)
    grain = rng.uniform(0, 0.05) * clouds(rng, size, roughness=rng.uniform(0.8, 1.2))
    shade = 1 + 0.15 * clouds(rng, size) + grain * clouds(rng, size).clip(0, 1)
    soft = cv2.GaussianBlur(picture * shade[..., None], (0, 0), rng.uniform(0.3, 1.5))
    return soft.clip(0, 255).astype(np.uint8)


def _on_paper(grey: np.ndarray, rng: np.random.Generator, *, ruled: bool) -> np.ndarray:
    """Grey print in some ink, on paper that may be tinted, creased and ruled."""
    height, width = grey.shape
    page = np.full((height, width, 3), 255, np.uint8)
    if ruled:
        pitch, colour = int(rng.uniform(25, 60)), rng.uniform(120, 235, 3).tolist()
        for y in range(int(rng.uniform(0, 200)), height, pitch):
            cv2.line(page, (0, y), (width, y), colour, int(rng.integers(1, 3)))
        for x in range(0, width, pitch) if rng.random() < 0.2 else [int(rng.uniform(100, 250))]:
            cv2.line(page, (x, 0), (x, height), colour)
    ink = rng.uniform(0, 150, 3) * (rng.random() < 0.5)
    tint = 1 - rng.uniform(0, 0.2, 3) * (rng.random() < 0.3)
    printed = cv2.LUT(cv2.merge([grey] * 3), np.linspace(ink, 255 * tint, 256).astype(np.uint8)[None])
    creases = 1 - rng.choice([0, 0.01, 0.02]) * np.abs(clouds(rng, (width, height), roughness=0.85))
    return (np.minimum(page, printed) * creases[..., None]).astype(np.uint8)
