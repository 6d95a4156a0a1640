"""The error rates that the report quotes: `python -m benchmarks.error_rates [--keep DIR]` rewrites them."""

import json
from argparse import ArgumentParser
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

import engine.export
from benchmarks.bench import Bench
from benchmarks.outside import find
from benchmarks.piles import Trial, given
from engine.evaluate import measure, read_truth
from engine.evaluate.oracle import Oracle
from engine.model import join_at
from engine.version import VERSION

RATES = Path(engine.export.__file__).with_name("error_rates.json")
SURE = 0.99
CAVEAT = (
    "Pages were solved one at a time, except those in one bag. Joins to blank pieces are not counted."
    " Most of these pages were studied while the engine was tuned."
    " Real cross-cut shreds and real tears are not in the table, for want of documents whose whole"
    " arrangement is known; expect more errors on them."
)


def trials() -> dict[tuple[str, str], list[Trial]]:
    def singly(pattern: str) -> list[Trial]:
        return [given(f"{folder.parent.name}/{folder.name}") for folder in find(pattern)]

    return {
        ("strips", "Strips from a real shredder, mixed in one bag"): [given("bag/*")],
        ("staggered", "Real strips, with simulated cross-cuts"): singly("crosscut/*"),
        ("grid", "Scanned pages, cut digitally in rectangles"): singly("grid/scan-*"),
        ("torn", "Scanned pages, with simulated tears"): singly("torn/*-[0-9][0-9]"),
    }


def counts(bench: Bench, trial: Trial) -> np.ndarray:
    """(3, 2): how many of how many: true joins missed, joins false, and sure joins false."""
    with bench.open(trial) as case:
        truth, joins = read_truth(trial.truths, case), case.layout.joins
        oracle, measures = Oracle(case, truth), measure(case.layout, truth)
        scored = [row for row in range(len(joins)) if truth.known.issuperset(join_at(joins, row)[:2])]
        verdicts = {row: oracle.is_true(join_at(joins, row)) for row in scored}
        scored = [row for row in scored if verdicts[row] is not None]
        false = np.array([not verdicts[row] for row in scored], bool)
    sure = joins["confidence"][scored] > SURE
    missed = round(measures["pairs"] * (1 - measures["all"]))
    return np.array(
        [[missed, measures["pairs"]], [false.sum(), len(false)], [false[sure].sum(), sure.sum()]], int
    )


def main() -> None:
    parser = ArgumentParser("python -m benchmarks.error_rates", description=__doc__)
    parser.add_argument("--keep", type=Path, metavar="DIR", help="keep the solved cases, and use those there")
    kept, rows = parser.parse_args().keep, []
    with TemporaryDirectory() as scratch:
        bench = Bench(kept or Path(scratch), {})
        bench.folder.mkdir(exist_ok=True)
        for (kind, paper), piles in trials().items():
            missed, false, false_sure = np.sum([counts(bench, pile) for pile in piles], axis=0).tolist()
            pages = sum(len(pile.folders) for pile in piles)
            row = {"kind": kind, "paper": paper, "pages": pages}
            rows.append(row | {"missed": missed, "false": false, "false_sure": false_sure})
            print(rows[-1], flush=True)
    RATES.write_text(json.dumps({"version": VERSION, "caveat": CAVEAT, "rows": rows}, indent=1) + "\n")


if __name__ == "__main__":
    main()
