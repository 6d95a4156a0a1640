"""Pages cut into rectangles and scored, with their truth: large or tiny, clean or worn, whole or not."""

from typing import NamedTuple

import cv2
import numpy as np

from engine.grid.repair import Repaired
from engine.grid.scores import PileScores
from engine.grid.scoring import score_pile
from engine.grid.seams import Seams
from engine.intake.even import evened, exposure_of, tones_for
from engine.intake.finish import marked_blank
from engine.kinds import KINDS
from engine.model import Constraints, Fragment, Pile
from engine.simulate.cut import has_ink
from engine.simulate.wear import noisy
from engine.work import silent
from training.grid.pages import pages_of

CUTS = (11, 19), (11, 19), (11, 19), (11, 19), (9, 14), (13, 20), (8, 10), (6, 6)  # rows and columns
VARIANCES = 0, 0, 0, 0, 0, 0, 0, 0.001, 0.002, 0.01, 0.03, 0.1
TWO_SIDED = 0.25  # of the piles of two pages


class Scored(NamedTuple):
    scores: PileScores
    pile: Pile
    places: np.ndarray
    """(n, 3): each piece's true page, column and row. One that lies upside down has a page to itself."""
    looks: np.ndarray
    """(n,): a number that is shared by pieces which were printed exactly alike."""
    inked: np.ndarray
    """(n,): the truth is silent about the others."""

    def is_true(self, seams: np.ndarray) -> np.ndarray:
        side, a, b = seams.T
        return (self.places[b] - self.places[a] == np.eye(3, dtype=int)[side + 1]).all(1)

    def true_seams(self) -> np.ndarray:
        numbers = np.full(self.places.max(0) + 2, -1)
        numbers[tuple(self.places.T)] = np.arange(len(self.places))
        beyond = np.array([numbers[tuple((self.places + step).T)] for step in np.eye(3, dtype=int)[1:]])
        side, a = np.nonzero(beyond >= 0)
        return np.c_[side, a, beyond[side, a]]

    def looks_true(self, seams: np.ndarray) -> np.ndarray:
        """Whether each seam is true, or would be if identical pieces changed places."""
        count = self.looks.max() + 1
        own, true = (
            (side * count + self.looks[a]) * count + self.looks[b]
            for side, a, b in (seams.T, self.true_seams().T)
        )
        return np.isin(own, true)


class Solved(NamedTuple):
    seams: Seams
    truth: Scored
    """Numbered as the `seams` are, but for its `scores` and `pile`."""
    members: np.ndarray
    repaired: Repaired


def scored_piles(rng: np.random.Generator) -> list[Scored]:
    """Some pages in one pile; a part of one of them; and one of them in a few large pieces."""
    pages = pages_of(rng, rng.choice([1, 2, 3, 4], p=[0.68, 0.2, 0.08, 0.04]))
    height, width = np.min([page.shape for page in pages], axis=0)
    pages, two_sided = [page[:height, :width] for page in pages], len(pages) == 2 and rng.random() < TWO_SIDED
    part, small = (
        cv2.resize(page, None, None, scale, scale, cv2.INTER_AREA)
        for page, scale in ((pages[0], rng.uniform(0.7, 1)), (pages[-1], rng.uniform(0.4, 0.8)))
    )
    size = (rng.uniform(0.3, 0.8, 2) * part.shape).astype(int)
    top, left = rng.integers(part.shape - size) * (rng.random(2) < 0.6)
    part = part[top : top + size[0], left : left + size[1]]
    piles = (
        _scored(rng, pages, rng.choice(CUTS), worn=rng.random() < 0.08, two_sided=two_sided),
        _scored(rng, [part], (size / rng.uniform((90, 55), (190, 120))).clip(2), worn=rng.random() < 0.2),
        _scored(rng, [small], rng.integers(2, (6, 7)), worn=rng.random() < 0.55),
    )
    return [each for each in piles if each]


