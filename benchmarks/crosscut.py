"""Cross-cut shreds: the tables of docs/cross-cut.md."""

import sys
from dataclasses import replace
from pathlib import Path

import numpy as np

from benchmarks.bench import Bench
from benchmarks.command import run
from benchmarks.losses import losses
from benchmarks.outside import find
from benchmarks.piles import Trial, given, shredded
from benchmarks.pseudo_terminal import SHREDTUI
from benchmarks.stopwatch import cost_of
from benchmarks.tables import heading, row
from engine.evaluate import read_truth
from engine.kinds import kind_of_paper
from engine.model import Side
from engine.simulate import Shredding
from engine.simulate.pages import text_page
from engine.simulate.pages.varied import varied_page

WATCHED = "alternating-01", "alternating-05", "alternating-09", "free-11", "narrow-15", "page-01"
OFFICE = Shredding(crosscut=(4, 38), stagger=0.43, pattern="alternating", damage=1, bend=1.5, turn=True)
FEEDS = {
    "straight": OFFICE,
    "3 degrees askew": replace(OFFICE, skew=3, pattern="constant", stagger=0.3),
    "sideways": replace(OFFICE, skew=90),
    "30% lost, free stagger": replace(OFFICE, missing=0.3, pattern="free"),
}
FLOOR = Path(__file__).with_name("floor.py")
A4 = 1240, 1754
GALLERY = 12  # partners that the operator sees at once


def real(bench: Bench) -> None:
    """Real strips, chopped digitally; and a sheet of real shreds."""
    heading("Pile", "Watched", "`inked`", "`all`", "`precision`", "`errors`", "Expected errors")
    for folder in [*find("crosscut/*"), *find("staggered/*"), *find("crosscut-real/handwritten")]:
        watched = folder.name in (*WATCHED, "handwritten")
        trial = given(f"{folder.parent.name}/{folder.name}")
        figures = bench.judged(trial)
        with bench.open(trial) as case:
            expected = round(case.status().expected_errors)
        shown = (figures[name] for name in ("inked", "all", "precision", "errors"))
        row(f"{folder.parent.name}/{folder.name}", "yes" if watched else "no", *shown, expected)


def mixed(bench: Bench) -> None:
    figures = bench.judged(given("crosscut/alternating-*"))
    heading("Pile", "`inked`", "`precision`", "`apart`")
    row("The five alternating pages together", *(figures[name] for name in ("inked", "precision", "apart")))


def darpa(bench: Bench) -> None:
    """It has no truth: export the case and read it."""
    with bench.open(given("crosscut-real/darpa-1")) as case:
        count, largest = len(case.layout.pages), len(case.layout.members(0))
    heading("Pile", "Shreds", "On the largest page", "Share")
    row("crosscut-real/darpa-1", count, largest, largest / count)


def simulated(bench: Bench) -> None:
    heading("4 x 38 mm, fed", "`inked`, mean", "Worst", "`precision`, mean", "Worst")
    for seed, (name, machine) in enumerate(FEEDS.items()):
        figures = [bench.judged(_print(bench, machine, 100 * seed + n)) for n in range(bench.sizes["pages"])]
        columns = [[each[measure] for each in figures] for measure in ("inked", "precision")]
        row(name, *(float(summary(column)) for column in columns for summary in (np.mean, min)))


def confidence(bench: Bench) -> None:
    """How often joins of each confidence are false, between shreds whose truth is known."""
    chances, truths = [], []
    for folder in find("crosscut/*"):
        trial = given(f"crosscut/{folder.name}")
        with bench.open(trial) as case:
            truth = read_truth(trial.truths, case)
            true = {frozenset(pair[:2]) for pair in truth.pairs}
            corners = {frozenset(pair[:2]) for pair in truth.corners}
            for a, b, chance in case.layout.joins[["a", "b", "confidence"]].tolist():
                if {a, b} <= truth.known and frozenset((a, b)) not in corners:
                    chances.append(chance)
                    truths.append(frozenset((a, b)) in true)
    bands = np.digitize(chances, [0.9, 0.99])
    heading("Confidence", "Joins", "False", "Expected false")
    for band, name in enumerate(("under 0.9", "0.9 to 0.99", "0.99 or more")):
        chosen = bands == band
        false, expected = np.sum(~np.array(truths)[chosen]), np.sum(1 - np.array(chances)[chosen])
        row(name, chosen.sum(), false, f"{expected:.1f}")


def partners(bench: Bench) -> None:
    """Whether the scorer alone ranks true neighbours high, with no help from the pieces round them."""
    heading("Pile", "Inked seams", f"Among the first {GALLERY} partners of either shred")
    for folder in find("crosscut/narrow-*"):
        trial = given(f"crosscut/{folder.name}")
        with bench.open(trial) as case:
            scorer = kind_of_paper("staggered").scorer(case.record.pile, case.evidence, case.settings)
            offered = {
                frozenset((a, b))
                for a in range(len(case.record.pile))
                for side in list(Side)[:4]
                for b in scorer.partners(a, side, GALLERY)["b"].tolist()
            }
            inked = [frozenset(pair[:2]) for pair in read_truth(trial.truths, case).pairs if pair.inked]
        row(folder.name, len(inked), float(np.mean([pair in offered for pair in inked])))


def speed(bench: Bench) -> None:
    """Against the floor: importing the numerical libraries and decoding the files."""
    heading("Pile", "Shreds", "Solve, s", "Floor, s", "Ratio", "Peak, MB")
    inputs = given("crosscut/narrow-15").inputs[0]
    floor = min(cost_of(sys.executable, "-P", FLOOR, inputs).seconds for _ in range(3))
    case = bench.folder / "timed.case"
    solve = cost_of(SHREDTUI, "solve", inputs, "--case", case, "--force")
    count, ratio = len(list(inputs.iterdir())), solve.seconds / floor
    row("narrow-15", count, f"{solve.seconds:.1f}", f"{floor:.2f}", f"{ratio:.1f}", round(solve.megabytes))


def bag(bench: Bench) -> None:
    """Varied documents in one case, and the true neighbours that each short cut loses."""
    count, shares = bench.sizes["documents"], ("inked", "apart", "precision", "all")
    costs = "Time", "Peak memory", "Case", "Inked pairs not shortlisted", "All pairs in no common part"
    heading(f"{count} pages", "Shreds; blank", *(f"`{name}`" for name in shares), *costs)
    for name, first in ("Watched", 0), ("Held out", count):
        pages = [_varied(bench, first + n) for n in range(count)]
        trial = Trial(f"varied-{count}-from-{first}", [page.folders[0] for page in pages])
        cost = cost_of(SHREDTUI, "solve", *trial.inputs, "--case", bench.path(trial), "--force")
        figures = bench.judged(trial)
        with bench.open(trial) as case:
            pile, sizes = case.record.pile, (cost.megabytes, case.path.stat().st_size / 1e6)
            row(
                name,
                f"{len(pile):,}; {pile.blank.sum():,}",
                *(figures.get(share, 1.0) for share in shares),
                f"{cost.seconds:.0f} s",
                *(f"{size:,.0f} MB" for size in sizes),
                *(f"{share:.1%}" for share in losses(case, read_truth(trial.truths, case))),
            )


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
        [real, mixed, darpa, simulated, confidence, partners, speed, bag],
        pages=2,
        documents=50,
    )
