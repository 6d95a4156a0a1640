"""What the screens of an open case share: the bars, the picture's keys, and making a decision safely."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from typing import TYPE_CHECKING, Any, ClassVar, TypeVar

from rich.style import Style
from textual.app import ComposeResult
from textual.containers import Horizontal
from textual.screen import Screen

from engine.case import Entry, Outdated, Question, Status, StorageError
from engine.errors import InputError
from shredtui import wording
from shredtui.desk import Desk
from shredtui.keymap import Keymap
from shredtui.preferences import remember_glyphs
from shredtui.preview.tone import CONTRASTS
from shredtui.screens.dialogs import Picker
from shredtui.screens.help import HelpScreen
from shredtui.terminal import GLYPHS
from shredtui.widgets.bars import Bar, KeyLine, Paragraph
from shredtui.widgets.lines import GOOD, PLAIN, STRONG, WARNING, line
from shredtui.widgets.picture import Picture
from shredtui.widgets.rows import Row
from shredtui.widgets.status import StatusLine

if TYPE_CHECKING:
    from shredtui.app import ReviewApp

Option = TypeVar("Option")


class CaseScreen(Screen[None], inherit_bindings=False):
    KEYMAP: ClassVar[Keymap]
    app: "ReviewApp"
    picture: Picture

    def __init__(self, desk: Desk) -> None:
        super().__init__()
        self.desk, self.case = desk, desk.case
        self._status, self._heading = StatusLine(desk.case), Bar()
        self._message = Paragraph(id="message")

    def body(self) -> ComposeResult:
        yield self.picture

    def show(self) -> None:
        """Draw the body and the heading from the screen's own state."""
        raise NotImplementedError

    def catch_up(self) -> None:
        """Bring the screen's own state up to the log and the layout."""

    @property
    def subject(self) -> object:
        """Whatever a deciding key would now be about."""
        return self

    def compose(self) -> ComposeResult:
        yield self._status
        yield self._heading
        with Horizontal(id="body"):
            yield from self.body()
        yield self._message
        yield KeyLine(self.KEYMAP)

    def on_screen_resume(self) -> None:
        self.follow()

    def follow(self) -> None:
        self.catch_up()
        self.update()

    def update(self) -> None:
        self.show()
        self.show_status()
        self.app.showing(self.subject)

    def show_status(self) -> None:
        status = self.case.status()
        self._status.show(status)
        text, style = self.app.message or ("", PLAIN)
        if style is not WARNING and not self.case.stale and (advice := self.advice(status)):
            text, style = f"{text}. {advice}" if text else advice, GOOD
        self._message.show(text, style)

    def advice(self, status: Status) -> str:
        """What the operator might do next."""
        return ""

    def head(self, text: str, question: Question | None = None) -> None:
        """The heading, with how the join that it names stands."""
        standing = line()
        if question and (answer := self.case.answer(question.join)):
            standing = line(f" {wording.verdict(answer)} ", style=WARNING)
        elif question:
            where = "on the page" if question.made else "not on the page"
            standing = line(" ", (wording.percent(question.confidence), STRONG), f" likely, {where} ")
        self._heading.show(line(f" {text}", style=STRONG), standing)

    def say(self, text: str, style: Style = PLAIN) -> None:
        self.app.message = text, style
        self.show_status()

    def warn(self, text: str) -> None:
        self.say(f"! {text}", WARNING)

    @contextmanager
    def refusals(self) -> Iterator[None]:
        """If the case refuses what is asked of it, say why and carry on."""
        try:
            yield
        except Outdated:
            raise
        except (InputError, StorageError) as error:
            self.app.entries_told = len(self.case.log)  # or news of its cause would replace the refusal
            self.warn("Not done: " + str(error).removeprefix(f"{self.case.path}: "))

    def decide(self, make: Callable[[], Entry]) -> Entry | None:
        """Commit a decision and say so, or say why not. The caller then updates the screen."""
        entry = None
        with self.refusals():
            entry = make()
            self.app.message = f"Saved as {entry.number}: {self.desk.recount(entry)}", PLAIN
            self.app.call_after_refresh(self.app.reassemble)
        return entry

    def seen(self) -> bool:
        """False, with a warning, if the key was pressed before the operator could see its subject."""
        if self.app.sight.saw(self.subject):
            return True
        self.warn("Not done: that key came before this was on your screen. Look, and try again.")
        return False

    def pick(
        self, title: str, options: Sequence[tuple[Row, Option]], then: Callable[[Option], object]
    ) -> None:
        def picked(index: int | None) -> None:
            if index is not None:
                then(options[index][1])

        self.app.push_screen(Picker(title, [row for row, _ in options]), picked)

    def action_back(self) -> None:
        self.app.pop_screen()

    def action_help(self) -> None:
        self.app.push_screen(HelpScreen(self.KEYMAP))

    def action_zoom(self, steps: int) -> None:
        self.picture.zoom(steps)
        self.update()

    def action_pan(self, across: int, down: int) -> None:
        self.picture.pan(across, down)
        self.update()

    def action_reset_view(self) -> None:
        self.picture.reset()
        self.update()

    def action_contrast(self) -> None:
        self._restyle("contrast", _after(self.desk.look.contrast, list(CONTRASTS)))

    def action_toggle_look(self, setting: str) -> None:
        self._restyle(setting, not getattr(self.desk.look, setting))

    def action_glyphs(self) -> None:
        if not self.app.terminal.unicode:
            self.warn("This terminal is not set to UTF-8, so pictures are in ASCII. --glyphs overrides that.")
            return
        self._restyle("glyphs", _after(self.desk.look.glyphs, GLYPHS))
        remember_glyphs(self.desk.look.glyphs)

    def _restyle(self, setting: str, value: Any) -> None:
        self.desk.look = replace(self.desk.look, **{setting: value})
        word = value if isinstance(value, str) else "on" if value else "off"
        self.app.message = f"{setting.capitalize()}: {word}", PLAIN
        self.update()


def _after(current: str, cycle: Sequence[str]) -> str:
    return cycle[(cycle.index(current) + 1) % len(cycle)]
