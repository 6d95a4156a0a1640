"""A second examiner's blind check, and what the report makes of two examiners."""

import csv

import pytest

import engine
from engine.case import Case
from engine.case.checking import Tally
from engine.evaluate import read_truth
from engine.model import join_at
from tests.laws import same
from tests.reports import Report


def pairs(samples):
    return {frozenset(sample.join[:2]) for sample in samples}


@pytest.mark.parametrize("name", ["grid", "duplex", "torn"])
def test_the_draw_has_a_colleagues_accepts_sure_joins_and_false_pairs(name, fresh_case, pile):
    with (
        Case.open(fresh_case(name), operator="first") as first,
        Case.open(first.path, operator="second") as second,
    ):
        accepted = first.accept(join_at(first.layout.joins, 0))
        second.refresh()
        samples = second.to_check()
        drawn = {kind: [s for s in samples if s.drawn == kind] for kind in ("accepted", "sure", "decoy")}
        true = {frozenset(pair[:2]) for pair in read_truth([pile(name) / "truth.json"], first).pairs}
        assert len(drawn["accepted"]) == 1 and len(drawn["sure"]) > 3 and len(drawn["decoy"]) >= 3
        assert pairs(drawn["decoy"]).isdisjoint(true) and len(pairs(samples)) == len(samples)
        assert frozenset(first.audit.joins_of(accepted)[0][:2]) not in pairs(first.to_check())


def test_a_round_goes_on_where_it_was_left_and_moves_nothing(colleague):
    samples, before = colleague.to_check(), colleague.layout
    for sample in samples[:9]:
        colleague.check(sample, "false")
    left = colleague.to_check()
    assert len(left) == len(samples) - 9 and pairs(left).isdisjoint(pairs(samples[:9]))
    assert same(colleague.layout, before)
    assert colleague.sign_off().detail["unanswered"] == len(left)
    with pytest.raises(engine.InputError, match="checked nothing since"):
        colleague.sign_off()


def test_the_interval_is_clopper_and_pearsons():
    assert Tally(60, 0, 5).interval == pytest.approx((0, 0.0596), abs=1e-4)
    assert Tally(18, 2, 0).interval == pytest.approx((0.0123, 0.3170), abs=1e-4)


def test_the_report_credits_both_examiners_and_lists_where_they_differ(case, colleague, tmp_path):
    agreed, twice, disputed, overruled = (join_at(case.layout.joins, row) for row in range(4))
    for join in (agreed, twice, disputed, overruled):
        case.accept(join)
    colleague.refresh()
    colleague.accept(twice)
    assert (colleague.audit.overrules(4), colleague.audit.overrules(5)) == (colleague.log[3], None)
    colleague.revert(4, "the strokes do not meet")
    samples = colleague.to_check()
    elsewhere = next(s for s in samples if s.drawn == "sure" and not {*s.join[:2]} & {*disputed[:2]})
    wrong = pairs([elsewhere]) | {frozenset(disputed[:2])}
    for sample in samples:
        colleague.check(sample, "false" if sample.drawn == "decoy" or pairs([sample]) <= wrong else "true")
    colleague.sign_off()
    engine.export_case(case, tmp_path / "out")

    sure, report = sum(s.drawn == "sure" for s in samples), Report(tmp_path / "out/report.html").sections
    assert f"1 of {sure} joins drawn at random" in report["summary"]
    assert f"sampled error rate of {1 / sure:.1%} (95% confidence interval: 0% to" in report["summary"]
    assert "second signed off" in report["check"] and "caught 3 of 3 false pairs" in report["check"]
    assert "(reason: the strokes do not meet) |first (entry 4)|overruled" in report["disagreements"]
    assert ": false |first (entry 3)|open" in report["disagreements"]
    assert ": false |the program|open" in report["disagreements"]
    rows = csv.DictReader((tmp_path / "out/joins.csv").read_text().splitlines())
    assert sorted(row["also_by"] for row in rows if row["operator"] == "first") == ["", "second", "second"]
    assert case.status().disputes == 2
    case.revert(3), case.reject(disputed)
    assert case.status().disputes == 1
