"""A close look at one join, at a size where the words across its seam can be read."""

import math
from functools import partial

import numpy as np

from engine.case import Question
from engine.model import UNPLACED, Join, Pose, Side
from shredtui.preview.camera import CELL, Camera
from shredtui.preview.marks import trace
from shredtui.preview.panel import Caption, Panel
from shredtui.preview.scene import NOTHING, Placed, Scene
from shredtui.preview.seam import STEP, Contour, inkiest, next_stretch
from shredtui.views.view import FOLD_OVERLAP, View, folded, folds_for, inside, unfolded
from shredtui.wording import PLACES
from shredtui.workspace import AppWorkspace

SAME_STRETCH = 20  # pixels; a rival whose seam passes this near is shown at the same spot, for comparison
BLANK_STEP_BACK = 1.6  # with no ink at the seam, only the lines and margins round it can tell
SHIFTS = 0, 0.15, -0.15, 0.3, -0.3  # of a fold's height: tried in turn, so that no word lies on a crease
FOLD_REACH = 28  # cells at reading size, or a short word: a fold needs no more on either side of the seam
FILLED = 0.6  # of the pane, that folded paper can cover
IN_THE_WAY = 0.2  # of a neighbour's box, covered by the pair
MOST_ENLARGED = 2  # times reading size
GAUGE_WIDTH = 12
NO_INK = Caption("no ink at this seam", bottom=True, right=True)


