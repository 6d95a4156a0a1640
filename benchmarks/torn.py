"""Torn pages: accuracy, calibration and speed. `python -m benchmarks.torn [SECTION]`."""

import time
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

import numpy as np

import engine
from benchmarks.bench import Bench
from benchmarks.command import run
from benchmarks.outside import find
from benchmarks.tables import heading, row
from benchmarks.torn_piles import SEED, simulated, solved
from engine.evaluate import measure, read_truth
from engine.evaluate.ranking import connected_pairs
from engine.model.tables import keys_of
from engine.simulate.tear import SCISSORS, Tearing
from engine.torn.evidence import TornEvidence
from engine.torn.tables import from_table
from training.piles import TornPile, any_page, with_backs

TEARS = {
    "Office paper, the default": Tearing(),
    "Nearly straight: half the wander": Tearing(wander=1.0, smoothness=1.0),
    "Badly frayed: twice the fray, bevel and overhang": Tearing(fray=1.6, bevel=6, overhang=0.6),
    "Both at once": Tearing(wander=1.0, smoothness=1.0, fray=1.6, bevel=6, overhang=0.6),
}
TOLERANCE = 21  # units: 1% of the page's diagonal, as in truth.json
LEVEL = 0.5  # degrees within which a page stands upright
WILD = "torn-castle", "torn-tulips", "scissors"
TOGETHER = "figures-32", "handwriting-24", "letter-16"
BINS = 0.0, 0.5, 0.9, 0.99, 1.0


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
    seconds: float


def outside(bench: Bench) -> None:
    """Cases with the same figures share a row."""
    piles = {folder.name: [folder] for folder in find("torn/*") + [find(f"wild/{name}")[0] for name in WILD]}
    piles["Three pages in one pile"] = [piles[name][0] for name in TOGETHER]
    names: dict[tuple[float, float, int], list[str]] = {}
    for name, folders in piles.items():
        (best, pages), (paper, _) = (_tear(folders, bench.folder / "case", way) for way in ("best", "paper"))
        names.setdefault((best, paper, pages), []).append(name)
    heading("Outside case", "`tear`, `best`", "`tear`, `paper`", "Pages, `best`")
    for figures, alike in names.items():
        row(", ".join(alike), *figures)


def pages(bench: Bench) -> None:
    titles = "True pairs joined", "On the worst pile", "False joins", "Errors", "Stated", "Upright"
    heading("Paper", *titles, "CPU seconds")
    judged: list[Judged] = []
    for name, piles in _simulated_piles(bench.sizes["piles"]).items():
        own = [_judged(pile, backs) for pile, backs in piles]
        shares, false = [each.joined / each.pairs for each in own], sum(each.false for each in own)
        errors = false + sum(each.pairs - each.joined for each in own)
        stated, seconds = sum(each.stated for each in own), np.median([each.seconds for each in own])
        level = f"{sum(each.tilt <= LEVEL for each in own)} of {len(own)}"
        row(name, np.mean(shares), min(shares), false, errors, f"{stated:.1f}", level, f"{seconds:.1f}")
        judged += own
    confidence = np.concatenate([each.confidence for each in judged])
    true = np.concatenate([each.right for each in judged])
    heading("Confidence", "Joins and links", "Mean stated", "Share true")
    for low, high in pairwise(BINS):
        if (chosen := (confidence > low) & (confidence <= high)).any():
            row(f"{low} to {high}", chosen.sum(), float(confidence[chosen].mean()), true[chosen].mean())


def _simulated_piles(count: int) -> dict[str, Iterator[tuple[TornPile, np.ndarray | None]]]:
    def one_sided(piles: Iterator[TornPile]) -> Iterator[tuple[TornPile, np.ndarray | None]]:
        return ((pile, None) for pile in piles)

    rng = np.random.default_rng(SEED)
    torn = {
        name: one_sided(simulated(32, count, tearing=tearing, missing=2)) for name, tearing in TEARS.items()
    }
    return torn | {
        "Scissors, 12 pieces": one_sided(simulated(12, count, tearing=SCISSORS)),
        "Scissors, two pages of 8": one_sided(simulated(8, count, pages=2, tearing=SCISSORS)),
        "Two-sided, 16 pieces": (with_backs(pile, [any_page(rng)]) for pile in simulated(16, count)),
    }


def _tear(folders: list[Path], path: Path, method: str) -> tuple[float, int]:
    """The measure `tear`, and the number of pages."""
    with engine.solve([folder / "input" for folder in folders], path, method=method, force=True) as case:
        truth = read_truth([folder / "truth.json" for folder in folders], case)
        return measure(case.layout, truth).get("tear", 0.0), case.layout.page_count


def _judged(pile: TornPile, backs: np.ndarray | None) -> Judged:
    start = time.process_time()
    evidence, layout = solved(pile.fragments, backs=backs)
    seconds = time.process_time() - start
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
        seconds=seconds,
    )


if __name__ == "__main__":
    run("torn", __doc__, [outside, pages], piles=8)
