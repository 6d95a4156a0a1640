"""What the shared commands need of the screen that they run on."""

from collections.abc import Callable
from typing import Protocol, TypeVar

from textual.message import Message
from textual.screen import Screen

from engine.case import Entry
from engine.model import Join
from shredtui.places import Place
from shredtui.views.view import View
from shredtui.workspace import Workspace

Answer = TypeVar("Answer")


class Host(Protocol):
    workspace: Workspace

    @property
    def place(self) -> Place:
        """Where the operator is now."""

    @property
    def view(self) -> View | None:
        """What the keys for zooming and panning act on."""

    @property
    def subject(self) -> object:
        """Whatever a deciding key would now be about."""

    @property
    def join_in_view(self) -> Join | None: ...

    @property
    def fragments_in_view(self) -> list[int]: ...

    def update(self) -> None:
        """Draw the screen again."""

    def decided(self) -> None:
        """React to a decision that may have settled what is in view."""

    def undone(self, entry: Entry) -> None:
        """React to the operator's own undo."""

    def ask(self, dialog: Screen[Answer], then: Callable[[Answer], object]) -> None:
        """Open a dialog, and pass on its answer unless it is cancelled."""

    def open(self, place: Place, *, instead: bool = False) -> None: ...

    def leave(self, message: Message) -> None: ...

    def back(self) -> None: ...
