"""What the app sends to the terminal besides Textual's own output: requests, and pixels."""

from collections.abc import Callable, Sequence
from time import monotonic

import numpy as np
from textual.geometry import Region

from shredtui.terminal import graphics
from shredtui.terminal.guard import ASK_FOR_RECEIPT, StaleKeyGuard
from shredtui.terminal.tmux import ASK_THROUGH_TMUX, inside_tmux

STILL_HERE = 2.0  # seconds after a key, within which tmux's active pane is taken to be ours

Sprite = tuple[Region, np.ndarray]
"""A picture in true pixels, and the cells of the screen that it fills."""


class Link:
    def __init__(self, write: Callable[[str], None], guard: StaleKeyGuard) -> None:
        self._write, self._guard = write, guard
        self._tmux = inside_tmux()
        self._started = monotonic()
        self._kitty_regions: list[Region] = []

    def ask_for_receipt(self) -> None:
        """tmux gives a reply to whichever pane is active, so there we ask only on the heels of a key."""
        if self._tmux and monotonic() > max(self._guard.key_at, self._started) + STILL_HERE:
            return
        self._write(ASK_THROUGH_TMUX if self._tmux else ASK_FOR_RECEIPT)
        self._guard.asked()

    def ask_about_graphics(self, *, kitty: bool) -> None:
        """Some terminals print kitty's request as text, so it goes only to those that may know it."""
        self._write(graphics.ASK_CELL_SIZE + graphics.ASK_FOR_KITTY * kitty + graphics.ASK_FOR_SIXEL)
        self.ask_for_receipt()

    def paint(self, sprites: Sequence[Sprite], overwritten: Sequence[Region], protocol: str) -> None:
        """Make these the pictures on screen, given the regions whose text has just been sent again.

        Text erases a sixel picture, but a kitty picture stays until it is deleted.
        """
        regions = [region for region, _ in sprites] if protocol == "kitty" else []
        moved = regions != self._kitty_regions
        if moved and self._kitty_regions:
            self._write(graphics.KITTY_CLEAR)
        self._kitty_regions = regions
        for region, picture in sprites:
            if moved or any(map(region.overlaps, overwritten)):
                self._write(graphics.placed(picture, region, protocol))
