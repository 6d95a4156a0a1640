"""A close look at one join, at a size where the words across its seam can be read."""

import numpy as np
from textual.strip import Strip

from engine.case import Question
from engine.model import Join, Pose, Side
from shredtui.preview.camera import CELL, Camera
from shredtui.preview.marks import stamp_seam, trace
from shredtui.preview.scene import pair_scene, surrounded, upright
from shredtui.preview.seam import Seam, inkiest, next_stretch
from shredtui.widgets.picture import Caption, Picture, framed
from shredtui.wording import shortened

SAME_STRETCH = 20  # pixels; a rival whose seam passes this near is shown at the same spot, for comparison
BLANK_STEP_BACK = 1.6  # with no ink at the seam, only the lines and margins round it can tell
GAUGE_WIDTH = 12
NO_INK = Caption("no ink at this seam", bottom=True, right=True)


class SeamView(Picture):
    _question: Question | None = None
    _scaled_for: Join | None = None
    """The join whose writing sets the scale. Its rivals keep that scale, so that they can be compared."""
    _captions: list[Caption] | None = None
    focus_point: np.ndarray | None = None
    """The middle of the view, in a's frame. None until the view's size is known, or after a reset."""

    def show(self, question: Question | None) -> None:
        before, self._question = self._question, question
        if not question or (before and not self._same_stretch(before.join, question.join)):
            self.look_afresh()
        self.redraw()

    def look_afresh(self) -> None:
        self.focus_point = self._scaled_for = None

    def show_beside(self, main: "SeamView", rival: Question, caption: Caption) -> None:
        """Show a rival of the main view's join, on the part of the main view that has most ink."""
        if not self.size.area or not main.size.area or not main.camera() or not main._question:
            return
        self._question, self._scaled_for, self._captions = main._question, main._scaled_for, [caption]
        join = main._question.join
        # A low picture must step back to hold the lines both above and below a seam.
        self.zoom_steps = main.zoom_steps - (self.desk.side(join) in (Side.BELOW, Side.ABOVE))
        seam, (ink, length) = self.desk.seam(join), self._ink(join)
        in_view = np.linalg.norm(seam.points - main.focus_point, axis=1) < main._ink(join)[1] / 2
        self.focus_point = (
            seam.points[inkiest(ink * in_view, length)] if ink[in_view].any() else main.focus_point
        )
        self.show(rival)

    def _same_stretch(self, before: Join, join: Join) -> bool:
        if before.a != join.a or self.focus_point is None:
            return False
        old, new = self.desk.seam(before), self.desk.seam(join)
        return new.distance(old.points[old.nearest(self.focus_point)]) < SAME_STRETCH

    def reset(self) -> None:
        super().reset()
        self.look_afresh()

    def camera(self) -> Camera | None:
        if not self._question:
            return None
        join = self._question.join
        if self.focus_point is None:
            self.focus_point = self.desk.seam(join).points[inkiest(*self._ink(join))]
        return Camera(self._frame(join).apply(self.focus_point), self._scale(join), self.inside)

    def shift(self, by: np.ndarray) -> None:
        if self._question and self.focus_point is not None:
            self.focus_point = self.focus_point + self._frame(self._question.join).inverse().apply(by)

    def slide(self, direction: int) -> None:
        """Move down or right along the seam, or back."""
        if self._question and self.focus_point is not None:
            join = self._question.join
            seam = self.desk.seam(join)
            direction *= seam.moved(self._frame(join)).forwards
            self.focus_point = seam.points[
                next_stretch(*self._ink(join), seam.nearest(self.focus_point), direction)
            ]

    def _frame(self, join: Join) -> Pose:
        return upright(self.desk.case.layout, join)

    def _scale(self, join: Join) -> float:
        self._scaled_for = join = self._scaled_for or join
        step_back = 1 if self.desk.ink(join).any() else BLANK_STEP_BACK
        return self.zoomed(self.desk.reading_scale(join.a, join.b) * step_back)

    def _ink(self, join: Join) -> tuple[np.ndarray, float]:
        """The ink along the seam, and how many pixels of seam the view holds."""
        seam = self.desk.seam(join)
        heading = np.abs(seam.moved(self._frame(join)).normals).mean(0)[::-1]
        length = (CELL * self._scale(join) * self.inside / np.maximum(heading, 1e-3)).min()
        return self.desk.ink(join), float(length)

    def draw(self, width: int, height: int) -> list[Strip]:
        camera, look, case = self.camera(), self.desk.look, self.desk.case
        if not camera or not self._question:
            return []
        join = self._question.join
        frame = self._frame(join)
        scene, seam = pair_scene(join, frame), self.desk.seam(join).moved(frame)
        if look.surroundings:
            scene = surrounded(scene, seam, case.layout, case.pile, camera, made=self._question.made)
        cells = self.cells(scene, camera)
        if look.marks:
            stamp_seam(cells, seam, camera, coloured=look.colours != "none")
        gauge = _gauge(seam, camera) if self.desk.ink(join).any() else [NO_INK]
        captions = self._captions or [*self._names(join, seam, camera), *gauge]
        return framed(cells, captions, *_exits(seam, camera))

    def _names(self, join: Join, seam: Seam, camera: Camera) -> list[Caption]:
        """Each name goes in a corner on its own side of the seam."""
        across, down = seam.normals.mean(0)
        sideways = abs(across) > abs(down)
        return [
            Caption(
                shortened(self.desk.case.names[fragment], camera.size[0] // 2 - 4),
                bottom=bool(not sideways and sign * down > 0),
                right=bool(sideways and sign * across > 0),
            )
            for fragment, sign in ((join.a, -1), (join.b, 1))
        ]


def _gauge(seam: Seam, camera: Camera) -> list[Caption]:
    """Which part of the seam is in view, unless all of it is."""
    visible = camera.visible(camera.cells(seam.points))[:: seam.forwards]
    parts = "".join("#" if part.any() else "." for part in np.array_split(visible, GAUGE_WIDTH))
    return [Caption(f"seam < {parts} >", bottom=True, right=True)] if "." in parts else []


def _exits(seam: Seam, camera: Camera) -> tuple[list[int], list[int]]:
    """Where the seam points at the frame: columns at the top and bottom, or rows at the sides."""
    cells, steep = trace(seam, camera)
    if not len(cells):
        return [], []
    along = int(steep.mean() > 0.5)
    ends = [int(cells[end, 1 - along]) for end in (cells[:, along].argmin(), cells[:, along].argmax())]
    return (ends, []) if along else ([], ends)
