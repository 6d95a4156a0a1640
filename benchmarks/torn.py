"""Torn paper by `--method best`: accuracy, calibration and speed. `python -m benchmarks.torn`."""

import json
import shutil
import time
from collections.abc import Sequence
from itertools import islice, pairwise
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import shapely

import engine
from benchmarks.tables import heading, row
from benchmarks.torn_piles import OUTSIDE, outside, simulated, solved
from engine import torn
from engine.evaluate import measure, read_truth
from engine.evaluate.ranking import connected_pairs
from engine.model import Constraints, Fragment, Layout, Pile, Settings
from engine.simulate.tear import Tearing
from engine.torn.evidence import TornEvidence
from engine.torn.paper.method import Pieces
from engine.torn.tables import from_table, pair_keys
from engine.work import silent
from training.piles import TornPile

PAGES = 8  # simulated, for each kind of tear
TEARS = {
    "office paper": Tearing(),
    "nearly straight": Tearing(wander=1.0, smoothness=1.0),
    "badly frayed": Tearing(fray=1.6, bevel=6, overhang=0.6),
    "both": Tearing(wander=1.0, smoothness=1.0, fray=1.6, bevel=6, overhang=0.6),
}
TOLERANCE = 21  # units: 1% of the page's diagonal, as in truth.json
BINS = 0.0, 0.1, 0.5, 0.9, 0.99, 1.0


def outside_cases() -> None:
    heading("Outside case", "`tear`", "`tear` by the paper's method", "Pages", "Paper overlapping")
    for folder in sorted(OUTSIDE.iterdir()):
        _outside_row(folder.name, [folder])
    _outside_row(
        "three pages in one pile", [OUTSIDE / name for name in ("figures-32", "handwriting-24", "letter-16")]
    )
    with TemporaryDirectory() as scratch:
        folder = Path(
            shutil.copytree(OUTSIDE / "resume-32", Path(scratch, "page"), copy_function=shutil.copyfile)
        )
        truth = json.loads((folder / "truth.json").read_text(encoding="utf-8"))
        lost = sorted(truth["pieces"])[:2]
        (folder / "input").chmod(0o700)
        for name in lost:
            (folder / "input" / name).unlink()
        truth["pairs"] = [pair for pair in truth["pairs"] if pair["a"] not in lost and pair["b"] not in lost]
        (folder / "truth.json").write_text(json.dumps(truth), encoding="utf-8")
        _outside_row("resume-32 less two pieces", [folder])


def simulated_pages() -> None:
    heading("Tears", "True pairs joined", "On the worst page", "False joins")
    confidence, right = [], []
    for name, tearing in TEARS.items():
        shares, false = [], 0
        for pile in simulated(32, PAGES, tearing=tearing, missing=2):
            share, offered, correct = _judged(pile)
            shares.append(share)
            false += int(np.count_nonzero(~correct[0]))
            confidence.append(offered)
            right.extend(correct)
        row(name, np.mean(shares), min(shares), false)
    stated, true = np.concatenate(confidence), np.concatenate(right)
    heading("Confidence", "Joins and links", "Mean stated", "Share true")
    for low, high in pairwise(BINS):
        if (chosen := (stated > low) & (stated <= high)).any():
            row(f"{low} to {high}", chosen.sum(), float(stated[chosen].mean()), true[chosen].mean())


def speed() -> None:
    """Our whole solve from fragments in memory, against the baseline's alignment alone, on every core."""
    heading("Pile", "`best`", "Assembling again", "All pairs, no prior", "Ratio")
    for name, pile in {"outside, 32 pieces": outside(32), "simulated, 32 pieces": simulated(32, 1)}.items():
        for fragments, _ in islice(pile, 1):
            pieces = Pieces(fragments)
            start = time.perf_counter()
            pieces.aligned(pieces.all_pairs(), lambda a, b: None)
            baseline = time.perf_counter() - start
            ours, again, _ = _timed(fragments)
            row(name, f"{ours:.1f} s", f"{again:.2f} s", f"{baseline:.1f} s", f"{baseline / ours:.1f}")
    ours, again, layout = _timed(next(simulated(32, 1, pages=10)).fragments)
    row(
        f"simulated, 320 pieces, laid out on {layout.page_count} pages",
        f"{ours:.1f} s",
        f"{again:.2f} s",
        "",
        "",
    )


def _timed(fragments: Sequence[Fragment]) -> tuple[float, float, Layout]:
    start = time.perf_counter()
    evidence, layout = solved(fragments)
    whole, pile = time.perf_counter() - start, Pile.of(fragments)
    start = time.perf_counter()
    torn.assemble(pile, evidence, Settings("torn"), Constraints(), np.arange(len(pile)), silent)
    return whole, time.perf_counter() - start, layout


def _outside_row(name: str, folders: Sequence[Path]) -> None:
    tears = {}
    for method in ("paper", "best"):
        with (
            TemporaryDirectory() as scratch,
            engine.solve(
                [folder / "input" for folder in folders], Path(scratch, "case"), method=method
            ) as case,
        ):
            layout, pile = case.layout, case.pile
            tears[method] = measure(layout, read_truth([folder / "truth.json" for folder in folders], case))[
                "tear"
            ]
    row(name, tears["best"], tears["paper"], layout.page_count, f"{_overlap(pile, layout):.3%}")


def _overlap(pile: Pile, layout: Layout) -> float:
    """The worst page's share of paper that lies on other paper."""
    shares = []
    for page in range(layout.page_count):
        shapes = [
            shapely.Polygon(layout.pose(k).apply(pile.polygon(k))).buffer(0) for k in layout.members(page)
        ]
        shares.append(1 - shapely.union_all(shapes).area / shapely.area(shapes).sum())
    return max(shares)


def _judged(pile: TornPile) -> tuple[float, np.ndarray, list[np.ndarray]]:
    """The share of true pairs joined; the confidence of the joins and links; and which of each are true."""
    evidence, layout = solved(pile.fragments)
    outlines, joins = TornEvidence.unpacked(evidence).outlines, from_table(layout.joins)
    right = [
        pile.truth.errors(outlines, from_table(table)) < TOLERANCE for table in (layout.joins, layout.links)
    ]
    share = np.isin(pair_keys(connected_pairs(outlines, pile.truth)), pair_keys(joins[right[0]])).mean()
    return share, np.r_[layout.joins, layout.links]["confidence"], right


if __name__ == "__main__":
    if OUTSIDE.is_dir():
        outside_cases()
    simulated_pages()
    speed()
