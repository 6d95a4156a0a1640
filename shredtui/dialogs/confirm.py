"""Asking whether to go ahead, with a picture of the pieces that would come off their page."""

from collections.abc import Callable
from typing import ClassVar

import numpy as np
from textual.app import ComposeResult
from textual.binding import BindingType
from textual.containers import Vertical
from textual.screen import ModalScreen

from shredtui.keymap import key
from shredtui.messages import Painted
from shredtui.preview.camera import Camera
from shredtui.preview.marks import LIFTED
from shredtui.preview.panel import Caption, Panel
from shredtui.preview.scene import Placed, Scene
from shredtui.views.view import inside, shares
from shredtui.widgets.bars import Paragraph
from shredtui.widgets.lines import STRONG, WARNING
from shredtui.widgets.picture import Panels, Picture
from shredtui.workspace import Workspace

MARGIN = 1.4  # shows the marked pieces among their neighbours
MOST_PAGES = 3


class Confirm(ModalScreen[bool]):
    """Returns True, or None if declined. Its key is not the one that led here, so a double press is safe."""

    BINDINGS: ClassVar[list[BindingType]] = [key("escape,n,q,ctrl+c", "dismiss"), key("y", "confirm")]

    def __init__(
        self, workspace: Workspace, question: str, panels: Callable[[int, int], Panels] | None = None
    ) -> None:
        super().__init__()
        self._guard, self._question = workspace.guard, question
        self._picture = Picture(workspace, panels) if panels else None
        self._text = Paragraph()

    def compose(self) -> ComposeResult:
        with Vertical(classes="dialog pictured" if self._picture else "dialog"):
            if self._picture:
                yield self._picture
            yield self._text

    def on_mount(self) -> None:
        self._text.show(f"{self._question} (y goes ahead, Esc cancels)", WARNING if self._picture else STRONG)
        self._guard.showing(self)
        self.call_after_refresh(self.app.post_message, Painted(self))

    def action_confirm(self) -> None:
        if self._guard.saw(self):
            self.dismiss(True)
        else:
            self._text.show(
                f"{self._question} That y came before this was on your screen: look, and try again.", WARNING
            )


def marked_pieces(workspace: Workspace, fragments: list[int]) -> Callable[[int, int], Panels]:
    """Pictures of the pages that these fragments are on now, with each of them marked."""
    layout, pile = workspace.case.layout, workspace.case.pile
    firsts = np.unique(layout.pages[fragments], return_index=True)[1][:MOST_PAGES].tolist()

    def panel(fragment: int, width: int, height: int) -> Panel:
        cluster = Placed.cluster(layout, fragment)
        marked = cluster[cluster.among(fragments)]
        camera = Camera.fitting(marked.bounds(pile), inside(width, height))
        return Panel(
            Scene(marked, cluster.without(fragments)),
            camera._replace(scale=camera.scale * MARGIN),
            [Caption(workspace.words.whereabouts(fragment))],
            badges=[(LIFTED, pose[None, :2]) for pose in marked.poses],
        )

    return lambda width, height: [
        [
            panel(fragments[n], share, height)
            for n, share in zip(firsts, shares(width, len(firsts)), strict=True)
        ]
    ]
