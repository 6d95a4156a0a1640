"""Whether joins are true as often as their confidence says, and errors as many as are expected."""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from benchmarks.bench import Bench
from benchmarks.piles import Trial
from benchmarks.tables import heading, row
from engine.evaluate import Oracle, read_truth
from engine.model import Side, join_at

BANDS = 0.99, 0.9, 0.7, 0.5, 0.0  # the least confidence in each
FACTOR, SLACK = 2, 3  # an estimate is near if it is within this factor of the errors, give or take so many


def calibration_table(bench: Bench, kinds: Mapping[str, Sequence[Trial]]) -> None:
    heading("Paper", "Confidence", "Joins", "False", "Share false", "Share expected")
    for kind, trials in kinds.items():
        joins = np.array([join for trial in trials for join in scored_joins(bench, trial)])
        for high, low in zip((np.inf, *BANDS), BANDS, strict=False):
            stated, false = joins[(low <= joins[:, 0]) & (joins[:, 0] < high)].T
            if len(stated):
                band = f"{low:g} or more" if low == BANDS[0] else f"{low:g} to {high:g}"
                row(
                    kind,
                    band,
                    len(stated),
                    int(false.sum()),
                    f"{false.mean():.2%}",
                    f"{1 - stated.mean():.2%}",
                )


def expected_errors_table(bench: Bench, kinds: Mapping[str, Sequence[Trial]]) -> None:
    heading(
        "Paper",
        "Piles",
        "Errors",
        "`expected_errors`",
        f"Piles within a factor of {FACTOR}, give or take {SLACK}",
    )
    for kind, trials in kinds.items():
        errors = np.array([bench.judged(trial)["errors"] for trial in trials])
        expected = np.array([_expected_errors(bench, trial) for trial in trials])
        near = (expected <= FACTOR * errors + SLACK) & (errors <= FACTOR * expected + SLACK)
        row(kind, len(trials), errors.sum(), round(expected.sum()), near.sum())


def _expected_errors(bench: Bench, trial: Trial) -> float:
    with bench.open(trial) as case:
        return case.status().expected_errors


def scored_joins(bench: Bench, trial: Trial) -> Iterator[tuple[float, bool]]:
    """Each join between two pieces that the truth scores: its confidence, and whether it is false."""
    with bench.open(trial) as case:
        truth, joins = read_truth(trial.truths, case), case.layout.joins
        oracle = Oracle(case, truth)
        for index, confidence in enumerate(joins["confidence"].tolist()):
            join = join_at(joins, index)
            scored = join.side is not Side.GAP and truth.known.issuperset(join[:2])
            if scored and (true := oracle.is_true(join)) is not None:
                yield confidence, not true
