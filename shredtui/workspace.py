"""What every screen works from: the open case, how it is drawn, and what the operator has in hand."""

from pathlib import Path
from typing import NamedTuple, Protocol

from rich.style import Style

from engine.case import Case, Status
from engine.model import Layout, Side
from shredtui.background import Background
from shredtui.longwork import Work
from shredtui.preview.look import Look
from shredtui.preview.panel import Painter
from shredtui.preview.pictures import Pictures
from shredtui.preview.shapes import Contours
from shredtui.terminal.capabilities import Terminal
from shredtui.terminal.guard import StaleKeyGuard
from shredtui.widgets.lines import PLAIN, WARNING
from shredtui.wording import Phrases

LARGE = 5000  # pieces, from which the top line follows a moment after the picture


class InHand(NamedTuple):
    """What the operator has picked up."""

    fragment: int
    alone: bool
    """False if its whole cluster comes with it."""


class Typing(NamedTuple):
    text: str
    corrected: bool
    """Whether it began as the machine's text."""


class Lesson(Protocol):
    introduction: str

    def steps(self, layout: Layout) -> str:
        """A line that stays on every screen."""


class AppWorkspace:
    """It lasts for the whole sitting, through which the case may have to be opened again."""

    def __init__(
        self, look: Look, terminal: Terminal, out: Path, lesson: Lesson | None, *, blind: bool
    ) -> None:
        self.look, self.terminal, self.lesson = look, terminal, lesson
        self.guard, self.background = StaleKeyGuard(), Background()
        self.blind = blind
        """In a second examiner's check, nothing may show names, chances or what colleagues decided."""
        self.out = out
        """The folder to export to."""
        self.protocols = [look.graphics] if look.graphics else []
        """The graphics protocols that the terminal is known to speak."""
        self.work: list[Work] = []
        """The long work on the case, anybody's, as it was last seen."""
        self.sought = ""
        """A search that waits for pages to be read."""
        self.message: tuple[str, Style] | None = None
        """What the message line says, until the next key."""
        self.skipped: set[frozenset[int]] = set()
        """The pairs whose questions the operator has passed over."""
        self.drafts: dict[str, Typing] = {}
        """Transcripts that are being typed, by their pages' numbers. They outlast a dropped line."""

    def take_up(self, case: Case) -> None:
        """Call this with each case that is opened, before any screen is made."""
        self.case, self.words, self.pictures = case, Phrases(case), Pictures(case.fragment)
        self.shapes, self.painter = Contours(case.pile, self.pictures), Painter(case.pile, self.pictures)
        self.entries_told = len(case.log)
        """How much of the log is no longer news."""
        self.held: InHand | None = None
        self._status: Status | None = None

    @property
    def is_large(self) -> bool:
        return len(self.case.names) > LARGE

    def status(self, *, at_once: bool = False) -> Status:
        """Counting a large case takes a while, so `at_once` it is as it was last counted."""
        if self._status is None or not (at_once and self.is_large):
            self._status = self.case.status()
        return self._status

    def say(self, text: str, style: Style = PLAIN) -> None:
        self.message = text, style

    def warn(self, text: str) -> None:
        self.say(f"! {text}", WARNING)

    def reading_scale(self, *fragments: int) -> float:
        """Working pixels to a cell, at which the writing on these fragments can be read."""
        return self.shapes.reading_scale(*fragments) * self.look.reach

    def is_torn(self, fragment: int) -> bool:
        return Side.TEAR in self.case.advice.sides_of(fragment)
