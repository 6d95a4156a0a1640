"""The pages of a pile: unrelated ones, or one form that was filled in several times."""

import numpy as np

from engine.simulate.pages.varied import varied_page
from training.office.pages import office_page

ALIKE = 0.4  # of the piles of several pages


def any_pages(rng: np.random.Generator, count: int) -> list[np.ndarray]:
    """uint8 at 150 dpi, all of one size; grey, or RGB."""
    if count == 1 or rng.random() > ALIKE:
        source = office_page if rng.random() < 0.6 else varied_page
        return [source(rng) for _ in range(count)]
    form = office_page(rng)
    return [_filled_in(form, office_page(rng), rng) for _ in range(count)]


def _filled_in(form: np.ndarray, writing: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """With from a few short fields to most of the page written afresh."""
    page, (height, width) = form.copy(), form.shape
    for _ in range(rng.integers(2, 9)):
        tall, wide = (round(side * rng.uniform(0.02, 0.5) ** 1.3) for side in (height, 2 * width))
        top, left = rng.integers(height - tall), rng.integers(width - wide)
        page[top : top + tall, left : left + wide] = writing[top : top + tall, left : left + wide]
    return page
