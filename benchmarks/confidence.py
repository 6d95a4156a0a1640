"""Whether a join is true as often as its confidence says, for every kind, with and without losses."""

from dataclasses import replace
from functools import partial

import numpy as np
from matplotlib.figure import Figure
from PIL import Image

from benchmarks.bench import Bench
from benchmarks.calibration import BANDS, calibration_table, expected_errors_table, scored_joins
from benchmarks.command import run
from benchmarks.outside import find
from benchmarks.piles import Trial, given, shredded, thinned
from benchmarks.strips import with_losses
from benchmarks.tables import DOCS, heading, row
from engine.simulate import Shredding
from engine.simulate.pages import form_page, mixed_page

PLOT = "confidence.png"
CUTS = {
    "Torn in 8": Shredding(tear=8, backdrop="orange"),
    "22 strips": Shredding(1, 22),
    "6 x 6": Shredding(6, 6),
    "Cross-cut": Shredding(crosscut=(7, 45), stagger=0.4, pattern="alternating", damage=1, turn=True),
}
NOISES = 0.001, 0.002  # each of a pair is scanned afresh
FORM = 900, 1200  # pixels


def look_alikes(bench: Bench) -> None:
    """Two fillings of one form, cut along the very same lines, in one pile."""
    heading("Cut", "Pairs", "Pieces set aside", "Joins that cross", "Of them sure")
    for name, cut in CUTS.items():
        trials, aside = [_pair(bench, cut, number) for number in range(bench.sizes["pairs"])], 0
        for trial in trials:
            with bench.open(trial) as case:
                aside += len(case.aside)
        crossed = (sum(bench.judged(trial)[key] for trial in trials) for key in ("crossed", "sure_crossed"))
        row(name, len(trials), aside, *crossed)


def bands(bench: Bench) -> None:
    kinds, figure = _kinds(bench), Figure((4.4, 3.4), layout="constrained")
    calibration_table(bench, kinds)
    expected_errors_table(bench, kinds)
    panel = figure.add_subplot(
        xscale="log", yscale="log", xlabel="Share expected false", ylabel="Share false"
    )
    panel.axline((0.01, 0.01), (0.1, 0.1), color="grey", linewidth=0.5)
    for kind, trials in kinds.items():
        stated, false = np.array([join for trial in trials for join in scored_joins(bench, trial)]).T
        band = np.digitize(stated, BANDS)
        own = [band == each for each in np.unique(band)]
        # Half a join is added, so that a band with none false can be drawn.
        shares = [(false[rows].sum() + 0.5) / (rows.sum() + 1) for rows in own]
        panel.plot([1 - stated[rows].mean() for rows in own], shares, "o-", label=kind)
    panel.legend(frameon=False)
    figure.savefig((DOCS if bench.writing else bench.folder) / PLOT, dpi=100, metadata={"Software": None})
    print(f"\n![The share of joins that are false, against the share expected, in each band]({PLOT})")


def _kinds(bench: Bench) -> dict[str, list[Trial]]:
    """Outside piles, whole and thinned; and simulated pages with a tenth lost."""

    def outside(pattern: str, lost: int) -> list[Trial]:
        whole = [given(f"{folder.parent.name}/{folder.name}") for folder in find(pattern)]
        return [thinned(bench.folder, trial, lost) if n % 2 else trial for n, trial in enumerate(whole)]

    def simulated(cut: Shredding) -> list[Trial]:
        lossy = replace(cut, missing=0.1)
        return [shredded(bench.folder, f"mixed-{n}", partial(_page, n), lossy, n) for n in (500, 501)]

    return {
        "Strips": [given("bag/*"), *with_losses(bench), *simulated(Shredding(1, 30, damage=1, turn=True))],
        "Shreds": [*outside("crosscut/*", 20), *simulated(CUTS["Cross-cut"])],
        "Grids": [*outside("grid/scan-*", 15), *outside("grid/contest-[esz]*", 15), *simulated(Shredding())],
        "Tears": [*outside("torn/[fhlnr]*", 3), *simulated(Shredding(tear=24))],
    }


def _page(number: int) -> list[np.ndarray]:
    return [mixed_page(number)]


def _pair(bench: Bench, cut: Shredding, number: int) -> Trial:
    """The first pair is the outside letters."""
    fillings = [
        shredded(
            bench.folder, f"form-{number}-{n}", partial(_filled, number, n), replace(cut, noise=noise), 7
        )
        for n, noise in enumerate(NOISES)
    ]
    return Trial(f"{fillings[0].name},pair", [trial.folders[0] for trial in fillings])


def _filled(number: int, filling: int) -> list[np.ndarray]:
    if not number:
        return [np.asarray(Image.open(find("faults/letters/*.png")[filling]).convert("L"))]
    rng, (width, height) = np.random.default_rng(number), FORM
    page, other = (form_page(np.random.default_rng([number, n]), size=FORM) for n in (0, 1 + filling))
    for top, left in rng.integers((height - 60, width - 300), size=(6, 2)).tolist():
        page[top : top + 60, left : left + 300] = other[top : top + 60, left : left + 300]
    return [page]


if __name__ == "__main__":
    run("confidence", __doc__, [look_alikes, bands], pairs=5)
