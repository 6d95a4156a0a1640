"""A long job, run in a worker under a progress bar."""

from collections.abc import Callable
from time import monotonic
from typing import ClassVar, TypeVar

from textual import work
from textual.app import ComposeResult
from textual.binding import BindingType
from textual.containers import Vertical
from textual.message import Message
from textual.screen import ModalScreen
from textual.strip import Strip

from engine.errors import InputError
from engine.text import clock
from engine.work import Progress
from shredtui.keymap import key
from shredtui.longwork import Stopped
from shredtui.widgets.lines import GOOD, STRONG, LineWidget, line, spread

REDRAW_SECONDS = 0.25  # more often would flood a slow link
ESTIMATE_AFTER = 2.0  # seconds into a step; sooner, the rate is mostly start-up

Result = TypeVar("Result")


class Gauge(LineWidget):
    def __init__(self, title: str) -> None:
        super().__init__()
        self.title, self.hint = title, "q stops"
        self._state = "", 0, 0
        self._began = monotonic()

    def report(self, step: str, done: int, total: int) -> None:
        """Called in the worker, so it only takes note."""
        if step != self._state[0]:
            self._began = monotonic()
        self._state = step, done, total

    def draw(self, width: int, height: int) -> list[Strip]:
        step, done, total = self._state
        figures, spent = f"{done} of {total}" if total else "", monotonic() - self._began
        if 0 < done < total and spent > ESTIMATE_AFTER:
            figures += f", {clock(spent * (total - done) / done)} left"
        filled = (width - 4) * done // max(total, 1)
        return [
            spread(line(f" {self.title}", style=STRONG), line(f" {self.hint} "), width),
            line(" [", ("#" * filled, GOOD), "." * (width - 4 - filled), "]"),
            spread(line(f" {step}"), line(f" {figures} "), width),
        ]


class JobScreen(ModalScreen[Result | Exception]):
    """Returns what the job returned, or else `Stopped` or the error that the operator should see."""

    BINDINGS: ClassVar[list[BindingType]] = [key("q,ctrl+c,escape", "stop")]

    class Ended(Message):
        def __init__(self, outcome: object) -> None:
            super().__init__()
            self.outcome = outcome

    def __init__(self, title: str, job: Callable[[Progress], Result]) -> None:
        super().__init__()
        self._job, self._gauge = job, Gauge(title)
        self._stopping = False

    def compose(self) -> ComposeResult:
        with Vertical(classes="dialog"):
            yield self._gauge

    def on_mount(self) -> None:
        self.set_interval(REDRAW_SECONDS, self._gauge.redraw)
        self._run()

    def on_unmount(self) -> None:
        self._stopping = True

    @work(thread=True)
    def _run(self) -> None:
        try:
            self.post_message(self.Ended(self._job(self._progress)))
        except (Stopped, InputError, OSError) as error:
            self.post_message(self.Ended(error))

    def _progress(self, step: str, done: int, total: int) -> None:
        if self._stopping:
            raise Stopped
        self._gauge.report(step, done, total)

    def on_job_screen_ended(self, message: Ended) -> None:
        self.dismiss(message.outcome)  # type: ignore[arg-type]

    def action_stop(self) -> None:
        self._stopping, self._gauge.hint = True, "stopping"
