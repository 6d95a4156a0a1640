"""Scans and photographs of pieces as people really lay them out, with the truth of where the paper is."""

from typing import NamedTuple

import cv2
import numpy as np

from engine.simulate.pages.prose import phrase
from training.finder.layouts import BOX, Layout, layout
from training.finder.surfaces import (
    ANY,
    Size,
    backdrop,
    colour,
    document,
    log_uniform,
    noise,
    picture,
    swell,
)

BACKDROPS = {
    "card": 20,
    "pale": 10,
    "white": 15,
    "grey": 9,
    "black": 14,
    "wood": 16,
    "cardboard": 7,
    "cloth": 6,
    "ruled": 3,
}
PAPERS = {"white": 54, "newspaper": 12, "tinted": 18, "dark": 3, "picture": 13}
PAPERS_ON_WHITE = {"white": 25, "newspaper": 12, "tinted": 18, "dark": 5, "picture": 40}
CUTS = {"strips": 25, "shreds": 19, "hand-cut": 17, "torn": 18, "scissors": 12, "single": 9}
LEAST_CONTRAST = 0.13  # between paper and backdrop, in some channel: nobody would choose less
ADVISED = 0.1  # of scenes are strips scanned on card, besides those that are so by chance
ALL_PAPER, NO_PAPER = 0.04, 0.015  # of scenes: a digital cut shows no backdrop, and an empty sheet no paper
FINER, SUBPIXEL = 3, 4  # outlines are drawn at so many times the size, and placed to so many bits


class Scene(NamedTuple):
    pixels: np.ndarray
    """uint8, (h, w, 3)."""
    paper: np.ndarray
    """uint8, (h, w): how much of each pixel is paper."""
    about: dict[str, str]
    """What was drawn: the backdrop, the paper, the cut and the camera."""


def scene(
    rng: np.random.Generator,
    size: Size,
    *,
    whole: bool = False,
    ground: np.ndarray | None = None,
    light: np.ndarray | None = None,
    cut: str | None = None,
    paper: str | None = None,
) -> Scene:
    """A random scene. In a `whole` one the pieces are all in view, and none touch.

    With a `ground` and a `light`, which are pictures, it is a photograph on that backdrop, and so lit.
    `cut` and `paper` are among `CUTS` and `PAPERS`.
    """
    under, cut = _pick(rng, BACKDROPS) if ground is None else "given", cut or _pick(rng, CUTS)
    photo = rng.random() < (0.55 if under in ("card", "pale", "white", "black", "grey") else 1)
    paper = paper or _pick(rng, PAPERS_ON_WHITE if under == "white" else PAPERS)
    if under == "pale" and rng.random() < 0.6:
        paper = "white"
    if ground is None and rng.random() < ADVISED:
        under, paper = _pick(rng, {"card": 5, "pale": 3, "black": 1}), _pick(rng, {"white": 4, "tinted": 1})
        cut, photo = "strips", False
    scale = max(1, max(size) / 256)
    view = backdrop(rng, size, under, scale) if ground is None else ground.copy()
    tone = np.median(view[:, ::9, ::9], (1, 2), keepdims=True)
    area = np.array([0, 0, *size], float)
    if rng.random() < (0.6 if under == "pale" or cut == "single" else 0.33):
        area = _surround(rng, view, photo, scale)
        if not whole and cut in ("strips", "single") and rng.random() < 0.5:  # they hang over the card's ends
            area[1::2] += rng.uniform(-0.02, 0.08, 2) * size[1] * [-1, 1]
    if rng.random() < 0.3:
        mark(rng, view, scale)
    laid = layout(rng, area, cut, scale, whole)
    spans = {"strips": (0.25, 0.9), "shreds": (0.25, 0.9), "single": (0.02, 0.15)}.get(cut, (0.04, 0.5))
    letter = max(laid.breadth * log_uniform(rng, *spans), 1.5)
    for _ in range(8):
        page = document(rng, size, paper, letter, scale)
        if (
            under == "white"
            or np.abs(np.median(page[:, ::9, ::9], (1, 2)) - tone.ravel()).max() > LEAST_CONTRAST
        ):
            break
    if paper == "picture" and rng.random() < 0.3:  # parts of it are nearly the backdrop's colour
        alike = np.clip(6 * (page[1] - rng.uniform(0.45, 0.75)), 0, 1)
        page += alike * (tone * rng.normal(1, 0.05, (3, 1, 1)).astype(np.float32) - page)
    layer, cover = _pieces(rng, laid, page, cut, photo, scale)
    if not whole and (chance := rng.random()) < ALL_PAPER + NO_PAPER:
        layer = document(rng, size, paper, scale * log_uniform(rng, 2, 14), scale)
        cover[:] = 255 * (chance < ALL_PAPER)
    share = cover / np.float32(255)
    if photo or rng.random() < 0.5 or (under == "white" and paper != "picture"):
        view *= _shadows(
            rng, share, min(laid.breadth / 6, scale * (log_uniform(rng, 0.3, 3) if photo else 0.6))
        )
    if photo and under != "white" and rng.random() < (0.6 if under in ("wood", "black", "given") else 0.2):
        glare = _glare(rng, size, scale)
        view += glare * (rng.uniform(0.9, 1.6) - view)
        layer += glare * rng.uniform(0, 0.15) * (1.3 - layer)
    view += (layer - view) * share
    if photo:
        view = view * (_light(rng, size) if light is None else light) + rng.uniform(0, 0.04)
    pixels = _recorded(rng, view if photo else view * rng.uniform(0.95, 1.12), grey=not photo)
    return Scene(
        pixels, cover, {"backdrop": under, "paper": paper, "cut": cut, "camera": "photo" if photo else "scan"}
    )


