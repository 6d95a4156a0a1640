"""What screens post to the app. They know nothing else of it."""

from dataclasses import dataclass

from textual.message import Message

from engine.case import Overtaken
from shredtui.places import Place

NEW_PIECES = "The case has new pieces, and was opened again."


@dataclass
class GoTo(Message):
    place: Place | None
    """None goes back."""
    instead: bool = False
    """Whether it takes over from the present place. Otherwise Escape leads back to that."""


@dataclass
class Painted(Message):
    """Something new to decide on has been sent to the terminal."""

    subject: object


@dataclass
class Reopen(Message):
    """The case has new fragments, so it must be opened again."""

    notice: str = NEW_PIECES
    overtaken: Overtaken | None = None
    """A decision that the new fragments came ahead of, which is then made."""
