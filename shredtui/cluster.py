"""One cluster of one layout, and what lies where on it. An unplaced fragment is a cluster of one."""

from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import NamedTuple

import cv2
import numpy as np

from engine.case import DOUBTFUL_BELOW, Edge, Question
from engine.model import UNPLACED, Side
from engine.model.tables import open_gaps
from engine.text import counted
from shredtui.preview.camera import Camera
from shredtui.preview.lines import ink_of
from shredtui.preview.scene import Placed
from shredtui.preview.seam import STEP, Contour, ink_inside, inkiest
from shredtui.preview.shapes import LANDMARK_LENGTH
from shredtui.workspace import AppWorkspace

WRITING_SAMPLE = 8  # fragments, from across the page, whose writing sets its reading size
MOST_MARKED = 7  # doubtful seams; more would bury the page
WORTH_A_MARK = 0.05  # the chance of being false
PLAUSIBLE = 0.1  # the chance from which an offer is worth stopping for
MOST_BARREN = 16  # edges in a row, each of which takes a search
TORN_STRETCH = 70  # pixels of a torn edge, either side of a point, that are taken as one place
FACING_A_GAP = 0.5  # the cosine between an edge's normal and the way across the gap
FACING_AN_END = 0.6  # the upright part of a normal; a shred's pointed end slopes at about 45 degrees


class OpenEdge(NamedTuple):
    """A place where a fragment has no neighbour."""

    fragment: int
    side: Side
    point: np.ndarray
    """(2,), in the fragment's own frame."""
    stretch: Contour
    """The open part of that side round the point, in the same frame."""


