"""The light table: moving what is held about a page, and dropping it. The whole move is one decision."""

import math

import numpy as np

from engine.case import Laying, Question, Status
from engine.kinds import KINDS
from engine.model import Join, Pose, Side
from engine.text import counted
from shredtui import keymap, snapping
from shredtui.places import Slide, point_of
from shredtui.preview.panel import Caption
from shredtui.preview.scene import Placed
from shredtui.screens.base import CaseScreen
from shredtui.views.edge import EdgeView
from shredtui.views.view import inside
from shredtui.widgets.picture import Panels
from shredtui.workspace import AppWorkspace

LEAP = 12  # dots
LINES_A_LEAP = 4
IN_VIEW = 0.3  # of the view, either side of its middle
FARTHEST_PUSH = 200  # steps, which is wider than any page
SNAPPING = "Arrows move it by whole shreds and lines; f makes them fine."
APART = 1.5  # pixels along the edge between two offsets that are not the same


class SlideScreen(CaseScreen):
    """Where it lies is kept as the pose of one held piece, b, from one of the page's, a.

    Dropping it accepts a contact that is in view. If there is none, it is placed by context, across a gap.
    """

    KEYMAP = keymap.SLIDE
    _at: Join

    def __init__(self, workspace: AppWorkspace) -> None:
        super().__init__(workspace)
        self._view = EdgeView(workspace)
        self._alone = self._snapping = False
        self._last_laid: tuple[object, Laying] | None = None

    def enter(self, place: Slide) -> None:
        held = self.workspace.held
        if not held or held.fragment == place.fragment:
            self.workspace.warn("Point at the edge of another piece, or put this one down (w).")
            self.back()
            return
        self._view.enter(place.fragment, place.side, np.array(place.point))
        self._alone = held.alone or held.fragment in self._view.placed.fragments
        self._snapping = place.snapping
        if place.start:
            self._at = place.start
            if self._snapping:
                leftwards = place.start.side is not Side.GAP and self._view.stretch.normals[:, 0].mean() < 0
                self._push_clear(-1 if leftwards else 1)
        elif ways := self._ways(place.fragment, held.fragment, place.side):
            seam = self.workspace.shapes.seam
            self._at = next((w for w in ways if seam(w).distance(np.array(place.point)) < LEAP), ways[0])
        else:
            self.workspace.warn("What you hold cannot lie against that edge.")
            self.back()
            return
        self._follow()

    def _ways(self, a: int, b: int, side: Side) -> list[Join]:
        """The best ways for b to lie on this side of a, in a's own frame."""
        ways: list[Question] = []
        with self.decisions.refusals():
            for named in [side] if side is Side.TEAR else list(Side)[:4]:
                ways += self.case.ways(a, b, named)
        return [way.join for way in ways if way.join.side == side]

    @property
    def place(self) -> Slide:
        edge = self._view.edge
        return Slide(edge.fragment, edge.side, point_of(edge.point), self._at, self._snapping)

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
    def _laying(self) -> Laying:
        view, camera = self._view, self._view.camera()
        key = self._at, self._alone, view.cluster, camera.centre.tobytes(), camera.span.tobytes()
        if not self._last_laid or self._last_laid[0] != key:
            centre, reach = Pose(turn=-view.turn).apply(camera.centre), camera.span / 2
            self._last_laid = key, self.case.advice.laid(self._at, centre, reach, alone=self._alone)
        return self._last_laid[1]

    @property
    def _join(self) -> Join:
        return self._laying.join

    @property
    def _held(self) -> Placed:
        a, b, _, pose = self._at
        held = Placed.of({b: Pose()}) if self._alone else Placed.cluster(self.case.layout, b)
        return held.carried(b, self._view.pose(a) @ pose)

    @property
    def _page(self) -> Placed:
        return self._view.placed.without(self._held.fragments)

    def catch_up(self) -> None:
        self._view.catch_up()
        if self._at.a not in self._view.placed.fragments:
            self.back()

    def show(self) -> None:
        name, join = self.workspace.words.name, self._join
        if join.side is Side.GAP:
            self.head(f"Laying {name(join.b)} beside {name(join.a)}", aside="no contact: by context")
        else:
            self.head(f"Sliding {name(join.b)} against {name(join.a)}", self.case.advice.rate(join))

    def advice(self, status: Status) -> str:
        return SNAPPING if self._snapping and not self.workspace.message else ""

    def panels(self, width: int, height: int) -> Panels:
        self._view.size, held = inside(width, height), self._held
        overlaps = self._laying.overlaps
        captions = [
            Caption(f"holding {counted(len(held), 'piece')}"),
            Caption(f"lies on {counted(overlaps, 'piece')}" if overlaps else "", bottom=True, right=True),
        ]
        return [[self._view.panel(self._join, held, 0, (width, height), captions, follow=False)]]

    @property
    def _pose(self) -> Pose:
        return self._view.pose(self._at.a) @ self._at.pose

    def _put(self, pose: Pose) -> None:
        """Lay b at a pose on the page."""
        self._at = self._at._replace(pose=self._view.pose(self._at.a).inverse() @ pose)

    def _follow(self) -> None:
        """Bring the seam into view, if it has left."""
        join, camera = self._join, self._view.camera()
        seam = self.workspace.shapes.seam(join).moved(self._view.pose(join.a))
        nearest = seam.points[seam.nearest(camera.centre)]
        if (np.abs(nearest - camera.centre) > IN_VIEW * camera.span).any():
            self._view.look_at(nearest)

    def _take(self, way: Join) -> None:
        self._at = way
        self._follow()

    def action_snapping(self) -> None:
        self._snapping = not self._snapping
        self.workspace.say(f"Arrows move by {'whole shreds and lines' if self._snapping else 'one dot'}.")

    def action_move(self, across: int, down: int) -> None:
        (self._step if self._snapping else self._nudge)(across, down)
        self._keep_in_view()
        if self._snapping and across:
            self._step(0, 0)
            self._follow()

    def _keep_in_view(self) -> None:
        """The picture goes after what is held, if all of that is leaving it."""
        camera, boxes = self._view.camera(), self._held.boxes(self.case.pile)
        away = camera.centre.clip(boxes[:, 0], boxes[:, 1]) - camera.centre
        nearest = away[np.abs(away).sum(1).argmin()]
        self._view.shift(nearest * (np.abs(nearest) > IN_VIEW * camera.span))

    def _nudge(self, across: int, down: int) -> None:
        dot = self._view.scale / self.workspace.look.reach
        self._put(Pose(across * dot, down * dot) @ self._pose)

    def _step(self, across: int, down: int) -> None:
        """To the next whole shred or line that way. With no way given, to the nearest line."""
        a, _, _, (x, y, turn) = self._at
        frame, kind = self._view.pose(a), KINDS[self.case.batches[self.case.batch_of[a]].kind]
        own = np.rint(Pose(turn=-frame.turn).apply(np.array([across, down])))  # the way, in a's frame
        if not kind.torn and (own[0] or not kind.slides):
            pitch = snapping.pitch(self.workspace, a)
            x, y = np.where(own, (np.rint(np.array([x, y]) / pitch) + own) * pitch, (x, y)).tolist()
            self._at = self._at._replace(pose=Pose(x, y, turn))
        elif across:
            self._put(Pose(across * snapping.FREE_STEP) @ self._pose)
        elif kind.torn or abs(math.cos(frame.turn)) > math.sqrt(0.5):
            held, centre = self._held, self._view.camera().centre
            shifts = snapping.line_shifts(self.workspace, self._page, held, centre)
            lean = 0.0 if kind.torn else -math.tan(frame.turn)  # so that it stays in its column
            shift = snapping.next_shift(shifts, down)
            self._put(Pose(lean * shift, shift) @ self._pose)

    def _push_clear(self, across: int) -> None:
        """Out to that side until it lies on nothing, and level with the nearest line."""
        if not self._laying.overlaps:
            return
        for _ in range(FARTHEST_PUSH):
            self._step(across, 0)
            if not self._laying.overlaps:
                self._look_between()
                self._step(0, 0)
                if not self._laying.overlaps:
                    break
        self._follow()

    def _look_between(self) -> None:
        """At the two pieces, one held and one not, that are nearest to each other."""
        ours, theirs = self._page.poses[:, :2], self._held.poses[:, :2]
        apart = np.abs(ours[:, None] - theirs).sum(2)
        one, other = np.unravel_index(apart.argmin(), apart.shape)
        self._view.look_at((ours[one] + theirs[other]) / 2)

    def action_other_side(self) -> None:
        """Over to the far side of the page."""
        page, own = self._page.bounds(self.case.pile), self._held.bounds(self.case.pile)
        across = -1 if own[:, 0].mean() > page[:, 0].mean() else 1
        self._put(Pose(float(page[:, 0].mean() - own[:, 0].mean())) @ self._pose)
        self._snapping = True
        self._push_clear(across)

    def action_leap(self, direction: int) -> None:
        if self._snapping:
            for _ in range(LINES_A_LEAP):
                self._step(0, direction)
        else:
            self._nudge(*((0, direction * LEAP) if self._view.stretch.upright else (direction * LEAP, 0)))
        self._keep_in_view()

    def action_turn(self, degrees: float) -> None:
        self._at = self._join
        self._put(self._pose @ Pose(turn=math.radians(degrees)))

    def _ways_here(self) -> list[Join]:
        """Of the pair that is in view."""
        join = self._join
        return self._ways(join.a, join.b, self.case.advice.facing(join))

    def _upside_down(self, way: Join) -> bool:
        return math.cos(way.pose.turn - self._join.pose.turn) < 0

    def action_snap(self, direction: int) -> None:
        """To the nearest good offset that way along the edge, keeping the same way up."""
        join, axis = self._join, int(self._view.stretch.upright)
        frame = self._view.pose(join.a)
        ways = [way for way in self._ways_here() if not self._upside_down(way)]
        ahead = {way: direction * ((frame @ way.pose)[axis] - (frame @ join.pose)[axis]) for way in ways}
        if farther := [way for way in ways if ahead[way] > APART]:
            self._take(min(farther, key=ahead.__getitem__))
        else:
            self.workspace.say("These two have no other good offset that way. Arrows and PgDn slide freely.")

    def action_next_way(self) -> None:
        if ways := self._ways_here():
            self._take(ways[(ways.index(self._at) + 1) % len(ways) if self._at in ways else 0])

    def action_upside_down(self) -> None:
        """When snapping, about its own middle, so that it stays where it is."""
        if self._snapping:
            middle, page = self._held.bounds(self.case.pile).mean(0), self._view.placed.poses[:, 0].mean()
            across = 1 if middle[0] > page else -1
            self._put(Pose(*middle) @ Pose(turn=math.pi) @ Pose(*-middle) @ self._pose)
            self._step(-across, 0)
            self._push_clear(across)
            return
        turned = self._join._replace(pose=self._join.pose @ Pose(turn=math.pi))
        self._take(next((way for way in self._ways_here() if self._upside_down(way)), turned))

    def action_other_face(self) -> None:
        a, b = self._join[:2]
        back = int(self.case.pile.backs[b])
        if back < 0:
            self.workspace.say("Only one face of this paper was scanned.")
        elif back != a and (ways := self._ways(a, back, self.case.advice.facing(self._join))):
            self._alone = self._alone or back in self._view.placed.fragments
            self._take(ways[0])

    def action_drop(self) -> None:
        def dropped() -> None:
            self.workspace.held = None
            self.back()

        self.decisions.accept(
            self._join, self.case.advice.rate(self._join).confidence, dropped, alone=self._alone
        )
