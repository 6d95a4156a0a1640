"""Sliding what is held along an edge, and dropping it there. The whole move becomes one decision."""

import math

import numpy as np

from engine.case import Question
from engine.model import Join, Pose, Side
from engine.text import counted
from shredtui import keymap
from shredtui.places import Slide, point_of
from shredtui.preview.panel import Caption
from shredtui.preview.scene import Placed
from shredtui.screens.base import CaseScreen
from shredtui.views.edge import EdgeView
from shredtui.views.view import inside
from shredtui.widgets.picture import Panels
from shredtui.workspace import Workspace

LEAP = 12  # dots
ENOUGH_CONTACT = 10  # points of an outline; with fewer, another pair that touches more names the join
APART = 1.5  # pixels along the edge between two offsets that are not the same


class SlideScreen(CaseScreen, inherit_bindings=False):
    """The move is always a join between one piece of the page, a, and one that is held, b."""

    KEYMAP = keymap.SLIDE
    BINDINGS = keymap.bindings(KEYMAP)
    _join: Join

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._view = EdgeView(workspace)
        self._alone = False

    def enter(self, place: Slide) -> None:
        held = self.workspace.held
        if not held or held.fragment == place.fragment:
            self.workspace.warn("Point at the edge of another piece, or put this one down (w).")
            self.back()
            return
        self._view.enter(place.fragment, place.side, np.array(place.point))
        self._alone = held.alone or held.fragment in self._view.placed.fragments
        if place.start:
            self._join = place.start
        elif ways := self._ways(place.fragment, held.fragment, place.side):
            seam = self.workspace.shapes.seam
            self._join = next((w for w in ways if seam(w).distance(np.array(place.point)) < LEAP), ways[0])
        else:
            self.workspace.warn("What you hold cannot lie against that edge.")
            self.back()

    def _ways(self, a: int, b: int, side: Side) -> list[Join]:
        """The best ways for b to lie on this side of a, in a's own frame."""
        ways: list[Question] = []
        with self.decisions.refusals():
            for named in [side] if side is Side.TEAR else list(Side)[:4]:
                ways += self.case.ways(a, b, named)
        ways.sort(key=lambda way: -way.confidence)
        return [way.join for way in ways if way.join.side == side]

    @property
    def place(self) -> Slide:
        edge = self._view.edge
        return Slide(edge.fragment, edge.side, point_of(edge.point), self._join)

    @property
    def view(self) -> EdgeView:
        return self._view

    @property
    def subject(self) -> object:
        return self, self._join, self._view.cluster

    @property
    def join_in_view(self) -> Join:
        return self._join

    @property
    def _held(self) -> Placed:
        a, b, _, pose = self._join
        held = Placed.of({b: Pose()}) if self._alone else Placed.cluster(self.case.layout, b)
        return held.carried(b, self._view.pose(a) @ pose)

    def catch_up(self) -> None:
        self._view.catch_up()
        if self._join.a not in self._view.placed.fragments:
            self.back()

    def show(self) -> None:
        name = self.workspace.words.name
        self.head(
            f"Sliding {name(self._join.b)} against {name(self._join.a)}", self.case.advice.rate(self._join)
        )

    def panels(self, width: int, height: int) -> Panels:
        self._view.size, held = inside(width, height), self._held
        captions = [Caption(f"holding {counted(len(held), 'piece')}")]
        return [[self._view.panel(self._join, held, 0, (width, height), captions)]]

    def _put(self, pose: Pose) -> None:
        """Lay b at a pose on the page. If it slides off a, the pair that touches most takes over."""
        view, shapes, (a, b, side, _) = self._view, self.workspace.shapes, self._join
        self._join = Join(a, b, side, view.pose(a).inverse() @ pose)
        held = self._held
        page = view.placed.without(held.fragments)
        contacts = {(f, b): int(p.sum()) for f, p in shapes.touching(held[held.among([b])], page).items()}
        if contacts.get((a, b), 0) >= ENOUGH_CONTACT:
            return
        contacts |= {(a, f): int(p.sum()) for f, p in shapes.touching(page[page.among([a])], held).items()}
        if contacts:
            new_a, new_b = max(contacts, key=contacts.__getitem__)
            side = side.turned(view.pose(a).turn - view.pose(new_a).turn)
            self._join = Join(new_a, new_b, side, view.pose(new_a).inverse() @ held.pose(new_b))

    @property
    def _pose(self) -> Pose:
        return self._view.pose(self._join.a) @ self._join.pose

    def action_nudge(self, across: int, down: int) -> None:
        dot = self._view.scale / self.workspace.look.reach
        self._put(Pose(across * dot, down * dot) @ self._pose)

    def action_leap(self, direction: int) -> None:
        self.action_nudge(*((0, direction * LEAP) if self._view.stretch.upright else (direction * LEAP, 0)))

    def action_turn(self, degrees: float) -> None:
        self._put(self._pose @ Pose(turn=math.radians(degrees)))

    def _upside_down(self, way: Join) -> bool:
        return math.cos(way.pose.turn - self._join.pose.turn) < 0

    def action_snap(self, direction: int) -> None:
        """To the nearest good offset that way along the edge, keeping the same way up."""
        frame, axis = self._view.pose(self._join.a), int(self._view.stretch.upright)
        ways = [way for way in self._ways(*self._join[:3]) if not self._upside_down(way)]
        ahead = {way: direction * ((frame @ way.pose)[axis] - self._pose[axis]) for way in ways}
        if farther := [way for way in ways if ahead[way] > APART]:
            self._join = min(farther, key=ahead.__getitem__)
        else:
            self.workspace.say("These two have no other good offset that way. Arrows and PgDn slide freely.")

    def action_next_way(self) -> None:
        if ways := self._ways(*self._join[:3]):
            self._join = ways[(ways.index(self._join) + 1) % len(ways) if self._join in ways else 0]

    def action_upside_down(self) -> None:
        turned = self._join._replace(pose=self._join.pose @ Pose(turn=math.pi))
        self._join = next((way for way in self._ways(*self._join[:3]) if self._upside_down(way)), turned)

    def action_other_face(self) -> None:
        a, b, side, _ = self._join
        back = int(self.case.pile.backs[b])
        if back < 0:
            self.workspace.say("Only one face of this paper was scanned.")
        elif back != a and (ways := self._ways(a, back, side)):
            self._join, self._alone = ways[0], self._alone or back in self._view.placed.fragments

    def action_drop(self) -> None:
        def dropped() -> None:
            self.workspace.held = None
            self.back()

        self.decisions.accept(
            self._join, self.case.advice.rate(self._join).confidence, dropped, alone=self._alone
        )