def lone_strip(rng: np.random.Generator, size: Size) -> tuple[np.ndarray, np.ndarray]:
    """One strip on a scanner's white lid, which only its shadow and its tone outline; and where it is."""
    breadth, (width, height) = size[0] * rng.uniform(0.3, 0.85), size
    rows = np.linspace(height * rng.uniform(-0.1, 0.06), height * rng.uniform(0.94, 1.1), 90)
    middle = width / 2 + (width - breadth) * 0.2 * (swell(rng, (1, 90), 3)[:, 0] + rng.uniform(-1, 1))
    left, right = (middle + side * breadth / 2 + rng.normal(0, 0.012 * breadth, 90) for side in (-1, 1))
    outline = np.column_stack([np.r_[left, right[::-1]], np.r_[rows, rows[::-1]]])
    page = document(
        rng, size, "white" if rng.random() < 0.85 else "newspaper", breadth * rng.uniform(0.2, 0.7), 1
    )
    if rng.random() < 0.15:
        page[:] = page.max((1, 2), keepdims=True)
    layer, cover = _pieces(rng, Layout(outline[None], np.zeros(1), breadth), page, "strips", False, 1)
    share = cover / np.float32(255)
    lid = np.maximum(backdrop(rng, size, "white", 1), 0.88) * _shadows(rng, share, rng.uniform(0.4, 1.6))
    view = lid + (layer - lid) * share
    return _recorded(rng, view.mean(0, keepdims=True).repeat(3, 0), grey=False), cover


def _pick(rng: np.random.Generator, weights: dict[str, int]) -> str:
    return str(rng.choice(list(weights), p=np.array(list(weights.values())) / sum(weights.values())))


