"""Cross-cut shreds: their tables in docs/figures.md."""

import sys
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

import engine
from benchmarks.bench import Bench
from benchmarks.command import run
from benchmarks.office_piles import chopped, report
from benchmarks.outside import find, words_recovered
from benchmarks.piles import Trial, given, shredded
from benchmarks.pseudo_terminal import SHREDTUI
from benchmarks.stages import seconds_by_stage
from benchmarks.stopwatch import cost_of
from benchmarks.tables import heading, row
from engine.simulate import Shredding
from engine.simulate.pages import text_page
from engine.simulate.pages.varied import varied_page

MICRO = "--shred=2x15", "--dpi=600"
PAGES: dict[str, tuple[Any, Any]] = {  # the page that was watched while tuning, and the one that was held out
    "English": (("en", 41, 41), ("en", 27, 27, "--seed=11")),
    "Sharp blades": (("en", 43, 43, "--sharp", "--seed=1"), ("en", 33, 33, "--sharp", "--seed=12")),
    "Russian": (("ru", 20, 20, "--seed=2"), ("ru", 31, 31, "--seed=13")),
    "Chinese": (("zh", 60, 60, "--seed=3"), ("zh", 90, 90, "--seed=14")),
    "Two-sided": (("en", 45, 46, "--duplex"), ("en", 71, 72, "--duplex", "--seed=15")),
    "Micro-cut, 600 dpi": (("en", 44, 44, *MICRO), ("en", 30, 30, *MICRO, "--seed=16")),
}
TWELVE, OTHER_TWELVE, FIFTY = ("en", 41, 52), ("en", 55, 66, "--seed=17"), ("en", 21, 70, "--seed=18")
WATCHED = "free-11", "narrow-17", "page-01", "handwritten"
SEEDS = 8
OFFICE = Shredding(crosscut=(4, 38), stagger=0.43, pattern="alternating", damage=1, bend=1.5, turn=True)
FEEDS = {
    "straight": OFFICE,
    "3 degrees askew": replace(OFFICE, skew=3, pattern="constant", stagger=0.3),
    "sideways": replace(OFFICE, skew=90),
    "30% lost, free stagger": replace(OFFICE, missing=0.3, pattern="free"),
}
FLOOR = Path(__file__).with_name("floor.py")
A4 = 1240, 1754


def pages(bench: Bench) -> None:
    """One page of a manual at a time, from its raw sheets."""
    heading("Page", "Watched", "`inked`", "`precision`", "Solve, s", "Against the floor")
    for name, recipes in PAGES.items():
        for watched, recipe in zip(
            ("yes", "yes" if name.startswith("Micro") else "no"), recipes, strict=True
        ):
            trial = report(bench.folder, *recipe)
            seconds, ratio, _ = _timed(bench, trial)
            figures = bench.judged(trial)
            row(name, watched, figures["inked"], figures["precision"], seconds, ratio)


def bags(bench: Bench) -> None:
    """Many pages in one case."""
    count, shares = bench.sizes["documents"], ("inked", "apart", "precision")
    costs = "Solve, s", "Against the floor", "Peak, MB"
    heading("Bag", "Watched", "Shreds", *(f"`{name}`" for name in (*shares, "sure_crossed")), *costs)
    varied = Trial(f"varied-{count}", [_varied(bench, count + n).folders[0] for n in range(count)])
    for name, watched, trial in (
        ("Twelve pages of one manual", "yes", report(bench.folder, *TWELVE)),
        ("Twelve others", "yes", report(bench.folder, *OTHER_TWELVE)),
        ("Fifty", "yes", report(bench.folder, *FIFTY)),
        ("Ten real pages, chopped", "yes", chopped(bench.folder)),
        ("The five `alternating` pages", "yes", given("crosscut/alternating-*")),
        (f"{count} varied pages, simulated", "yes", varied),
    ):
        cost, figures = _timed(bench, trial), bench.judged(trial)
        with bench.open(trial) as case:
            shreds = f"{len(case.names):,}"
        row(name, watched, shreds, *(figures[share] for share in (*shares, "sure_crossed")), *cost)


