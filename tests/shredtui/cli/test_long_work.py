"""Long work shows in `status`, can be stopped from another terminal, and says if it was cut short."""

import shutil

import pytest

from shredtui import longwork


@pytest.fixture(autouse=True)
def _every_report_counts(monkeypatch):
    monkeypatch.setattr(longwork, "NOTE_SECONDS", 0)


def test_status_follows_the_work_and_stop_ends_it(fresh_case, run):
    case = fresh_case()
    with longwork.noted(case, "add", "desk 2") as progress:
        progress("Scoring", 2, 5)
        with longwork.noted(case, "add", "desk 3") as second:
            second("Cutting", 0, 1)
        assert "add by desk 2: Scoring, 40%" in run("status", case)[1]
        assert run("stop", case, "export")[0] == 2
        assert run("stop", case)[:2] == (0, "stopping the add by desk 2\n")
        with pytest.raises(longwork.Stopped):
            progress("Scoring", 3, 5)
    assert list(case.parent.iterdir()) == [case]


def test_work_that_died_is_reported_until_it_is_run_again(fresh_case, run, tmp_path):
    case, note = fresh_case("paper"), tmp_path / ".paper.case.reassemble"
    with longwork.noted(case, "reassemble", "desk 2"):
        shutil.copy(note, tmp_path / "left")
    (tmp_path / "left").rename(note)
    assert "reassemble by desk 2: cut short" in run("status", case)[1]
    run("reassemble", case)
    assert "reassemble by" not in run("status", case)[1]


def test_a_failure_that_nobody_saw_is_kept(run, tmp_path):
    with pytest.raises(OSError), longwork.noted(tmp_path / "c", "solve", "desk 2", unseen=lambda: True):
        raise OSError("the disk is full \x1b[2J")
    status, _, err = run("status", tmp_path / "c")
    assert status == 2 and r"not made yet; solve by desk 2: failed: the disk is full \x1b[2J" in err
