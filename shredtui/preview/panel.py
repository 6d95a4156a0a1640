"""A panel is one framed picture with its marks and captions. A `Painter` draws it."""

from collections import OrderedDict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from rich.segment import Segment

from engine.model import Pile
from shredtui.preview.camera import Camera
from shredtui.preview.cells import Cells, to_cells
from shredtui.preview.compose import compose
from shredtui.preview.look import Look
from shredtui.preview.marks import Badge, stamp_badge, stamp_seam
from shredtui.preview.pictures import Pictures
from shredtui.preview.pixels import to_pixels, with_marks
from shredtui.preview.scene import ScanScene, Scene
from shredtui.preview.seam import Contour

PICTURES_KEPT = 64  # a few screenfuls of tiles


class Caption(NamedTuple):
    """Text set into one corner of the frame."""

    text: str
    bottom: bool = False
    right: bool = False


@dataclass(frozen=True, eq=False)
class Panel:
    scene: Scene | ScanScene
    camera: Camera
    captions: Sequence[Caption] = ()
    seams: Sequence[Contour] = ()
    badges: Sequence[tuple[Badge, np.ndarray]] = ()
    """Each goes on one of its points, (n, 2)."""
    columns: Sequence[int] = ()
    """Where arrows point into the picture from the top and the bottom of the frame."""
    rows: Sequence[int] = ()
    """The same, from the left and the right."""
    selected: bool = False
    can_wait: bool = False
    """Whether the screen may be shown before this picture is ready."""


class Painter:
    """Keeps the latest pictures without their marks, since moving a cursor seldom changes the paper."""

    def __init__(self, pile: Pile, pictures: Pictures) -> None:
        self._pile, self._pictures = pile, pictures
        self._kept: OrderedDict[object, Cells | np.ndarray] = OrderedDict()

    def is_ready(self, panel: Panel, look: Look) -> bool:
        return _key(panel, look) in self._kept

    def paint(self, panel: Panel, look: Look) -> list[list[Segment]] | np.ndarray:
        """The inside of the frame: rows of text, or true pixels if the look asks for graphics."""
        paper, camera = self._paper(panel, look), panel.camera
        seams, badges = (panel.seams, panel.badges) if look.marks else ((), ())
        if isinstance(paper, np.ndarray):
            return with_marks(paper, camera, seams, badges)
        cells, coloured = paper.copy(), look.colours != "none"
        for seam in seams:
            stamp_seam(cells, seam, camera, coloured=coloured)
        for badge, points in badges:
            stamp_badge(cells, badge, points, camera, coloured=coloured)
        return cells.runs()

    def _paper(self, panel: Panel, look: Look) -> Cells | np.ndarray:
        key = _key(panel, look)
        if key not in self._kept:
            if isinstance(panel.scene, ScanScene):  # its backdrop is no paper to be made white
                look = replace(look, contrast="off")
            density = look.cell if look.graphics else look.glyph_set.dots
            dots = compose(panel.scene, panel.camera, self._pile, self._pictures, density)
            self._kept[key] = (to_pixels if look.graphics else to_cells)(dots, look, panel.camera.scale)
            if len(self._kept) > PICTURES_KEPT:
                self._kept.popitem(last=False)
        self._kept.move_to_end(key)
        return self._kept[key]


def _key(panel: Panel, look: Look) -> object:
    camera = panel.camera
    return panel.scene.key, camera.centre.tobytes(), camera.scale, camera.size, look
