"""Accuracy on the outside cases of machine-cut paper, by the outside judge, beside the project's targets."""

import operator
from collections.abc import Sequence
from statistics import fmean

from benchmarks.bench import Bench
from benchmarks.calibration import calibration_table
from benchmarks.command import run
from benchmarks.outside import CONTEST, find
from benchmarks.piles import Trial, contest, given
from benchmarks.tables import heading, met, row
from engine.simulate import Shredding

WITH_DUPLEX = *CONTEST, "contest-duplex"
PAPER_TARGETS = 0.95, 0.93, 0.90, 0.93  # Table 2 of Zhang et al., in the order of `CONTEST`
NOISE_TARGETS = {0.01: ("all", 0.98), 0.1: ("right", 0.93)}
QUESTION_TARGETS = {0.0: 3, 0.01: 10}  # by variance
PATIENCE = 30  # questions on a grid page; each costs a reassembly
MISSING = Shredding(missing=0.1)
COMPARISONS = {">=": operator.ge, "=": operator.eq}


def paper(bench: Bench) -> None:
    _heading()
    for name, target in zip(CONTEST, PAPER_TARGETS, strict=True):
        _row(name, "`right`", [bench.judged(contest(bench.folder, name), "paper")["right"]], ">=", target)
    cut = [contest(bench.folder, name, Shredding(1)) for name in CONTEST]
    _row("Each in 19 strips", "`errors`", [bench.judged(trial, "paper")["errors"] for trial in cut], "=", 0)


def grid(bench: Bench) -> None:
    _heading()
    _judged_row(bench, "Contest pages and duplex", _contest(bench), "all", 0.995)
    _row("The same", "`errors`", [bench.judged(trial)["errors"] for trial in _contest(bench)], "=", 0)
    for variance, (figure, target) in NOISE_TARGETS.items():
        _judged_row(bench, f"The same, variance {variance}", _contest(bench, variance), figure, target)
    _judged_row(bench, "Four pages in one pile", [_four_pages()], "all", 0.98)
    with bench.open(_four_pages()) as case:
        _row("The same", "pages", [case.layout.page_count], "=", len(CONTEST))
    _judged_row(bench, "Contest pages less 10% of the pieces", _incomplete(bench), "precision", 0.98)
    _judged_row(
        bench, "Scanned form, handwriting, memo, news", _each("grid/scan-*"), "inked", 0.97, mean=True
    )


def calibration(bench: Bench) -> None:
    trials = [trial for variance in (0.0, *NOISE_TARGETS) for trial in _contest(bench, variance)]
    calibration_table(bench, [*trials, _four_pages(), *_incomplete(bench), *_each("grid/scan-*")])


def strips(bench: Bench) -> None:
    _heading()
    _judged_row(bench, "Ten pages, one at a time", _each("strips/*"), "right", 0.99, mean=True)
    _judged_row(bench, "Ten pages in one pile", [given("strips/*")], "right", 0.98)
    _judged_row(bench, "Half upside down", _each("strips-turned/*"), "right", 0.95)
    _judged_row(bench, "Raw sheets, two pages", _each("sheets/page-*"), "found", 1.0)
    _judged_row(bench, "The same", _each("sheets/page-*"), "right", 0.95)
    _judged_row(bench, "Staggered, two pages", _each("staggered/*"), "inked", 0.85)


def questions(bench: Bench) -> None:
    heading("Cases", "Until", "Questions", "Target", "Met")
    for variance, most in QUESTION_TARGETS.items():
        trials = _contest(bench, variance)
        counts = [bench.reviewed(trial, PATIENCE).questions_until("errors", 0) for trial in trials]
        name = f"The same, variance {variance}" if variance else "Contest pages and duplex"
        _questions_row(name, "`errors` is 0", counts, most, PATIENCE)
    for trial in _each("staggered/*"):
        most = (len(list(trial.inputs[0].iterdir())) - 1) // 3  # fewer than a third of the pieces
        count = bench.reviewed(trial, most).questions_until("inked", 1)
        _questions_row(f"Staggered {trial.folders[0].name}", "`inked` is 1", [count], most, most)


def unscored(bench: Bench) -> None:
    heading("Case", "Fragments", "Clusters", "In the largest", "Unplaced")
    for pattern in "sheets/shuffled-memo", "crosscut-real/handwritten":
        with bench.open(given(pattern)) as case:
            layout = case.layout
        sizes = [len(layout.members(page)) for page in range(layout.page_count)]
        row(pattern, len(layout.pages), len(sizes), max(sizes, default=0), len(layout.pages) - sum(sizes))


def _contest(bench: Bench, variance: float = 0.0) -> list[Trial]:
    return [contest(bench.folder, name, Shredding(noise=variance)) for name in WITH_DUPLEX]


def _incomplete(bench: Bench) -> list[Trial]:
    return [contest(bench.folder, name, MISSING, seed=seed) for seed, name in enumerate(CONTEST)]


def _four_pages() -> Trial:
    return given(*(f"grid/{name}" for name in CONTEST))


def _each(pattern: str) -> list[Trial]:
    return [given(f"{folder.parent.name}/{folder.name}") for folder in find(pattern)]


def _heading() -> None:
    heading("Cases", "Figure", "Measured", "Target", "Met")


def _judged_row(
    bench: Bench, name: str, trials: Sequence[Trial], figure: str, least: float, *, mean: bool = False
) -> None:
    """Every case must reach the target, or else their `mean`."""
    values = [bench.judged(trial).get(figure, 0.0) for trial in trials]
    if mean:
        shown = f"{fmean(values):.3f} (least {min(values):.3f})"
        row(name, f"mean `{figure}`", shown, f">= {least:g}", met(fmean(values) >= least))
    else:
        _row(name, f"`{figure}`", values, ">=", least)


def _row(name: str, figure: str, values: Sequence[float], relation: str, target: float) -> None:
    shown = ", ".join(f"{value:.3f}" if isinstance(value, float) else str(value) for value in values)
    holds = all(COMPARISONS[relation](value, target) for value in values)
    row(name, figure, shown, f"{relation} {target:g}", met(holds))


def _questions_row(name: str, goal: str, counts: Sequence[int | None], most: int, limit: int) -> None:
    shown = ", ".join(f"not in {limit}" if count is None else str(count) for count in counts)
    row(name, goal, shown, f"<= {most}", met(all(count is not None and count <= most for count in counts)))


if __name__ == "__main__":
    run("cut", __doc__, [paper, grid, calibration, strips, questions, unscored])
