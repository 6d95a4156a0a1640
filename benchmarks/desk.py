"""How the app answers keys, measured from the far side of a pseudo-terminal."""

import shutil
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from benchmarks import piles
from benchmarks.bench import Bench
from benchmarks.command import run
from benchmarks.pseudo_terminal import SHREDTUI, PseudoTerminal
from benchmarks.tables import heading, met, row

NOISE = 0.01  # leaves doubtful joins, and makes pictures dearer to send
ROUNDS = 40
OPENINGS = 5
THINKING_SECONDS = 0.4
IDLE_SECONDS = 5
MOST_KILOBYTES = 40


@contextmanager
def opened(case: Path, size: tuple[int, int]) -> Iterator[tuple[PseudoTerminal, float]]:
    """The app on a copy of the case, and the seconds from its start until its first question is painted."""
    with TemporaryDirectory() as scratch:
        copy, start = shutil.copy(case, Path(scratch, "sitting.case")), time.perf_counter()
        with PseudoTerminal([SHREDTUI, "review", copy, "--glyphs", "half"], size) as terminal:
            terminal.until(lambda: terminal.receipts)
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


def key_to_repaint(case: Path) -> np.ndarray:
    """The 95th percentiles of a cursor move and of a decision. This operator never waits for reassembly."""
    seconds = []
    with sitting(case, (120, 40)) as terminal:
        for _ in range(ROUNDS):
            move = terminal.ask("j")
            terminal.pause(THINKING_SECONDS)
            seconds.append((move, answer(terminal)))
            terminal.pause(THINKING_SECONDS)
    return np.percentile(seconds, 95, axis=0)


def traffic(case: Path) -> tuple[np.ndarray, int]:
    """The bytes sent for each decision, with the repaint after reassembly; and those sent while idle."""
    with sitting(case, (80, 24)) as terminal:
        totals = [len(terminal.received)]
        for _ in range(ROUNDS // 2):
            answer(terminal)
            terminal.look()
            totals.append(len(terminal.received))
        terminal.pause(IDLE_SECONDS)
        return np.diff(totals), len(terminal.received) - totals[-1]


def compare(measure: str, figure: float, baseline: float, most: int) -> None:
    times, ratio = (f"{1000 * seconds:.0f} ms" for seconds in (figure, baseline)), figure / baseline
    row(measure, *times, f"{ratio:.2f}", f"<= {most}", met(ratio <= most))


def page(bench: Bench) -> None:
    case = bench.solved(piles.bag(bench.folder, 1, noise=NOISE))
    move, decision = key_to_repaint(case)
    sent, idle = traffic(case)
    heading("One page", "Time", "Baseline", "Ratio", "Target", "Met")
    compare("Decision against cursor move, p95", decision, move, 3)
    usual, most = np.median(sent) / 1000, max(sent) / 1000
    heading("Sent at 80x24", "Measured", "Target", "Met")
    row(
        "A decision",
        f"{usual:.0f} kB, at most {most:.0f}",
        f"<= {MOST_KILOBYTES}",
        met(most <= MOST_KILOBYTES),
    )
    row(f"{IDLE_SECONDS} s of idling", f"{idle} bytes", "= 0", met(idle == 0))


def bag(bench: Bench) -> None:
    """The case of `benchmarks.scale`, which --keep saves solving again."""
    pages = bench.sizes["pages"]
    cases = [bench.solved(piles.bag(bench.folder, count)) for count in (pages, 1)]
    many, one = np.median([[first_question(case) for case in cases] for _ in range(OPENINGS)], axis=0)
    heading(f"{pages} pages against one", "Time", "Baseline", "Ratio", "Target", "Met")
    compare("First question", many, one, 2)
    many, one = (key_to_repaint(case)[1] for case in cases)
    compare("Decision, p95", many, one, 2)


if __name__ == "__main__":
    run("desk", __doc__, [page, bag], pages=50)
