"""One fragment by itself."""

import numpy as np
from textual.strip import Strip

from engine.model import Pose
from shredtui.preview.camera import Camera
from shredtui.preview.scene import Scene
from shredtui.widgets.picture import Caption, Picture, framed

MARGIN = 1.08  # leaves the outline clear of the frame
NARROWEST = 20  # cells; a whole strip would be a thread, so it is shown in part


class FragmentView(Picture):
    _fragment: int | None = None
    _centre = np.zeros(2)

    def show(self, fragment: int | None) -> None:
        if fragment != self._fragment:
            self._fragment, self._centre = fragment, np.zeros(2)
        self.redraw()

    def reset(self) -> None:
        super().reset()
        self._centre = np.zeros(2)

    def shift(self, by: np.ndarray) -> None:
        self._centre = self._centre + by

    def camera(self) -> Camera | None:
        if self._fragment is None:
            return None
        pile = self.desk.case.pile
        whole = Camera.fitting(pile.polygon(self._fragment), self.inside).scale * MARGIN
        scale = min(whole, float(pile.sizes[self._fragment].min()) / NARROWEST)
        return Camera(self._centre, self.zoomed(scale), self.inside)

    def draw(self, width: int, height: int) -> list[Strip]:
        camera = self.camera()
        if not camera or self._fragment is None:
            return []
        cells = self.cells(Scene(((self._fragment, Pose()),)), camera)
        return framed(cells, [Caption(self.desk.name(self._fragment))])
