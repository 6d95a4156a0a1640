"""One scanned sheet, with the outline of every piece that was found on it."""

from dataclasses import replace
from typing import NamedTuple

import cv2
import numpy as np

from engine.case import Case
from shredtui.preview.marks import BACKDROP, CORNER, CURSOR, DOUBTFUL, LIFTED, PAPER
from shredtui.preview.panel import Caption, Panel
from shredtui.preview.pictures import layer_of
from shredtui.preview.scene import ScanScene
from shredtui.views.cursor import CursorView
from shredtui.views.view import inside
from shredtui.workspace import AppWorkspace

LONGEST_SIDE = 2400  # pixels of a scan that are kept; enough to see where two pieces touch
CELLS_ACROSS = 8  # a usual piece, when seen closely
LEAST_ZOOM = 4  # times closer than the whole sheet
FINEST = 0.5  # pixels of the scan to a cell
SPOTS = {"paper": PAPER, "backdrop": BACKDROP}


class SheetMark(NamedTuple):
    """What the operator says of the sheet, until it is cut again."""

    says: str
    """`paper` or `backdrop` of a spot; `ignore` of a region."""
    points: tuple[np.ndarray, ...]
    """The spot, or opposite corners of the region. While that is being marked, only the first."""


class ShownSheet:
    """Points are the scan's own pixels."""

    def __init__(self, case: Case, sha256: str, frame: int) -> None:
        from engine.intake.decode import decode

        self.key, source = (sha256, frame), case.source(sha256)
        self.title = source.path + (f", page {frame + 1}" if frame else "")
        pixels = next(decode(source, {frame})).on_white()
        height, width = pixels.shape[:2]
        layer = layer_of(pixels, np.ones((height, width), bool), max(max(width, height) / LONGEST_SIDE, 1))
        self.scene = ScanScene(self.key, layer, (width, height))
        self.find_pieces(case)

    def find_pieces(self, case: Case) -> None:
        from engine.intake.outlines import NOTHING_FOUND

        sha256, frame = self.key
        pieces = {f: case.fragment(f) for f in case.fragments_on(sha256)}
        self.outlines = {f: p.outline.astype(np.float32) for f, p in pieces.items() if p.frame == frame}
        self.warned = {f: pieces[f].warning for f in self.outlines if pieces[f].warning}
        self.found = sum(pieces[fragment].warning != NOTHING_FOUND for fragment in self.outlines)

    def fragment_at(self, point: np.ndarray) -> int:
        """The piece under a point, or else the nearest."""
        return max(self.outlines, key=lambda f: cv2.pointPolygonTest(self.outlines[f], point.tolist(), True))


class SheetView(CursorView):
    sheet: ShownSheet

    def __init__(self, workspace: AppWorkspace) -> None:
        super().__init__(workspace)
        self.marked: np.ndarray | None = None
        """Where a cut starts, or the first of two pieces to merge."""
        self.marks: list[SheetMark] = []

    @property
    def paper(self) -> np.ndarray:
        return np.array([(0, 0), self.sheet.scene.size], float)

    @property
    def reading_scale(self) -> float:
        breadths = [min(cv2.minAreaRect(outline)[1]) for outline in self.sheet.outlines.values()]
        coarsest = max(self.sheet.scene.size) / LEAST_ZOOM / self.size[0]
        return max(min(float(np.median(breadths)) / CELLS_ACROSS, coarsest), FINEST)

    @property
    def fragment(self) -> int:
        return self.sheet.fragment_at(self.cursor)

    def panel(self, width: int, height: int) -> Panel:
        """The outlines are drawn into the scan itself: as characters, they would hide a crowded sheet."""
        self.size = inside(width, height)
        camera, sheet, here = self.camera(), self.sheet, self.fragment
        others = tuple(outline for fragment, outline in sheet.outlines.items() if fragment != here)
        scene = sheet.scene
        if self.workspace.look.marks:
            scene = replace(scene, key=(scene.key, here), outlines=others, chosen=(sheet.outlines[here],))
        regions = [(*points, self.cursor)[:2] for says, points in self.marks if says == "ignore"]
        if boxes := [np.array([a, (a[0], b[1]), b, (b[0], a[1])]) for a, b in regions]:
            scene = replace(scene, key=(scene.key, np.array(boxes).tobytes()), chosen=tuple(boxes))
        aside = self.workspace.case.aside.keys()
        badges = [
            *((DOUBTFUL, sheet.outlines[f].mean(0, keepdims=True)) for f in sheet.warned),
            *((LIFTED, sheet.outlines[f].mean(0, keepdims=True)) for f in aside & sheet.outlines.keys()),
            *([] if self.marked is None else [(CORNER, self.marked[None])]),
            *((LIFTED, corner[None]) for box in boxes for corner in box),
            (CURSOR, self.cursor[None]),
            *((SPOTS[says], points[0][None]) for says, points in self.marks if says in SPOTS),
        ]
        legend = Caption(f"{sheet.found} found  ? to check  x discarded", bottom=True, right=True)
        return Panel(scene, camera, [Caption(sheet.title), legend], (), badges, *self.arrows(camera))
