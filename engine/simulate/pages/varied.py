"""The documents of a waste-paper bag: no two are set alike, and some are nearly empty."""

import cv2
import numpy as np

from engine.simulate.pages.documents import form_page, illustrated_page, text_page
from engine.simulate.pages.handwriting import handwritten_page, on_ruled_paper

A4 = 1240, 1754  # pixels at 150 dpi
PRINTED = text_page, text_page, text_page, form_page, illustrated_page
TYPE_SIZES = 19, 30  # pixels to the em: 9 to 14 points
TINTS = (255, 250, 205), (225, 238, 255), (255, 228, 232), (240, 234, 218)
BY_HAND, SHORT, TINTED = 0.2, 0.25, 0.15  # shares of the documents


def varied_page(rng: np.random.Generator) -> np.ndarray:
    """A4 with margins: print, a form or handwriting. RGB if the paper is ruled or tinted, and else grey."""
    width, height = A4
    left, top = round(width * rng.uniform(0.04, 0.12)), round(height * rng.uniform(0.03, 0.09))
    filled = rng.uniform(0.45, 0.8) if rng.random() < SHORT else 1
    size = width - 2 * left, round(filled * (height - 2 * top))
    tint = TINTS[rng.integers(len(TINTS))] if rng.random() < TINTED else (255, 255, 255)
    page = np.full((height, width), 255, np.uint8)
    if rng.random() < BY_HAND:
        pitch = rng.uniform(40, 62)
        page[: size[1], left:-left] = handwritten_page(rng, size=size, pitch=pitch)
        if rng.random() < 0.6:
            return on_ruled_paper(page, pitch=pitch, tint=tint)
    else:
        body = PRINTED[rng.integers(len(PRINTED))](rng, size=size, type_size=rng.uniform(*TYPE_SIZES))
        page[top : top + size[1], left:-left] = body
    if min(tint) == 255:
        return page
    return np.rint(cv2.cvtColor(page, cv2.COLOR_GRAY2RGB) * (np.array(tint) / 255)).astype(np.uint8)
