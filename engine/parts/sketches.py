"""A large batch's sketches, and the graph of likely neighbours that they give."""

from dataclasses import dataclass, replace

import numpy as np

from engine.kinds import divider_for
from engine.metric import Metric, mates
from engine.model.packing import unpack_arrays
from engine.model.tables import NO_JOINS, clusters_of
from engine.parts.division import Division, within
from engine.parts.grouping import Graph
from engine.parts.layouts import open_sides
from engine.parts.part import joins_within
from engine.parts.style import STYLE
from engine.parts.workshop import Workshop
from engine.work import repeatable

PAGE_AREA = 2_500_000  # working pixels: A4 at a little over 150 dpi
PAGE_SHAPE = 0.75  # width over height; a page is larger than that area if its pieces are so long
SURE = 0.9  # the chance from which a join teaches what one page's pieces share
NO_BRIDGES = np.zeros((2, 0), int)
FEWEST_LESSONS = 200  # such joins


@dataclass(frozen=True, eq=False)
class Sketches:
    """Here fragments are numbered by their place in `members`."""

    workshop: Workshop
    members: np.ndarray
    gauge: dict[str, np.ndarray]
    rows: np.ndarray
    styles: np.ndarray
    metric: Metric

    @classmethod
    def of(cls, workshop: Workshop, division: Division) -> "Sketches":
        members, gauge = division.members, unpack_arrays(workshop.shelf[division.gauge])
        rows, styles = np.zeros(0), np.zeros(len(members), STYLE)
        for part in division.sketches:
            arrays = unpack_arrays(workshop.shelf[part.key])
            places = np.searchsorted(members, part.members).clip(max=len(members) - 1)
            kept = members[places] == part.members
            rows = rows if len(rows) else np.zeros(len(members), arrays["rows"].dtype)
            rows[places[kept]], styles[places[kept]] = arrays["rows"][kept], arrays["styles"][kept]
        metric = Metric(**division.metric or within("metric/", gauge))
        return cls(workshop, members, within("kind/", gauge), rows, styles, metric)

    @property
    def largest_part(self) -> int:
        return self.workshop.largest_part(self.members)

    def inward(self, joins: np.ndarray) -> np.ndarray:
        """Those of the case's `JOINS` that are between members, in this numbering."""
        return joins_within(joins, self.members)

    def open_sides(self, joins: np.ndarray) -> np.ndarray:
        """bool, (members, 4): the sides that these joins leave room on."""
        return open_sides(self.workshop.pile.subset(self.members), joins)

    def units(self, joins: np.ndarray) -> np.ndarray:
        """Each member's cluster under these joins, which includes the other faces of its pieces."""
        backs = self.workshop.pile.subset(self.members).backs
        fronts = np.flatnonzero(backs >= 0)
        return clusters_of(len(backs), np.r_[joins["a"], fronts], np.r_[joins["b"], backs[fronts]])

    @repeatable()
    def shortlist(self, open_sides: np.ndarray, asking: np.ndarray) -> np.ndarray:
        """`JOINS`: see `engine.model.solver.Divider.shortlist`."""
        if not (open_sides.any(1) & asking).any():
            return NO_JOINS
        workshop, places = self.workshop, self.metric.places(self.styles)
        return divider_for(workshop.settings).shortlist(
            self.rows, self.gauge, places, open_sides, asking, workshop.progress
        )

    @repeatable()
    def taught(self, joins: np.ndarray) -> "Sketches":
        """With the metric fitted to the clusters that the surest of these joins make, if there are enough."""
        sure = joins[joins["confidence"] > SURE]
        pairs = mates(clusters_of(len(self.members), sure["a"], sure["b"]))
        pairs = pairs[:, self.styles["weight"][pairs].min(0) > 0]
        if pairs.shape[1] < FEWEST_LESSONS:
            return self
        return replace(self, metric=Metric.fitted(*self.styles[pairs]))

    @repeatable()
    def bridges(self, joins: np.ndarray, open_sides: np.ndarray) -> np.ndarray:
        """(2, k): see `engine.model.solver.Divider.bridges`."""
        return divider_for(self.workshop.settings).bridges(self.rows, self.gauge, joins, open_sides)

    @repeatable()
    def graph(self, joins: np.ndarray) -> Graph:
        sizes = self.workshop.pile.sizes[self.members]
        areas = sizes.prod(1) / max(PAGE_AREA, PAGE_SHAPE * np.median(sizes.max(1)) ** 2)
        return Graph(joins, areas, self.metric.places(self.styles), self.styles["weight"], self.metric)
