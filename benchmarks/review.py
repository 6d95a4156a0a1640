"""What a simulated operator achieves, and whether the engine knows how many errors remain."""

import numpy as np

from benchmarks.bench import Bench
from benchmarks.command import run
from benchmarks.outside import find
from benchmarks.piles import Trial, given
from benchmarks.tables import heading, row
from engine.evaluate import read_truth
from engine.evaluate.workbench import finish_with_gallery

ANSWERS = 200
DECISIONS = 60
FIRST_SCREEN = 12
FAMILIES = (
    "grid",
    "strips",
    "strips-turned",
    "sheets",
    "bag",
    "staggered",
    "crosscut",
    "torn",
    "wild",
    "faults",
)


def singly(*patterns: str) -> list[Trial]:
    """The outside cases that have a truth, each as a pile of its own."""
    folders = [folder for pattern in patterns for folder in find(pattern) if (folder / "truth.json").exists()]
    return [given(f"{folder.parent.name}/{folder.name}") for folder in folders]


def answers(bench: Bench) -> None:
    heading("Case", "Answers", "Errors before", "Errors after", "Largest rise")
    for trial in singly("grid/scan-*", "staggered/*"):
        errors = bench.reviewed(trial, ANSWERS).errors
        row(
            trial.name.replace("+", "/"),
            len(errors) - 1,
            errors[0],
            errors[-1],
            int(np.diff(errors).max(initial=0)),
        )


def gallery(bench: Bench) -> None:
    heading("Case", "Inked seams missed", f"In the first {FIRST_SCREEN}", "Decisions", "Seams left")
    for trial in singly("crosscut/*"):
        with bench.open(trial) as case:
            finish = finish_with_gallery(case, read_truth(trial.truths, case), limit=DECISIONS)
        early = sum(rank is not None and rank <= FIRST_SCREEN for rank in finish.ranks)
        row(trial.name.replace("+", "/"), len(finish.ranks), early, finish.decisions, finish.left)


def remaining(bench: Bench) -> None:
    heading("Cases", "Count", "Within a factor of 2, give or take 3", "The others: expected, and the judge's")
    for family in FAMILIES:
        trials, others = singly(f"{family}/*"), []
        for trial in trials:
            with bench.open(trial) as case:
                expected, errors = case.status().expected_errors, bench.judged(trial)["errors"]
            if not errors / 2 - 3 <= expected <= 2 * errors + 3:
                others.append(f"{trial.folders[0].name}: {expected:.0f} and {errors}")
        row(family, len(trials), len(trials) - len(others), "; ".join(others))


if __name__ == "__main__":
    run("review", __doc__, [answers, gallery, remaining])
