"""Accuracy on the outside cases of grids and strips, by the outside judge."""

from collections.abc import Sequence
from statistics import fmean

import engine
from benchmarks import grid_piles as grids
from benchmarks import published
from benchmarks.bench import Bench
from benchmarks.calibration import calibration_table, expected_errors_table
from benchmarks.command import run
from benchmarks.outside import CONTEST, find, words_recovered
from benchmarks.piles import Trial, bag, contest, given
from benchmarks.scale import without_doubles
from benchmarks.tables import heading, row
from engine.evaluate import measure, read_truth
from engine.export import export_case
from engine.simulate import Shredding

NOISE = {0.01: "all", 0.1: "right"}  # the figure that is given for each variance
BAG = 50  # simulated pages in one pile
PATIENCE = 30  # questions on a grid page


def paper(bench: Bench) -> None:
    heading("Cases", "Figure", "Measured", "Published")
    for name in CONTEST:
        theirs = fmean(figures[-1] for figures in published.PAGES[name].values()) / 100
        row(name, "`right`", bench.judged(contest(bench.folder, name), "paper")["right"], theirs)
    errors = [bench.judged(contest(bench.folder, name, Shredding(1)), "paper")["errors"] for name in CONTEST]
    row("Each in 19 strips", "`errors`", _listed(errors), 0)


def grid(bench: Bench) -> None:
    home = bench.folder
    heading("Cases", "Figure", "Measured")
    _rows(bench, "Contest pages and duplex", grids.contests(home), "all", "errors")
    for variance, figure in NOISE.items():
        _rows(bench, f"The same, variance {variance}", grids.contests(home, variance), figure)
    _rows(bench, "Four pages in one pile", [grids.four_contests()], "all", "apart")
    _rows(bench, "Contest pages less 10% of the pieces", grids.incomplete_contests(home), "precision", "all")
    for name, trials in grids.scanned_pages(home).items():
        _rows(bench, name, trials, "inked", "all", mean=True)


def grid_confidence(bench: Bench) -> None:
    home, scans = bench.folder, list(grids.scanned_pages(bench.folder).values())
    contests = [trial for variance in (0.0, *NOISE) for trial in grids.contests(home, variance)]
    piles = {
        "Contest pages": [*contests, grids.four_contests(), *grids.incomplete_contests(home)],
        "Watched scans": [trial for own in scans[:-1] for trial in own],
        "Unwatched scans": grids.with_losses(home, scans[-1]),
    }
    calibration_table(bench, {"Grids": [trial for own in piles.values() for trial in own]})
    expected_errors_table(bench, piles)


def grid_bag(bench: Bench) -> None:
    heading("Pages", "`right`", "`below`", "`precision`", "Pages laid out", "`errors`", "Expected errors")
    with bench.open(trial := bag(bench.folder, BAG)) as case:
        truth, expected = read_truth(trial.truths, case), round(case.status().expected_errors)
        whole, plain = (measure(case.layout, own) for own in (truth, without_doubles(case, truth)))
        pages = case.layout.page_count
        row(BAG, plain["right"], plain["below"], whole["precision"], pages, whole["errors"], expected)


def grid_as_shreds(bench: Bench) -> None:
    heading("Page", "`inked`", "`all`")
    trial = given("grid/contest-en")
    with engine.solve(trial.inputs, bench.folder / "as-shreds.case", kind="staggered", force=True) as case:
        figures = measure(case.layout, read_truth(trial.truths, case))
    row("The English contest page, by the common solver", figures["inked"], figures["all"])


def strips(bench: Bench) -> None:
    heading("Cases", "Figure", "Measured")
    _rows(bench, "S-ISRI-OCR: ten pages, one at a time", _each("strips/*"), "right", mean=True)
    _rows(bench, "The ten in one pile", [given("strips/*")], "right", "apart")
    _rows(bench, "Half upside down", _each("strips-turned/*"), "right")
    _rows(bench, "Raw sheets, two pages", _each("sheets/page-*"), "found", "right")
    _rows(bench, "S-CDIP: raw sheets of ten pages, in one pile", [given("bag/*")], "right", "apart")
    _rows(bench, "Eight hand-cut strips, photographed", [given("wild/marker-8")], "all")
    _rows(bench, "A poster in five hand-cut strips, photographed", [given("wild/poster-on-white")], "linked")
    for pattern in "wild/german-strips", "sheets/shuffled-memo":
        trial = given(pattern)
        with bench.open(trial) as case:
            export_case(case, folder := bench.folder / trial.name, read=False)
        share = words_recovered(trial.folders[0] / "page.png", sorted(folder.glob("**/page-*.png")))
        row(pattern, "Words that Tesseract reads", share)


def calibration(bench: Bench) -> None:
    chains = [*_each("strips*/*"), given("strips/*"), *_each("sheets/page-*"), given("bag/*")]
    calibration_table(bench, {"Strips": chains})
    expected_errors_table(bench, {"Strips": chains})


def questions(bench: Bench) -> None:
    heading("Cases", "Questions until `errors` is 0")
    for name, variance in ("Contest pages and duplex", 0.0), ("The same, variance 0.01", 0.01):
        reviews = [bench.reviewed(trial, PATIENCE) for trial in grids.contests(bench.folder, variance)]
        counts = [review.questions_until("errors", 0) for review in reviews]
        row(name, ", ".join(f"not in {PATIENCE}" if count is None else str(count) for count in counts))


def _each(pattern: str) -> list[Trial]:
    return [given(f"{folder.parent.name}/{folder.name}") for folder in find(pattern)]


def _rows(bench: Bench, name: str, trials: Sequence[Trial], *figures: str, mean: bool = False) -> None:
    """A row for each of the judge's `figures`, with every case's value or else their `mean`."""
    for label, figure in zip([name, *["The same"] * len(figures)], figures, strict=False):
        values = [bench.judged(trial).get(figure, 0.0) for trial in trials]
        if mean:
            row(label, f"mean `{figure}`", f"{fmean(values):.3f} (least {min(values):.3f})")
        else:
            row(label, f"`{figure}`", _listed(values))


def _listed(values: Sequence[float]) -> str:
    return ", ".join(f"{value:.3f}" if isinstance(value, float) else str(value) for value in values)


if __name__ == "__main__":
    run(
        "cut",
        __doc__,
        [paper, grid, grid_confidence, grid_bag, grid_as_shreds, strips, calibration, questions],
    )