class PairView(View):
    """Narrow paper would leave most of the pane empty, so its seam is folded into columns side by side."""

    def __init__(self, workspace: AppWorkspace) -> None:
        super().__init__(workspace)
        self.question: Question | None = None
        self.focus: np.ndarray | None = None
        """The middle of the view, in a's frame. None until it is first drawn, or after a reset."""
        self._scaled_for: Join | None = None  # rivals keep this join's scale, so that they can be compared
        self._frame, self._scene = Pose(), Scene()

    def show(self, question: Question | None) -> None:
        before, self.question = self.question, question
        if not question or (before and not self._same_stretch(before.join, question.join)):
            self.look_afresh()
        if question:
            join, turn = self.workspace.case.advice.upright(question.join)
            turn -= 0 if join.a == question.join.a else question.join.pose.turn
            self._frame = Pose(turn=turn + self.turn)
            self._scene = self._scene_of(question)

    def look_afresh(self) -> None:
        self.focus = self._scaled_for = None

    def reset(self) -> None:
        super().reset()
        self.look_afresh()

    def place_of(self, join: Join) -> str:
        """Where b lies from a, as pictured."""
        return PLACES[Side(join.side).turned(self._frame.turn)]

    def _same_stretch(self, before: Join, join: Join) -> bool:
        if before.a != join.a or self.focus is None:
            return False
        old, new = map(self.workspace.shapes.seam, (before, join))
        return new.distance(old.points[old.nearest(self.focus)]) < SAME_STRETCH

    def _scene_of(self, question: Question) -> Scene:
        """If the layout has not made this join, each fragment brings only the neighbours on its own side."""
        (a, b, _, pose), layout = question.join, self.workspace.case.layout
        pair = Placed.of({a: self._frame, b: self._frame @ pose})
        if self.workspace.blind or not self.workspace.look.surroundings:
            return Scene(pair)
        if question.made:
            return Scene(pair, Placed.cluster(layout, a).carried(a, self._frame).without([a, b]))
        seam, around = self._seam(question.join), NOTHING
        for fragment, other, side in ((a, b, -1), (b, a, 1)):
            cluster = Placed.cluster(layout, fragment).carried(fragment, pair.pose(fragment))
            shown = side * (cluster.poses[:, :2] - seam.middle) @ seam.normals.mean(0) >= 0
            if layout.pages[other] == UNPLACED:  # it has no neighbours of its own to put there
                shown |= cluster.shared_with(pair, self.workspace.case.pile) < IN_THE_WAY
            around += cluster[shown]
        return Scene(pair, around.without([a, b]))

    def _seam(self, join: Join) -> Contour:
        return self.workspace.shapes.seam(join).moved(self._frame)

    def _scale(self, join: Join) -> float:
        """Reading size, or closer if the pair would leave most of the pane empty."""
        reading, sizes = self._reading_scale(join), self.workspace.case.pile.sizes
        assert self._scaled_for
        pair, seam, pane = sizes[list(self._scaled_for[:2])], self._seam(self._scaled_for), CELL * self.size
        filling = pair.max() / pane.min()
        if seam.upright:  # once it is folded, its area counts
            paper = np.ptp(seam.points[:, 1]) * pair.min(1).sum()
            filling = min(filling, math.sqrt(paper / (FILLED * pane.prod())))
        return float(np.clip(self.zoomed(filling), reading / MOST_ENLARGED, reading))

    def _reading_scale(self, join: Join) -> float:
        self._scaled_for = join = self._scaled_for or join
        step_back = 1 if self.workspace.shapes.ink(join).any() else BLANK_STEP_BACK
        return self.zoomed(self.workspace.reading_scale(join.a, join.b) * step_back)

    def _folds(self, join: Join) -> tuple[int, float]:
        """How many columns the seam is folded into, and the x of the middle of the paper beside it."""
        seam, scale = self._seam(join), self._scale(join)
        top, bottom = np.sort(seam.points[[0, -1], 1])
        if not seam.upright:
            return 1, 0.0
        paper, pile = self._scene.subject + self._scene.surroundings, self.workspace.case.pile
        left, right = paper.run_through(seam.middle[0], top, bottom, pile)
        reach = FOLD_REACH * self._reading_scale(join)
        left, right = max(left, seam.middle[0] - reach), min(right, seam.middle[0] + reach)
        folds = folds_for((right - left) / scale, (bottom - top) / (CELL[1] * scale), self.size)
        return folds, (left + right) / 2

    def _length_in_view(self, join: Join, size: tuple[int, int], folds: int = 1) -> float:
        heading = np.abs(self._seam(join).normals).mean(0)[::-1]
        length = (CELL * self._scale(join) * size / np.maximum(heading, 1e-3)).min()
        return float(length * unfolded(folds))

    def camera(self) -> Camera | None:
        if not self.question:
            return None
        join, shapes = self.question.join, self.workspace.shapes
        if self.focus is None:
            length = self._length_in_view(join, self.size, self._folds(join)[0])
            self.focus = shapes.seam(join).points[inkiest(shapes.ink(join), length)]
        return Camera(self._frame.apply(self.focus), self._scale(join), self.size)

    def shift(self, by: np.ndarray) -> None:
        if self.focus is not None:
            self.focus = self.focus + self._frame.inverse().apply(by)

    def slide(self, direction: int) -> None:
        """Move down or right along the seam, or back."""
        if self.question and self.focus is not None:
            join, shapes = self.question.join, self.workspace.shapes
            seam, length = shapes.seam(join), self._length_in_view(join, self.size, self._folds(join)[0])
            direction *= self._seam(join).forwards
            self.focus = seam.points[
                next_stretch(shapes.ink(join), length, seam.nearest(self.focus), direction)
            ]

    def panels(self, width: int, height: int) -> list[list[Panel]]:
        self.size = inside(width, height)
        camera = self.camera()
        if not camera or not self.question:
            return []
        join = self.question.join
        seam, (folds, middle) = self._seam(join), self._folds(join)
        if folds == 1:
            cameras, captions = [camera], [[] if self.workspace.blind else self._names(join, seam, camera)]
        else:
            across = middle - seam.points[seam.nearest(camera.centre), 0]
            centres = (camera.centre + np.array([across, shift * camera.span[1]]) for shift in SHIFTS)
            ways = [folded(centre, camera.scale, folds, width, height) for centre in centres]
            cameras = max(ways, key=partial(_ink_shown_whole, seam, self.workspace.shapes.ink(join)))
            captions = [[Caption("continued" if number else "seam")] for number in range(folds)]
        captions[-1] += _gauge(seam, cameras) if self.workspace.shapes.ink(join).any() else [NO_INK]
        return [[seam_panel(self._scene, seam, *shown) for shown in zip(cameras, captions, strict=True)]]

    def rival_panel(self, rival: Question, width: int, height: int, caption: str, *, selected: bool) -> Panel:
        """A rival for the same place, on the part of the main picture that has most ink."""
        main = self.camera()
        assert main and self.question and self.focus is not None
        join, shapes, size = self.question.join, self.workspace.shapes, inside(width, height)
        seam, ink = self._seam(join), shapes.ink(join)
        reach = self._length_in_view(join, self.size, self._folds(join)[0]) / 2
        ink = ink * (np.linalg.norm(seam.points - main.centre, axis=1) < reach)
        centre = seam.points[inkiest(ink, self._length_in_view(join, size))] if ink.any() else main.centre
        own = self._seam(rival.join)
        if own.distance(centre) > SAME_STRETCH:
            centre = own.points[inkiest(shapes.ink(rival.join), self._length_in_view(join, size))]
        # A low picture must step back to hold the lines both above and below a seam.
        camera = Camera(centre, self._reading_scale(join) * (1 if seam.upright else 2**0.5), size)
        return seam_panel(self._scene_of(rival), own, camera, [Caption(caption)], selected=selected)

    def _names(self, join: Join, seam: Contour, camera: Camera) -> list[Caption]:
        """Each name goes in a corner on its own side of the seam."""
        across, down = seam.normals.mean(0)
        return [
            Caption(
                self.workspace.words.name(fragment, camera.size[0] // 2 - 4),
                bottom=bool(not seam.upright and sign * down > 0),
                right=bool(seam.upright and sign * across > 0),
            )
            for fragment, sign in ((join.a, -1), (join.b, 1))
        ]


def seam_panel(
    scene: Scene, seam: Contour, camera: Camera, captions: list[Caption], *, selected: bool = False
) -> Panel:
    """A picture with a seam drawn in, and arrows where that points at the frame."""
    cells, steep = trace(seam, camera)
    if not len(cells):
        return Panel(scene, camera, captions, selected=selected)
    along = int(steep.mean() > 0.5)
    ends = [int(cells[end, 1 - along]) for end in (cells[:, along].argmin(), cells[:, along].argmax())]
    return Panel(scene, camera, captions, [seam], (), ends * along, ends * (1 - along), selected=selected)


def _ink_shown_whole(seam: Contour, ink: np.ndarray, cameras: list[Camera]) -> float:
    """The ink along the seam that is clear of the top and the bottom of some fold."""
    away = np.min([np.abs(seam.points[:, 1] - camera.centre[1]) / camera.span[1] for camera in cameras], 0)
    return float(ink[away < 0.5 - FOLD_OVERLAP].sum().round(3))


def _gauge(seam: Contour, cameras: list[Camera]) -> list[Caption]:
    """Which part of the seam is in view, unless all of it is."""
    visible = np.any([camera.visible(camera.cells(seam.points)) for camera in cameras], 0)[:: seam.forwards]
    if visible.sum() * STEP > len(visible) * STEP - SAME_STRETCH:
        return []
    parts = map(np.any, np.array_split(visible, GAUGE_WIDTH))
    return [Caption(f"< {''.join('#' if part else '.' for part in parts)} >", bottom=True, right=True)]
