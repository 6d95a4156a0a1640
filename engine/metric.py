"""Which traits tell pages apart: linear discriminant analysis of pairs of pieces from one page."""

from typing import NamedTuple

import numpy as np

AXES = 40  # kept, of those that best tell pages apart
RIDGE = 0.02  # of each trait's variance is added to its noise, so that a few pairs cannot make it exact
MOST_LESSONS = 30_000  # pairs from which the axes are learned
PAIRS_AT_ONCE = 4096


class Metric(NamedTuple):
    """Axes along which the well inked pieces of one page have unit variance."""

    centre: np.ndarray
    axes: np.ndarray
    """(traits, AXES)."""
    spread: np.ndarray
    """(AXES,): the variance between pages."""

    @classmethod
    def fitted(cls, first: np.ndarray, second: np.ndarray) -> "Metric":
        """From rows of `traits` and their `weight` that are, pair by pair, mostly of one page."""
        from scipy import linalg  # here, since every command loads this module

        weights = np.minimum(first["weight"], second["weight"])[:, None] + 1e-9
        weights /= weights.sum()
        one, other = first["traits"].astype(np.float32), second["traits"].astype(np.float32)
        centre = (weights * (one + other) / 2).sum(0)
        noise, both = (
            (rows.T @ (weights * rows)).astype(float) / 2 for rows in (one - other, one + other - 2 * centre)
        )
        count = len(centre)
        ridge = (RIDGE + count / (count + len(one) + 1) / 4) * np.diag(both) + 1e-9
        ratios, axes = linalg.eigh(both, noise + np.diag(ridge), subset_by_index=(count - AXES, count - 1))
        return cls(centre, axes.astype(np.float32), np.maximum(ratios - 1, 1e-3).astype(np.float32) / 2)

    def places(self, styles: np.ndarray) -> np.ndarray:
        """float32 (n, AXES). A blank piece lies at the centre."""
        return (styles["traits"] - self.centre) @ self.axes * (styles["weight"][:, None] > 0)

    def log_ratio(
        self, means: np.ndarray, noises: np.ndarray, one: np.ndarray, other: np.ndarray
    ) -> np.ndarray:
        """That pairs of groups are of one page, not two, given each group's mean place and its variance."""
        ratios = np.zeros(len(one))
        for some in (slice(start, start + PAIRS_AT_ONCE) for start in range(0, len(one), PAIRS_AT_ONCE)):
            first, second = (noises[end[some], None].astype(np.float32) for end in (one, other))
            known = self.spread / (self.spread + first)
            given, alone, seen = known * first + second, self.spread + second, means[other[some]]
            surprise = (seen - known * means[one[some]]) ** 2 / given - seen**2 / alone
            ratios[some] = -0.5 * (surprise + np.log(given / alone)).sum(1)
        return ratios


def mates(clusters: np.ndarray) -> np.ndarray:
    """(2, k): pairs of pieces that lie anywhere in one cluster, and so show how much one page varies."""
    order = np.lexsort((np.random.default_rng(0).random(len(clusters)), clusters))
    firsts = np.flatnonzero(np.diff(clusters[order]) == 0)
    firsts = firsts[:: 1 + len(firsts) // MOST_LESSONS]
    return np.stack([order[firsts], order[firsts + 1]])