def _scored(
    rng: np.random.Generator, pages: list[np.ndarray], cut: np.ndarray, *, worn: bool, two_sided: bool = False
) -> Scored | None:
    """None if hardly any piece has ink."""
    rows, columns = cut.astype(int)
    height, width = pages[0].shape[0] // rows, pages[0].shape[1] // columns
    places = rng.permutation(np.indices((len(pages), columns, rows)).reshape(3, -1).T)
    clean = [pages[page][y * height :, x * width :][:height, :width] for page, x, y in places]
    backs = np.full(len(places), -1, np.int32)
    if two_sided:
        numbers = np.zeros((2, columns, rows), np.int32)
        numbers[tuple(places.T)] = np.arange(len(places))
        backs = numbers[::-1, ::-1][tuple(places.T)]
    pictures, variance = clean, rng.choice(VARIANCES)
    if worn:
        harm, turned = 0.3 * 30 ** rng.random(), rng.random(len(places)) < 0.5 * (rng.random() < 0.3)
        pictures = [
            _worn(rng, np.rot90(each, 2 * turn), harm) for each, turn in zip(clean, turned, strict=True)
        ]
        places[turned, 0] = len(pages) + np.arange(turned.sum())
    fragments = _taken_in([noisy(each, rng, variance=variance) if variance else each for each in pictures])
    pile, inked = Pile.of(fragments, backs), np.array([has_ink(each) for each in clean])
    if np.count_nonzero(inked & ~pile.blank) < 3:
        return None
    numbered: dict[bytes, int] = {}
    looks = np.array([numbered.setdefault(each.tobytes(), len(numbered)) for each in clean])
    return Scored(score_pile(fragments, pile, 0, silent), pile, places, looks, inked)


def _worn(rng: np.random.Generator, picture: np.ndarray, harm: float) -> np.ndarray:
    """As if it had been cut or torn, laid on card and straightened, which costs its edges `harm` pixels."""
    height, width = picture.shape
    corners = np.array([[0, 0], [width, 0], [0, height], [width, height]], np.float32)
    seen = corners + harm * (np.where(corners, -0.5, 0.5) + rng.normal(0, 0.4, (4, 2)))
    to_picture = cv2.getPerspectiveTransform(seen.astype(np.float32), corners)
    picture = cv2.warpPerspective(
        picture.astype(np.float32), to_picture, (width, height), borderMode=cv2.BORDER_REPLICATE
    ).astype(np.float32)
    for edge in picture, picture[::-1], picture.T, picture.T[::-1]:  # shadows, and what is left of the card
        edge[: 1 + int(rng.uniform(0, harm))] *= 1 - min(harm / 10, 0.6) * rng.random() ** 3
    return (picture * (1 - harm / 80 * rng.random())).astype(np.uint8)


def _taken_in(pictures: list[np.ndarray]) -> list[Fragment]:
    """What intake makes of rectangles that come one to a file, without the cost of the files."""
    mask, outline = np.ones(pictures[0].shape, bool), np.zeros((0, 2))
    rough = [
        Fragment("", "", "", 0, outline, np.ascontiguousarray(each), mask, np.eye(2, 3)) for each in pictures
    ]
    (tones,) = tones_for([exposure_of(rough, 1)])
    return marked_blank([evened(fragment, tones) for fragment in rough], KINDS["grid"])


def some_of(whole: Scored, rng: np.random.Generator, *, lossy: bool) -> np.ndarray:
    """The members of a pile: all, or less some pieces, or less some rows as a part of a large batch is."""
    page, _, row = whole.places.T
    lost = np.zeros(len(page), bool)
    if lossy and rng.random() < (0.6 if len(page) > 300 else 0.15):
        first, last = np.sort(rng.integers(-4, row.max() + 6, (2, page.max() + 1)), axis=0)
        lost = ((row < first[page]) | (row > last[page])) & (page > 0) | (
            row == rng.integers(2 * row.max() + 1)
        )
        lost |= (rng.random(len(page)) < 0.01) | (whole.pile.blank & (rng.random() < 0.7))
    elif lossy:
        lost = rng.random(len(page)) < rng.choice([0.02, 0.05, 0.1, 0.1, 0.15, 0.3])
    backs = whole.pile.backs
    return np.flatnonzero(~np.where(backs >= 0, lost[np.minimum(backs, np.arange(len(page)))], lost))


def prepared(whole: Scored, members: np.ndarray) -> tuple[Seams, Scored] | None:
    """For growing the `members`, and the truth in that numbering. None if too few of them have ink."""
    seams = Seams(whole.scores, whole.pile, Constraints(), members)
    own = (column[seams.fragments] for column in (whole.places, whole.looks, whole.inked))
    return (seams, Scored(whole.scores, whole.pile, *own)) if len(seams) > 1 else None
