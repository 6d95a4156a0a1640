"""What the outline of a cluster says: writing keeps within side margins, and a page has a page's shape.

Each cluster earns log odds for having a margin down its outermost column. A merge is credited with what
the merged cluster earns beyond its parts: so margins that line up count for it, and writing that would
lie beside or beyond a margin counts against it.
"""

import numpy as np

from engine.cut.clusters import Clusters
from engine.cut.margin_model import MarginModel
from engine.cut.seams import Seams
from engine.model import Side

BEYOND = 6.0  # nats at most against writing outside a margin, since notes and page numbers do lie there
GUTTER = 2.0  # and this many more for each seam that would run down the margin itself
FLUSH = 1.0
PORTRAIT = 0.85  # width over height, up to which two blocks of text side by side may be one page's columns
COLUMNS = 2.0  # nats against a gutter then
TALLEST = 1.6  # height over width of the writing on a page
TOO_TALL = 12.0  # nats for each width's worth beyond that
HOLE = 0.3  # nats for each empty cell within a cluster's bounds

Moves = tuple[np.ndarray, np.ndarray, np.ndarray]
"""For each merge: the cluster that moves, the one that hosts it, and (n, 2) the shift between their cells."""


class Outlines:
    def __init__(self, clusters: Clusters, seams: Seams, model: MarginModel) -> None:
        self._clusters, self._model = clusters, model
        self._cell = seams.lattice.cell
        x, widths = clusters.cells[:, 0], clusters.extents[:, 0]
        self._fits = {}
        for side, column in (Side.LEFT, 0), (Side.RIGHT, widths[clusters.labels] - 1):
            outer = clusters.order[(x == column)[clusters.order]]
            starts = np.searchsorted(clusters.labels[outer], np.arange(len(clusters)))
            self._fits[side] = np.add.reduceat(model.fits(side, seams.depths[outer, side]), starts)
        self._earned = {side: model.earned(side, fits) for side, fits in self._fits.items()}
        self._usual_width = np.quantile(widths[clusters.labels], 0.75)

    def worth(self) -> float:
        clusters = self._clusters
        holes = clusters.extents.prod(1) * self._density - clusters.sizes
        earned = sum(self._earned.values()) - self._too_tall(clusters.extents)
        return float((earned - HOLE * holes).sum())

    @property
    def _density(self) -> float:
        return 1 / self._clusters.steps[:, 1].max()

    def change(self, moves: Moves, across: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The log odds for and against each merge, which closes `across` seams between columns."""
        mover, host, shift = moves
        extents = self._clusters.extents
        reach = shift + extents[mover] - extents[host]
        merged = extents[host] + np.maximum(-shift, 0) + np.maximum(reach, 0)
        width, height = (merged * self._cell).T
        side_by_side = merged[:, 0] == extents[mover, 0] + extents[host, 0]
        columns = side_by_side & (width < PORTRAIT * height) & (width > 0.5 * height) & (across > 3)
        most = np.where(columns, COLUMNS, BEYOND + GUTTER * across * side_by_side)
        change = np.zeros((3, len(mover)))
        for index, (side, beyond) in enumerate(((Side.LEFT, -shift[:, 0]), (Side.RIGHT, reach[:, 0]))):
            fits, earned, flush = self._fits[side], self._earned[side], beyond == 0
            change[index] = -np.minimum(earned[np.where(beyond > 0, host, mover)], most)
            one, other = mover[flush], host[flush]
            change[index, flush] = (
                self._model.earned(side, fits[one] + fits[other]) - earned[one] - earned[other]
            )
        change[2] = self._too_tall(extents[mover]) + self._too_tall(extents[host]) - self._too_tall(merged)
        return FLUSH * np.maximum(change[:2], 0).sum(0), -np.minimum(change, 0).sum(0)

    def _too_tall(self, extents: np.ndarray) -> np.ndarray:
        width = np.maximum(extents[:, 0], self._usual_width) * self._cell[0]
        page_wide = self._usual_width > 4
        return TOO_TALL * np.maximum(extents[:, 1] * self._cell[1] / width - TALLEST, 0) * page_wide
