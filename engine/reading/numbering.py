"""The evidence of the folios: how well what was read on some pages fits their being numbered in turn."""

import math
from collections.abc import Sequence

import numpy as np
from rapidfuzz import process
from rapidfuzz.distance import Levenshtein

from engine.reading.folios import AMONG_WORDS, ROMAN, Folio

# What becomes of a printed number: it is read rightly, gets a wrong digit, loses one, or is past knowing.
RIGHT, WRONG_DIGIT, LOST_DIGIT, GARBLED = 0.79, 0.15, 0.03, 0.03
LOST_AT_HOLE = 1.5  # beside missing paper, losing a digit is likelier than being read rightly
USUAL_LENGTH = 10  # pages: numbers are about equally common up to this, and then ever rarer
FRONT_MATTER = 0.1  # how common a Roman numeral is, against the same figure
BEYOND = 300  # a page's number may lie so far past the highest that was read
MISSING = 0.03  # the chance that the page after another is not in the bag
NUMBERS_START = len(ROMAN)  # the place of page 1 among the numbers, after the Roman ones


class Numbering:
    """A hidden Markov model, whose state is a page's true number."""

    def __init__(self, pages: Sequence[Sequence[Folio]]) -> None:
        highest = max((folio.number for folios in pages for folio in folios), default=0)
        figures = np.arange(1, max(highest, 0) + len(pages) + BEYOND)
        self._spelt = [*[""] * NUMBERS_START, *map(str, figures)]
        self._lengths = np.array(list(map(len, self._spelt)))
        common = 1 / (figures + USUAL_LENGTH)
        self._prior = np.r_[FRONT_MATTER * common[:NUMBERS_START], common] / common.sum()
        totals = {folio.out_of for folios in pages for folio in folios}
        self._ratios = np.array([self._ratios_of(folios, totals) for folios in pages])
        """(pages, numbers): how much likelier each number is for what was read than before it."""

    def _ratios_of(self, folios: Sequence[Folio], totals: set[int]) -> np.ndarray:
        """At most one mark is the folio, so each is weighed against the others, and against none."""
        ratios = np.ones(len(self._prior))
        for number, folio in {folio.number: folio for folio in reversed(folios)}.items():
            # A lone 57, where other pages say "of 57", is what is left of the same words.
            chance = AMONG_WORDS if number in totals and not folio.out_of else folio.chance
            place, read = NUMBERS_START + number - (number > 0), np.zeros(len(ratios))
            if number > 0:
                (slips,) = process.cdist([str(number)], self._spelt, scorer=Levenshtein.distance)
                longer = self._lengths - len(str(number))
                lost = LOST_AT_HOLE if folio.cut else LOST_DIGIT
                read = (slips == 1) * np.select([longer == 0, longer == 1], [WRONG_DIGIT / 9, lost])
                read /= np.maximum(self._lengths, 1)
            read[place] = RIGHT
            ratios += chance / (1 - chance) * (GARBLED + read / (read @ self._prior))
        return ratios / (ratios @ self._prior)

    def odds(self, run: Sequence[int], missing: float = MISSING) -> float:
        """The log odds that the pages are numbered in this order, and not each by chance."""
        chances, odds = self._prior * self._ratios[run[0]], 0.0
        for page in run[1:]:
            chances = self._turned(chances, missing) * self._ratios[page]
            chances /= (total := chances.sum())
            odds += math.log(total)
        return odds

    def pair_odds(self) -> np.ndarray:
        """(pages, pages): the `odds` of each run of two."""
        return np.log([self._turned(self._prior * own, MISSING) for own in self._ratios] @ self._ratios.T)

    @staticmethod
    def _turned(chances: np.ndarray, missing: float) -> np.ndarray:
        """The chances of the next page's number. Front matter may end on any page."""
        onward = np.convolve(chances, (0, 1, missing, missing**2))[: len(chances)]
        onward[NUMBERS_START] += chances[:NUMBERS_START].sum() / 2
        return onward
