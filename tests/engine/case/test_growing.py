"""Work that is under way while a colleague adds scans."""

import json

import numpy as np
import pytest

import engine
from engine.case import Case
from engine.model import UNPLACED
from tests.laws import check_rules


@pytest.fixture
def growing(pile, tmp_path):
    """A case of 16 scans, the 8 that it lacks, and a way for a colleague to add the last 4 in mid-step."""
    files, path = sorted((pile("grid") / "input").iterdir()), tmp_path / "c"
    engine.solve(files[:16], path, method="paper").close()

    def colleague_at(moment):
        waiting = [files[20:]]

        def progress(step, *_):
            if step == moment and waiting:
                engine.add(path, waiting.pop(), operator="colleague")

        return progress

    return path, files[16:], colleague_at


def test_of_two_adds_at_once_both_get_in_and_nothing_is_doubled(growing):
    path, lacking, colleague_at = growing
    added = engine.add(path, lacking, operator="me", progress=colleague_at("Reading scans"))
    assert (added.fragments, len(added.skipped)) == (4, 4)
    with Case.open(path) as case:
        assert ([entry.operator for entry in case.log], len(case.names)) == (["colleague", "me"], 24)


def test_an_export_finishes_with_the_case_as_it_found_it(growing, tmp_path):
    path, _, colleague_at = growing
    with Case.open(path) as case:
        engine.export_case(case, tmp_path / "out", colleague_at("Writing pages"))
    assert len(json.loads((tmp_path / "out/layout.json").read_text())["fragments"]) == 16
    assert "16 files of scans" in (tmp_path / "out/report.html").read_text()
    with Case.open(path) as case:
        assert len(case.names) == 20


def _pairs(case):
    return {frozenset((case.names[a], case.names[b])) for a, b in case.layout.joins[["a", "b"]].tolist()}


def test_strays_fill_their_holes_while_a_reviewer_changes_one_of_the_pages(pile, tmp_path, monkeypatch):
    monkeypatch.setattr("engine.grid.sketches.PART", 30)  # so that the strays are fitted one by one
    with Case.open(pile("two pages") / "solved.case", read_only=True) as whole:
        joins, true = whole.layout.joins, _pairs(whole)
        inner = np.bincount(np.r_[joins["a"], joins["b"]]) == 4
        strays = [whole.names[next(f for f in whole.layout.members(page) if inner[f])] for page in (0, 1)]
    files, path = sorted((pile("two pages") / "input").iterdir()), tmp_path / "c"
    with engine.solve([file for file in files if file.stem not in strays], path) as case:
        before = _pairs(case)

    def reviewer(step, done, total):
        if step == "Filling holes" and done == total:
            with Case.open(path, operator="reviewer") as case:
                case.turn_page(0)

    engine.add(path, [file for file in files if file.stem in strays], progress=reviewer)
    with Case.open(path) as case:
        assert [entry.action for entry in case.log] == ["turn-page", "add"]
        assert UNPLACED not in case.layout.pages[[case.index(name) for name in strays]]
        assert before < _pairs(case) <= before | true
        check_rules(case)
