"""Small torn piles with known answers, each made and scored once per test process."""

from functools import cache

import numpy as np
import pytest

from engine.kinds import solver_for
from engine.model import Constraints, Pile, Settings
from engine.simulate.pages import text_page
from engine.torn.evidence import TornEvidence
from engine.torn.tables import from_table
from engine.work import silent
from training.piles import torn_pile

SIZE = 800, 1000
TOLERANCE = 15


class Solved:
    def __init__(self, heap, method="best", backs=None):
        self.fragments, self.truth = heap[:2]
        self.pile, self.settings = Pile.of(self.fragments, backs), Settings("torn", method)
        self.solver = solver_for(self.settings)
        self.evidence = self.solver.propose(self.fragments, self.pile, self.settings, silent)
        self.outlines = TornEvidence.unpacked(self.evidence).outlines
        self.layout = self.assemble()

    def assemble(self, members=None, **decisions):
        members = np.arange(len(self.pile)) if members is None else members
        return self.solver.assemble(
            self.pile, self.evidence, self.settings, Constraints(**decisions), members, silent
        )

    def right(self, table):
        """Which rows of a table of joins are true."""
        return self.truth.errors(self.outlines, from_table(table)) < TOLERANCE


@pytest.fixture(scope="session")
def solve():
    return Solved


@pytest.fixture(scope="session")
def page():
    return text_page(np.random.default_rng(1), size=SIZE)


@pytest.fixture(scope="session")
def heap(page):
    return torn_pile([page], 10, np.random.default_rng(2))


@pytest.fixture(scope="session")
def solved(heap):
    """`solved(method)` is one page of ten pieces."""
    return cache(lambda method="best": Solved(heap, method))
