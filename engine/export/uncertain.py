"""The regions of a page that may belong to another, and how the picture and the text mark them."""

from collections.abc import Collection, Sequence
from itertools import groupby

import cv2
import numpy as np

from engine.compose import Canvas
from engine.export.seams import ExportedJoin
from engine.model import UNPLACED, Layout, Pile
from engine.model.tables import by_label, clusters_of
from engine.reading import Word

HELD_FROM = 0.95  # a region is uncertain if only joins that are less likely than this hold it to its page
TINT = 255, 228, 160  # what white paper becomes: plain to see, and no harder to read
OPENING, CLOSING = "[?", "?]"


def uncertain_pieces(layout: Layout, pile: Pile, seams: Sequence[ExportedJoin]) -> frozenset[int]:
    """The written pieces that neither a person nor likely joins tie to the largest part of their page."""
    held = [seam.ends for seam in seams if seam.review == "examined" or seam.confidence >= HELD_FROM]
    parts = clusters_of(len(pile), *np.array(held, int).reshape(-1, 2).T)
    areas = np.bincount(parts, pile.sizes.prod(1) * ~pile.blank)
    pages = {int(layout.pages[seam.ends[0]]) for seam in seams} - {UNPLACED}
    found: set[int] = set()
    for page, members in by_label(layout.pages).items():
        if page in pages:
            body = parts[members[areas[parts[members]].argmax()]]
            found.update(members[(parts[members] != body) & ~pile.blank[members]].tolist())
    return frozenset(found)


def area_of(canvas: Canvas, pieces: Collection[int]) -> np.ndarray | None:
    """uint8: 1 on these pieces, and 0 elsewhere. None if the page has none of them."""
    chosen = np.array([False, *(fragment in pieces for fragment in canvas.fragments)], np.uint8)
    return chosen[canvas.owners] if chosen.any() else None


def tinted(pixels: np.ndarray, area: np.ndarray | None) -> np.ndarray:
    """The picture as if seen through amber glass in that `area`, which may have another size."""
    if area is None:
        return pixels
    colour = pixels.copy() if pixels.ndim == 3 else cv2.cvtColor(pixels, cv2.COLOR_GRAY2RGB)
    area = cv2.resize(area, colour.shape[1::-1], interpolation=cv2.INTER_NEAREST)
    through = (np.arange(256)[:, None, None] * np.array(TINT) // 255).astype(np.uint8)
    return cv2.copyTo(cv2.LUT(colour, through), area, colour)


def bracketed(words: Sequence[Word], pieces: Collection[int]) -> list[Word]:
    """With each line's runs of words on these pieces between `OPENING` and `CLOSING`."""
    marked = []
    for (_, doubted), run in groupby(words, lambda w: (w.line, any(f in pieces for f in w.fragments))):
        own = list(run)
        if doubted:
            own[0] = own[0]._replace(text=OPENING + own[0].text)
            own[-1] = own[-1]._replace(text=own[-1].text + CLOSING)
        marked += own
    return marked
