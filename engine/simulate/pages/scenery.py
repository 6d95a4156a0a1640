"""A made-up photograph: hills under a cloudy sky, with texture at every scale."""

import cv2
import numpy as np

RIDGES = 6


def clouds(rng: np.random.Generator, size: tuple[int, int], *, roughness: float = 0.6) -> np.ndarray:
    """float32, (h, w): fractal noise of about unit spread. Each octave is `roughness` times the last."""
    field: np.ndarray = rng.standard_normal((3, 3), np.float32)
    strength = 1.0
    while len(field) < max(size) / 3:
        strength *= roughness
        field = cv2.resize(field, None, None, 2, 2, cv2.INTER_CUBIC)
        field = field + strength * rng.standard_normal(field.shape, np.float32)
    return cv2.resize(field, size, interpolation=cv2.INTER_CUBIC)


def landscape(rng: np.random.Generator, size: tuple[int, int]) -> np.ndarray:
    """uint8, (h, w, 3)."""
    width, height = size
    down = np.linspace(0, 1, height, dtype=np.float32)[:, None]
    cover = np.clip(0.4 + 0.35 * clouds(rng, size, roughness=0.7) + down, 0, 1)[..., None]
    picture = (1 - cover) * rng.uniform([60, 110, 180], [110, 160, 230]) + cover * [228, 226, 220]
    grain = clouds(rng, size, roughness=0.95)
    for ridge, near in enumerate(np.linspace(0, 1, RIDGES)):
        skyline = 0.3 + 0.55 * near + 0.06 * clouds(rng, (width, 1), roughness=0.55)
        land = down > skyline
        colour = (1 - near) * np.array([135, 150, 175]) + near * rng.uniform([50, 80, 30], [150, 140, 70])
        shade = 1 + (0.04 + 0.08 * near) * np.roll(grain, ridge * height // RIDGES, 0) + (skyline - down)
        picture[land] = shade[land][:, None] * colour
    return np.clip(picture, 0, 255).astype(np.uint8)
