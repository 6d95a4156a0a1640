"""What the outline of a cluster says: writing keeps within side margins, and a page has a page's shape.

Each cluster earns log odds for having a margin down its outermost column. A merge is credited with what
the merged cluster earns beyond its parts: so margins that line up count for it, and writing that would
lie beside or beyond a margin counts against it.
"""

import numpy as np

from engine.grid.clusters import EMPTY, Clusters
from engine.grid.seams import Seams
from engine.model import Side

BEYOND = 3.0  # nats at most against writing outside a margin, since notes and page numbers do lie there
GUTTER = 1.0  # and this many more for each seam that runs down the margin itself
COLUMNS = 2.0  # but only this many between the columns of one upright page
PORTRAIT = 0.5, 0.9  # its width over its height
ABREAST = 0.75  # the share of its height for which its columns run side by side
FLUSH = 0.5  # of the odds for margins that line up; they would on any two pages of one document
SQUARE, WIDE = 3.0, 8  # nats for two blocks that are equally wide and in line, from so many cells
TALLEST = 1.6  # height over width of the writing on a page
TOO_TALL = 12.0  # nats for each width's worth beyond that
NARROWEST_PAGE = 5  # cells; until most clusters are this wide, nothing is known of a page's shape
CLEAR_MARGIN = 5.0  # nats on both sides, from which a cluster shows how wide a page is
TOO_WIDE = 3.0  # nats for each factor of e in the cells beyond that width
HOLE = 0.3  # nats for each empty cell within a cluster's bounds

Moves = tuple[np.ndarray, np.ndarray, np.ndarray]
"""For each merge: the cluster that moves, the one that hosts it, and (n, 2) the shift between their cells."""


class PageShapes:
    def __init__(self, clusters: Clusters, seams: Seams) -> None:
        self._clusters, self._depths = clusters, seams.scores.depths
        self._model = model = seams.margin_model
        self._cell = seams.usual_size
        widths = clusters.extents[clusters.labels, 0]
        self._outer = {Side.LEFT: clusters.cells[:, 0] == 0, Side.RIGHT: clusters.cells[:, 0] == widths - 1}
        self._fits = {
            side: self._summed(side, np.flatnonzero(outer), clusters.labels)[1]
            for side, outer in self._outer.items()
        }
        self._earned = {side: model.earned(side, fits) for side, fits in self._fits.items()}
        self._usual_width = np.quantile(widths, 0.75)
        whole = np.minimum(*self._earned.values())[clusters.labels] > CLEAR_MARGIN
        self._page_width = np.median(widths[whole]) if whole.any() else np.inf

    def log_odds(self) -> float:
        """The log odds of all the outlines together."""
        clusters = self._clusters
        holes = clusters.sizes * clusters.gaps / (1 - clusters.gaps)
        against = self._too_tall(clusters.extents) + self._too_wide(clusters.extents) + HOLE * holes
        return float(
            (sum(self._earned.values()) - against).sum() + sum(map(self._inner_margins, self._outer))
        )

    def change(self, moves: Moves, across: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The log odds for and against each merge, which closes `across` seams between columns."""
        mover, host, shift = moves
        moving, hosting = self._clusters.extents[mover], self._clusters.extents[host]
        reach = shift + moving - hosting
        merged = hosting + np.maximum(-shift, 0) + np.maximum(reach, 0)
        most = self._most_lost(merged, across * (merged[:, 0] == moving[:, 0] + hosting[:, 0]))
        change = np.zeros((2, len(mover)))
        for own, side, beyond in (change[0], Side.LEFT, -shift[:, 0]), (change[1], Side.RIGHT, reach[:, 0]):
            fits, earned, flush = self._fits[side], self._earned[side], beyond == 0
            own[:] = -np.minimum(earned[np.where(beyond > 0, host, mover)], most)
            one, other = mover[flush], host[flush]
            own[flush] = self._model.earned(side, fits[one] + fits[other]) - earned[one] - earned[other]
        misshapen = sum(
            np.maximum(fault(merged) - np.maximum(fault(moving), fault(hosting)), 0)
            for fault in (self._too_tall, self._too_wide)
        )
        square = (moving[:, 0] == merged[:, 0]) & (hosting[:, 0] == merged[:, 0])
        in_favour = FLUSH * np.maximum(change, 0).sum(0) + SQUARE * (square & (merged[:, 0] >= WIDE))
        return in_favour, misshapen * (most > COLUMNS) - np.minimum(change, 0).sum(0)

    def _summed(self, side: Side, pieces: np.ndarray, groups: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """One of the `pieces` from each of their groups, and each group's fits to the margin model."""
        pieces = pieces[np.argsort(groups[pieces], kind="stable")]
        starts = np.flatnonzero(np.diff(groups[pieces], prepend=-1))
        return pieces[starts], np.add.reduceat(self._model.fits(side, self._depths[pieces, side]), starts)

    def _inner_margins(self, side: Side) -> float:
        clusters = self._clusters
        columns = np.unique(
            clusters.labels * len(clusters.labels) + clusters.cells[:, 0], return_inverse=True
        )[1]
        pieces, fits = self._summed(side, np.flatnonzero(~self._outer[side]), columns)
        facing = clusters.directions[:, 0] == (1 if side is Side.RIGHT else -1)
        closed = np.bincount(columns, (clusters.neighbours[:, facing] != EMPTY).sum(1))[columns[pieces]]
        lost = self._most_lost(clusters.extents[clusters.labels[pieces]], closed)
        return float(np.maximum(self._model.earned(side, fits) - lost, 0).sum())

    def _most_lost(self, extents: np.ndarray, closed: np.ndarray) -> np.ndarray:
        """The most that it costs for a margin to lie inside a cluster, with `closed` seams along it."""
        width, height = (extents * self._cell).T
        upright = (width > PORTRAIT[0] * height) & (width < PORTRAIT[1] * height)
        columns = upright & (closed > ABREAST * extents[:, 1]) & (extents[:, 1] >= NARROWEST_PAGE)
        return np.where(columns, COLUMNS, BEYOND + GUTTER * closed)

    def _too_wide(self, extents: np.ndarray) -> np.ndarray:
        return TOO_WIDE * np.log1p(np.maximum(extents[:, 0] - self._page_width, 0))

    def _too_tall(self, extents: np.ndarray) -> np.ndarray:
        width = np.maximum(extents[:, 0], self._usual_width) * self._cell[0]
        known = self._usual_width >= NARROWEST_PAGE
        return TOO_TALL * np.maximum(extents[:, 1] * self._cell[1] / width - TALLEST, 0) * known
