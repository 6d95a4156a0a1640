"""Large piles of simulated pages: accuracy, what the shortlist loses, and how time and memory grow."""

import shutil
from collections import Counter
from dataclasses import replace

import numpy as np

from benchmarks.bench import Bench
from benchmarks.command import run
from benchmarks.losses import losses
from benchmarks.piles import CONTEST_CUT, Trial, bag, bag_of_strips, shredded
from benchmarks.pseudo_terminal import SHREDTUI
from benchmarks.stopwatch import Cost, cost_of
from benchmarks.tables import heading, row
from engine.case import Case
from engine.case.draft import side_file
from engine.evaluate import measure, read_truth
from engine.evaluate.truth import Truth
from engine.simulate.pages import mixed_page

COSTS = "Pieces", "Time", "Peak memory", "Case"
LOST = "Inked pairs not shortlisted", "All pairs in no common part"


def pages(bench: Bench) -> None:
    few, many = bench.sizes["pages"], bench.sizes["many"]
    heading("Pages", *COSTS, "`right`", "`below`", "`precision`", "Pages laid out", *LOST)
    small, large = (_grid_row(bench, count) for count in (few, many))
    added = max(1, round(many / 100))
    new = shredded(
        bench.folder, f"after-{many}", lambda: [mixed_page(many + n) for n in range(added)], CONTEST_CUT
    )
    copy = shutil.copy(bench.path(bag(bench.folder, many)), bench.folder / "added.case")
    adding = cost_of(SHREDTUI, "add", copy, *new.inputs)
    heading(f"At {many} pages", "Measured")
    row(
        f"Time against {few} pages, for {many / few:.1f} times the pieces",
        f"{large.seconds / small.seconds:.1f}",
    )
    row(f"Adding {added} pages", f"{adding.seconds:.0f} s, {adding.megabytes:,.0f} MB")
    row("The same, against the solve", f"{adding.seconds / large.seconds:.1%}")
    with Case.open(copy, read_only=True) as case:
        figures = measure(case.layout, without_doubles(case, read_truth(new.truths, case)))
    row("`right` and `below` on the added pages", f"{figures['right']:.3f}, {figures['below']:.3f}")


def strips(bench: Bench) -> None:
    trial = bag_of_strips(bench.folder, bench.sizes["strips"])
    cost = _solve(bench, trial)
    heading(*COSTS, "`right`", "Pages laid out", *LOST)
    with bench.open(trial) as case:
        truth = read_truth(trial.truths, case)
        figures = measure(case.layout, truth)["right"], case.layout.page_count
        row(*_costs(case, cost), *figures, *(f"{share:.1%}" for share in losses(case, truth)))


def _grid_row(bench: Bench, count: int) -> Cost:
    cost = _solve(bench, trial := bag(bench.folder, count))
    with bench.open(trial) as case:
        truth = without_doubles(case, read_truth(trial.truths, case))
        figures, precision = measure(case.layout, truth), bench.measured(trial)["precision"]
        found = figures["right"], figures["below"], precision, case.layout.page_count
        row(count, *_costs(case, cost), *found, *(f"{share:.1%}" for share in losses(case, truth)))
    return cost


def without_doubles(case: Case, truth: Truth) -> Truth:
    """The empty boxes of a form give identical pieces, which only luck can put in their own places."""
    pixels = [hash(fragment.picture.tobytes()) for fragment in case.fragments()]
    counts = Counter(pixels)
    alone = np.array([counts[each] == 1 for each in pixels] + [False])  # the last stands for a missing piece
    return replace(truth, pairs=[pair for pair in truth.pairs if alone[pair.a] and alone[pair.b]])


def _solve(bench: Bench, trial: Trial) -> Cost:
    """Always afresh. The case stays, for the other benchmarks."""
    case = bench.path(trial)
    for old in case, side_file(case):
        old.unlink(missing_ok=True)
    return cost_of(SHREDTUI, "solve", *trial.inputs, "--case", case)


def _costs(case: Case, cost: Cost) -> tuple[str, ...]:
    sizes = cost.megabytes, case.path.stat().st_size / 1e6
    return f"{len(case.pile):,}", f"{cost.seconds:.0f} s", *(f"{size:,.0f} MB" for size in sizes)


if __name__ == "__main__":
    run("scale", __doc__, [pages, strips], pages=50, many=480, strips=1000)
