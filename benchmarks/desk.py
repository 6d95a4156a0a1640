"""How the app answers keys, measured from the far side of a pseudo-terminal.

python -m benchmarks.desk [--pages N] [--keep DIR]
"""

import argparse
import shutil
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np

import engine
from benchmarks.pseudo_terminal import SHREDTUI, PseudoTerminal
from engine.simulate import Shredding
from engine.simulate.pages import mixed_page
from engine.simulate.shred import shred_pictures

NOISE = 0.01  # leaves doubtful joins, and makes pictures dearer to send
ROUNDS = 40
OPENINGS = 5
THINKING_SECONDS = 0.4
IDLE_SECONDS = 5


def solved(pages: int, folder: Path) -> Path:
    """A case of that many simulated pages, each cut 11 by 19."""
    case, pile = folder / f"{pages}.case", folder / f"pile-{pages}"
    if not case.exists():
        shred_pictures([mixed_page(number) for number in range(pages)], pile, Shredding(noise=NOISE))
        engine.solve(pile / "input", case).close()
        shutil.rmtree(pile)
    return case


def opened(case: Path, size: tuple[int, int]) -> PseudoTerminal:
    return PseudoTerminal([SHREDTUI, "review", case, "--glyphs", "half"], size)


def first_question(case: Path) -> float:
    """Seconds from starting the program until its first question is painted."""
    start = time.perf_counter()
    with opened(case, (120, 40)) as terminal:
        terminal.until(lambda: terminal.receipts)
        return time.perf_counter() - start


@contextmanager
def sitting(case: Path, size: tuple[int, int]) -> Iterator[PseudoTerminal]:
    with opened(Path(shutil.copy(case, case.with_name("sitting.case"))), size) as terminal:
        terminal.until(lambda: terminal.receipts)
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


def compare(measure: str, figure: float, baseline: float, target: int) -> None:
    times = f"{1000 * figure:.0f} ms | {1000 * baseline:.0f} ms"
    print(f"| {measure} | {times} | {figure / baseline:.2f} | {target} |")


def report(pages: int, folder: Path) -> None:
    page, bag = solved(1, folder), solved(pages, folder)
    openings = np.median([(first_question(bag), first_question(page)) for _ in range(OPENINGS)], axis=0)
    (move, decision), (_, in_bag) = key_to_repaint(page), key_to_repaint(bag)
    sent, idle = traffic(page)
    print("| Measure | Time | Baseline | Ratio | At most |\n| --- | --- | --- | --- | --- |")
    compare("Decision against cursor move, p95", decision, move, 3)
    compare(f"First question, {pages} pages against one", openings[0], openings[1], 2)
    compare(f"Decision, {pages} pages against one, p95", in_bag, decision, 2)
    print(f"\nA decision at 80x24 sends {np.median(sent) / 1000:.0f} kB, ", end="")
    print(f"and at most {max(sent) / 1000:.0f} kB (limit 40).")
    print(f"An idle screen sends {idle} bytes in {IDLE_SECONDS} s.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--pages", type=int, default=50)
    parser.add_argument("--keep", type=Path, help="a folder in which to keep the solved cases for next time")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        folder = options.keep or Path(scratch)
        folder.mkdir(parents=True, exist_ok=True)
        report(options.pages, folder)


if __name__ == "__main__":
    main()
