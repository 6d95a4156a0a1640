"""Tables 2 to 5 of Zhang et al. in their own measure, and a plot of errors against questions."""

from collections.abc import Callable, Mapping, Sequence

import numpy as np

from benchmarks import published
from benchmarks.bench import Bench
from benchmarks.command import run
from benchmarks.outside import CONTEST
from benchmarks.piles import Trial, contest, shredded
from benchmarks.plot import questions
from benchmarks.tables import heading, row
from engine.case.case import rehearsal
from engine.evaluate import Oracle, measure, read_truth
from engine.model import Side, join_at
from engine.simulate import Shredding
from engine.simulate.pages import illustrated_page, picture_page

METHODS = {"ssd": "SSD", "unenhanced": "`paper`, no IE", "paper": "`paper`", "best": "`best`"}
TRIM = 72  # pixels off each side, which gives pieces of the sizes in the paper's Table 1
PIECE = 72, 180  # pixels, in the paper's pages with pictures


def cuts(bench: Bench) -> None:
    """Table 2. The published figure follows each of ours, in brackets."""
    piles: dict[str, tuple[list[Trial], Mapping[str, Sequence[float]]]] = {
        "1 x 19, four pages": ([contest(bench.folder, n, Shredding(1)) for n in CONTEST], published.STRIPS)
    }
    for cut, theirs in published.CUTS.items():
        piles[f"{cut[0]} x {cut[1]}, two pages"] = _cut_again(bench, cut), theirs
    for name, theirs in published.PAGES.items():
        piles[f"11 x 19, {name}"] = [contest(bench.folder, name)], theirs
    heading("Cut", "Published sets", *METHODS.values())
    for name, (trials, sets) in piles.items():
        *baselines, best = _accuracies(bench, trials)
        pairs = zip(baselines, np.mean(list(sets.values()), axis=0), strict=True)
        row(name, ", ".join(sets), *(f"{ours} ({printed:.1f})" for ours, printed in pairs), best)


def pictures(bench: Bench) -> None:
    """Table 3."""
    heading("Simulated pages", "Published sets", "Published", *METHODS.values())
    for name, draw, cut, theirs in (
        ("Text and a picture", illustrated_page, Shredding(11, 18), published.ILLUSTRATED),
        ("A picture alone", picture_page, Shredding(10, 16), published.PICTURES),
    ):
        trials = [_drawn(bench, draw, cut, seed) for seed in range(len(theirs))]
        label = f"{name}, {cut.rows} x {cut.columns}, {len(trials)} pages"
        row(label, ", ".join(theirs), f"{np.mean(list(theirs.values())):.1f}", *_accuracies(bench, trials))


def feedback(bench: Bench) -> None:
    """Table 4."""
    piles = {
        name: ([contest(bench.folder, name)], theirs) for name, theirs in published.FEEDBACK_PAGES.items()
    }
    for cut, theirs in published.FEEDBACK_CUTS.items():
        piles[f"{cut[0]} x {cut[1]}, two pages"] = _cut_again(bench, cut), theirs
    heading("Pages", "Published", *METHODS.values())
    for name, (trials, theirs) in piles.items():
        ours = [[_one_round(bench, trial, method) for trial in trials] for method in METHODS]
        means = [np.mean(rounds, axis=0) for rounds in (theirs, *ours)]
        row(name, *(f"{before:.1f} to {after:.1f} ({marked:g})" for before, marked, after in means))


def noise(bench: Bench) -> None:
    """Table 5."""
    heading("Variance", "Published", *METHODS.values())
    for variance, theirs in published.NOISE.items():
        trials = [contest(bench.folder, name, Shredding(noise=variance)) for name in CONTEST]
        row(f"{variance:g}", f"{np.mean(theirs):.1f}", *_accuracies(bench, trials))


def _cut_again(bench: Bench, cut: tuple[int, int]) -> list[Trial]:
    """A Chinese and an English page, as the paper has for each cut."""
    return [contest(bench.folder, name, Shredding(*cut), trim=TRIM) for name in CONTEST[:2]]


def _drawn(bench: Bench, draw: Callable[..., np.ndarray], cut: Shredding, seed: int) -> Trial:
    size = cut.columns * PIECE[0], cut.rows * PIECE[1]
    return shredded(
        bench.folder, draw.__name__, lambda: [draw(np.random.default_rng(seed), size=size)], cut, seed
    )


def _accuracies(bench: Bench, trials: Sequence[Trial]) -> list[str]:
    """Each method's mean, in per cent."""
    return [
        f"{100 * np.mean([bench.measured(trial, method)['paper_accuracy'] for trial in trials]):.1f}"
        for method in METHODS
    ]


def _one_round(bench: Bench, trial: Trial, method: str) -> tuple[float, int, float]:
    """Accept or reject every left-right pair, and reassemble once: accuracy, pairs rejected, accuracy."""
    with bench.open(trial, method) as solved, rehearsal(solved, "simulated operator") as case:
        truth, layout = read_truth(trial.truths, solved), case.layout
        oracle, rejected = Oracle(case, truth), 0
        for join in (join_at(layout.joins, index) for index in range(len(layout.joins))):
            if join.side in (Side.RIGHT, Side.LEFT) and (true := oracle.is_true(join)) is not None:
                (case.accept if true else case.reject)(join)
                rejected += not true
        case.reassemble()
        before, after = (100 * measure(state, truth)["paper_accuracy"] for state in (layout, case.layout))
    return before, rejected, after


if __name__ == "__main__":
    run("cut_paper", __doc__, [cuts, pictures, feedback, noise, questions])
