"""Asking whether to go ahead, with a picture of the pieces that would come off their page."""

from collections.abc import Sequence
from functools import partial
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
from shredtui.workspace import AppWorkspace

MARGIN = 1.4  # shows the marked pieces among their neighbours
MOST_PAGES = 3


class Confirm(ModalScreen[bool]):
    """Returns True, or None if declined. Its key is not the one that led here, so a double press is safe."""

    BINDINGS: ClassVar[list[BindingType]] = [key("escape,n,q,ctrl+c", "dismiss"), key("y", "confirm")]

    def __init__(self, workspace: AppWorkspace, question: str, marked: Sequence[int] = ()) -> None:
        super().__init__()
        self._guard, self._question = workspace.guard, question
        self._picture = Picture(workspace, partial(_marked, workspace, list(marked))) if marked else None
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


def _marked(workspace: AppWorkspace, fragments: list[int], width: int, height: int) -> Panels:
    """Pictures of the pages that these fragments are on now, with each of them marked."""
    layout, panels = workspace.case.layout, []
    firsts = np.unique(layout.pages[fragments], return_index=True)[1][:MOST_PAGES].tolist()
    for first, share in zip(firsts, shares(width, len(firsts)), strict=True):
        cluster = Placed.cluster(layout, fragments[first])
        marked = cluster[cluster.among(fragments)]
        caption = Caption(workspace.words.whereabouts(fragments[first]))
        camera = Camera.fitting(marked.bounds(workspace.case.pile), inside(share, height))
        camera = camera._replace(scale=camera.scale * MARGIN)
        badges = [(LIFTED, pose[None, :2]) for pose in marked.poses]
        panels.append(Panel(Scene(marked, cluster.without(fragments)), camera, [caption], badges=badges))
    return [panels]
