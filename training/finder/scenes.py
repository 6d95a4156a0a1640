"""Scans and photographs of pieces as people really lay them out, with the truth of where the paper is."""

from collections.abc import Iterator
from typing import NamedTuple

import cv2
import numpy as np

from training.finder.surfaces import backdrop, document, log_uniform, noise

BACKDROPS = {
    "card": 28,
    "pale": 13,
    "white": 19,
    "grey": 8,
    "black": 13,
    "wood": 13,
    "cardboard": 7,
    "cloth": 5,
}
PAPERS = {"white": 50, "tinted": 20, "dark": 6, "picture": 24}
PAPERS_ON_WHITE = {"white": 4, "tinted": 22, "dark": 10, "picture": 64}
CUTS = {"strips": 32, "shreds": 16, "hand-cut": 26, "torn": 26}
LEAST_CONTRAST = 0.13  # between paper and backdrop, in some channel: nobody would choose less
ALL_PAPER = 0.03  # of scenes show no backdrop, as a digital cut does
SUBPIXEL = 4  # bits


class Scene(NamedTuple):
    pixels: np.ndarray
    """uint8, (h, w, 3)."""
    paper: np.ndarray
    """uint8, (h, w): how much of each pixel is paper."""
    outlines: list[np.ndarray]
    """(n, 2) for each piece, before any perspective."""
    about: dict[str, str]
    """What was drawn: the backdrop, the paper, the cut and the camera."""


