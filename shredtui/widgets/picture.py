"""The widget that draws a view's panels, in glyphs or in true pixels."""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from time import monotonic

import numpy as np
from rich.segment import Segment
from textual.geometry import Region
from textual.screen import Screen
from textual.strip import Strip

from shredtui.preview.panel import Panel
from shredtui.terminal.link import Sprite
from shredtui.widgets.frame import framed
from shredtui.widgets.lines import PLAIN, LineWidget
from shredtui.workspace import AppWorkspace

PATIENCE = 0.1  # seconds spent on pictures that can wait, before showing those that are ready
PAUSE = 0.02  # seconds left for keys between such rounds

Panels = Sequence[Sequence[Panel]]
"""Rows of panels, from the top left. Those in one row are equally tall."""


class Picture(LineWidget):
    def __init__(
        self, workspace: AppWorkspace, panels: Callable[[int, int], Panels], *, id: str | None = None
    ) -> None:
        """`panels` is given the columns and rows that there are to fill."""
        super().__init__(id=id)
        self._workspace, self._panels = workspace, panels
        self.covered = False
        """Whether a dialog lies over the screen. True pixels would hide it, so glyphs take their place."""
        self._sprites: list[Sprite] = []
        self._unfinished = False

    @property
    def sprites(self) -> list[Sprite]:
        """The pictures to be sent as true pixels, with their regions on the screen."""
        return [(region.translate(self.region.offset), pixels) for region, pixels in self._sprites]

    def draw(self, width: int, height: int) -> list[Strip]:
        look, painter = self._workspace.look, self._workspace.painter
        look = replace(look, graphics="") if self.covered else look
        deadline, waiting = math.inf, False
        before, self._sprites = dict(self._sprites), []
        strips: list[Strip] = []
        for panels in self._panels(width, height) if min(width, height) > 2 else ():
            left, frames = 0, []
            for panel in panels:
                columns, rows = panel.camera.size
                inside = [[Segment(" " * columns, PLAIN)]] * rows
                new, now = panel.can_wait and not painter.is_ready(panel, look), monotonic()
                if new:  # the time runs from the first new picture, so that every round gets further
                    deadline = min(deadline, now + PATIENCE)
                if new and now > deadline:
                    waiting = True
                elif isinstance(painted := painter.paint(panel, look), np.ndarray):
                    region = Region(left + 1, len(strips) + 1, columns, rows)
                    self._sprites.append((region, painted))
                    if region not in before or not np.array_equal(before[region], painted):
                        self.refresh(region)
                else:
                    inside = painted
                frames.append(framed(panel, inside, coloured=look.colours != "none"))
                left += columns + 2
            strips += [Strip([s for part in row for s in part], left) for row in zip(*frames, strict=True)]
        if gone := before.keys() - dict(self._sprites).keys():
            self.refresh(*gone)
        if waiting and not self._unfinished:
            self._unfinished = True
            self.set_timer(PAUSE, self._go_on)
        return strips

    def _go_on(self) -> None:
        self._unfinished = False
        if self.screen.is_active:
            self.redraw()


def sprites_on(screen: Screen) -> tuple[list[Sprite], list[Region]]:
    """A screen's true pixels, and the regions of those whose cells were sent since the last call.

    A picture stops short of a message that has grown over it.
    """
    sprites, overwritten = [], []
    floor = next((message.region.y for message in screen.query("#message")), screen.size.height)
    for picture in screen.query(Picture):
        for region, pixels in picture.sprites:
            if (rows := min(region.height, floor - region.y)) > 0:
                sprites.append((region._replace(height=rows), pixels[: len(pixels) * rows // region.height]))
        if picture.sent:
            overwritten.append(picture.region)
        picture.sent = False
    return sprites, overwritten
