"""The piles of rectangles that are measured."""

from collections.abc import Mapping
from functools import partial
from pathlib import Path

import numpy as np
import pypdfium2

from benchmarks.office_piles import MANUALS
from benchmarks.outside import CONTEST, Absent, find
from benchmarks.piles import CONTEST_CUT, Trial, contest, given, scan, shredded, thinned
from engine.simulate import Shredding
from training.office.pages import scanned

WITH_DUPLEX = *CONTEST, "contest-duplex"
WATCHED = {"en": (18, 37, 56, 75), "ru": (12, 27, 42, 57), "zh": (40, 95, 150, 205)}  # pages of the manuals
UNWATCHED = {"en": (23, 44, 63, 84), "ru": (17, 33, 48, 61), "zh": (62, 118, 173, 228)}
SKEW = 0.5  # degrees: the spread with which pages lie on the copier
LOST = 15  # pieces that are taken from a thinned pile


def contests(home: Path, variance: float = 0.0) -> list[Trial]:
    return [contest(home, name, Shredding(noise=variance)) for name in WITH_DUPLEX]


def incomplete_contests(home: Path) -> list[Trial]:
    return [contest(home, name, Shredding(missing=0.1), seed=seed) for seed, name in enumerate(CONTEST)]


def four_contests() -> Trial:
    return given(*(f"grid/{name}" for name in CONTEST))


def scanned_pages(home: Path) -> dict[str, list[Trial]]:
    """Only the last of these sets was never looked at while tuning."""

    def cut(*patterns: str) -> list[Trial]:
        return [scan(home, page) for pattern in patterns for page in find(pattern)]

    return {
        "Scanned form, handwriting, memo, news": [given(f"grid/{each.name}") for each in find("grid/scan-*")],
        "Three more scanned pages": cut("torn/[fh]*/page.png"),
        "Four others": cut("torn/[lnr]*/page.png", "sheets/shuffled-memo/page.png"),
        "Twelve copied pages of manuals": copies(home, WATCHED),
        "Twelve more, unwatched": copies(home, UNWATCHED),
    }


def copies(home: Path, pages: Mapping[str, tuple[int, ...]]) -> list[Trial]:
    """Pages of the manuals, through a simulated copier."""
    return [
        shredded(home, f"copy-{language}-{number}", partial(_copied, language, number), CONTEST_CUT)
        for language, numbers in pages.items()
        for number in numbers
    ]


def with_losses(home: Path, whole: list[Trial]) -> list[Trial]:
    """The piles, and then every second one again, less some pieces."""
    return whole + [thinned(home, trial, LOST) for trial in whole[::2]]


def _copied(language: str, number: int) -> list[np.ndarray]:
    if not MANUALS[language].exists():
        raise Absent(f"{MANUALS[language]} is absent")
    page = pypdfium2.PdfDocument(MANUALS[language])[number - 1].render(300 / 72, grayscale=True).to_numpy()
    rng = np.random.default_rng([number, *language.encode()])
    return [scanned(rng, 255 - page.reshape(page.shape[:2]), skew=rng.normal(0, SKEW))]
