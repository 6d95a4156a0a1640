"""What a simulated operator achieves with the queue and with the gallery: `python -m benchmarks.review`."""

from argparse import ArgumentParser
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

import engine
from benchmarks.outside import find
from benchmarks.tables import heading, row
from engine.case import Case
from engine.evaluate import Truth, read_truth, simulate_operator
from engine.evaluate.workbench import finish_with_gallery

ANSWERS = 200
DECISIONS = 60
FIRST_SCREEN = 12


def solved(folder: Path, *patterns: str) -> Iterator[tuple[str, Case, Truth]]:
    for source in (found for pattern in patterns for found in find(pattern)):
        path = folder / f"{source.parent.name}-{source.name}.case"
        with Case.open(path) if path.exists() else engine.solve(source / "input", path) as case:
            yield f"{source.parent.name}/{source.name}", case, read_truth([source / "truth.json"], case)


def answers(folder: Path) -> None:
    heading("Case", "Answers", "Errors before", "Errors after", "Largest rise")
    for name, case, truth in solved(folder, "grid/scan-*", "staggered/*"):
        errors = simulate_operator(case, truth, limit=ANSWERS).errors
        row(name, len(errors) - 1, errors[0], errors[-1], int(np.diff(errors).max(initial=0)))


def gallery(folder: Path) -> None:
    heading("Case", "Inked seams missed", f"In the first {FIRST_SCREEN}", "Decisions", "Seams left")
    for name, case, truth in solved(folder, "crosscut/*"):
        finish = finish_with_gallery(case, truth, limit=DECISIONS)
        early = sum(rank is not None and rank <= FIRST_SCREEN for rank in finish.ranks)
        row(name, len(finish.ranks), early, finish.decisions, finish.left)


if __name__ == "__main__":
    parser = ArgumentParser("python -m benchmarks.review", description=__doc__)
    parser.add_argument("tables", nargs="*", default=["answers", "gallery"], help="answers, gallery or both")
    parser.add_argument("--keep", type=Path, metavar="DIR", help="keep the solved cases here, and reuse them")
    options = parser.parse_args()
    with TemporaryDirectory() as scratch:
        for table in options.tables:
            {"answers": answers, "gallery": gallery}[table](options.keep or Path(scratch))
