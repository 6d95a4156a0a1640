"""The review desk: opening a case, and keeping the screens up with it."""

import gc
import sys
from collections.abc import Callable, Sequence
from contextlib import ExitStack, suppress
from pathlib import Path

from rich.color import ColorSystem
from rich.style import Style
from textual import events, work
from textual.app import App
from textual.filter import LineFilter, NoColor
from textual.message import Message
from textual.worker import WorkerFailed

from engine.case import Case, StorageError
from engine.work import Progress
from shredtui.desk import Desk
from shredtui.link import AsciiOnly, SturdyDriver
from shredtui.preferences import recall_glyphs
from shredtui.preview.cells import Look
from shredtui.screens.base import CaseScreen
from shredtui.screens.job import JobScreen, Stopped, stop_if_cancelled
from shredtui.screens.navigation import Navigator
from shredtui.sight import ASK_FOR_RECEIPT, Sight
from shredtui.terminal import Terminal
from shredtui.widgets.lines import PLAIN, WARNING

POLL_SECONDS = 0.5  # for colleagues' decisions, which must show within two seconds
SWITCH_SECONDS = 0.0003  # Python's 5 ms would be paid after every NumPy call while reassembly runs


class Reassembled(Message):
    """The worker has brought the layout up to the log."""


class ReviewApp(App[None], inherit_bindings=False):
    CSS_PATH = "app.tcss"
    ENABLE_COMMAND_PALETTE = False  # ours needs no animation and no special glyphs
    HORIZONTAL_BREAKPOINTS = [(0, "narrow"), (120, "wide")]  # noqa: RUF012
    VERTICAL_BREAKPOINTS = [(0, "short"), (32, "tall")]  # noqa: RUF012
    desk: Desk
    go: Navigator

    def __init__(
        self, opening: Callable[[Progress], Case], *, title: str, out: Path, terminal: Terminal, glyphs: str
    ) -> None:
        """`opening` runs in a worker, under a progress bar headed `title`."""
        super().__init__(driver_class=SturdyDriver)
        self.theme, self.animation_level = "ansi-dark", "none"
        # The previews choose their own colours for this terminal, so nothing is to be converted again.
        self.console._color_system = ColorSystem.TRUECOLOR
        self.terminal, self.out, self.sight = terminal, out, Sight()
        self.message: tuple[str, Style] | None = None
        """What the message line says, until the next key."""
        self.failure: BaseException | None = None
        self._opening = JobScreen(title, opening)
        self._look = Look(glyphs if terminal.unicode else "ascii", terminal.colours)
        self._line_filters: list[LineFilter] = [] if terminal.unicode else [AsciiOnly()]
        if terminal.colours == "none":
            self._line_filters.append(NoColor())
        self.entries_told = 0
        """How much of the log is no longer news."""
        self.reassembling = False

    def get_line_filters(self) -> Sequence[LineFilter]:
        return self._line_filters

    def on_mount(self) -> None:
        self.push_screen(self._opening, self._opened)

    def _opened(self, case: Case | Exception | None) -> None:
        if not isinstance(case, Case):
            self.failure = case
            self.exit()
            return
        self.desk, self.entries_told = Desk(case, self._look), len(case.log)
        if case.intake_notes and not case.log:
            self.message = "; ".join(case.intake_notes), PLAIN
        self.go = Navigator(self, self.desk)
        self.go.start()
        self.set_interval(POLL_SECONDS, self._poll)

    async def on_event(self, event: events.Event) -> None:
        if isinstance(event, events.CursorPosition):
            self.sight.receipt(event.time)
        elif isinstance(event, events.Key) and not event.is_forwarded:
            self.sight.key_at = event.time
            if self._case_screen:
                self.message = None
        await super().on_event(event)

    def showing(self, subject: object) -> None:
        if self.sight.showing(subject):
            self.screen.call_after_refresh(self._painted, subject)

    def _painted(self, subject: object) -> None:
        """A dialog that opened meanwhile has hidden it. Its screen asks again when it comes back."""
        if self._driver and self._case_screen:
            self._driver.write(ASK_FOR_RECEIPT)
            self.sight.painted(subject)

    async def action_quit(self) -> None:
        """A receipt that came after we had gone would be typed into the operator's shell."""
        if self.sight.awaiting_receipt:
            self.set_timer(0.05, self.action_quit)
        else:
            self.exit()

    def _poll(self) -> None:
        case = self.desk.case
        try:
            changed = case.refresh()
        except StorageError as error:
            self.message, changed = (f"! {error}", WARNING), True
        news, self.entries_told = case.log[self.entries_told :], len(case.log)
        for entry in news:
            if entry.operator != case.operator:
                style = WARNING if entry.action == "dispute" else PLAIN
                self.message, changed = (f"{entry.operator}: {self.desk.recount(entry)}", style), True
        if changed:
            self._follow()
        self.reassemble()

    def reassemble(self) -> None:
        if self.desk.case.stale and not self.reassembling:
            self.reassembling = True
            self._settle()

    @work(thread=True, name="reassemble")
    def _settle(self) -> None:
        with suppress(Stopped, StorageError):  # the next poll reports a storage fault, and tries again
            self.desk.case.settle(stop_if_cancelled)
        self.post_message(Reassembled())

    def on_reassembled(self) -> None:
        self.reassembling = False
        self._follow()

    def _follow(self) -> None:
        if screen := self._case_screen:
            before = screen.subject
            screen.follow()
            self.sight.unprompted |= screen.subject != before

    @property
    def _case_screen(self) -> CaseScreen | None:
        """None under a dialog, and while the app is opening or closing."""
        screen = self.screen if self.is_running and self.screen_stack else None
        return screen if isinstance(screen, CaseScreen) and screen.is_mounted else None

    def _fatal_error(self) -> None:
        """Textual would print every local variable, and those hold evidence."""
        error = self._exception
        self.failure = error.error if isinstance(error, WorkerFailed) else error
        self._close_messages_no_wait()


def review(
    case: Path,
    *,
    solve: Callable[[Progress], object] | None = None,
    operator: str,
    read_only: bool = False,
    glyphs: str | None = None,
    colours: str | None = None,
    out: Path | None = None,
) -> int:
    """Run the app on a case, which `solve` writes first if given. Returns the exit status."""
    with ExitStack() as stack:

        def open_case() -> Case:
            return stack.enter_context(Case.open(case, operator=operator, read_only=read_only))

        existing = None if solve else open_case()

        def opening(progress: Progress) -> Case:
            if solve:
                solve(progress)
            opened = existing or open_case()
            opened.settle(progress)
            return opened

        app = ReviewApp(
            opening,
            title=f"{'Solving' if solve else 'Opening'} {case.name}",
            out=out or case.with_name(f"{case.stem}-export"),
            terminal=Terminal.detect(colours=colours, glyphs=glyphs),
            glyphs=glyphs or recall_glyphs(),
        )
        sys.setswitchinterval(SWITCH_SECONDS)
        gc.freeze()  # or every full collection walks all the imported modules, in the middle of a repaint
        app.run(mouse=False)
    if isinstance(app.failure, Stopped):
        raise KeyboardInterrupt
    if app.failure:
        raise app.failure
    return app.return_code or 0
