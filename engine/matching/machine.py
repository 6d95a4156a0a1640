"""What one shredder makes likely: how neighbouring columns are staggered, and how ends follow each other.

It is fitted to the pile, and only weighs seams. No piece has to fit it.
"""

from typing import NamedTuple

import numpy as np

from engine.matching.views import Views

SLACK = 2.5  # steps: the stretch of slides that one judgement of a seam covers
STRAY = 0.04  # of the seams, whose stagger may be anything
FACE_DOWN = 0.05  # of the pages, which went through the other way up and so show the stagger mirrored
UNSURE = 6.0  # seams: with so few to go by, the stagger is as likely to be anything
STAGGER_BLUR = 1.5  # steps
TAILS = 3  # degrees of freedom of the t distributions of an end's gap and width
IRREGULAR = 0.3, 0.5  # shares of all staggers that are likely: from a machine in step, to a free one
SIDE_LOSS = 0.65  # of the paper that is lost between two ends
LOST = 0.03  # of the strips, until the pile shows better
PRESENT = 3.0  # the log odds that a shred's neighbour is in the pile at all
END_FIT = 2.5  # nats for an end that meets the next just where and as wide as it should
BORDER = 4.0  # nats against paper beyond an end that looks like the page's border
LEVEL, LEVEL_SIGMA = 2.5, 2.0  # nats for neighbours that reach that border together, within so many steps


class Machine(NamedTuple):
    staggers: np.ndarray
    """(length,): the chance of each stagger, or how far the next column's chops lie below this one's."""
    ends: np.ndarray
    """The usual gap between two ends; its spread; and the spread of the difference in their widths."""
    lost: np.ndarray
    """The log odds that a strip's neighbour is lost. A lost shred just leaves a hole, and needs none."""

    @classmethod
    def unknown(cls, views: Views) -> "Machine":
        count = max(round(views.pieces.length), 1)
        if views.pieces.chopped:
            return cls(np.full(count, 1 / count), np.array([2.0, 3.5, 2.0]), np.array(-np.inf))
        # Strips all start at the top of their page.
        level = np.exp(-((np.minimum(np.arange(count), count - np.arange(count)) / SLACK) ** 2) / 2)
        staggers = (1 - STRAY) * level / level.sum() + STRAY / count
        return cls(staggers, np.array([0.0, 1.0, 1.0]), np.log(LOST))

    @property
    def breadth(self) -> float:
        """About how many staggers are likely."""
        return float(1 / (self.staggers @ self.staggers))

    @property
    def regularity(self) -> float:
        """1 if the chops keep in step, so that ends meet wherever sides do; 0 if each meeting is news."""
        return float(np.interp(self.breadth / len(self.staggers), IRREGULAR, (1, 0)))

    @property
    def kerf(self) -> float:
        """Steps of paper that are missing between two sides. No loop shows that, so it goes by the ends."""
        return max(SIDE_LOSS * float(self.ends[0]), 0)

    def prior(self, rivals: float) -> float:
        """The log odds of a seam that has the usual stagger. A side has room for two neighbours."""
        return PRESENT - float(np.log(max(rivals, 1) * max(self.breadth / (2 * SLACK), 1)))

    def log_odds(self, views: Views, seams: np.ndarray) -> np.ndarray:
        a, b = seams["a"], seams["b"]
        stagger = np.log(self.staggers * self.breadth)[self._stagger(views, seams)]
        stagger *= views.chop_known[a] & views.chop_known[b]
        gap, wider = _at_ends(views, seams)
        misfit = np.log1p(((gap - self.ends[0]) / self.ends[1]) ** 2 / TAILS)
        misfit += np.log1p((wider / self.ends[2]) ** 2 / TAILS)
        end = END_FIT - (TAILS + 1) / 2 * misfit - BORDER * (views.flat[0, a] | views.flat[1, b])
        at_border = np.flatnonzero(views.bordering[a] | views.bordering[b])
        stagger[at_border] += _at_borders(views, seams[at_border])
        return np.where(seams["end"], end, stagger)

    def refitted(self, views: Views, seams: np.ndarray, weights: np.ndarray) -> "Machine":
        """To seams that stand as they were fed, each with the chance that it is true."""
        sides = weights * (~seams["end"] & views.chop_known[seams["a"]] & views.chop_known[seams["b"]])
        count, total = len(self.staggers), sides.sum()
        counts = np.bincount(self._stagger(views, seams), sides, count)
        mirrored = 0.5 if views.two_sided else FACE_DOWN
        counts = (1 - mirrored) * counts + mirrored * np.roll(counts[::-1], 1)
        apart = np.minimum(np.arange(count), count - np.arange(count))
        blur = np.exp(-((apart / (STAGGER_BLUR * (1 + 10 / (total + 1)) ** 2 + 0.01)) ** 2) / 2)
        counts = np.fft.irfft(np.fft.rfft(counts) * np.fft.rfft(blur / blur.sum()), count).clip(0)
        counts += (STRAY * total + UNSURE) / count
        ends = self.ends
        if len(chosen := seams[seams["end"] & (weights > 0.5)]) > UNSURE:
            gap, wider = _at_ends(views, chosen)
            usual = np.median(gap)
            ends = np.array(
                [usual, 1.3 * np.median(np.abs(gap - usual)) + 0.5, 1.3 * np.abs(wider).mean() + 0.2]
            )
        return Machine(counts / counts.sum(), ends, self.lost)

    def with_losses(self, lost: np.ndarray, weights: np.ndarray) -> "Machine":
        """Fitted to seams, each with the chances that paper is `lost` there, and that it is true."""
        share = (lost @ weights + LOST * UNSURE) / (weights.sum() + UNSURE)
        return self._replace(lost=np.log(share)) if np.isfinite(self.lost) else self

    def _stagger(self, views: Views, seams: np.ndarray) -> np.ndarray:
        lower = seams["drop"] + views.chops[seams["b"]] - views.chops[seams["a"]]
        return np.rint(lower / self.pitch(views) * len(self.staggers)).astype(int) % len(self.staggers)

    def pitch(self, views: Views) -> float:
        """From one chop to the next."""
        return views.pieces.length + float(self.ends[0])


def _at_ends(views: Views, seams: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The gap from a's lower end to b's upper one, and how much wider that is."""
    a, b = seams["a"], seams["b"]
    return seams["drop"] + views.tops[b] - views.bottoms[a], views.widths[1, b] - views.widths[0, a]


def _at_borders(views: Views, seams: np.ndarray) -> np.ndarray:
    """The log odds of side seams from where the page's top or foot would run."""
    a, b, total = seams["a"], seams["b"], np.zeros(len(seams))
    for flat, ends, outwards in (views.flat[0], views.bottoms, 1), (views.flat[1], views.tops, -1):
        further = outwards * (seams["drop"] + ends[b] - ends[a])
        level = np.exp(-((further / LEVEL_SIGMA) ** 2) / 8)
        total += LEVEL * level * (flat[a] & flat[b]) - BORDER * (1 - level) * np.where(
            further > 0, flat[a], flat[b]
        )
    return total
