"""A whole cluster, with the seams that most deserve a look marked, and a cursor to point at any place."""

import numpy as np

from engine.model import UNPLACED, Side
from shredtui.cluster import Cluster, OpenEdge
from shredtui.places import Page, Point, point_of
from shredtui.preview.camera import Camera
from shredtui.preview.lines import stretches
from shredtui.preview.marks import ACCEPTED, CORNER, CURSOR, DOUBTFUL, GAP, Badge
from shredtui.preview.panel import Caption, Panel
from shredtui.preview.scene import Placed, Scene
from shredtui.preview.seam import Seam
from shredtui.views.cursor import CursorView
from shredtui.views.view import inside
from shredtui.workspace import Workspace

MOST_ACCEPTED = 12  # marks in view; any more say nothing, and hide the writing
NARROW = 8  # cells across a piece, below which the cursor takes short steps so as not to jump it


class PageView(CursorView):
    cluster: Cluster

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self.corner: np.ndarray | None = None
        """While a region is being selected: the corner opposite the cursor."""
        self._target: tuple[Cluster, bytes, int | OpenEdge] | None = None

    def enter(self, place: Page) -> None:
        self.cluster, self.corner = Cluster(self.workspace, place.fragment), None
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
        self.cluster = Cluster(self.workspace, anchor)
        move = self.cluster.placed.pose(anchor) @ old.placed.pose(anchor).inverse()
        self.corner = None if self.corner is None else move.apply(self.corner)
        self.shift((move.apply(self.cursor) - self.cursor).round(3))

    def read_on(self, step: int) -> str:
        """Go to the next stretch of writing, or back, and say which. After the last comes another page."""
        begun, self.reading = not self.shows_everything, self.reading or not self.zoom_steps
        middles, place = stretches(self.cluster.ink, self.camera().span), 0
        if begun and len(middles):
            place = int(np.linalg.norm(middles - self.cursor, axis=1).argmin()) + step
        if begun and not 0 <= place < len(middles):
            self.leaf(step)
            middles, place = stretches(self.cluster.ink, self.camera().span), min(step, 0)
        if not len(middles):
            return "Nothing is written here."
        self.point_at(middles[place])
        return f"Stretch {place % len(middles) + 1} of {len(middles)}"

    def leaf(self, step: int) -> None:
        """Go to the middle of another page."""
        layout = self.workspace.case.layout
        if layout.page_count:
            page = (self.cluster.page + step) % layout.page_count
            self.cluster, self.corner = Cluster(self.workspace, int(layout.members(page)[0])), None
            self.point_at(self.cluster.bounds.mean(0))

    def panel(self, width: int, height: int, *, selected: bool = False) -> Panel:
        self.size = inside(width, height)
        camera, cluster = self.camera(), self.cluster
        scene, seams, badges, legend = (self._plain if self.corner is None else self._selecting)(camera)
        captions = [Caption(cluster.title), Caption(legend, bottom=True, right=True)]
        badges.append((CURSOR, self.cursor[None]))
        return Panel(scene, camera, captions, seams, badges, *self.arrows(camera), selected=selected)

    def _plain(self, camera: Camera) -> tuple[Scene, list[Seam], list[tuple[Badge, np.ndarray]], str]:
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

    def _selecting(self, camera: Camera) -> tuple[Scene, list[Seam], list[tuple[Badge, np.ndarray]], str]:
        assert self.corner is not None
        (x, y), (other_x, other_y), chosen = self.corner, self.cursor, self.selection
        badges = [(CORNER, np.array([point])) for point in ((x, y), (x, other_y), (other_x, y))]
        return (
            Scene(chosen, self.cluster.placed.without(chosen.fragments)),
            [],
            badges,
            f"{len(chosen)} selected",
        )
