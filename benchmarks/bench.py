"""Solving piles through the product, each at most once, and measuring the result."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

import engine
from benchmarks.baselines import offered
from benchmarks.outside import judge
from benchmarks.piles import Trial
from engine.case import Case
from engine.evaluate import Review, measure, read_truth, simulate_operator
from engine.export import layout_document


@dataclass(frozen=True)
class Bench:
    folder: Path
    """Holds the piles and the solved cases. What is there already is used as it is."""
    sizes: Mapping[str, int]
    """The script's own options."""
    writing: bool = False
    """Whether the results go into the docs."""

    def path(self, trial: Trial, method: str = "best") -> Path:
        return self.folder / f"{trial.name}.{method}.case"

    def solved(self, trial: Trial, method: str = "best") -> Path:
        if not (path := self.path(trial, method)).exists():
            with offered(method) as option:
                engine.solve(trial.inputs, path, method=option, duplex=trial.duplex).close()
        return path

    def open(self, trial: Trial, method: str = "best") -> Case:
        return Case.open(self.solved(trial, method), read_only=True)

    def exported(self, trial: Trial, method: str = "best") -> Path:
        """The case's layout.json."""
        path = self.solved(trial, method).with_suffix(".json")
        if not path.exists() or path.stat().st_mtime < self.path(trial, method).stat().st_mtime:
            with self.open(trial, method) as case:
                path.write_text(json.dumps(layout_document(case)), encoding="utf-8")
        return path

    def judged(self, trial: Trial, method: str = "best") -> dict[str, float]:
        """The outside judge's figures."""
        return judge(self.exported(trial, method), trial.truths)

    def measured(self, trial: Trial, method: str = "best") -> dict[str, float]:
        """The figures of `shredtui evaluate`."""
        with self.open(trial, method) as case:
            return measure(case.layout, read_truth(trial.truths, case))

    def reviewed(self, trial: Trial, limit: int, method: str = "best") -> Review:
        """The simulated operator's answers to at most `limit` questions."""
        with self.open(trial, method) as case:
            return simulate_operator(case, read_truth(trial.truths, case), limit=limit)
