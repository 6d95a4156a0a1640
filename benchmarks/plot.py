"""The plot of errors against questions."""

import sys

import numpy as np
from matplotlib.figure import Figure

from benchmarks.bench import Bench
from benchmarks.outside import CONTEST
from benchmarks.piles import contest
from benchmarks.tables import DOCS
from engine.simulate import Shredding

NAME = "questions.png"
QUESTIONS = 30
MOST_ERRORS = 1000  # above all 388 pairs of a page missed, and as many false joins
PANELS = {"Clean": 0.0, "Noise of variance 0.1": 0.1}
LINES = {"paper": "--", "best": "-"}


def questions(bench: Bench) -> None:
    """Drawn into docs/ with --write, and otherwise into the folder of --keep."""
    figure = Figure((7.5, 3), layout="constrained")
    for place, (title, variance) in enumerate(PANELS.items(), 1):
        panel = figure.add_subplot(1, len(PANELS), place)
        trials = [contest(bench.folder, name, Shredding(noise=variance)) for name in CONTEST]
        for method, line in LINES.items():
            runs = [bench.reviewed(trial, QUESTIONS, method).errors for trial in trials]
            errors = np.mean([np.pad(run, (0, QUESTIONS + 1 - len(run)), "edge") for run in runs], axis=0)
            panel.plot(errors, line, label=method, clip_on=False, zorder=3)
        panel.set_yscale("symlog", linthresh=1, linscale=0.5)  # the methods can lie a hundredfold apart
        panel.yaxis.set_major_formatter("{x:g}")
        panel.set(title=title, xlabel="Questions answered", xlim=(0, QUESTIONS), ylim=(0, MOST_ERRORS))
        panel.spines[["top", "right"]].set_visible(False)
    figure.axes[0].set_ylabel("Errors on a page")
    figure.axes[0].legend(frameon=False)
    path = (DOCS if bench.writing else bench.folder) / NAME
    figure.savefig(path, dpi=90, metadata={"Software": None})
    print(f"drew {path}", file=sys.stderr)
    print(f"\n![Errors against questions answered, for both methods on clean and noisy pages]({NAME})")
