import json
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest

import engine
from engine.evaluate import measure, read_truth
from engine.export import layout_document


@pytest.mark.parametrize("kind", ["noisy", "duplex", "strips", "staggered", "torn"])
def test_the_measures_are_the_outside_judges(shared, pile, fresh_case, tmp_path, kind):
    truth, exported = pile(kind) / "truth.json", tmp_path / "layout.json"
    with engine.Case.open(fresh_case(kind)) as case:
        case.set_aside(0)
        ours = measure(case.layout, read_truth([truth], case))
        exported.write_text(json.dumps(layout_document(case)))
    judged = json.loads(subprocess.check_output([sys.executable, shared / "tools/judge.py", exported, truth]))
    assert {name: judged[name] for name in judged.keys() - {"lean", "surplus"}}.items() <= ours.items()
    assert judged["errors"] > 0


def test_one_missing_join_counts_once_by_each_measure(pile):
    with engine.Case.open(pile("grid") / "solved.case") as case:
        truth, layout = read_truth([pile("grid") / "truth.json"], case), case.layout
    across = np.flatnonzero(layout.joins["side"] % 2 == 0)[0]
    measures = measure(replace(layout, joins=np.delete(layout.joins, across)), truth)
    assert measures["errors"] == 1
    assert measures["paper_accuracy"] == round(23 / 24, 4)
    assert measures["neighbour_accuracy"] == round(37 / 38, 4)
    assert (measures["right"], measures["below"], measures["precision"]) == (19 / 20, 1, 1)


@pytest.mark.parametrize("text", ["", "[]", '{"pieces": {"a": {}}}', '{"pieces": {}, "pairs": []}'])
def test_a_wrong_truth_file_is_refused_by_name(pile, tmp_path, text):
    (tmp_path / "odd.json").write_text(text)
    with (
        engine.Case.open(pile("grid") / "solved.case") as case,
        pytest.raises(engine.InputError, match="odd"),
    ):
        read_truth([tmp_path / "odd.json"], case)