def scene(rng: np.random.Generator, size: tuple[int, int], *, whole: bool = False) -> Scene:
    """A random scene. In a `whole` one the pieces are all in view, and none touch."""
    under, cut, photo = _pick(rng, BACKDROPS), _pick(rng, CUTS), rng.random() < 0.55
    paper = _pick(rng, PAPERS_ON_WHITE if under == "white" else PAPERS)
    if under == "white" and rng.random() < 0.6:  # few would lay a machine's shreds on white
        cut = str(rng.choice(["hand-cut", "torn"]))
    if under == "pale" and rng.random() < 0.6:
        paper = "white"
    picture: np.ndarray = backdrop(rng, size, under)
    area = np.array([0, 0, *size], float)
    on_card = under not in ("wood", "cloth") and rng.random() < (0.6 if under == "pale" else 0.25)
    if on_card:
        area = _surround(rng, picture, photo)
    scale = max(1, max(size) / 256)
    if on_card and cut == "strips" and not whole and rng.random() < 0.4:
        area[1::2] += rng.uniform(-0.02, 0.06, 2) * size[1] * [-1, 1]  # strips hang over the card's ends
    outlines, breadth = _lay(rng, area, cut, scale, whole)
    letter = breadth * (
        log_uniform(rng, 0.3, 0.9) if cut in ("strips", "shreds") else log_uniform(rng, 0.05, 0.6)
    )
    for _ in range(8):
        page = document(rng, size, paper, max(letter, 1.5))
        if paper == "picture" and rng.random() < 0.4:  # parts of it are nearly the backdrop's colour
            alike = np.clip(6 * (page[..., 1:2] - rng.uniform(0.45, 0.75)), 0, 1)
            page += alike * (picture[size[1] // 2, size[0] // 2] * rng.normal(1, 0.04, 3) - page)
        apart = np.abs(np.median(page[::9, ::9], (0, 1)) - picture[size[1] // 2, size[0] // 2]).max()
        if apart > LEAST_CONTRAST or (paper == "white" and under == "white"):
            break
    layer, cover = _pieces(rng, outlines, page)
    if not whole and rng.random() < ALL_PAPER:
        layer, cover = document(rng, size, paper, scale * log_uniform(rng, 2, 14)), np.full_like(cover, 255)
    shaded = photo or rng.random() < 0.5
    if shaded:
        picture *= _shadows(
            rng, cover, scale * min(breadth / scale / 6, rng.uniform(0.5, 3) if photo else 0.7)
        )
    for _ in range(rng.integers(12) * rng.integers(2)):  # dust
        picture[rng.integers(size[1]), rng.integers(size[0])] = rng.random()
    picture += (layer - picture) * (cover[..., None] / np.float32(255))
    if photo:
        picture, cover = _photographed(rng, picture, cover, whole)
    picture = cv2.GaussianBlur(picture, (0, 0), rng.uniform(0.2, 0.7))
    if shaded:
        picture = picture + rng.uniform(0, 0.012) * rng.standard_normal((*cover.shape, 1), np.float32)
    pixels = cv2.convertScaleAbs(
        np.maximum(picture, 0), alpha=255 * (1 if photo else rng.uniform(0.95, 1.12))
    )
    about = {"backdrop": under, "paper": paper, "cut": cut, "camera": "photo" if photo else "scan"}
    return Scene(pixels, cover, outlines, about | {"card": "in view" if on_card else "fills the view"})


def _pick(rng: np.random.Generator, weights: dict[str, int]) -> str:
    return str(rng.choice(list(weights), p=np.array(list(weights.values())) / sum(weights.values())))


def _surround(rng: np.random.Generator, picture: np.ndarray, photo: bool) -> np.ndarray:
    """Show a table or a scanner's lid round the card, and return the card's left, top, right and bottom."""
    size = picture.shape[1::-1]
    margins = rng.uniform(0.02, 0.16, 4) if photo else rng.uniform(0.005, 0.07, 4)
    margins *= np.tile(size, 2) * (rng.random(4) < (0.85 if photo else 0.5))
    left, top, right, bottom = np.rint([0, 0, *size] + margins * [1, 1, -1, -1]).astype(int)
    card = picture[top:bottom, left:right].copy()
    picture[:] = backdrop(
        rng, size, _pick(rng, BACKDROPS) if photo else str(rng.choice(["white"] * 4 + ["black"]))
    )
    picture[top:bottom, left:right] = card
    return np.array([left, top, right, bottom], float)


def _lay(
    rng: np.random.Generator, area: np.ndarray, cut: str, scale: float, whole: bool
) -> tuple[list[np.ndarray], float]:
    """The pieces' outlines, in rows, and their usual breadth."""
    sideways = rng.random() < 0.35
    room = (area[2:] - area[:2])[:: -1 if sideways else 1]
    slim = cut in ("strips", "shreds")
    breadth = scale * log_uniform(rng, 3.2, 14) if slim else room.min() * log_uniform(rng, 0.09, 0.5)
    if cut == "hand-cut":
        breadth *= 0.7
    aspect = {"strips": 99, "shreds": rng.uniform(4, 11), "hand-cut": rng.uniform(1.3, 9), "torn": 1.2}[cut]
    reach = rng.uniform(0.75, 0.93) if whole or cut != "strips" else rng.uniform(0.8, 1.1)
    length = min(aspect * breadth, reach * room[1])
    gap = breadth * (log_uniform(rng, 0.3 if whole else 0.2, 1.3) if slim else log_uniform(rng, 0.08, 0.6))
    loose = cut != "strips" and length < room.min() / 3 and rng.random() < (0.25 if slim else 0.5)
    cell = np.array([np.hypot(breadth, length)] * 2 if loose else [breadth, length]) + gap
    counts = np.maximum(1, (room * rng.uniform(0.85, 0.97 if whole else 1.08)) // cell).astype(int)
    start = (room - counts * cell) * rng.uniform(0.3, 0.7, 2)
    used = max(1, round(counts.prod() * min(1, rng.uniform(0.1, 2.2)))) * (whole or rng.random() > 0.02)
    unequal, outlines = rng.uniform(0, 0.3) * (cut == "hand-cut"), []
    for column, row in list(np.ndindex(*counts))[:used]:
        stub = rng.uniform(0.3, 1) if cut == "shreds" and rng.random() < 0.2 else 1
        outline = _outline(rng, cut, breadth * (1 - rng.uniform(0, unequal)), length * stub, gap)
        angle = rng.uniform(0, np.pi) if loose else rng.uniform(-0.3, 0.3) * gap / length
        outline = outline @ np.array([[np.cos(angle), np.sin(angle)], [-np.sin(angle), np.cos(angle)]])
        outline += start + cell * (column + 0.5, row + 0.5) + rng.uniform(-0.12, 0.12, 2) * gap
        outlines.append(outline[:, :: -1 if sideways else 1] + area[:2])
    return outlines, breadth


def _outline(rng: np.random.Generator, cut: str, breadth: float, length: float, gap: float) -> np.ndarray:
    corners = np.array([[-1, -1], [1, -1], [1, 1], [-1, 1]]) * (breadth / 2, length / 2)
    if cut == "hand-cut":
        return corners * rng.uniform(0.97, 1, (4, 2))
    if cut == "torn":
        corners *= rng.uniform(0.6, 1, (4, 2))
        if rng.random() < 0.2:
            corners = corners[:3]
    along = np.linspace(0, 1, 24, endpoint=False)[:, None]
    sides = list(_sides(rng, corners, along, 0.012 * breadth if cut == "torn" else 0.006 * breadth))
    outline = np.concatenate(sides)
    if cut != "torn":
        outline[:, 0] += rng.uniform(0, 0.12) * gap * np.sin(outline[:, 1] / length * rng.uniform(2, 14))
    return outline


def _sides(
    rng: np.random.Generator, corners: np.ndarray, along: np.ndarray, rough: float
) -> Iterator[np.ndarray]:
    for start, end in zip(corners, np.roll(corners, -1, axis=0), strict=True):
        wander = np.cumsum(rng.normal(0, rough * (rng.random() < 0.8), (len(along), 2)), axis=0)
        yield start + along * (end - start) + wander - along * wander[-1]


def _pieces(
    rng: np.random.Generator, outlines: list[np.ndarray], page: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Each piece shows its own part of the page. Returns their colours, and how much they cover."""
    layer, cover = page.copy(), np.zeros(page.shape[:2], np.uint8)
    bevel = rng.random() < 0.2
    for outline in outlines:
        low = np.clip(outline.min(0).astype(int) - 1, 0, page.shape[1::-1])
        width, height = np.clip(outline.max(0).astype(int) + 3, 0, page.shape[1::-1]) - low
        if min(width, height) <= 0:
            continue
        own = np.zeros((3 * height, 3 * width), np.uint8)
        cv2.fillPoly(own, [np.rint((outline - low) * 3 * 2**SUBPIXEL).astype(np.int32)], 255, shift=SUBPIXEL)
        own = cv2.resize(own, (width, height), interpolation=cv2.INTER_AREA)
        x, y = rng.integers(np.subtract(page.shape[1::-1], (width, height)) + 1)
        box = np.s_[low[1] : low[1] + height, low[0] : low[0] + width]
        cv2.copyTo(page[y : y + height, x : x + width] * np.float32(rng.uniform(0.96, 1)), own, layer[box])
        cover[box] = np.maximum(cover[box], own)
    if bevel:  # the white core of the paper, which shows along one side of a cut
        layer[np.roll(cover, rng.choice([-1, 1]), int(rng.integers(2))) < cover // 2] = 0.9
    return layer, cover


def _shadows(rng: np.random.Generator, cover: np.ndarray, reach: float) -> np.ndarray:
    """(h, w, 1): the light that reaches the backdrop. Curled paper casts a shadow of varying depth."""
    size = cover.shape[::-1]
    shift = np.column_stack([np.eye(2), rng.normal(0, reach, 2)])
    cast = cv2.GaussianBlur(
        cv2.warpAffine(cover, shift, size) / np.float32(255), (0, 0), reach * rng.uniform(0.4, 1.2)
    )
    depth = np.clip(rng.uniform(0.1, 0.6) * (1 + 0.5 * noise(rng, size, max(size) / 60)), 0, 0.8)
    return 1 - depth * cast[..., None]


def _photographed(
    rng: np.random.Generator, picture: np.ndarray, cover: np.ndarray, whole: bool
) -> tuple[np.ndarray, np.ndarray]:
    size = cover.shape[::-1]
    if not whole:
        corners = np.array([[0, 0], [1, 0], [1, 1], [0, 1]], np.float32) * np.array(size, np.float32)
        moved = corners + rng.normal(0, 0.025 * min(size), (4, 2)).astype(np.float32)
        view = cv2.getPerspectiveTransform(corners, moved)
        picture, cover = (
            cv2.warpPerspective(layer, view, size, borderMode=cv2.BORDER_REPLICATE)
            for layer in (picture, cover)
        )
    field = cv2.resize(rng.standard_normal((3, 3), np.float32), size, interpolation=cv2.INTER_CUBIC)[
        ..., None
    ]
    light = np.exp(rng.uniform(0.02, 0.17) * field)
    if rng.random() < 0.3:  # the shadow of the hand that holds the camera
        edge = noise(rng, size, max(size) / 40, rough=0.3) - rng.uniform(0, 1.2)
        light *= 1 - rng.uniform(0.1, 0.45) * np.clip(edge * rng.uniform(1, 6), 0, 1)
    cast = 1 + rng.normal(0, 0.06) * np.array([1, 0, -1.3], np.float32)
    picture = picture * (light * (cast * rng.uniform(0.6, 1.05)).astype(np.float32)) + rng.uniform(0, 0.04)
    return picture, cover