def words(bench: Bench) -> None:
    """What Tesseract reads on the twelve pages as they are exported, with no operator."""
    trial, out = report(bench.folder, *TWELVE), bench.folder / "twelve"
    with bench.open(trial) as case:
        engine.export_case(case, out, read=False)
    exported, intact = sorted(out.glob("page-*.png")), sorted(trial.folders[0].glob("page-*.png"))
    listing = bench.folder / "intact.txt"  # Tesseract reads a list of pictures as one document
    listing.write_text("".join(f"{path}\n" for path in intact), encoding="utf-8")
    heading("Pages", "Words recovered")
    row(len(intact), words_recovered(listing, exported))


def real(bench: Bench) -> None:
    """Real strips, chopped digitally."""
    heading("Pile", "Watched", "`inked`", "`all`", "`precision`", "`errors`", "Expected errors")
    for folder in [*find("crosscut/*"), *find("staggered/*")]:
        trial = given(f"{folder.parent.name}/{folder.name}")
        figures = bench.judged(trial)
        with bench.open(trial) as case:
            expected = round(case.status().expected_errors)
        shown = (figures[name] for name in ("inked", "all", "precision", "errors"))
        row(
            f"{folder.parent.name}/{folder.name}", "yes" if folder.name in WATCHED else "no", *shown, expected
        )


def shredded_for_real(bench: Bench) -> None:
    """The two piles that a real machine cut. DARPA's has no truth: export the case and read it."""
    trial, found = given("crosscut-real/handwritten"), []
    for seed in range(SEEDS):
        own = trial._replace(name=f"handwritten,seed={seed}")
        if not bench.path(own).exists():
            engine.solve(own.inputs, bench.path(own), seed=seed).close()
        found.append(bench.judged(own)["all"])
    with bench.open(given("crosscut-real/darpa-1")) as case:
        count, largest = len(case.layout.pages), len(case.layout.members(0))
    heading("Pile", "Measured")
    row(
        f"`handwritten`: `all` with {SEEDS} seeds; mean, and worst", f"{np.mean(found):.3f}, {min(found):.3f}"
    )
    row("`darpa-1`: shreds on the largest page", f"{largest} of {count}")


def simulated(bench: Bench) -> None:
    heading("4 x 38 mm, fed", "`inked`, mean", "Worst", "`precision`, mean", "Worst")
    for seed, (name, machine) in enumerate(FEEDS.items()):
        figures = [bench.judged(_print(bench, machine, 100 * seed + n)) for n in range(bench.sizes["prints"])]
        columns = [[each[measure] for each in figures] for measure in ("inked", "precision")]
        row(name, *(float(summary(column)) for column in columns for summary in (np.mean, min)))


def stages(bench: Bench) -> None:
    """Where the time goes, as multiples of the floor."""
    trials = [report(bench.folder, *recipe) for recipe in (PAGES["English"][0], TWELVE)]
    columns = [(seconds_by_stage(trial, bench.folder / "staged.case"), _floor(trial)) for trial in trials]
    heading("Stage", "One page", "Twelve")
    for stage in columns[0][0]:
        row(stage, *(f"{seconds[stage] / floor:.1f}" for seconds, floor in columns))


def _floor(trial: Trial) -> float:
    return min(cost_of(sys.executable, "-P", FLOOR, *trial.inputs).seconds for _ in range(2))


def _timed(bench: Bench, trial: Trial) -> tuple[str, str, str]:
    """Solve it with the command. Gives the seconds, their ratio to the floor's, and the megabytes."""
    flags = ["--force", *["--duplex"] * trial.duplex]
    cost = cost_of(SHREDTUI, "solve", *trial.inputs, "--case", bench.path(trial), *flags)
    return f"{cost.seconds:.0f}", f"{cost.seconds / _floor(trial):.1f}", f"{cost.megabytes:,.0f}"


def _varied(bench: Bench, seed: int) -> Trial:
    return shredded(bench.folder, "varied", lambda: [varied_page(np.random.default_rng(seed))], OFFICE, seed)


def _print(bench: Bench, machine: Shredding, seed: int) -> Trial:
    def pages() -> list[np.ndarray]:
        rng = np.random.default_rng(seed)
        return [text_page(rng, size=A4, type_size=rng.uniform(21, 26))]  # 10 to 12 points

    return shredded(bench.folder, "print", pages, machine, seed)


if __name__ == "__main__":
    run(
        "crosscut",
        __doc__,
        [pages, bags, words, real, shredded_for_real, simulated, stages],
        prints=2,
        documents=50,
    )
