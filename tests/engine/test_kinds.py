"""Adding a kind of paper, as the manual shows; and choosing between kinds."""

from dataclasses import replace

import numpy as np

import engine
from engine.evaluate import measure, read_truth
from engine.intake import read_scans
from engine.kinds import KINDS, LONG_SIDES, Kind
from engine.model import Settings
from engine.simulate import Shredding, shred_pictures
from engine.simulate.pages import text_page
from engine.trying import best_explained
from engine.work import silent


def test_a_new_kind_needs_only_its_geometry(tmp_path, monkeypatch, run):
    slats = Kind(sides=LONG_SIDES, slides=True, neighbours=2, solvers={"best": "engine.pipeline.solver"})
    monkeypatch.setitem(KINDS, "slats", slats)
    card = text_page(np.random.default_rng(0), size=(480, 300), type_size=24)
    shred_pictures([card], tmp_path, Shredding(1, 6, damage=1), 1)
    assert run("solve", tmp_path / "input", "--case", tmp_path / "case", "--kind", "slats")[0] == 0
    with engine.Case.open(tmp_path / "case") as case:
        assert case.settings.kind == "slats"
        assert measure(case.layout, read_truth([tmp_path / "truth.json"], case))["right"] == 1
        case.reject(case.questions(1)[0].join)
        assert case.layout.page_count == 2 or (case.layout.pages < 0).any()
        assert engine.export_case(case, tmp_path / "out", read=False)


def test_a_pile_that_looks_like_the_wrong_kind_is_solved_as_the_one_that_explains_it(pile):
    def read_as(kind):
        return read_scans([pile("torn") / "input"], kind=kind)

    mistaken = replace(read_as("strips"), rival_kinds=("torn",))
    chosen = best_explained(mistaken, read_as, Settings("auto"), silent)
    assert chosen.kind == "torn"
    assert "fit together better as torn" in chosen.notes[-1]


def test_rectangles_on_card_come_out_whole(tmp_path):
    page = text_page(np.random.default_rng(0), size=(600, 800), type_size=24)
    shred_pictures([page], tmp_path, Shredding(5, 6, backdrop="orange"), 1)
    with engine.solve(tmp_path / "input", tmp_path / "case") as case:
        assert measure(case.layout, read_truth([tmp_path / "truth.json"], case))["inked"] >= 0.95
