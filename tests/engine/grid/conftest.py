import pytest

import engine
from engine.evaluate import measure, read_truth
from engine.simulate import shred_pictures


@pytest.fixture
def solved(tmp_path):
    """`solved(pages, shredding, **options)` gives the layout, its measures and the case's settings."""

    def solve(pages, shredding, **options):
        shred_pictures(pages, tmp_path / "pile", shredding, 3)
        with engine.solve(tmp_path / "pile/input", tmp_path / "case", **options) as case:
            truth = read_truth([tmp_path / "pile/truth.json"], case)
            return case.layout, measure(case.layout, truth), case.settings

    return solve