def _surround(rng: np.random.Generator, view: np.ndarray, photo: bool, scale: float) -> np.ndarray:
    """Show a lid or a table round the card, or the floor beyond the table. Returns the clear area."""
    size = view.shape[:0:-1]
    margins = rng.uniform(0.02, 0.18, 4) if photo else rng.uniform(0.005, 0.07, 4)
    margins *= np.tile(size, 2) * (rng.random(4) < (rng.choice([0.3, 0.95]) if photo else 0.5))
    area = [0, 0, *size] + margins * [1, 1, -1, -1]
    edges = area + np.where(margins, 0, 99 * scale) * [-1, -1, 1, 1]
    corners = edges[[[0, 1], [2, 1], [2, 3], [0, 3]]]
    corners += np.sign(BOX[::2]) * rng.uniform(0, 0.06 if photo else 0.006, (4, 2)) * size
    card = cv2.fillConvexPoly(
        np.zeros(size[::-1], np.uint8), (16 * corners).astype(np.int32), 255, cv2.LINE_AA, 4
    )
    beyond = backdrop(
        rng, size, _pick(rng, BACKDROPS | {"white": 30} if photo else {"white": 4, "black": 1}), scale
    )
    if photo and rng.random() < 0.45:  # the floor, feet, and whatever else is there
        things = np.clip(9 * (swell(rng, size, 7) - rng.uniform(-1, 0.8)), 0, 1)
        beyond += things * (picture(rng, size, scale) * rng.uniform(0.3, 0.9) - beyond)
    share = card / np.float32(255)
    view[:] = beyond + (view - beyond) * share
    if photo and rng.random() < 0.5:  # the table's edge catches the light, or the card casts a shadow
        rim = cv2.morphologyEx(share, cv2.MORPH_GRADIENT, np.ones((round(scale * rng.uniform(2, 5)),) * 2))
        view += rim * (rng.uniform(0.1, 0.5) * swell(rng, size, 4)).clip(-view.min(0), 1)
    return area


def mark(rng: np.random.Generator, view: np.ndarray, scale: float) -> None:
    """Put on the backdrop a watermark or a maker's name, scratches and dust."""
    size, marks = np.array(view.shape[:0:-1]), np.zeros(view.shape[1:], np.uint8)
    for _ in range(rng.integers(3)):
        x, y = (size * (rng.uniform(0, 0.6), rng.choice([0.07, 0.96, rng.random()]))).astype(int).tolist()
        height = scale * log_uniform(rng, 0.15, 0.6)
        words = phrase("heading", rng)
        cv2.putText(
            marks, words, (x, y), int(rng.integers(5)), height, 255, round(2 * height + 0.5), cv2.LINE_AA
        )
    for _ in range(rng.integers(14)):
        start = size * rng.random(2)
        end = start + rng.normal(0, scale * (25 if rng.random() < 0.15 else 0.5), 2)
        cv2.line(marks, start.astype(int), end.astype(int), int(rng.integers(60, 255)), 1, cv2.LINE_AA)
    ink = colour(rng, ANY, (0, 0.3), (0.55, 1) if rng.random() > view[:, ::9, ::9].mean() else (0, 0.3))
    view += marks / np.float32(255) * (ink - view)


