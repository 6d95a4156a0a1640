"""One page of one layout, and what lies where on it."""

import cv2
import numpy as np

from engine.case import DOUBTFUL_BELOW, Question
from engine.model import Layout
from engine.text import counted
from shredtui.desk import Desk
from shredtui.preview.camera import Camera
from shredtui.preview.scene import page_scene
from shredtui.preview.seam import Seam

WRITING_SAMPLE = 6  # fragments, from across the page, whose writing sets its reading size


class Sheet:
    """Points are in the page's frame, and joins go by their row in `joins`."""

    def __init__(self, desk: Desk, layout: Layout, page: int) -> None:
        self._desk, self.layout, self.page = desk, layout, page
        pile = desk.case.pile
        self.members = layout.members(page)
        self.scene = page_scene(layout, page)
        self._outlines = {f: pose.apply(pile.polygon(f)) for f, pose in self.scene.subject}
        self._boxes = np.zeros((len(pile), 2, 2))
        self._boxes[self.members] = [(points.min(0), points.max(0)) for points in self._outlines.values()]
        self.bounds = np.array([self._boxes[self.members, 0].min(0), self._boxes[self.members, 1].max(0)])
        self.joins = layout.joins[layout.pages[layout.joins["a"]] == page]
        inked = self.members[np.argsort(pile.blank[self.members], kind="stable")]
        self.sample: list[int] = inked[:WRITING_SAMPLE].tolist()
        self.title = f"Page {page + 1} of {layout.page_count}: {counted(len(self.members), 'piece')}"
        self._seams: dict[int, Seam] = {}
        self.take_stock()

    def take_stock(self) -> None:
        """Sort the joins again into accepted and doubtful. The least certain comes first."""
        accepted, confidence = self._desk.case.accepted_rows(self.joins), self.joins["confidence"]
        doubtful = np.flatnonzero(~accepted & (confidence < DOUBTFUL_BELOW))
        self.accepted = np.flatnonzero(accepted)
        self.doubtful = doubtful[np.argsort(confidence[doubtful], kind="stable")]

    def question(self, row: int) -> Question:
        return Question.at(self.joins, row, made=True)

    def seam(self, row: int) -> Seam:
        if row not in self._seams:
            join = self.question(row).join
            self._seams[row] = self._desk.seam(join).moved(self.layout.pose(join.a))
        return self._seams[row]

    def within(self, rows: np.ndarray, camera: Camera) -> list[int]:
        """Those of the rows whose seams may be in view."""
        boxes = self._boxes[self.joins["a"][rows]]
        return rows[
            ((boxes[:, 1] > camera.corner) & (boxes[:, 0] < camera.corner + camera.span)).all(1)
        ].tolist()

    def fragment_at(self, point: np.ndarray) -> int:
        """The fragment under a point, or else the nearest."""

        def depth(fragment: int) -> float:
            return cv2.pointPolygonTest(self._outlines[fragment].astype(np.float32), point.tolist(), True)

        boxes = self._boxes[self.members]
        outside = np.maximum(boxes[:, 0] - point, point - boxes[:, 1]).clip(0).sum(1)
        return max(self.members[outside == outside.min()].tolist(), key=depth)

    def row_near(self, point: np.ndarray) -> int | None:
        """The nearest seam of the fragment at a point."""
        fragment = self.fragment_at(point)
        rows = np.flatnonzero((self.joins["a"] == fragment) | (self.joins["b"] == fragment)).tolist()
        return min(rows, key=lambda row: self.seam(row).distance(point), default=None)
