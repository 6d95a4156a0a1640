"""One open edge of a cluster, with something drawn in place against it."""

import numpy as np

from engine.model import Join, Pose, Side
from shredtui.cluster import OpenEdge, ShownCluster
from shredtui.preview.camera import CELL, Camera
from shredtui.preview.panel import Caption, Panel
from shredtui.preview.scene import NOTHING, Placed, Scene
from shredtui.preview.seam import Contour, ink_inside, inkiest
from shredtui.views.pair import seam_panel
from shredtui.views.view import View, inside
from shredtui.wording import PLACES
from shredtui.workspace import AppWorkspace

STRIDE = 0.6  # of the view, for one step along the edge
IN_VIEW = 0.4  # of the view, either side of its middle: a seam farther off than this is brought into it


class EdgeView(View):
    """Poses are in the frame of the cluster's page, turned as the operator has asked."""

    cluster: ShownCluster
    edge: OpenEdge

    def __init__(self, workspace: AppWorkspace) -> None:
        super().__init__(workspace)
        self._focus: np.ndarray | None = None  # in the frame of the edge's fragment

    def enter(self, fragment: int, side: Side, point: np.ndarray | None) -> None:
        self.cluster = ShownCluster(self.workspace, fragment)
        self.edge, self._focus = self.cluster.edge_at(fragment, point, side), None

    def catch_up(self) -> None:
        """The picture stays the same way up, even if the cluster has joined a page that lies otherwise."""
        if self.cluster.layout is not self.workspace.case.layout:
            before = self.pose(self.edge.fragment).turn
            self.cluster = ShownCluster(self.workspace, self.edge.fragment)
            self.turn += before - self.pose(self.edge.fragment).turn

    def pose(self, fragment: int) -> Pose:
        return Pose(turn=self.turn) @ self.cluster.placed.pose(fragment)

    @property
    def placed(self) -> Placed:
        return self.cluster.placed.moved(Pose(turn=self.turn))

    @property
    def stretch(self) -> Contour:
        return self.edge.stretch.moved(self.pose(self.edge.fragment))

    @property
    def place_name(self) -> str:
        side = self.edge.side.turned(self.pose(self.edge.fragment).turn)
        return f"{PLACES[side]} {self.workspace.words.name(self.edge.fragment)}"

    @property
    def scale(self) -> float:
        return self.zoomed(self.workspace.reading_scale(*self.cluster.sample))

    @property
    def _length_in_view(self) -> float:
        return float((CELL * self.size)[int(self.stretch.upright)] * self.scale)

    def camera(self) -> Camera:
        """At first it holds the chosen point, and centres on the ink near that."""
        edge = self.edge
        if self._focus is None:
            near = np.linalg.norm(edge.stretch.points - edge.point, axis=1) < self._length_in_view * IN_VIEW
            ink = ink_inside(edge.stretch, self.workspace.pictures.ink(edge.fragment)) * near
            self._focus = edge.stretch.points[inkiest(ink + near * 1e-3, self._length_in_view * IN_VIEW)]
        return Camera(self.pose(edge.fragment).apply(self._focus), self.scale, self.size)

    def reset(self) -> None:
        super().reset()
        self._focus = None

    def shift(self, by: np.ndarray) -> None:
        self._focus = self.pose(self.edge.fragment).inverse().apply(self.camera().centre + by)

    def look_at(self, point: np.ndarray) -> None:
        self.shift(point - self.camera().centre)

    def slide(self, direction: int) -> None:
        """Move down or right along the edge, or back."""
        along = np.array([0, 1] if self.stretch.upright else [1, 0])
        self.shift(along * direction * STRIDE * self._length_in_view)

    def panel(
        self,
        join: Join | None,
        brought: Placed,
        lifts: int,
        size: tuple[int, int],
        captions: list[Caption],
        *,
        selected: bool = False,
        follow: bool = True,
    ) -> Panel:
        """The cluster, with what a join `brought` in place of the `lifts` pieces that are most in its way.

        To `follow` is to move the picture to a seam that is out of view.
        """
        camera = self.camera()._replace(size=inside(*size))
        seam = self.workspace.shapes.seam(join).moved(self.pose(join.a)) if join else self.stretch
        point = self.pose(self.edge.fragment).apply(self.edge.point)
        if follow and seam.distance(point) > IN_VIEW * self._length_in_view:
            camera = camera._replace(centre=camera.centre + seam.middle - point)
        staying, pile = self.placed.without(brought.fragments), self.workspace.case.pile
        if lifts:
            in_the_way = staying.shared_with(brought, pile) * (staying.fragments != self.edge.fragment)
            staying = staying[np.sort(np.argsort(-in_the_way)[lifts:])]
        if not self.workspace.look.surroundings:
            staying = staying[staying.among([join.a if join else self.edge.fragment])]
        scene = Scene(brought, staying) if len(brought) else Scene(staying, NOTHING)
        return seam_panel(scene, seam, camera, captions, selected=selected)
