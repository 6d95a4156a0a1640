"""The app: it opens a case, hands keys to the screen in front, and keeps that screen up with the case."""

import asyncio
import gc
import signal
from collections import deque
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from time import monotonic
from typing import ClassVar

from textual import events
from textual.binding import BindingType
from textual.filter import LineFilter, NoColor

from engine.case import Case, Outdated, Overtaken, StorageError
from engine.work import Progress
from shredtui.dialogs.asking import Notice
from shredtui.dialogs.job import JobScreen
from shredtui.keymap import key
from shredtui.longwork import work_on
from shredtui.messages import NEW_PIECES, GoTo, Painted, Reopen
from shredtui.navigation import Navigator
from shredtui.preview.look import Look
from shredtui.screens.base import CaseScreen
from shredtui.terminal.ascii import AsciiOnly
from shredtui.terminal.capabilities import GRAPHICS, Terminal, cell_size
from shredtui.terminal.driver import CellMeasured, GraphicsOffered, Receipt, SturdyDriver
from shredtui.terminal.link import Link
from shredtui.terminal.private import DiscreetApp
from shredtui.widgets.lines import PLAIN, WARNING
from shredtui.widgets.picture import sprites_on
from shredtui.workspace import AppWorkspace, Lesson

POLL_SECONDS = 0.5  # for colleagues' decisions, which must show within two seconds
AT_REST = 1.0  # seconds without a key, after which the operator's place is written down


