"""One small pile of pointed shreds, scored once."""

from pathlib import Path
from typing import NamedTuple

import numpy as np
import pytest

import engine
from engine.evaluate import read_truth
from engine.model import Evidence, Fragment, Layout, Pile, Settings
from engine.pipeline import solver
from engine.simulate import Shredding, shred_pictures
from engine.simulate.pages import text_page


class Solved(NamedTuple):
    fragments: list[Fragment]
    pile: Pile
    evidence: Evidence
    settings: Settings
    layout: Layout
    truth: object
    folder: Path

    @property
    def scorer(self):
        return solver.scorer(self.pile, self.evidence, self.settings)


@pytest.fixture(scope="session")
def solve(tmp_path_factory):
    def solve(pages, shredding):
        folder = tmp_path_factory.mktemp("shreds")
        shred_pictures(pages, folder, shredding, 1)
        with engine.solve(folder / "input", folder / "case", duplex=shredding.duplex) as case:
            truth = read_truth([folder / "truth.json"], case)
            fragments = list(case.fragments())
            evidence = Evidence(
                case.recorder.working.evidence.candidates, dict(case.recorder.working.evidence.extras)
            )
            return Solved(fragments, case.record.pile, evidence, case.settings, case.layout, truth, folder)

    return solve


@pytest.fixture(scope="session")
def page():
    return lambda seed=0: text_page(np.random.default_rng(seed), size=(520, 740), type_size=24)


@pytest.fixture(scope="session")
def pointed(solve, page):
    machine = Shredding(crosscut=(13, 72), stagger=0.4, pattern="alternating", damage=0.5, bend=1, turn=True)
    return solve([page()], machine)
