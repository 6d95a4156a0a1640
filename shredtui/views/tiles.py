"""A cursor over a long list of things that are shown a screenful of tiles at a time."""

from collections.abc import Callable

import numpy as np

from shredtui.preview.camera import Camera
from shredtui.preview.panel import Caption, Panel
from shredtui.preview.scene import Placed, Scene
from shredtui.views.view import inside, shares
from shredtui.workspace import AppWorkspace

MARGIN = 1.06  # leaves a thumbnail's paper clear of its frame
FEWEST_CELLS = 6  # across a thumbnail's paper; a whole strip would be a thread, so it is shown in part


class Tiles:
    def __init__(self) -> None:
        self.cursor = 0
        self.columns, self.rows = 1, 1

    @property
    def screenful(self) -> int:
        return self.columns * self.rows

    @property
    def first(self) -> int:
        return self.cursor - self.cursor % self.screenful

    def arrange(
        self, width: int, height: int, smallest: tuple[int, int], most: int, count: int | None = None
    ) -> None:
        """As many tiles as there is room for, of at least the `smallest` columns and rows.

        If the whole `count` leaves room to spare, the tiles grow to fill it.
        """
        across, down = max(width / smallest[0], 1), max(height / smallest[1], 1)
        grids = [(c, r) for c in range(1, int(across) + 1) for r in range(1, int(down) + 1) if c * r <= most]

        def merit(grid: tuple[int, int]) -> tuple[float, ...]:
            return min(grid[0] * grid[1], count or most), min(across / grid[0], down / grid[1])

        self.columns, self.rows = max(grids, key=merit)

    def move(self, across: int, down: int, count: int) -> None:
        self.cursor = max(min(self.cursor + across + down * self.columns, count - 1), 0)

    def panels(
        self, width: int, height: int, count: int, tile: Callable[[int, int, int], Panel]
    ) -> list[list[Panel]]:
        """`tile` is given an index, and the columns and rows that it has."""
        return [
            [
                tile(index, across, down)
                for index, across in enumerate(shares(width, self.columns), self.first + row * self.columns)
                if index < count
            ]
            for row, down in enumerate(shares(height, self.rows))
        ]


def thumbnail(
    workspace: AppWorkspace,
    placed: Placed,
    size: tuple[int, int],
    captions: list[Caption],
    closest: float,
    *,
    selected: bool,
) -> Panel:
    """All of the paper, unless that would take a scale that is finer than `closest`."""
    bounds = placed.bounds(workspace.case.pile)
    camera = Camera.fitting(bounds, inside(*size))
    scale = min(camera.scale * MARGIN, float(np.ptp(bounds, axis=0).min()) / FEWEST_CELLS)
    scale = max(scale, closest)
    return Panel(
        Scene(placed), camera._replace(scale=scale), captions, selected=selected, can_wait=not selected
    )