def _pieces(
    rng: np.random.Generator, laid: Layout, page: np.ndarray, cut: str, photo: bool, scale: float
) -> tuple[np.ndarray, np.ndarray]:
    """Each piece shows its own part of the page. Returns their colours, and how much they cover."""
    size, count = page.shape[:0:-1], len(laid.turns)
    fine, owners = np.zeros(np.multiply(size[::-1], FINER), np.uint8), np.zeros(size[::-1], np.int32)
    for index, points in enumerate(np.rint(laid.outlines * FINER * 2**SUBPIXEL).astype(np.int32)):
        cv2.fillPoly(fine, [points], 255, shift=SUBPIXEL)
        cv2.fillPoly(owners, [points // FINER], index, shift=SUBPIXEL)
    cover = cv2.resize(fine, size, interpolation=cv2.INTER_AREA)
    owners = np.where(cover == 255, owners, cv2.dilate(owners.astype(np.uint16), np.ones((3, 3))))
    middles = laid.outlines.mean(1) @ [1, 1j]
    sources = rng.uniform(0.1, 0.9, (count, 2)) * size @ [1, 1j]
    if cut in ("strips", "hand-cut", "single") and rng.random() < 0.6:  # a picture runs across the strips
        sources = (sources.real if rng.random() < 0.7 else middles.real) + 1j * middles.imag
    back = np.exp(-1j * laid.turns).astype(np.complex64)
    places = np.arange(size[0], dtype=np.complex64) + 1j * np.arange(size[1], dtype=np.float32)[:, None]
    places = places * back[owners] + (sources - middles * back).astype(np.complex64)[owners]
    x, y = places.real.copy(), places.imag.copy()
    layer = np.stack([cv2.remap(plane, x, y, cv2.INTER_LINEAR, None, cv2.BORDER_REFLECT) for plane in page])
    # Curled paper faces the light in its own way.
    shade = rng.uniform(1 - rng.uniform(0, 0.25 if photo else 0.04), 1, count).astype(np.float32)[owners]
    if rng.random() < 0.5:
        shade *= 1 + rng.uniform(0, 0.05 if photo else 0.015) * noise(rng, size, 2 * scale, rough=0.7)
    if rng.random() < 0.25:  # the paper's white core, or an edge that the blade has turned down
        edge = np.roll(cover, rng.choice([-1, 1]), int(rng.integers(2))) < cover // 2
        layer[:, edge] = 0.9 if rng.random() < 0.6 else layer[:, edge] * rng.uniform(0.7, 0.95)
    return layer * shade, cover


def _shadows(rng: np.random.Generator, share: np.ndarray, reach: float) -> np.ndarray:
    """(h, w): the light that reaches the backdrop. Curled paper casts a shadow of varying depth."""
    size = share.shape[::-1]
    shift = np.column_stack([np.eye(2), rng.normal(0, reach, 2)])
    cast = cv2.warpAffine(share, shift, size, borderMode=cv2.BORDER_REPLICATE)
    cast = cv2.GaussianBlur(cast, (0, 0), reach * rng.uniform(0.4, 1.2))
    return 1 - cast * np.clip(rng.uniform(0.15, 0.65) * (1 + 0.5 * swell(rng, size, 9)), 0.05, 0.85)


def _glare(rng: np.random.Generator, size: Size, scale: float) -> np.ndarray:
    """(h, w): how far a glossy table is turned to white by what it reflects. Paper is matt."""
    if rng.random() < 0.28:  # the room
        edge = np.clip(swell(rng, size, 5) * log_uniform(rng, 1, 15) + rng.uniform(0, 4), 0, 1)
        return edge * rng.uniform(0.03, 0.16)
    across, down = (
        np.exp(
            -(((np.arange(side, dtype=np.float32) / side - rng.random()) / log_uniform(rng, 0.1, 0.4)) ** 2)
        )
        for side in size
    )
    grain = noise(rng, size, log_uniform(rng, 0.6, 1.5 * scale), stretch=log_uniform(rng, 1, 10), rough=0.95)
    lamp = np.outer(down, across) * rng.uniform(0.3, 1.1) * (1 + rng.uniform(0, 0.13) * grain)
    return np.minimum(lamp, 1)


def _light(rng: np.random.Generator, size: Size) -> np.ndarray:
    light = np.exp(rng.uniform(0.02, 0.2) * swell(rng, size, 3))
    if rng.random() < 0.3:  # the shadow of the hand that holds the camera
        edge = (swell(rng, size, int(rng.integers(3, 7))) - rng.uniform(0, 1)) * log_uniform(rng, 1, 10)
        light *= 1 - rng.uniform(0.1, 0.5) * np.clip(edge, 0, 1)
    warmth = rng.normal(0, 0.06) + rng.uniform(0, 0.04) * swell(rng, size, 2)
    return light * rng.uniform(0.6, 1.05) * np.stack([1 + warmth, np.ones_like(warmth), 1 - 1.3 * warmth])


def _recorded(rng: np.random.Generator, view: np.ndarray, *, grey: bool) -> np.ndarray:
    """uint8, (h, w, 3): blurred by the lens, with the sensor's noise. `grey` allows a scan in grey."""
    if rng.random() < 0.7:
        view = view + rng.uniform(0, 0.035) * (rng.random(view.shape[1:], np.float32) - 0.5)
    pixels = cv2.merge([cv2.convertScaleAbs(plane, alpha=255) for plane in np.maximum(view, 0)])
    pixels = cv2.GaussianBlur(pixels, (5, 5), rng.uniform(0.2, 0.8))
    if rng.random() < 0.25:  # a telephone sharpens
        pixels = cv2.addWeighted(pixels, 1.6, cv2.GaussianBlur(pixels, (5, 5), 1.2), -0.6, 0)
    if grey and np.ptp(pixels[::9, ::9].mean((0, 1))) < 12 and rng.random() < 0.4:
        pixels = cv2.cvtColor(cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY), cv2.COLOR_GRAY2RGB)
    return pixels
