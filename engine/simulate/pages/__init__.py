"""Pages of our own making, as uint8 arrays. Each depends on its `rng` alone, and needs no system font."""

import numpy as np

from engine.simulate.pages.documents import PAGE_SIZE, form_page, illustrated_page, picture_page, text_page

__all__ = ["PAGE_SIZE", "form_page", "illustrated_page", "mixed_page", "picture_page", "text_page"]

MIX = (text_page, text_page, form_page, text_page, illustrated_page)


def mixed_page(number: int, *, size: tuple[int, int] = PAGE_SIZE) -> np.ndarray:
    """Page `number` of an endless office pile, in grey: three of text to one form and one with a picture."""
    return MIX[number % len(MIX)](np.random.default_rng(number), size=size)