class ReviewApp(DiscreetApp, inherit_bindings=False):
    CSS_PATH = "app.tcss"
    BINDINGS: ClassVar[list[BindingType]] = [key("ctrl+z", "suspend_process")]
    ENABLE_COMMAND_PALETTE = False  # ours needs no animation and no special glyphs
    HORIZONTAL_BREAKPOINTS = [(0, "narrow"), (120, "wide")]  # noqa: RUF012

    def __init__(
        self,
        opening: Callable[[Progress], Case],
        *,
        title: str,
        out: Path,
        terminal: Terminal,
        glyphs: str,
        insist: bool = False,
        lesson: Lesson | None = None,
        blind: bool = False,
    ) -> None:
        """`opening` runs in a worker, under a progress bar headed `title`, and again if the case must reopen.

        A graphics protocol in `glyphs` is used once the terminal offers it, or at once if we `insist`.
        `blind` opens a second examiner's check in place of the usual screens.
        """
        super().__init__(driver_class=SturdyDriver)
        self.theme, self.animation_level = "ansi-dark", "none"
        self._opening, self._opening_title, self._wanted = opening, title, glyphs
        self._introduction = lesson.introduction if lesson else ""
        blocks = "ascii" if not terminal.unicode else "half" if glyphs in GRAPHICS else glyphs
        look = Look(blocks, terminal.colours, graphics=glyphs if glyphs in GRAPHICS and insist else "")
        self.workspace = AppWorkspace(look, terminal, out, lesson, blind=blind)
        self._line_filters: list[LineFilter] = [] if terminal.unicode else [AsciiOnly()]
        if terminal.colours == "none":
            self._line_filters.append(NoColor())
        self.guard, self.background = self.workspace.guard, self.workspace.background
        self._link = Link(self.send_to_terminal, self.guard)
        self._keys: deque[events.Key | events.Paste] = deque()
        self._navigator: Navigator | None = None

    def get_line_filters(self) -> Sequence[LineFilter]:
        return self._line_filters

    # Opening and closing.

    def on_mount(self) -> None:
        if not self.is_headless:
            asyncio.get_running_loop().add_signal_handler(signal.SIGTERM, self._end, 128 + signal.SIGTERM)
        self._link.ask_about_graphics(kitty=self.workspace.terminal.may_speak_kitty)
        self.set_interval(POLL_SECONDS, self._poll)
        self._open_case(self._opening_title)

    def _open_case(self, title: str, notice: str = "", overtaken: Overtaken | None = None) -> None:
        before, self._navigator, workspace = self._navigator, None, self.workspace
        memory = before.memory if before else None

        async def opened(case: Case | Exception | None) -> None:
            if not isinstance(case, Case):
                self.failure = case
                self.exit()
                return
            workspace.take_up(case)
            workspace.say(notice or ("" if workspace.blind else workspace.words.greeting()))
            self._navigator = Navigator(self, workspace)
            await self._navigator.resume(memory or case.desk.recall())
            if (pages := ", ".join(workspace.drafts)) and self._navigator.screen:
                workspace.warn(f"Your typing on page {pages} is not saved. I on that page goes on with it.")
                self._navigator.screen.update()
            if before:
                await before.close()
                self.set_timer(AT_REST, gc.collect)  # the old case is large, and in a circle of references
            if overtaken and (screen := self._navigator.screen):
                screen.decisions.commit(partial(case.resubmit, overtaken))
                screen.update()
            if self._introduction and self._navigator.screen:
                self._navigator.screen.ask(Notice(self._introduction), lambda _: None)
                self._introduction = ""

        self.push_screen(JobScreen(title, self._opening), opened)

    def on_reopen(self, message: Reopen) -> None:
        if self._navigator:
            self._open_case("Opening the case again", message.notice, message.overtaken)

    async def action_quit(self) -> None:
        """A receipt that came after we had gone would be typed into the operator's shell."""
        if self.guard.awaiting_receipt:
            self.set_timer(0.05, self.action_quit)
        else:
            self._end(0)

    def _end(self, status: int) -> None:
        if self._navigator:
            self._navigator.remember()
        self._link.paint([], [], "")
        self.exit(return_code=status)

    # Keys, and the terminal's replies.

    async def on_event(self, event: events.Event) -> None:
        """Each key waits behind whatever the last one posted, so none reaches a screen that is being left."""
        if isinstance(event, events.Key | events.Paste) and not event.is_forwarded:
            self._keys.append(event)
            if len(self._keys) == 1:
                self.call_later(self._next_key)
        else:
            await super().on_event(event)

    async def _next_key(self) -> None:
        event = self._keys[0]
        self.guard.key_at = event.time
        if self._front:
            self.workspace.message = None
        try:
            await super().on_event(event)
        except Outdated:
            self.post_message(Reopen(f"Not done. {NEW_PIECES}"))
        self._keys.popleft()
        if self._keys:
            self.call_later(self._next_key)

    def on_painted(self, message: Painted) -> None:
        """A dialog that opened meanwhile has hidden it. Its screen reports again when it comes back."""
        if self._front or message.subject in self.screen_stack[-1:]:
            self._link.ask_for_receipt()
            self.guard.painted(message.subject)

    def on_receipt(self, message: Receipt) -> None:
        self.guard.receipt(message.time)

    def on_resize(self) -> None:
        if not self.is_headless and (pixels := cell_size()):
            self.post_message(CellMeasured(*pixels))

    def on_cell_measured(self, message: CellMeasured) -> None:
        self._restyle(replace(self.workspace.look, cell=message.pixels))

    def on_graphics_offered(self, message: GraphicsOffered) -> None:
        if message.protocol not in self.workspace.protocols:
            self.workspace.protocols.append(message.protocol)
            if message.protocol == self._wanted:
                self._restyle(replace(self.workspace.look, graphics=message.protocol))

    def _restyle(self, look: Look) -> None:
        self.workspace.look = look
        if self._front:
            self._front.update()

    def post_display_hook(self) -> None:
        protocol = self.workspace.look.graphics if self._navigator and self.screen_stack else ""
        sprites, overwritten = sprites_on(self.screen) if protocol else ([], [])
        self._link.paint(sprites, overwritten, protocol)

    # The screens.

    @property
    def _front(self) -> CaseScreen | None:
        """None under a dialog, and while the app is opening or closing."""
        screen = self._navigator.screen if self._navigator and self.is_running else None
        return screen if screen and screen.is_active else None

    async def on_go_to(self, message: GoTo) -> None:
        if self._navigator:
            try:
                await self._navigator.open(message.place, instead=message.instead)
            except Outdated:
                self.post_message(Reopen())

    def _poll(self) -> None:
        """Under a dialog the case is left alone, so that its answer is about what it showed."""
        if self._navigator and self.workspace.drafts:
            self._navigator.remember()
        if not self._navigator or not (screen := self._front):
            return
        workspace, case, ended = self.workspace, self.workspace.case, len(self.background.news)
        try:
            changed = case.refresh()
        except Outdated:
            self.post_message(Reopen())
            return
        except StorageError as error:
            workspace.warn(str(error))
            changed = True
        news, workspace.entries_told = case.log[workspace.entries_told :], len(case.log)
        for entry in news:
            if entry.operator != case.operator and not workspace.blind:
                style = WARNING if entry.action == "dispute" else PLAIN
                workspace.say(f"{entry.operator}: {workspace.words.recount(entry)}", style)
                changed = True
        for _ in range(ended):  # only those whose entries have just been read
            text, well = self.background.news.popleft()
            (workspace.say if well else workspace.warn)(text)
        work, workspace.work = workspace.work, work_on(case.path)
        if changed or ended or work != workspace.work:
            before = screen.subject
            screen.update(news=changed)
            self.guard.unprompted |= screen.subject != before
        if monotonic() > self.guard.key_at + AT_REST:
            self._navigator.remember()
