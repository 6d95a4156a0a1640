"""Torn paper by `--method best`: accuracy, calibration and speed. `python -m benchmarks.torn [PART]`."""

import json
import shutil
import sys
import time
from collections.abc import Iterator, Sequence
from itertools import islice, pairwise
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import numpy as np
import shapely

import engine
from benchmarks.tables import heading, row
from benchmarks.torn_piles import OUTSIDE, SEED, outside, simulated, solved
from engine.baselines.richter.solver import Pieces
from engine.evaluate import measure, read_truth
from engine.evaluate.ranking import connected_pairs
from engine.model import Constraints, Fragment, Layout, Pile, Settings
from engine.model.tables import keys_of
from engine.simulate.tear import SCISSORS, Tearing
from engine.torn import solver
from engine.torn.evidence import TornEvidence
from engine.torn.tables import from_table
from engine.work import silent
from training.piles import TornPile, any_page, with_backs

PAGES = 8  # simulated, for each kind of tear
TEARS = {
    "office paper": Tearing(),
    "nearly straight": Tearing(wander=1.0, smoothness=1.0),
    "badly frayed": Tearing(fray=1.6, bevel=6, overhang=0.6),
    "both": Tearing(wander=1.0, smoothness=1.0, fray=1.6, bevel=6, overhang=0.6),
}
TOLERANCE = 21  # units: 1% of the page's diagonal, as in truth.json
LEVEL = 0.5  # degrees within which a page stands upright
WILD = "torn-castle", "torn-tulips", "scissors"
BINS = 0.0, 0.1, 0.5, 0.9, 0.99, 1.0


class Judged(NamedTuple):
    pairs: int
    joined: int
    false: int
    stated: float
    """The errors that the confidences of joins and links add up to."""
    tilt: float
    """Degrees by which the largest page is off upright."""
    confidence: np.ndarray
    right: np.ndarray
    """Of each join and link."""


def outside_cases() -> None:
    heading("Outside case", "`tear`", "`tear` by the paper's method", "Pages", "Paper overlapping")
    for folder in [*sorted(OUTSIDE.iterdir()), *(OUTSIDE.parent / "wild" / name for name in WILD)]:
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
    heading("Paper", "True pairs joined", "On the worst page", "False joins", "Errors", "Stated", "Level")
    judged: list[Judged] = []
    for name, piles in _simulated_piles().items():
        pages = [_judged(pile, backs) for pile, backs in piles]
        shares, false = [page.joined / page.pairs for page in pages], sum(page.false for page in pages)
        errors = false + sum(page.pairs - page.joined for page in pages)
        level = f"{sum(page.tilt <= LEVEL for page in pages)} of {len(pages)}"
        row(
            name,
            np.mean(shares),
            min(shares),
            false,
            errors,
            f"{sum(page.stated for page in pages):.1f}",
            level,
        )
        judged += pages
    stated = np.concatenate([page.confidence for page in judged])
    true = np.concatenate([page.right for page in judged])
    heading("Confidence", "Joins and links", "Mean stated", "Share true")
    for low, high in pairwise(BINS):
        if (chosen := (stated > low) & (stated <= high)).any():
            row(f"{low} to {high}", chosen.sum(), float(stated[chosen].mean()), true[chosen].mean())


def _simulated_piles() -> dict[str, Iterator[tuple[TornPile, np.ndarray | None]]]:
    def one_sided(piles: Iterator[TornPile]) -> Iterator[tuple[TornPile, np.ndarray | None]]:
        return ((pile, None) for pile in piles)

    rng = np.random.default_rng(SEED)
    torn = {
        name: one_sided(simulated(32, PAGES, tearing=tearing, missing=2)) for name, tearing in TEARS.items()
    }
    return torn | {
        "scissors, 12 pieces": one_sided(simulated(12, PAGES, tearing=SCISSORS)),
        "scissors, two pages of 8": one_sided(simulated(8, PAGES, pages=2, tearing=SCISSORS)),
        "two-sided, 16 pieces": (with_backs(pile, [any_page(rng)]) for pile in simulated(16, PAGES)),
    }


def speed() -> None:
    """Our whole solve from fragments in memory, against the baseline's alignment alone, on every core."""
    heading("Pile", "`best`", "Assembling again", "All pairs, no prior", "Ratio")
    for name, pile in {"outside, 32 pieces": outside(32), "simulated, 32 pieces": simulated(32, 1)}.items():
        for fragments, *_ in islice(pile, 1):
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
    solver.assemble(pile, evidence, Settings("torn"), Constraints(), np.arange(len(pile)), silent)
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


def _judged(pile: TornPile, backs: np.ndarray | None) -> Judged:
    evidence, layout = solved(pile.fragments, backs=backs)
    outlines, joins, links = TornEvidence.unpacked(evidence).outlines, layout.joins, layout.links
    right = pile.truth.errors(outlines, from_table(np.r_[joins, links])) < TOLERANCE
    joined = np.isin(keys_of(connected_pairs(outlines, pile.truth)), keys_of(joins[right[: len(joins)]]))
    turns = np.exp(1j * (layout.poses - pile.truth.poses)[layout.pages == 0, 2])
    return Judged(
        pairs=len(joined),
        joined=int(joined.sum()),
        false=int(np.count_nonzero(~right[: len(joins)])),
        stated=float((1 - joins["confidence"]).sum() + links["confidence"] @ links["stake"]),
        tilt=abs(np.degrees(np.angle(turns.sum()))),
        confidence=np.r_[joins, links]["confidence"],
        right=right,
    )


PARTS = {"outside": outside_cases, "simulated": simulated_pages, "speed": speed}

if __name__ == "__main__":
    for part in sys.argv[1:] or PARTS:
        if part != "outside" or OUTSIDE.is_dir():
            PARTS[part]()