class ShownCluster:
    """Points are in the page's frame, and joins go by their row in `joins`."""

    def __init__(self, workspace: AppWorkspace, fragment: int) -> None:
        self._workspace, self._pile = workspace, workspace.case.pile
        self.layout = layout = workspace.case.layout
        self.page = int(layout.pages[fragment])
        self.placed = Placed.cluster(layout, fragment)
        self._boxes = self.placed.boxes(self._pile)
        self.bounds = np.array([self._boxes[:, 0].min(0), self._boxes[:, 1].max(0)])
        self._all_joins = workspace.case.advice.joins_at(self.placed.fragments)
        self._seams: dict[int, Contour] = {}
        self._uncovered: dict[int, np.ndarray] = {}

    @property
    def title(self) -> str:
        words = self._workspace.words
        if self.page == UNPLACED:
            fragment = int(self.placed.fragments[0])
            return f"{words.name(fragment)}, {words.whereabouts(fragment)}"
        return f"{words.page(self.page)}: {counted(len(self.placed), 'piece')}"

    @cached_property
    def sample(self) -> list[int]:
        members = self.placed.fragments
        return list(members[np.argsort(self._pile.blank[members], kind="stable")][:WRITING_SAMPLE].tolist())

    @cached_property
    def joins(self) -> np.ndarray:
        """With the gaps that are still open."""
        joins = self._all_joins
        still_open = open_gaps(joins, self._workspace.case.audit.accepted_rows(joins))
        return joins[(joins["side"] != Side.GAP) | still_open]

    @cached_property
    def gaps(self) -> list[int]:
        return list(np.flatnonzero(self.joins["side"] == Side.GAP).tolist())

    def gap_at(self, edge: OpenEdge) -> int | None:
        """The row of the gap that lies beyond this edge, if one does."""
        for row in self.gaps:
            join = self.question(row).join
            if edge.fragment in join[:2]:
                seam = self._workspace.shapes.seam(join.seen_from(edge.fragment))
                outwards = edge.stretch.normals[edge.stretch.nearest(edge.point)]
                if outwards @ seam.normals.mean(0) > FACING_A_GAP:
                    return row
        return None

    @cached_property
    def ink(self) -> np.ndarray:
        return ink_of(self.placed, self._workspace.pictures)

    def standing(self) -> tuple[np.ndarray, np.ndarray]:
        """The accepted contacts, and the doubtful rows in the order in which they deserve a look."""
        joins, blank = self.joins, self._pile.blank
        accepted = self._workspace.case.audit.accepted_rows(joins)
        inked = ~blank[joins["a"]] & ~blank[joins["b"]]
        doubtful = np.flatnonzero(~accepted & inked & (joins["confidence"] < DOUBTFUL_BELOW))
        worth = (1 - joins["confidence"][doubtful]) * joins["stake"][doubtful].clip(1)
        accepted &= joins["side"] != Side.GAP
        return np.flatnonzero(accepted), doubtful[np.argsort(-worth, kind="stable")]

    def worth_marking(self, doubtful: np.ndarray) -> np.ndarray:
        return doubtful[self.joins["confidence"][doubtful] < 1 - WORTH_A_MARK][:MOST_MARKED]

    def question(self, row: int) -> Question:
        return Question.at(self.joins, row, made=True)

    def seam(self, row: int) -> Contour:
        if row not in self._seams:
            join = self.question(row).join
            self._seams[row] = self._workspace.shapes.seam(join).moved(self.layout.pose(join.a))
        return self._seams[row]

    def within(self, rows: np.ndarray, camera: Camera) -> list[int]:
        """Those of the rows whose seams may be in view."""
        boxes = self._boxes[np.searchsorted(self.placed.fragments, self.joins["a"][rows])]
        seen = ((boxes[:, 1] > camera.corner) & (boxes[:, 0] < camera.corner + camera.span)).all(1)
        return list(rows[seen].tolist())

    def local(self, fragment: int, point: np.ndarray) -> np.ndarray:
        """A point of the page, in a fragment's own frame."""
        return self.placed.pose(fragment).inverse().apply(point)

    def fragment_at(self, point: np.ndarray) -> int:
        """The fragment under a point, or else the nearest."""

        def depth(fragment: int) -> float:
            polygon = self._pile.polygon(fragment).astype(np.float32)
            return cv2.pointPolygonTest(polygon, self.local(fragment, point).tolist(), True)

        outside = np.maximum(self._boxes[:, 0] - point, point - self._boxes[:, 1]).clip(0).sum(1)
        return int(max(self.placed.fragments[np.argsort(outside, kind="stable")[:4]].tolist(), key=depth))

    def target_at(self, point: np.ndarray) -> int | OpenEdge:
        """What is nearest on the fragment at a point: the row of a seam, or an open edge."""
        fragment = self.fragment_at(point)
        outline = self._workspace.shapes.outline(fragment)
        nearest = outline.nearest(self.local(fragment, point))
        own = (self.joins["a"] == fragment) | (self.joins["b"] == fragment)
        rows = np.flatnonzero(own & (self.joins["side"] != Side.GAP)).tolist()
        if rows and not self._open_points(fragment)[nearest]:
            return int(min(rows, key=lambda row: self.seam(row).distance(point)))
        return self.edge_at(fragment, outline.points[nearest])

    def edge_at(self, fragment: int, point: np.ndarray | None, side: Side | None = None) -> OpenEdge:
        """The stretch of edge nearest a point of the fragment's frame, on the given side if there is one.

        It runs as far each way as the edge stays open, or stays covered.
        """
        outline, sides = self._workspace.shapes.outline(fragment), self._sides(fragment)
        is_open = self._open_points(fragment)
        choices = np.flatnonzero(sides == side) if side in sides.tolist() else np.arange(len(sides))
        if point is None:
            choices = choices[is_open[choices]] if is_open[choices].any() else choices
            point = outline.points[choices].mean(0)
        here = choices[outline.part(choices).nearest(point)]
        alike = np.roll((sides == sides[here]) & (is_open == is_open[here]), -here)
        most = int(TORN_STRETCH / STEP) if sides[here] == Side.TEAR else len(alike)
        ahead, behind = (min(int(np.append(run, False).argmin()), most) for run in (alike, alike[:0:-1]))
        stretch = outline.part(np.arange(here - behind, here + ahead) % len(alike))
        return OpenEdge(fragment, Side(sides[here]) if side is None else side, outline.points[here], stretch)

    def promising_edges(self) -> Iterator[OpenEdge]:
        """The open edges, best first, each at the point where most writing runs off it.

        An end of a slender piece shows too little to judge by, so its promise is cut by its shortness.
        """

        def worth(edge: Edge) -> float:
            width, height = self._pile.sizes[edge.fragment]
            return float(
                edge.promise * (min(width / height, 1) if edge.side in (Side.ABOVE, Side.BELOW) else 1)
            )

        edges = self._workspace.case.open_edges(int(self.placed.fragments[0]))
        for fragment, side, near, _ in sorted(edges, key=worth, reverse=True):
            edge = self.edge_at(fragment, np.array(near), side)
            ink = ink_inside(edge.stretch, self._workspace.pictures.ink(fragment))
            if ink.any():
                edge = edge._replace(point=edge.stretch.points[inkiest(ink, LANDMARK_LENGTH / 2)])
            yield edge

    def plausible(self, edges: Iterable[OpenEdge]) -> Iterator[OpenEdge]:
        """Those of the edges whose gallery has something that may well fit, until a long run has nothing."""
        barren = 0
        for edge in edges:
            offers = self._workspace.case.gallery(edge.fragment, edge.side, 3, near=edge.point.tolist())
            if any(offer.confidence >= PLAUSIBLE and not offer.made for offer in offers):
                barren = 0
                yield edge
            elif (barren := barren + 1) == MOST_BARREN:
                return

    def _sides(self, fragment: int) -> np.ndarray:
        """The `Side` of each point of the fragment's outline."""
        points, normals = self._workspace.shapes.outline(fragment)
        if self._workspace.is_torn(fragment):
            return np.full(len(points), Side.TEAR)
        width, height = self._pile.sizes[fragment]
        at_an_end = (np.abs(normals[:, 1]) > FACING_AN_END) & (np.abs(points[:, 1]) > height / 2 - 2 * width)
        ends = np.where(normals[:, 1] > 0, Side.BELOW, Side.ABOVE)
        return np.where(at_an_end, ends, np.where(normals[:, 0] > 0, Side.RIGHT, Side.LEFT))

    def _open_points(self, fragment: int) -> np.ndarray:
        """bool: the points of the fragment's outline that face no other."""
        if fragment not in self._uncovered:
            shapes = self._workspace.shapes
            covered = np.zeros(len(shapes.outline(fragment).points), bool)
            for points in shapes.touching(self.placed[self.placed.among([fragment])], self.placed).values():
                covered |= points
            self._uncovered[fragment] = ~covered
        return self._uncovered[fragment]
