"""A whole cluster, with the seams that most deserve a look marked, and a cursor to point at any place."""

import numpy as np

from engine.model import UNPLACED, Side
from shredtui.cluster import OpenEdge, ShownCluster
from shredtui.places import Page, Point, point_of
from shredtui.preview.camera import CELL, Camera
from shredtui.preview.lines import stretches
from shredtui.preview.marks import ACCEPTED, CORNER, CURSOR, DOUBTFUL, GAP, Badge
from shredtui.preview.panel import Caption, Panel
from shredtui.preview.scene import Placed, Scene
from shredtui.preview.seam import Contour
from shredtui.views.cursor import CursorView
from shredtui.views.view import folded, folds_for, inside, unfolded
from shredtui.workspace import AppWorkspace

MOST_ACCEPTED = 12  # marks in view; any more say nothing, and hide the writing
NARROWEST_FOLD = 15  # cells, which hold its title
NARROW = 8  # cells across a piece, below which the cursor takes short steps so as not to jump it


class PageView(CursorView):
    cluster: ShownCluster

    def __init__(self, workspace: AppWorkspace) -> None:
        super().__init__(workspace)
        self.corner: np.ndarray | None = None
        """While a region is being selected: the corner opposite the cursor."""
        self._pane = self.size
        self._target: tuple[ShownCluster, bytes, int | OpenEdge] | None = None

    def enter(self, place: Page) -> None:
        self.cluster, self.corner = ShownCluster(self.workspace, place.fragment), None
        self.reading, self.zoom_steps = place.reading, place.zoom_steps
        self.point_at(self.cluster.placed.pose(place.fragment).apply(np.array(place.point)))

    @property
    def place(self) -> Page:
        point = point_of(self.cluster.local(self.fragment, self.cursor))
        return Page(self.fragment, point, self.reading, self.zoom_steps)

    @property
    def paper(self) -> np.ndarray:
        return self.cluster.bounds

    @property
    def reading_scale(self) -> float:
        return self.workspace.reading_scale(*self.cluster.sample)

    @property
    def stride(self) -> np.ndarray:
        width = self.workspace.case.pile.sizes[self.cluster.sample].min(1).max()
        return np.array([1 if width / self.scale < NARROW else 2, 1])

    @property
    def fragment(self) -> int:
        return self.cluster.fragment_at(self.cursor)

    @property
    def target(self) -> int | OpenEdge:
        """The row of the seam at the cursor, or the open edge there."""
        if not self._target or self._target[:2] != (self.cluster, self.cursor.tobytes()):
            self._target = self.cluster, self.cursor.tobytes(), self.cluster.target_at(self.cursor)
        return self._target[2]

    @property
    def edge_at_cursor(self) -> tuple[int, Side, Point]:
        """The nearest edge of the fragment at the cursor, whether it is open or not."""
        edge = self.cluster.edge_at(self.fragment, self.cluster.local(self.fragment, self.cursor))
        return edge.fragment, edge.side, point_of(edge.point)

    @property
    def selection(self) -> Placed:
        """The fragments whose middles lie in the region."""
        corners, placed = np.array([self.cursor, self.corner]), self.cluster.placed
        return placed[
            ((placed.poses[:, :2] >= corners.min(0)) & (placed.poses[:, :2] <= corners.max(0))).all(1)
        ]

    def catch_up(self) -> None:
        """Stay with most of this cluster's fragments, with the cursor on the same spot among them."""
        old, layout = self.cluster, self.workspace.case.layout
        if old.layout is layout:
            return
        members, anchor = old.placed.fragments, self.fragment
        pages = layout.pages[members]
        if (pages != UNPLACED).any():
            staying = old.placed[pages == np.bincount(pages[pages != UNPLACED]).argmax()]
            anchor = int(
                staying.fragments[np.linalg.norm(staying.poses[:, :2] - self.cursor, axis=1).argmin()]
            )
        self.cluster = ShownCluster(self.workspace, anchor)
        move = self.cluster.placed.pose(anchor) @ old.placed.pose(anchor).inverse()
        self.corner = None if self.corner is None else move.apply(self.corner)
        self.shift((move.apply(self.cursor) - self.cursor).round(3))

    def read_on(self, step: int) -> str:
        """Go to the next stretch of writing, or back, and say which. After the last comes another page."""
        begun, self.reading = not self.shows_everything, self.reading or not self.zoom_steps
        middles, place = self._stretches(), 0
        if begun and len(middles):
            place = int(np.linalg.norm(middles - self.cursor, axis=1).argmin()) + step
        if begun and not 0 <= place < len(middles):
            self.leaf(step)
            middles, place = self._stretches(), min(step, 0)
        if not len(middles):
            return "Nothing is written here."
        self.point_at(middles[place])
        return f"Stretch {place % len(middles) + 1} of {len(middles)}"

    def to_line_end(self, direction: int) -> None:
        """Along the cursor's line to the next open edge that faces that way."""
        (x, y), placed, pile = self.cursor, self.cluster.placed, self.workspace.case.pile
        boxes = placed.boxes(pile)
        middles = boxes[(boxes[:, 0, 1] < y) & (boxes[:, 1, 1] > y), :, 0].mean(1).tolist()
        ends = [placed.run_through(middle, y, y, pile)[direction > 0] for middle in middles]
        if ahead := [end for end in ends if direction * (end - x) > 1]:
            self.cursor = np.array([min(ahead, key=lambda end: direction * end), y])

    def leaf(self, step: int) -> None:
        """Go to the middle of another page."""
        layout = self.workspace.case.layout
        if layout.page_count:
            page = (self.cluster.page + step) % layout.page_count
            self.cluster, self.corner = ShownCluster(self.workspace, int(layout.members(page)[0])), None
            self.point_at(self.cluster.bounds.mean(0))

    def panels(self, width: int, height: int, *, selected: bool = False) -> list[Panel]:
        """For reading, a narrow cluster is folded into columns. The view is then as if they were one."""
        self._pane = width, height
        folds, whole = self._fold(), self.camera()
        scene, seams, badges, legend = (self._plain if self.corner is None else self._selecting)(whole)
        badges.append((CURSOR, self.cursor[None]))
        cameras = folded(whole.centre, whole.scale, folds, width, height)
        at_cursor = min(cameras, key=lambda camera: abs(camera.centre[1] - self.cursor[1]))
        panels = []
        for number, camera in enumerate(cameras):
            captions = [Caption("continued" if number else self.cluster.title)]
            captions += [Caption(legend, bottom=True, right=True)] * (folds == 1)
            columns, rows = self.arrows(camera) if camera is at_cursor else ((), ())
            panels.append(Panel(scene, camera, captions, seams, badges, columns, rows, selected))
        return panels

    def _fold(self) -> int:
        """Into how many columns. The view's size is then that of the columns end to end."""
        folds, (width, height) = 1, self._pane
        if self.reading:
            columns, rows = np.ptp(self.paper, axis=0) / (CELL * self.scale)
            folds = folds_for(max(columns, NARROWEST_FOLD), rows, inside(width, height))
        across, down = inside(width // folds, height)
        self.size = across, int(down * unfolded(folds))
        return folds

    def _stretches(self) -> np.ndarray:
        self._fold()
        return stretches(self.cluster.ink, self.camera().span)

    def _plain(self, camera: Camera) -> tuple[Scene, list[Contour], list[tuple[Badge, np.ndarray]], str]:
        cluster, target = self.cluster, self.target
        if isinstance(target, OpenEdge):
            seam = target.stretch.moved(cluster.placed.pose(target.fragment))
        else:
            seam = cluster.seam(target)
        accepted, doubtful = cluster.standing()
        marked, accepted_in_view = cluster.worth_marking(doubtful), cluster.within(accepted, camera)
        badges = [(DOUBTFUL, cluster.seam(row).points) for row in cluster.within(marked, camera)]
        if len(accepted_in_view) <= MOST_ACCEPTED:
            badges += [(ACCEPTED, cluster.seam(row).points) for row in accepted_in_view]
        worst = f"worst {len(marked)} of " if 0 < len(marked) < len(doubtful) else ""
        legend = f"? {worst}{len(doubtful)} doubtful  = {len(accepted)} accepted"
        badges += [(GAP, cluster.seam(row).points) for row in cluster.gaps]
        by_context = int(self.workspace.case.audit.accepted_rows(cluster.joins[cluster.gaps]).sum())
        legend += f"  ~ {len(cluster.gaps) - by_context} missing paper" * (by_context < len(cluster.gaps))
        legend += f"  ~ {by_context} by context" * bool(by_context)
        return Scene(cluster.placed), [seam], badges, legend

    def _selecting(self, camera: Camera) -> tuple[Scene, list[Contour], list[tuple[Badge, np.ndarray]], str]:
        assert self.corner is not None
        (x, y), (other_x, other_y), chosen = self.corner, self.cursor, self.selection
        badges = [(CORNER, np.array([point])) for point in ((x, y), (x, other_y), (other_x, y))]
        scene = Scene(chosen, self.cluster.placed.without(chosen.fragments))
        return scene, [], badges, f"{len(chosen)} selected"
