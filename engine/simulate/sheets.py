"""Pieces laid on coloured card and scanned: a little askew, with shadows, dust and uneven light."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import cv2
import numpy as np
from PIL import Image, ImageColor

from engine.simulate.pages.scenery import clouds

GAP = 14  # pixels between pieces, about 2 mm at 150 dpi
SKEW = 12  # pixels by which one end of a piece may stray from the other, as hands lay them
UNEVEN_LIGHT = 0.04
SHADOW_DEPTH, SHADOW_OFFSET = 0.25, 2
GRAIN = 2.0  # grey levels
SPECKS = 30


class Laid(NamedTuple):
    """Where one piece went."""

    piece: int
    to_sheet: np.ndarray
    """(3, 3): from the piece's pixels to the sheet's."""
    inside: tuple[int, int]
    """A point of the sheet that is well inside the piece."""


def lay_out(
    pieces: Sequence[np.ndarray], size: tuple[int, int], colour: str, rng: np.random.Generator
) -> Iterator[tuple[np.ndarray, list[Laid]]]:
    """Each RGB sheet, of about `size`, and what lies on it. The pieces go in rows, in the order given."""
    tilted = [_tilted(piece, rng) for piece in pieces]
    width = max(size[0], *(image.shape[1] for image, _ in tilted)) + 4 * GAP
    height = max(size[1], *(image.shape[0] for image, _ in tilted)) + 4 * GAP
    layer = np.zeros((height, width, 4), np.uint8)
    laid: list[Laid] = []
    x = y = foot = 2 * GAP
    for index, (image, to_image) in enumerate(tilted):
        tall, wide = image.shape[:2]
        if x + wide > width - 2 * GAP:
            x, y = 2 * GAP, foot
        if y + tall > height - 2 * GAP:
            yield _scanned(layer, colour, rng), laid
            layer, laid = np.zeros_like(layer), []
            x = y = foot = 2 * GAP
        layer[y : y + tall, x : x + wide] = image
        depth = cv2.distanceTransform(np.pad(image[..., 3] // 255, 1), cv2.DIST_L2, 3)
        deep_x, deep_y = cv2.minMaxLoc(depth)[3]
        move = np.array([[1, 0, x], [0, 1, y], [0, 0, 1]])
        laid.append(Laid(index, move @ to_image, (x + deep_x - 1, y + deep_y - 1)))
        x, foot = x + wide + GAP, max(foot, y + tall + GAP)
    yield _scanned(layer, colour, rng), laid


def _tilted(piece: np.ndarray, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    """The piece as RGBA with premultiplied colour, turned a little and cropped, and the 3x3 map to that."""
    image = np.asarray(Image.fromarray(piece).convert("RGBA").convert("RGBa"))
    height, width = image.shape[:2]
    degrees = np.degrees(rng.uniform(-SKEW, SKEW) / max(height, width, 10 * SKEW))
    turn = cv2.getRotationMatrix2D((width / 2, height / 2), degrees, 1)
    turn[:, 2] += SKEW
    image = cv2.warpAffine(image, turn, (width + 2 * SKEW, height + 2 * SKEW))
    x, y, wide, tall = cv2.boundingRect(image[..., 3])
    turn[:, 2] -= x, y
    return image[y : y + tall, x : x + wide], np.vstack([turn, [0, 0, 1]])


def _scanned(layer: np.ndarray, colour: str, rng: np.random.Generator) -> np.ndarray:
    height, width = layer.shape[:2]
    cover = layer[..., 3].astype(np.float32) / 255
    shadow = cv2.GaussianBlur(np.roll(cover, SHADOW_OFFSET, (0, 1)), (0, 0), SHADOW_OFFSET)
    light = (0.95 + UNEVEN_LIGHT * clouds(rng, (width, height), roughness=0.3)) * (1 - SHADOW_DEPTH * shadow)
    card = light[..., None] * np.array(ImageColor.getrgb(colour)[:3], np.float32)
    for x, y in rng.integers((width, height), size=(SPECKS, 2)).tolist():
        cv2.circle(card, (x, y), int(rng.integers(1, 3)), [rng.choice([40.0, 235.0])] * 3, cv2.FILLED)
    sheet = card * (1 - cover[..., None]) + 0.96 * layer[..., :3]
    return np.clip(sheet + GRAIN * rng.standard_normal(sheet.shape, np.float32), 0, 255).astype(np.uint8)
