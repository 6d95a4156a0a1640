"""How the app answers keys, measured from the far side of a pseudo-terminal."""

import os
import shutil
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import psutil

from benchmarks import piles
from benchmarks.bench import Bench
from benchmarks.command import run
from benchmarks.pseudo_terminal import SHREDTUI, PseudoTerminal
from benchmarks.stopwatch import cost_of
from benchmarks.tables import heading, row
from engine.simulate import Shredding
from engine.simulate.pages import mixed_page

CROSS_CUT = Shredding(crosscut=(6, 45), stagger=0.43, pattern="alternating", damage=1, turn=True)
DECISIONS_WEIGHED = 10
OPENINGS = 3
THINKING_SECONDS = 0.2
IDLE_SECONDS = 3


@contextmanager
def opened(case: Path, size: tuple[int, int]) -> Iterator[tuple[PseudoTerminal, float]]:
    """The app on a copy of the case, and the seconds from its start until its first question is painted."""
    with TemporaryDirectory() as scratch:
        copy = shutil.copy(case, Path(scratch, "sitting.case"))
        with Path(copy).open("rb") as file:
            os.fsync(
                file.fileno()
            )  # or the app's first commit would wait for the whole copy to reach the disk
        start = time.perf_counter()
        with PseudoTerminal([SHREDTUI, "review", copy, "--glyphs", "half"], size) as terminal:
            terminal.until(lambda: b"Candidates" in terminal.received)
            yield terminal, time.perf_counter() - start


def first_question(case: Path) -> float:
    with opened(case, (120, 40)) as (_, seconds):
        return seconds


@contextmanager
def sitting(case: Path, size: tuple[int, int]) -> Iterator[PseudoTerminal]:
    with opened(case, size) as (terminal, _):
        terminal.look()
        yield terminal


def answer(terminal: PseudoTerminal) -> float:
    """Side with the layout."""
    return terminal.ask("x" if "not on the page" in terminal.lines[1] else "a")


def key_to_repaint(case: Path, rounds: int) -> np.ndarray:
    """The 95th percentiles of a cursor move to the next question, a decision, and opening the gallery."""
    seconds = []
    with sitting(case, (120, 40)) as terminal:

        def timed(press: Callable[[], float]) -> float:
            terminal.pause(THINKING_SECONDS)
            return press()

        for _ in range(rounds):
            move, gallery, _ = (timed(partial(terminal.ask, key)) for key in ("j", "\r", "\x1b"))
            seconds.append((move, timed(partial(answer, terminal)), gallery))
    return np.percentile(seconds, 95, axis=0)


def traffic(case: Path) -> tuple[np.ndarray, int]:
    """The bytes sent for each decision, and those sent while idle."""
    with sitting(case, (80, 24)) as terminal:
        totals = [len(terminal.received)]
        for _ in range(DECISIONS_WEIGHED):
            answer(terminal)
            terminal.look()
            totals.append(len(terminal.received))
        terminal.pause(IDLE_SECONDS)
        return np.diff(totals), len(terminal.received) - totals[-1]


def megabytes(case: Path) -> list[float]:
    """Held by the app after some decisions, galleries and the overview; by `status`; and by an export."""
    with sitting(case, (120, 40)) as terminal:
        for _ in range(DECISIONS_WEIGHED):
            for press in (
                partial(terminal.ask, "\r"),
                partial(terminal.ask, "\x1b"),
                partial(answer, terminal),
            ):
                terminal.pause(THINKING_SECONDS)
                press()
        terminal.ask("O")
        terminal.look()
        app = psutil.Process(terminal.process.pid).memory_info().rss / 1e6
    with TemporaryDirectory() as out:
        export = cost_of(SHREDTUI, "export", case, "--out", out, "--pages", 1, "--no-text")
    return [app, cost_of(SHREDTUI, "status", case).megabytes, export.megabytes]


def compare(measure: str, figure: float, baseline: float) -> None:
    row(measure, *(f"{1000 * seconds:.0f} ms" for seconds in (figure, baseline)), f"{figure / baseline:.2f}")


def against_a_move(move: float, decision: float, gallery: float) -> None:
    compare("Decision against cursor move, p95", decision, move)
    compare("Gallery against cursor move, p95", gallery, move)


def page(bench: Bench) -> None:
    """One simulated cross-cut page."""
    case = bench.solved(piles.shredded(bench.folder, "office-1", lambda: [mixed_page(0)], CROSS_CUT))
    times = key_to_repaint(case, bench.sizes["rounds"])
    sent, idle = traffic(case)
    heading("One cross-cut page", "Time", "Baseline", "Ratio")
    against_a_move(*times)
    heading("Sent at 80x24", "Measured")
    row("A decision", f"{np.median(sent) / 1000:.0f} kB, at most {max(sent) / 1000:.0f}")
    row(f"{IDLE_SECONDS} s of idling", f"{idle} bytes")


def bag(bench: Bench) -> None:
    """The case of `benchmarks.scale`, which --keep saves solving again."""
    pages = bench.sizes["pages"]
    cases = [bench.solved(piles.bag(bench.folder, count)) for count in (pages, 1)]
    opening = np.median([[first_question(case) for case in cases] for _ in range(OPENINGS)], axis=0)
    many, one = (key_to_repaint(case, bench.sizes["rounds"]) for case in cases)
    heading(f"{pages} pages, cut as a grid", "Time", "Baseline", "Ratio")
    against_a_move(*many)
    compare("Decision against one page's, p95", many[1], one[1])
    compare("First question against one page's", *opening)
    heading("Memory", f"{pages} pages", "One page")
    for name, *sizes in zip(
        ("The app", "`status`", "`export` of one page"), *map(megabytes, cases), strict=True
    ):
        row(name, *(f"{size:.0f} MB" for size in sizes))


if __name__ == "__main__":
    run("desk", __doc__, [page, bag], pages=480, rounds=20)
