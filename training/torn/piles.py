"""Piles to learn from: any paper, torn, cut or folded, alone or in stacks, scanned or photographed."""

from dataclasses import replace

import cv2
import numpy as np

from engine.model import Fragment
from engine.simulate.tear import FOLDED, SCISSORS, Tearing
from training.encoder.paper import clouds
from training.piles import TornPile, any_tearing, torn_pile
from training.torn.pages import sketch, varied_page

PHOTOGRAPHED, STACKED = 0.5, 0.2  # shares of the piles
SKETCHED = 0.35  # of the pages of smooth piles
SMOOTH = 0.3  # of the other piles, whose edges are as smooth
SMALLEST = 110  # pixels across a pile's average piece


def varied_pile(rng: np.random.Generator, area: float, most: int) -> TornPile:
    """At most `most` pieces, which cover about `area` pixels. Some may be lost."""
    stack = 2 if rng.random() < STACKED else 1
    sheets = max(stack, rng.choice([1, 2], p=[0.8, 0.2]))
    return pile_from([varied_page(rng) for _ in range(sheets)], rng, area, most, stack)


def smooth_pile(rng: np.random.Generator, area: float, most: int) -> TornPile:
    """Cut with scissors or torn along folds, so that shape says little, and often through little ink."""
    pages = [
        varied_page(rng) if rng.random() > SKETCHED else np.dstack([sketch(rng)] * 3)
        for _ in range(rng.choice([1, 1, 1, 2]))
    ]
    return pile_from(pages, rng, area, most, 1, smooth=True)


def pile_from(
    pages: list[np.ndarray],
    rng: np.random.Generator,
    area: float,
    most: int,
    stack: int,
    *,
    smooth: bool = False,
) -> TornPile:
    """From a part of each page, torn `stack` pages at a time."""
    sheets = len(pages)
    zoom = rng.choice([0.5, 1, rng.uniform(0.4, 1.4)])  # intake halves the scans of large pieces
    size = np.rint(zoom * np.min([page.shape[1::-1] for page in pages], 0)).astype(int)
    size = np.rint(size * min(1, np.sqrt(area / sheets / size.prod()))).astype(int)
    pages = [_cropped(cv2.resize(page, None, None, zoom, zoom, cv2.INTER_AREA), size, rng) for page in pages]
    count = max(4, round(min(most / sheets, size.prod() / SMALLEST**2) * rng.uniform(0.5, 1) ** 2))
    photographed = rng.random() < PHOTOGRAPHED
    tearing = any_parting(rng, min(zoom, 1), photographed=photographed, smooth=smooth)
    missing = int(count * sheets * rng.choice([0, 0.08, 0.25], p=[0.6, 0.3, 0.1]))
    pile = torn_pile(pages, count, rng, tearing=tearing, missing=missing, stack=stack)
    return pile._replace(fragments=_photographed(pile.fragments, rng)) if photographed else pile


def any_parting(rng: np.random.Generator, zoom: float, *, photographed: bool, smooth: bool) -> Tearing:
    """Scissors, a tear along a fold, or a free tear, from crisp to badly worn, at `zoom` times 150 dpi."""
    sort, loss = rng.uniform(0, SMOOTH if smooth else 1), rng.uniform(0, 1.5) * (rng.random() < 0.5)
    if sort < 0.02:  # by a guillotine
        tearing = replace(SCISSORS, wander=0, aslant=0)
    elif sort < 0.11:  # by a ruler, or nearly
        tearing = replace(SCISSORS, wander=rng.choice([0.0, 0.05, 0.2]), aslant=rng.choice([0.03, 0.3, 0.7]))
    elif sort < 0.21:  # freehand
        tearing = Tearing(rng.uniform(0.05, 0.8), rng.uniform(1.3, 2), 0, 0, 0, 0.6, 0.2, rng.uniform(0, 0.5))
    elif sort < SMOOTH:
        tearing = replace(FOLDED, wander=rng.uniform(0.05, 0.6), fray=rng.uniform(0.3, 1.5))
    elif sort < 0.42:  # coated paper
        wander = float(np.exp(rng.uniform(np.log(0.5), np.log(3))))
        tearing = Tearing(wander, rng.uniform(0.9, 1.4), rng.uniform(0, 0.5), rng.uniform(0, 1))
    else:
        tearing, loss = any_tearing(rng), rng.uniform(0, 6) * (rng.random() < 0.55)
        tearing = replace(tearing, fray=tearing.fray * rng.choice([1, 1, 1.8]))
    scale = rng.uniform(0.005, 0.045) if photographed or rng.random() < 0.2 else 0
    return replace(
        tearing, fray=tearing.fray * zoom, bevel=tearing.bevel * zoom, loss=loss * zoom, zoom=scale
    )


def _cropped(page: np.ndarray, size: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    left, top = rng.integers(np.maximum(page.shape[1::-1] - size, 0) + 1)
    return cv2.resize(page[top : top + size[1], left : left + size[0]], size.tolist())


def _photographed(fragments: list[Fragment], rng: np.random.Generator) -> list[Fragment]:
    """Curled, faded, blurred and unevenly lit. A piece's rim may be shaded, or lost with its backdrop."""
    contrast, blur, grain = rng.uniform(0.4, 1), rng.uniform(0.3, 1.1), rng.uniform(0, 4)
    uneven, shadow = rng.uniform(0, 0.12), rng.uniform(0, 0.5) * (rng.random() < 0.6)
    trimmed, ragged, curl = rng.uniform(0.5, 0.85), rng.uniform(0, 0.1), rng.uniform(0, 1.5)

    def seen(fragment: Fragment) -> Fragment:
        shape = fragment.mask.shape
        y, x = (each + np.float32(curl) * clouds(rng, shape, 200) for each in np.indices(shape, np.float32))
        curled, cover = (
            cv2.remap(each, x, y, cv2.INTER_LINEAR, None, cv2.BORDER_REPLICATE)
            for each in (fragment.picture, cv2.GaussianBlur(fragment.mask.astype(np.float32), (0, 0), 1.2))
        )
        lit = 1 - uneven * np.abs(rng.normal() + 0.5 * clouds(rng, shape, 150))
        rim = 1 - shadow * (1 + clouds(rng, shape, 120)).clip(0, 2) * (1 - cover)
        light = (lit * rim + grain / 255 * rng.standard_normal(shape, np.float32)).clip(0, 1.02)
        faded = cv2.convertScaleAbs(curled, alpha=contrast, beta=255 * (1 - contrast))
        soft = cv2.GaussianBlur(faded, (0, 0), blur)
        picture = cv2.multiply(soft, cv2.merge([light.astype(np.float32)] * 3), dtype=cv2.CV_8U)
        mask = cover > np.clip(trimmed + ragged * rng.random() * clouds(rng, shape, 5), 0.3, 0.95)
        picture[~mask] = 255
        return replace(fragment, picture=picture, mask=mask)

    return list(map(seen, fragments))
