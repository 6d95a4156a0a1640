"""The shreds of a batch as pieces that can lie four ways (see `engine.model.seams`)."""

from functools import cached_property

import numpy as np

from engine.assembly.columns.clusters import Pieces
from engine.edges.shreds import Shreds
from engine.model import Pile, Side
from engine.model.seams import FLIPPED, TURNED

WHOLE = 0.08  # of the usual length: a shred so near it was chopped at both ends
SECTION = 104  # steps of a strip: the length over which the encoder learned its odds
FEWEST_SECTIONS = 3
WIDEST_PAGE = 0.78  # of its strips' length: A4 and letter paper, fed in upright
FEWEST_STRIPS = 12  # that a machine makes of a page; fewer were cut by hand, from paper of any shape
READING = 0.5  # of the evidence for the writing's way up, whose patches err together
SUREST_WAY = 9.0  # log odds; a torn end can look like a point


class Views:
    """Arrays that run over the views are (4 n,). A piece with one face has a flipped view with no codes."""

    def __init__(self, shreds: Shreds, pile: Pile) -> None:
        self.shreds, self.pile = shreds, pile
        everyone = np.arange(len(pile))
        fronts = np.flatnonzero((pile.backs < 0) | (everyone < pile.backs))
        faces = np.column_stack([fronts, fronts, pile.backs[fronts], pile.backs[fronts]]).ravel()
        self.exists, self.turned = faces >= 0, np.arange(len(faces)) & TURNED
        self.fragments = np.where(self.exists, faces, fronts.repeat(4))
        """The fragment that each view shows."""
        self.of_fragment = np.zeros(len(pile), int)
        """The view that shows each fragment as its picture does."""
        self.of_fragment[faces[::2][self.exists[::2]]] = np.arange(0, len(faces), 2)[self.exists[::2]]
        self.two_sided = bool(self.exists[FLIPPED::4].any())
        self.encoded = self.exists & (shreds.lengths[self.fragments, 4 * self.turned] > 0)
        self.blank = pile.blank[self.fragments]
        self.inked = np.any(~self.blank.reshape(-1, 4), axis=1)
        """By piece."""

        spans = shreds.reaches[fronts][:, [Side.ABOVE, Side.BELOW]] * [-1, 1]
        lengths = np.sort(spans[:, 1] - spans[:, 0])
        length = float(np.median(lengths[len(lengths) // 4 :]))
        as_fed = shreds.as_fed[self.fragments].reshape(-1, 4).mean(1).clip(-SUREST_WAY, SUREST_WAY)
        # The two faces of a page need not be printed the same way up.
        upright = (shreds.upright[fronts, 0] - shreds.upright[fronts, 2]) * READING * (not self.two_sided)
        chopped = bool(shreds.lengths[:, Side.BELOW :: 2].any())
        self.exact = not chopped and not np.ptp(spans, axis=0).any()
        """Whether these are strips that a program cut, which lie exactly level."""
        self.sections = 1 if chopped else max(round(length / SECTION), FEWEST_SECTIONS)
        """How many stretches of a seam are judged separately, each at a slide of its own."""
        self.width = float(np.median(shreds.reaches[:, Side.LEFT] + shreds.reaches[:, Side.RIGHT]))
        to_a_page = np.inf if chopped else max(WIDEST_PAGE * length / self.width, FEWEST_STRIPS)
        spans, as_fed, upright = (each.astype(float) for each in (spans, as_fed, upright))
        self.pieces = Pieces(spans, as_fed, upright, length, chopped, to_a_page)
        self.tops, self.bottoms = self.pieces.spans_of(np.arange(len(faces)))

    def __len__(self) -> int:
        return len(self.fragments)

    def edges(self, views: np.ndarray, sides: np.ndarray | int) -> np.ndarray:
        """Their numbers in `Shreds`."""
        return 8 * self.fragments[views] + 4 * self.turned[views] + sides

    def reaches(self, views: np.ndarray, side: int) -> np.ndarray:
        return self.shreds.reaches[self.fragments[views], (side + 2 * self.turned[views]) % 4]

    def bare(self, views: np.ndarray, side: int) -> np.ndarray:
        return self.shreds.bare[self.fragments[views], (side + 2 * self.turned[views]) % 4]

    def at_ends(self, values: np.ndarray) -> np.ndarray:
        """(2, 4 n): for the lower end of each view and for the upper one, from `values` (fragments, 2)."""
        return np.array([values[self.fragments, self.turned], values[self.fragments, 1 - self.turned]])

    @cached_property
    def flat(self) -> np.ndarray:
        return self.at_ends(self.shreds.flat)

    @cached_property
    def bordering(self) -> np.ndarray:
        """Whether either end is flat."""
        return self.flat[0] | self.flat[1]

    @cached_property
    def widths(self) -> np.ndarray:
        return self.at_ends(self.shreds.widths)

    @cached_property
    def middles(self) -> np.ndarray:
        return self.at_ends(self.shreds.middles) * (1 - 2 * self.turned)

    @cached_property
    def whole(self) -> np.ndarray:
        return np.abs((self.bottoms - self.tops) / self.pieces.length - 1) < WHOLE

    @cached_property
    def chops(self) -> np.ndarray:
        """The y at which each view's top was chopped, or would have been had the page gone on."""
        from_foot = self.bottoms - self.pieces.length
        short = np.where(self.flat[1] & ~self.flat[0], from_foot, self.tops)
        return np.where(self.whole & ~self.flat.any(0), (self.tops + from_foot) / 2, short)

    @cached_property
    def chop_known(self) -> np.ndarray:
        return self.whole | (self.flat[0] != self.flat[1])
