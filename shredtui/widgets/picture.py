"""A framed picture of some fragments, which can be zoomed and panned."""

from collections.abc import Iterable
from copy import deepcopy
from typing import NamedTuple

import numpy as np
from rich.segment import Segment
from rich.style import Style
from textual.strip import Strip

from shredtui.desk import Desk
from shredtui.preview.camera import Camera
from shredtui.preview.cells import Cells, to_cells
from shredtui.preview.compose import compose
from shredtui.preview.scene import Scene
from shredtui.widgets.lines import PLAIN, Lines, line

ZOOM_STEP = 2**0.5
CLOSEST, FARTHEST = (
    0.25,
    400.0,
)  # working pixels to a cell: four cells to a pixel, and a poster in a thumbnail
PAN_STEP = 0.3  # of the view
TICK = Style(color="magenta", bold=True)


class Caption(NamedTuple):
    """Text set into one corner of the frame."""

    text: str
    bottom: bool = False
    right: bool = False
    style: Style = PLAIN


class Picture(Lines):
    def __init__(self, desk: Desk, *, id: str | None = None) -> None:
        super().__init__(id=id)
        self.desk = desk
        self.zoom_steps = 0
        self._drawn: tuple[object, Cells] | None = None

    @property
    def inside(self) -> tuple[int, int]:
        """Columns and rows within the frame."""
        return max(self.size.width - 2, 1), max(self.size.height - 2, 1)

    def camera(self) -> Camera | None:
        """None while there is nothing to show."""
        raise NotImplementedError

    def shift(self, by: np.ndarray) -> None:
        """Move the view by working pixels."""
        raise NotImplementedError

    def reset(self) -> None:
        self.zoom_steps = 0

    def zoomed(self, scale: float) -> float:
        return scale / ZOOM_STEP**self.zoom_steps

    def zoom(self, steps: int) -> None:
        camera = self.camera()
        if camera and CLOSEST <= camera.scale / ZOOM_STEP**steps <= FARTHEST:
            self.zoom_steps += steps

    def pan(self, across: int, down: int) -> None:
        if camera := self.camera():
            self.shift(camera.span * (across, down) * PAN_STEP)

    def cells(self, scene: Scene, camera: Camera) -> Cells:
        """A copy to stamp marks on. The last is kept, since moving a cursor seldom changes the picture."""
        desk = self.desk
        view = scene, camera.centre.tolist(), camera[1:], desk.look
        if not self._drawn or self._drawn[0] != view:
            dots = compose(scene, camera, desk.case.pile, desk.pictures, desk.look.glyph_set.dots)
            self._drawn = view, to_cells(dots, desk.look, camera.scale)
        return deepcopy(self._drawn[1])


def framed(
    cells: Cells, captions: Iterable[Caption] = (), columns: Iterable[int] = (), rows: Iterable[int] = ()
) -> list[Strip]:
    """A plain border, with arrows at the given `columns` (top, bottom) and `rows` (left, right)."""
    height, width = cells.characters.shape
    edges = [line("─" * width), line("─" * width)]
    for side, column in enumerate(columns):
        edges[side] = _overlaid(edges[side], line("v^"[side], style=TICK), column)
    for caption in captions:
        text = line(f" {caption.text} ", style=caption.style).crop(0, width)
        start = width - text.cell_length if caption.right else 0
        edges[caption.bottom] = _overlaid(edges[caption.bottom], text, start)
    sides = [[Segment("│", PLAIN)] * height for _ in range(2)]
    for side, row in enumerate(rows):
        sides[side][row] = Segment("><"[side], TICK)
    return [
        Strip.join([line("┌"), edges[0], line("┐")]),
        *(
            Strip([left, *runs, right], width + 2)
            for left, right, runs in zip(*sides, cells.runs(), strict=True)
        ),
        Strip.join([line("└"), edges[1], line("┘")]),
    ]


def _overlaid(under: Strip, over: Strip, start: int) -> Strip:
    return Strip.join([under.crop(0, start), over, under.crop(start + over.cell_length)])
