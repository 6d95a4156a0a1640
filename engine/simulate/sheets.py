"""Pieces laid on coloured card and scanned: a little askew, with shadows, dust and uneven light."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import cv2
import numpy as np
from PIL import Image, ImageColor

from engine.intake.warp import by_index
from engine.simulate.pages.scenery import clouds
from engine.simulate.wear import has_alpha

GAP = 14  # pixels between pieces, about 2 mm at 150 dpi
SKEW = 12  # pixels by which one end of a piece may stray from the other, as hands lay them
SHIFT = 8  # pixels by which a piece may slip as it is turned over
UNEVEN_LIGHT = 0.04
SHADOW_DEPTH, SHADOW_OFFSET = 0.25, 2
GRAIN = 2.0  # grey levels
SPECKS = 30


class LaidPiece(NamedTuple):
    """Where one piece went."""

    piece: int
    to_sheet: np.ndarray
    """(3, 3): from the piece's pixels to the sheet's."""
    inside: tuple[int, int]
    """A point of the sheet that is well inside the piece."""


def lay_out(
    pieces: Sequence[np.ndarray], size: tuple[int, int], colour: str, rng: np.random.Generator
) -> Iterator[tuple[np.ndarray, list[LaidPiece]]]:
    """Each RGB sheet, of about `size`, and what lies on it. The pieces go in rows, in the order given."""
    tilted = [_tilted(piece, rng) for piece in pieces]
    size, sheets = _in_rows([image.shape[1::-1] for image, _ in tilted], size, GAP)
    for places in sheets:
        yield _sheet({index: (*tilted[index], corner) for index, corner in places.items()}, size, colour, rng)


def lay_out_two_sided(
    pieces: Sequence[Sequence[np.ndarray]], size: tuple[int, int], colour: str, rng: np.random.Generator
) -> Iterator[tuple[str, np.ndarray, list[tuple[int, LaidPiece]]]]:
    """Sheets `001a`, `001b`, `002a` and so on: the name, the RGB picture, and which face (0 or 1) lies where.

    Each piece is a front and a back, and lies either face up. Between the two scans the pieces are
    turned over, each in its place or all together between two boards, and each shifts a little.
    Plain rectangles stay in their places, as the manual advises: no scan could show which way they went.
    """
    tilted = [[_tilted(face, rng) for face in piece] for piece in pieces]
    rooms = np.array([np.max([image.shape[1::-1] for image, _ in piece], axis=0) for piece in tilted])
    size, sheets = _in_rows(rooms.tolist(), size, GAP + 2 * SHIFT)
    upper = rng.integers(2, size=len(pieces)).tolist()
    for number, places in enumerate(sheets, 1):
        together = rng.random() < 0.5 and has_alpha(pieces[0][0])
        for turned, letter in enumerate("ab"):
            layers = {}
            for index, (x, y) in places.items():
                image, to_image = tilted[index][upper[index] ^ turned]
                left = size[0] - x - rooms[index, 0] if turned and together else x
                slip = (rooms[index] - image.shape[1::-1]) // 2 + turned * rng.integers(-SHIFT, SHIFT + 1, 2)
                layers[index] = image, to_image, (int(left + slip[0]), int(y + slip[1]))
            sheet, laid = _sheet(layers, size, colour, rng)
            yield f"{number:03}{letter}", sheet, [(upper[face.piece] ^ turned, face) for face in laid]


def reverse_of(image: np.ndarray, to_page: np.ndarray, back: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The other face of an RGBA piece, turned over from left to right, and its 3x3 map to the `back` page.

    `to_page` takes the piece's pixels to the front page.
    """
    flip_page, flip_piece = (np.array([[-1, 0, a.shape[1]], [0, 1, 0], [0, 0, 1]]) for a in (back, image))
    to_back = flip_page @ to_page @ flip_piece
    colours = back if back.ndim == 3 else cv2.cvtColor(back, cv2.COLOR_GRAY2RGB)
    flags = cv2.INTER_CUBIC | cv2.WARP_INVERSE_MAP
    face = cv2.warpAffine(colours, by_index(to_back), image.shape[1::-1], None, flags, cv2.BORDER_REPLICATE)
    return np.dstack([face, image[:, ::-1, 3]]), to_back


def _in_rows(
    rooms: Sequence[Sequence[int]], size: tuple[int, int], gap: int
) -> tuple[tuple[int, int], list[dict[int, tuple[int, int]]]]:
    """The size of a sheet that holds any of these widths and heights, and each sheet's top left corners."""
    width, height = (np.max([size, *rooms], axis=0) + 4 * gap).tolist()
    sheets: list[dict[int, tuple[int, int]]] = [{}]
    x = y = foot = 2 * gap
    for index, (wide, tall) in enumerate(rooms):
        if x + wide > width - 2 * gap:
            x, y = 2 * gap, foot
        if y + tall > height - 2 * gap:
            sheets.append({})
            x = y = foot = 2 * gap
        sheets[-1][index] = x, y
        x, foot = x + wide + gap, max(foot, y + tall + gap)
    return (width, height), sheets


def _sheet(
    pieces: Mapping[int, tuple[np.ndarray, np.ndarray, tuple[int, int]]],
    size: tuple[int, int],
    colour: str,
    rng: np.random.Generator,
) -> tuple[np.ndarray, list[LaidPiece]]:
    """`pieces` has what `_tilted` gives for each, and its top left corner."""
    layer = np.zeros((size[1], size[0], 4), np.uint8)
    laid = []
    for index, (image, to_image, (x, y)) in pieces.items():
        layer[y : y + image.shape[0], x : x + image.shape[1]] = image
        depth = cv2.distanceTransform(np.pad(image[..., 3] // 255, 1), cv2.DIST_L2, 3)
        deep_x, deep_y = cv2.minMaxLoc(depth)[3]
        move = np.array([[1, 0, x], [0, 1, y], [0, 0, 1]])
        laid.append(LaidPiece(index, move @ to_image, (x + deep_x - 1, y + deep_y - 1)))
    return _scanned(layer, colour, rng), laid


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
