"""The frame that every screen of an open case has: its bars, and the commands that it shares."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from operator import attrgetter
from typing import Any, ClassVar, TypeVar

from textual.app import ComposeResult
from textual.containers import Horizontal
from textual.message import Message
from textual.screen import Screen

from engine.case import Entry, Outdated, Question, Status
from engine.model import Join
from shredtui import wording
from shredtui.commands.decisions import Decisions
from shredtui.commands.filing import Filing
from shredtui.commands.going import Going
from shredtui.commands.jobs import Jobs
from shredtui.commands.pieces import PieceCommands
from shredtui.commands.reading import TextCommands
from shredtui.commands.seeing import Seeing
from shredtui.dialogs.asking import Picker
from shredtui.dialogs.help import HelpScreen
from shredtui.dialogs.writing import Transcribing
from shredtui.keymap import Keymap, bindings, label
from shredtui.messages import GoTo, Painted, Reopen
from shredtui.places import Place
from shredtui.views.view import View
from shredtui.widgets.bars import Bar, KeyLine, Paragraph
from shredtui.widgets.lines import GOOD, PLAIN, STRONG, WARNING, line
from shredtui.widgets.picture import Panels, Picture
from shredtui.widgets.status import StatusLine
from shredtui.workspace import AppWorkspace

SENT_WITHIN = 0.02  # seconds for what was painted to leave for the terminal, and for keys to come in

Answer = TypeVar("Answer")


class CaseScreen(Screen[None], inherit_bindings=False):
    """A screen keeps its own state. Keys change that, and `update` then draws it."""

    KEYMAP: ClassVar[Keymap]
    AUTO_FOCUS = ""

    def __init_subclass__(cls) -> None:
        cls.BINDINGS = bindings(cls.KEYMAP)
        super().__init_subclass__(inherit_bindings=False)

    def __init__(self, workspace: AppWorkspace) -> None:
        super().__init__()
        self.workspace, self.case = workspace, workspace.case
        self.decisions, self.seeing, self.going = Decisions(self), Seeing(self), Going(self)
        self.jobs, self.pieces = Jobs(self), PieceCommands(self)
        self.reading, self.filing = TextCommands(self), Filing(self)
        self.picture = Picture(workspace, self.panels, id="picture")
        self._status, self._heading, self._message = StatusLine(workspace), Bar(), Paragraph(id="message")
        self._steps = Bar()
        self._caught_up_with: object = None
        self._chores: Iterator[None] = iter(())
        self.leaving = False

    # What each screen says for itself.

    def enter(self, place: Any) -> None:
        """Take up a place of this screen's kind."""
        raise NotImplementedError

    @property
    def place(self) -> Place:
        """Where the operator is now."""
        raise NotImplementedError

    def show(self) -> None:
        """Fill in the heading, and whatever the body has besides the picture."""
        raise NotImplementedError

    def panels(self, width: int, height: int) -> Panels:
        return []

    def body(self) -> ComposeResult:
        yield self.picture

    def catch_up(self) -> None:
        """Bring the screen's own state up to the log and the layout."""

    @property
    def view(self) -> View | None:
        """What the keys for zooming, panning and the cursor act on."""
        return None

    @property
    def subject(self) -> object:
        """Whatever a deciding key would now be about."""
        return self, self.fragments_in_view

    @property
    def join_in_view(self) -> Join | None:
        return None

    @property
    def fragments_in_view(self) -> list[int]:
        return list(self.join_in_view[:2]) if self.join_in_view else []

    def advice(self, status: Status) -> str:
        """What the operator might do next, or should know."""
        return self.workspace.words.remarks(self.fragments_in_view)

    def chores(self) -> Iterator[None]:
        """What is too slow, on a large case, to come between a key and its picture. It yields after each."""
        self._tell(self.workspace.status())
        yield

    def decided(self) -> None:
        """React to a decision that may have settled what is in view."""

    def undone(self, entry: Entry) -> None:
        """React to the operator's own undo."""

    # What they all do alike.

    def compose(self) -> ComposeResult:
        yield self._status
        if self.workspace.lesson:
            yield self._steps
        yield self._heading
        with Horizontal(id="body"):
            yield from self.body()
        yield self._message
        yield KeyLine(self.KEYMAP)

    def arrive(self, place: Place) -> None:
        self.leaving = False
        self.caught_up()
        self.enter(place)

    def caught_up(self) -> None:
        """Note that the screen's state has just been made from the case as it is."""
        self._caught_up_with = self._state_of_case()

    def _state_of_case(self) -> object:
        return self.case.layout, len(self.case.log), self.case.desk.colleagues

    def update(self, *, news: bool = False) -> None:
        """`news` says that a colleague has done something, if only to move to another question."""
        try:
            self._update(news)
        except Outdated:
            self.leave(Reopen())

    def _update(self, news: bool) -> None:
        if not self.leaving and (news or self._caught_up_with != self._state_of_case()):
            self.caught_up()
            self.catch_up()
        if self.leaving:
            return
        self.show()
        self.picture.redraw()
        self._tell(self.workspace.status(at_once=True))
        if not self.picture.covered and self.workspace.guard.showing(subject := self.subject):
            self.call_after_refresh(self.app.post_message, Painted(subject))
        if self.workspace.is_large:
            self._chores = chores = self.chores()
            self.call_after_refresh(self.set_timer, SENT_WITHIN, partial(self._do_chore, chores))

    def _do_chore(self, chores: Iterator[None]) -> None:
        """One at a time, so that a key need not wait for them all."""
        with suppress(Outdated, StopIteration):  # the next key or poll finds out that the case is outdated
            if chores is self._chores and self.is_active and not self.leaving:
                next(chores)
                self.set_timer(SENT_WITHIN, partial(self._do_chore, chores))

    def _tell(self, status: Status) -> None:
        self._status.show(status)
        if lesson := self.workspace.lesson:
            self._steps.show(line(f" {lesson.steps(self.case.layout)}", style=GOOD), line())
        text, style = self.workspace.message or ("", PLAIN)
        if style is not WARNING and (advice := self.advice(status)):
            text, style = f"{text.rstrip('.')}. {advice}" if text else advice, GOOD
        self._message.show(text, style)

    def head(self, text: str, question: Question | None = None, *, aside: str = "") -> None:
        """The heading, with how the join that it names stands."""
        standing = line(f" {aside} " if aside else "")
        if question and (answer := self.case.audit.answer(question.join)):
            standing = line(f" {wording.verdict(answer)} ", style=WARNING)
        elif question:
            where = "on the page" if question.made else "not on the page"
            standing = line(" ", (wording.percent(question.confidence), STRONG), f" likely, {where} ")
        self._heading.show(line(f" {text}", style=STRONG), standing)

    def ask(self, dialog: Screen[Answer], then: Callable[[Answer], object]) -> None:
        """Open a dialog, and pass on its answer unless it is cancelled."""

        def closed(answer: Answer | None) -> None:
            self.picture.covered = False
            self.remove_class("written-under")
            if answer is not None:
                with self.decisions.refusals():
                    then(answer)
            self.update()

        self.picture.covered = True
        self.set_class(isinstance(dialog, Transcribing), "written-under")
        self.app.push_screen(dialog, closed)

    def leave(self, message: Message) -> None:
        """Nothing more is drawn until the screen is entered again."""
        self.leaving = True
        self.app.post_message(message)

    def open(self, place: Place, *, instead: bool = False) -> None:
        self.leave(GoTo(place, instead))

    def back(self) -> None:
        self.leave(GoTo(None))

    def action_run(self, name: str, arguments: list[object]) -> None:
        with self.decisions.refusals():
            attrgetter(name if "." in name else f"action_{name}")(self)(*arguments)
        self.update()

    def action_back(self) -> None:
        self.back()

    def action_help(self) -> None:
        self.ask(HelpScreen(self.KEYMAP), lambda _: None)

    def action_palette(self) -> None:
        keys = [binding for group in self.KEYMAP.values() for binding in group if binding.tooltip]
        commands = [((key.tooltip, label(key)), key.action) for key in keys if "palette" not in key.action]
        self.ask(
            Picker("Commands", commands),
            lambda action: self.app.call_later(self.app.run_action, action, self),
        )
