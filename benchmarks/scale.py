"""What `shredtui solve` costs as a whole process: against the floor, and as the pile grows."""

import sys
from collections import Counter
from dataclasses import replace
from pathlib import Path
from statistics import median

from benchmarks.bench import Bench
from benchmarks.command import run
from benchmarks.piles import Trial, bag, bag_of_strips, given
from benchmarks.pseudo_terminal import SHREDTUI
from benchmarks.stopwatch import Cost, cost_of
from benchmarks.tables import heading, row
from engine.case.draft import side_file
from engine.evaluate import measure, read_truth

FLOOR = Path(__file__).with_name("floor.py")
RUNS = 3  # of each side in turn, so that a busy spell slows both
GROWTH = 10  # the large pile's pages against the small one's


def floor(bench: Bench) -> None:
    piles = ("contest-en", given("grid/contest-en")), ("Ten pages of strips", given("strips/*"))
    heading("Pile", "`solve`", "Floor", "Ratio")
    for name, trial in piles:
        runs = [
            (_solve(bench, trial), cost_of(sys.executable, "-P", FLOOR, *trial.inputs)) for _ in range(RUNS)
        ]
        ours, least = (median(cost.seconds for cost in side) for side in zip(*runs, strict=True))
        row(
            name,
            f"{ours:.2f} s",
            f"{least:.2f} s",
            f"{ours / least:.1f}",
        )


def pages(bench: Bench) -> None:
    many = bench.sizes["pages"]
    few = max(1, many // GROWTH)
    heading("Simulated pages", "Fragments", "Time", "Peak memory", "`right`", "Pages laid out")
    small = _pile_row(bench, bag(bench.folder, few), few)
    large = _pile_row(bench, bag(bench.folder, many), many)
    heading(f"At {many} pages", "Measured")
    row(f"Time against {few}", f"{large.seconds / small.seconds:.1f}")
    doubled, rest = _without_doubles(bench, bag(bench.folder, many))
    row("Share of left-right pairs with a piece that has a pixel-identical double", doubled)
    row("`right` among the other pairs", rest)


def strips(bench: Bench) -> None:
    trial = bag_of_strips(bench.folder, bench.sizes["strips"])
    heading("Simulated pile", "Fragments", "Time", "Peak memory", "`right`", "Pages laid out")
    _pile_row(bench, trial, "Strips at 300 dpi")


def _without_doubles(bench: Bench, trial: Trial) -> tuple[float, float]:
    """The empty boxes of a form give identical pieces, which only luck can put in their own places."""
    with bench.open(trial) as case:
        truth, layout = read_truth(trial.truths, case), case.layout
        pixels = [hash(fragment.picture.tobytes()) for fragment in case.fragments()]
    counts = Counter(pixels)
    pairs = [pair for pair in truth.pairs if pair.side == "right"]
    rest = [pair for pair in pairs if counts[pixels[pair.a]] == counts[pixels[pair.b]] == 1]
    return 1 - len(rest) / len(pairs), measure(layout, replace(truth, pairs=rest))["right"]


def _solve(bench: Bench, trial: Trial) -> Cost:
    """Always afresh. The case stays, for the other benchmarks."""
    case = bench.path(trial)
    for old in case, side_file(case):
        old.unlink(missing_ok=True)
    return cost_of(SHREDTUI, "solve", *trial.inputs, "--case", case)


def _pile_row(bench: Bench, trial: Trial, name: object) -> Cost:
    cost, right = _solve(bench, trial), bench.measured(trial)["right"]
    with bench.open(trial) as case:
        costs = f"{cost.seconds:.1f} s", f"{cost.megabytes:.0f} MB"
        row(name, f"{len(case.pile):,}", *costs, right, case.layout.page_count)
    return cost


if __name__ == "__main__":
    run("scale", __doc__, [floor, pages, strips], pages=50, strips=1000)
