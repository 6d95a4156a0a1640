"""How the app answers keys, measured from the far side of a pseudo-terminal.

Times are the app's own processor time, so a busy machine changes them little, and the disk is left out.
"""

import shutil
import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from benchmarks import piles
from benchmarks.bench import Bench
from benchmarks.command import run
from benchmarks.pseudo_terminal import SHREDTUI, PseudoTerminal
from benchmarks.repeating import repeated
from benchmarks.tables import heading, row
from engine.case import Case
from engine.simulate import Shredding
from engine.simulate.pages import mixed_page

CROSS_CUT = Shredding(crosscut=(6, 45), stagger=0.43, pattern="alternating", damage=1, turn=True)
DECISIONS_WEIGHED = 10
SOLVED_PAGES = 8
AT_REST = 0.003  # seconds of work during one look, which is all that polling for colleagues takes
IDLE_SECONDS = 3

DECISION, AFTERWARDS = (
    "A decision in the app, until the next picture",
    "Work that the app does after the picture",
)
MOVE, GALLERY = "A cursor move", "A gallery"

Times = dict[str, list[list[float]]]
"""Of each thing that is timed, in each case."""


@contextmanager
def copied(case: Path) -> Iterator[Path]:
    with TemporaryDirectory() as scratch:
        yield Path(shutil.copy(case, Path(scratch, "sitting.case")))


@contextmanager
def sitting(case: Path) -> Iterator[PseudoTerminal]:
    """The app at 80x24 on a copy of the case, at its first question."""
    with copied(case) as copy, PseudoTerminal([SHREDTUI, "review", copy, "--glyphs", "half"]) as app:
        app.until(lambda: b"Candidates" in app.received)
        app.look()
        yield app


def processor_seconds(app: PseudoTerminal) -> float:
    """So far. Linux gives each process a clock that is finer than the ticks which psutil reads."""
    return time.clock_gettime(~app.process.pid << 3 | 2)


def answer(app: PseudoTerminal) -> str:
    """The key that sides with the layout."""
    return "x" if "not on the page" in app.lines[1] else "a"


def timed(app: PseudoTerminal, key: str) -> tuple[float, float]:
    """The seconds until the next picture is painted, and those that the app uses before it is at rest."""
    start = processor_seconds(app)
    app.ask(key)
    painted = busy_until = processor_seconds(app)
    while True:
        app.look()
        if (now := processor_seconds(app)) < busy_until + AT_REST:
            return painted - start, busy_until - painted
        busy_until = now


def in_the_app(cases: list[Path], rounds: int) -> Times:
    """A round is a decision, a cursor move and a gallery. The cases take turns, since machines drift."""
    seconds: Times = defaultdict(lambda: [[] for _ in cases])
    with ExitStack() as stack:
        apps = [stack.enter_context(sitting(case)) for case in cases]
        for number, app in list(enumerate(apps)) * rounds:
            for name, taken in zip((DECISION, AFTERWARDS), timed(app, answer(app)), strict=True):
                seconds[name][number].append(taken)
            for name, key in (MOVE, "j"), (GALLERY, "\r"), ("Back from it", "\x1b"):
                seconds[name][number].append(timed(app, key)[0])
    return seconds


def by_the_api(cases: list[Path], rounds: int, *, same_answers: bool) -> list[list[float]]:
    """The seconds to answer a question and fetch the next: each case's own, or else the first case's."""
    seconds: list[list[float]] = [[] for _ in cases]
    with ExitStack() as stack:
        opened = [stack.enter_context(Case.open(stack.enter_context(copied(case)))) for case in cases]
        for case in opened:  # as the app does on opening
            case.recorder.check_writable()
            case.desk.prepare()
        for _ in range(rounds):
            asked = [(opened[0] if same_answers else case).questions(1)[0] for case in opened]
            for case, question, own in zip(opened, asked, seconds, strict=True):
                start = time.process_time()
                (case.accept if question.made else case.reject)(question.join)
                case.questions(1)
                own.append(time.process_time() - start)
    return seconds


def traffic(case: Path) -> tuple[np.ndarray, int]:
    """The bytes sent for each decision, and those sent while idle."""
    with sitting(case) as app:
        totals = [len(app.received)]
        for _ in range(DECISIONS_WEIGHED):
            timed(app, answer(app))
            totals.append(len(app.received))
        app.pause(IDLE_SECONDS)
        return np.diff(totals), len(app.received) - totals[-1]


def page(bench: Bench) -> None:
    """One simulated cross-cut page."""
    case = bench.solved(piles.shredded(bench.folder, "office-1", lambda: [mixed_page(0)], CROSS_CUT))
    seconds = in_the_app([case], bench.sizes["rounds"])
    heading("One cross-cut page", "Median", "95th percentile")
    for name in MOVE, DECISION, GALLERY:
        row(name, *map(milliseconds, np.percentile(seconds[name], [50, 95])))
    sent, idle = traffic(case)
    heading("Sent at 80x24", "Measured")
    row("A decision", f"{np.median(sent) / 1000:.0f} kB, at most {max(sent) / 1000:.0f}")
    row(f"{IDLE_SECONDS} s of idling", f"{idle} bytes")


def bag(bench: Bench) -> None:
    """One simulated page cut as a grid, against eight such pages repeated, and against itself repeated."""

    def case_of(pages: int, copies: int) -> Path:
        path = bench.folder / f"office-{pages}x{copies}.case"
        with bench.open(piles.bag(bench.folder, pages)) as solved:
            return path if path.exists() else repeated(solved, copies, path)

    pages, rounds = bench.sizes["pages"], bench.sizes["rounds"]
    one, mixed, alike = case_of(1, 1), case_of(SOLVED_PAGES, pages // SOLVED_PAGES), case_of(1, pages)
    app = in_the_app([one, mixed], rounds)
    heading("Median", "One page", f"{pages} pages", "Ratio", "Ratio at the 95th percentile")
    for name, seconds in {
        DECISION: app[DECISION],
        GALLERY: app[GALLERY],
        "By the API, giving the same answers": by_the_api([one, alike], rounds, same_answers=True),
        "By the API, following each case's queue": by_the_api([one, mixed], rounds, same_answers=False),
    }.items():
        small, large = np.percentile(seconds, [50, 95], axis=1).T
        row(name, milliseconds(small[0]), milliseconds(large[0]), *(f"{r:.2f}" for r in large / small))
    row(AFTERWARDS, *map(milliseconds, np.median(app[AFTERWARDS], axis=1)), "", "")


def milliseconds(seconds: float) -> str:
    return f"{1000 * seconds:,.0f} ms"


if __name__ == "__main__":
    run("desk", __doc__, [page, bag], pages=480, rounds=40)
