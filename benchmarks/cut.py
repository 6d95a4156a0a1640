"""Accuracy on the outside cases of grids and strips, by the outside judge."""

from collections.abc import Sequence
from statistics import fmean

from benchmarks import published
from benchmarks.bench import Bench
from benchmarks.calibration import calibration_table, expected_errors_table
from benchmarks.command import run
from benchmarks.outside import CONTEST, find, words_recovered
from benchmarks.piles import Trial, contest, given, scan
from benchmarks.tables import heading, row
from engine.export import export_case
from engine.simulate import Shredding

WITH_DUPLEX = *CONTEST, "contest-duplex"
NOISE = {0.01: "all", 0.1: "right"}  # the figure that is given for each variance
PATIENCE = 30  # questions on a grid page
MISSING = Shredding(missing=0.1)
WATCHED = "torn/[fh]*/page.png"  # intact pages of other cases, which were looked at while tuning
HELD_OUT = "torn/[lnr]*/page.png", "sheets/shuffled-memo/page.png"  # and those that were not


def paper(bench: Bench) -> None:
    heading("Cases", "Figure", "Measured", "Published")
    for name in CONTEST:
        theirs = fmean(figures[-1] for figures in published.PAGES[name].values()) / 100
        row(name, "`right`", bench.judged(contest(bench.folder, name), "paper")["right"], theirs)
    errors = [bench.judged(contest(bench.folder, name, Shredding(1)), "paper")["errors"] for name in CONTEST]
    row("Each in 19 strips", "`errors`", _listed(errors), 0)


def grid(bench: Bench) -> None:
    heading("Cases", "Figure", "Measured")
    _rows(bench, "Contest pages and duplex", _contest(bench), "all", "errors")
    for variance, figure in NOISE.items():
        _rows(bench, f"The same, variance {variance}", _contest(bench, variance), figure)
    _rows(bench, "Four pages in one pile", [_four_pages()], "all", "apart")
    _rows(bench, "Contest pages less 10% of the pieces", _incomplete(bench), "precision")
    _rows(bench, "Scanned form, handwriting, memo, news", _each("grid/scan-*"), "inked", "all", mean=True)
    _rows(bench, "Three more scanned pages", _scans(bench, WATCHED), "inked", "all", mean=True)
    _rows(bench, "Four scanned pages, held out", _scans(bench, *HELD_OUT), "inked", "all", mean=True)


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
    grids = [trial for variance in (0.0, *NOISE) for trial in _contest(bench, variance)]
    grids += [_four_pages(), *_incomplete(bench), *_each("grid/scan-*"), *_scans(bench, WATCHED, *HELD_OUT)]
    chains = [*_each("strips*/*"), given("strips/*"), *_each("sheets/page-*"), given("bag/*")]
    calibration_table(bench, {"Grids": grids, "Strips": chains})
    expected_errors_table(bench, {"Grids": grids, "Strips": chains})


def questions(bench: Bench) -> None:
    heading("Cases", "Questions until `errors` is 0")
    for name, variance in ("Contest pages and duplex", 0.0), ("The same, variance 0.01", 0.01):
        reviews = [bench.reviewed(trial, PATIENCE) for trial in _contest(bench, variance)]
        counts = [review.questions_until("errors", 0) for review in reviews]
        row(name, ", ".join(f"not in {PATIENCE}" if count is None else str(count) for count in counts))


def _scans(bench: Bench, *patterns: str) -> list[Trial]:
    return [scan(bench.folder, page) for pattern in patterns for page in find(pattern)]


def _contest(bench: Bench, variance: float = 0.0) -> list[Trial]:
    return [contest(bench.folder, name, Shredding(noise=variance)) for name in WITH_DUPLEX]


def _incomplete(bench: Bench) -> list[Trial]:
    return [contest(bench.folder, name, MISSING, seed=seed) for seed, name in enumerate(CONTEST)]


def _four_pages() -> Trial:
    return given(*(f"grid/{name}" for name in CONTEST))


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
    run("cut", __doc__, [paper, grid, strips, calibration, questions])
