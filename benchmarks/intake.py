"""What real sheets and many small files cost: against the floor, in memory, and in the case's size."""

import compileall
import sys
import time
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from PIL import Image

import engine
import shredtui
from benchmarks.bench import Bench
from benchmarks.command import run
from benchmarks.copies import altered_copies
from benchmarks.piles import CONTEST_CUT, bag, given, shredded
from benchmarks.pseudo_terminal import SHREDTUI
from benchmarks.stopwatch import Cost, cost_of
from benchmarks.tables import heading, row
from engine.case import Case
from engine.case.draft import side_file
from engine.case.record import Record
from engine.intake import read_scans
from engine.receiving import read_for
from engine.simulate import Shredding, shred_pictures
from engine.simulate.pages import mixed_page
from engine.work import silent

FLOOR = Path(__file__).with_name("floor.py")
RUNS = 3  # of each side in turn, so that a busy spell slows both
ADDED_PAGES = 5


def floor(bench: Bench) -> None:
    for package in engine, shredtui:  # as installing does, and has done for the floor's libraries
        compileall.compile_dir(package.__path__[0], quiet=1)
    heading("Pile", "`solve`", "Floor", "Ratio", "CPU time, ratio", "`right`", "`apart`")
    for name, pattern in ("A contest page", "grid/contest-en"), ("Ten real pages on 20 sheets", "bag/*"):
        trial = given(pattern)
        runs = [(_solve(bench.path(trial), trial.inputs), _floor(trial.inputs)) for _ in range(RUNS)]
        ours, least = (Cost(*map(median, zip(*side, strict=True))) for side in zip(*runs, strict=True))
        ratios = f"{ours.seconds / least.seconds:.1f}", f"{ours.cpu_seconds / least.cpu_seconds:.1f}"
        judged = bench.judged(trial)
        row(
            name,
            f"{ours.seconds:.2f} s",
            f"{least.seconds:.2f} s",
            *ratios,
            judged["right"],
            judged.get("apart", ""),
        )


def sheets(bench: Bench) -> None:
    real = given("bag/*").inputs
    pile = altered_copies(bench.folder, real, bench.sizes["copies"])
    path = pile.with_suffix(".case")
    ours, least = _solve(path, [pile]), _floor([pile])
    scans = sum(file.stat().st_size for file in pile.iterdir())
    with Case.open(path, read_only=True) as case:
        strips, aside = len(case.pile), len(case.record.aside)
    heading(f"{len(real) * bench.sizes['copies']} pages", "Measured")
    row("Strips; of them set aside", f"{strips:,}; {aside}")
    row("`solve`; against the floor", f"{ours.seconds:.0f} s; {ours.seconds / least.seconds:.1f}")
    row("Peak memory, all processes", f"{ours.megabytes:,.0f} MB")
    row("Scans", f"{scans / 1e6:.0f} MB")
    row("Case; against the scans", f"{path.stat().st_size / 1e6:.0f} MB; {path.stat().st_size / scans:.2f}")


def scans(bench: Bench) -> None:
    piles = {
        "A contest page": given("grid/contest-en").inputs,
        "Ten real pages, a strip to a file": given("strips/*").inputs,
        "Ten real pages on 20 sheets": given("bag/*").inputs,
        "An A4 sheet at 1200 dpi, simulated": [_fine_sheet(bench.folder)],
    }
    heading("Input", "Intake, CPU s", "Floor, CPU s", "Ratio", "Peak memory")
    for name, inputs in piles.items():
        ours, least = _intake(bench.folder / "unsolved.case", inputs), _floor(inputs)
        figures = ours.cpu_seconds, least.cpu_seconds, ours.cpu_seconds / least.cpu_seconds
        row(name, *(f"{figure:.1f}" for figure in figures), f"{ours.megabytes:,.0f} MB")


def files(bench: Bench) -> None:
    many = bench.sizes["pages"]
    later = range(many, many + ADDED_PAGES)
    new = shredded(bench.folder, f"after-{many}", lambda: list(map(mixed_page, later)), CONTEST_CUT).inputs
    start = time.process_time()
    added, alone = len(read_scans(new).names), time.process_time() - start
    reading = f"Reading {added:,} more, against reading them alone"
    heading("Files", "Intake", "CPU ms a file", "Peak memory", "Opening the record", reading)
    for pages in bench.sizes["few"], many:
        path = bench.folder / f"unsolved-{pages}.case"
        cost = _intake(path, bag(bench.folder, pages).inputs)
        with Case.open(path) as case:
            start = time.perf_counter()
            count, opening = len(Record(case.store).names), time.perf_counter() - start
            start = time.process_time()
            read_for(case, new, False, silent)
            adding = time.process_time() - start
        costs = f"{cost.seconds:.0f} s", f"{1000 * cost.cpu_seconds / count:.1f}", f"{cost.megabytes:.0f} MB"
        row(f"{count:,}", *costs, f"{opening:.2f} s", f"{adding / alone:.1f}")


def _floor(inputs: list[Path]) -> Cost:
    return cost_of(sys.executable, "-P", FLOOR, *inputs)


def _solve(case: Path, inputs: list[Path]) -> Cost:
    return cost_of(SHREDTUI, "solve", *inputs, "--case", _cleared(case))


def _intake(case: Path, inputs: list[Path]) -> Cost:
    return cost_of(sys.executable, "-m", "benchmarks.unsolved", _cleared(case), *inputs)


def _cleared(case: Path) -> Path:
    for old in case, side_file(case):
        old.unlink(missing_ok=True)
    return case


def _fine_sheet(home: Path) -> Path:
    (folder := home / "fine").mkdir(exist_ok=True)
    card, fine = (
        Shredding(1, 12, damage=1, bend=4, backdrop="orange"),
        Image.new("RGB", (9920, 14032), "orange"),
    )
    with TemporaryDirectory() as scratch:
        sheet = shred_pictures([mixed_page(0, size=(1184, 1698))[:, :600]], Path(scratch, "sheet"), card)[0]
        with Image.open(sheet) as coarse:
            fine.paste(coarse.resize((coarse.width * 8, coarse.height * 8)))
    fine.save(folder / "sheet.jpg", quality=90)
    return folder


if __name__ == "__main__":
    run("intake", __doc__, [floor, sheets, scans, files], copies=10, few=50, pages=480)
