import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import engine
import samples
from engine.work import silent
from shredtui.cli import console, main


@pytest.fixture
def run(capsys):
    """Run a command, check its exit status, and return its stdout; or its one line of stderr, if it fails."""

    def run(*arguments, status=0):
        found, (out, err) = main(list(map(str, arguments))), capsys.readouterr()
        assert found == status, err
        assert all(line.isprintable() for line in (out + err).split("\n"))
        if status and err:
            assert (out, err.count("\n")) == ("", 1)
        return err if status and err else out

    return run


def test_from_a_page_to_shreds_and_back(run, tmp_path):
    case, out = tmp_path / "new folder" / "c", tmp_path / "out"
    run("shred", samples.PAGES["text"], "--out", tmp_path, "--strips", 8, "--seed", 3)
    assert "8 fragments (strips)" in run(
        "solve", tmp_path / "input", "--case", case, "--out", out, "--method", "paper"
    )
    assert json.loads(run("evaluate", case, "--truth", tmp_path / "truth.json", "--operator"))["errors"] == 0
    assert [entry["action"] for entry in json.loads(run("log", case, "--json"))] == ["export"]
    assert str(tmp_path / "again/page-001.png") in run("export", case, "--out", tmp_path / "again")
    assert (tmp_path / "again/layout.json").read_bytes() == (out / "layout.json").read_bytes()
    assert "intact" in run("verify", case)


@pytest.mark.parametrize("kind", ["noisy", "strips", "staggered", "torn"])
def test_what_next_offers_decide_answers(run, fresh_case, tmp_path, kind):
    case, answered = fresh_case(kind), {}
    for answer in ("reject", "accept", "reject", "accept"):
        (join,) = json.loads(run("next", case, "--json", "--count", 1))
        run("decide", case, answer, join["a"], join["b"], "--side", join["side"], "--operator", "desk 1")
        entry = json.loads(run("log", case, "--json"))[-1]
        assert (entry["action"], entry["operator"]) == (answer, "desk 1")
        assert all(entry[key] == join[key] for key in ("a", "b", "side", "confidence"))
        answered[frozenset((join["a"], join["b"]))] = answer
    run("export", case, "--out", tmp_path / "out")
    joins = json.loads((tmp_path / "out/layout.json").read_text())["joins"]
    accepted = {frozenset((join["a"], join["b"])) for join in joins if join["status"] == "accepted"}
    assert accepted == {pair for pair, answer in answered.items() if answer == "accept"}


@pytest.mark.parametrize("kind", ["grid", "strips", "staggered", "torn"])
@pytest.mark.parametrize(("first", "second"), [("accept", "reject"), ("reject", "accept")])
def test_the_opposite_answer_is_refused_until_the_first_is_undone(run, fresh_case, kind, first, second):
    case = fresh_case(kind)
    join = [join for join in json.loads(run("next", case, "--json", "--count", 999)) if join["in_layout"]][-1]
    words = join["a"], join["b"], "--side", join["side"]
    run("decide", case, first, *words)
    assert f"decision 1 ({first}" in run("decide", case, second, *words, status=2)
    run("undo", case)
    run("decide", case, second, *words)
    run("revert", case, 3), run("undo", case), run("redo", case)
    assert [entry["in_force"] for entry in json.loads(run("log", case, "--json"))] == [False] * 6
    assert run("log", case).count("[not in force]") == 2


def test_next_is_empty_once_everything_is_settled(run, fresh_case):
    with engine.Case.open(fresh_case()) as case:
        case.accept_page(0)
    assert run("next", case.path, "--json") == "[]\n"
    status = json.loads(run("status", case.path, "--json"))
    assert (status["accepted"], status["questions"], status["expected_errors"]) == (38, 0, 0)


def test_hostile_names_and_notes_stay_text(run, pile, tmp_path):
    scans, case = tmp_path / os.fsdecode(b"scans \xff\x1b[2J"), tmp_path / os.fsdecode(b"c?\xfe%20\n#")
    shutil.copytree(pile("grid") / "input", scans)
    next(scans.iterdir()).rename(scans / os.fsdecode(b"[red]'\"\x1b]0;\xe9\x07.png"))
    run("solve", scans, "--case", case, "--method", "paper")
    run("note", case, "'); DROP TABLE log; {0}\x1b[2J\r\n")
    assert "DROP TABLE log; {0}\\x1b[2J" in run("log", case)
    join = next(j for j in json.loads(run("next", case, "--json", "--count", 99)) if "red" in j["a"] + j["b"])
    run("decide", case, "accept", join["a"], join["b"], "--side", join["side"])
    run("next", case, "--count", 99), run("status", case), run("verify", case)


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("", "no command"),
        ("unknown", "No such command"),
        ("solve empty", "--case"),
        ("solve empty --case new --kind round", "--kind"),
        ("solve empty --case new --seed -1", "--seed"),
        ("solve empty --case new", "empty: no readable images"),
        ("solve absent --case new", "absent: no such file"),
        ("solve broken.png --case new", "broken.png"),
        ("solve empty --case grid.case", "grid.case: already exists"),
        ("solve empty --case empty --force", "empty: not an ordinary file"),
        ("solve empty --case broken.png/new", "cannot be written"),
        ("solve empty --case new --out broken.png", "broken.png: not a folder"),
        ("add grid.case empty", "no readable images"),
        ("status absent", "absent: no such case file"),
        ("status " + "n" * 300, "too long"),
        ("review " + "n" * 300, "too long"),
        ("verify grid.case --head 73421831", "64 hexadecimal digits"),
        ("review grid.case --out broken.png", "broken.png: not a folder"),
        ("log broken.png", "broken.png: not a case file"),
        ("verify empty", "empty: not a case file"),
        ("review notes.txt", "notes.txt: not a case file"),
        ("review grid.case", "needs a terminal"),
        ("review empty", "needs a terminal"),
        ("demo", "needs a terminal"),
        ("next grid.case --count -1", "--count"),
        ("decide grid.case accept x y --side right", "no fragment is named x"),
        ("decide grid.case maybe x y --side right", "maybe"),
        ("decide grid.case accept {0} {1} --side tear", "right or below"),
        ("decide grid.case accept {0} {0} --side right", "itself"),
        ("undo grid.case", "nothing to undo"),
        ("revert grid.case 1", "not a decision"),
        ("evaluate grid.case --truth notes.txt", "notes.txt: not a truth.json"),
        ("shred broken.png --out new", "broken.png"),
        ("shred broken.png --out new --grid 3", "--grid"),
    ],
)
def test_bad_input_gets_one_line_and_changes_nothing(run, fresh_case, tmp_path, monkeypatch, command, cause):
    with engine.Case.open(fresh_case()) as case:
        arguments = command.format(*case.names).split()
    monkeypatch.chdir(tmp_path)
    Path("empty").mkdir()
    Path("broken.png").write_bytes(samples.PAGES["text"].read_bytes()[:999])
    Path("notes.txt").write_text("Notes beside the scans.")
    before = {path: path.is_file() and path.read_bytes() for path in tmp_path.rglob("*")}
    assert cause in run(*arguments, status=2)
    assert {path: path.is_file() and path.read_bytes() for path in tmp_path.rglob("*")} == before


def test_a_damaged_image_is_named_when_it_is_skipped(pile, tmp_path, capsys):
    (tmp_path / "broken.png").write_bytes(b"\x89PNG")
    (tmp_path / "Thumbs.db").touch()
    inputs = [str(pile("grid") / "input"), str(tmp_path)]
    assert (
        main(["solve", *inputs, "--case", str(tmp_path / "c"), "--method", "paper", "--skip-unreadable"]) == 0
    )
    messages = capsys.readouterr().err
    assert "broken.png" in messages
    assert "skipped 2 files" in messages


def test_review_solves_scans_once_and_then_reopens_their_case(run, pile, tmp_path, monkeypatch):
    opened = []

    def review(case, *, solve=None, **_):
        opened.append((str(case), bool(solve)))
        return solve and solve(silent)

    monkeypatch.setattr("shredtui.sitting.review", review)
    monkeypatch.setattr("shredtui.cli.review._need_terminal", lambda: None)
    monkeypatch.chdir(tmp_path)
    for scans in ("grid", "grid", "noisy"):
        run("review", pile(scans) / "input", "--method", "paper")
    run("review", "input.case")
    assert opened == [
        ("input.case", True),
        ("input.case", False),
        ("input-2.case", True),
        ("input.case", False),
    ]


def test_verify_fails_on_an_altered_case(run, fresh_case):
    case = fresh_case()
    run("note", case, "the original wording")
    case.write_bytes(case.read_bytes().replace(b"original", b"doctored"))
    assert "log entry 1 was altered" in run("verify", case, status=1)


def test_a_case_that_cannot_be_written_can_still_be_read(run, fresh_case, monkeypatch):
    case = fresh_case()
    monkeypatch.setattr(os, "access", lambda _, mode: not mode & os.W_OK)  # root may write whatever the mode
    (join,) = json.loads(run("next", case, "--json", "--count", 1))
    assert "read-only" in run(
        "decide", case, "accept", join["a"], join["b"], "--side", join["side"], status=2
    )


def test_a_fault_of_our_own_shows_no_traceback(run, monkeypatch):
    monkeypatch.delenv("SHREDTUI_DEBUG", raising=False)
    monkeypatch.setattr(engine.Case, "open", lambda *_, **__: 1 / 0)
    assert "internal error: ZeroDivisionError" in run("status", "any", status=1)


def test_progress_gives_the_time_remaining(monkeypatch, capsys):
    clock = iter([0, 0, 1, 30])
    monkeypatch.setattr(console, "monotonic", lambda: next(clock))
    with console.Meter() as progress:
        for done in (0, 1, 25):
            progress("Scoring", done, 100)
    assert capsys.readouterr() == ("", "Scoring: 25%, 1:30 remaining\n")


def test_reading_a_case_loads_no_heavy_library(fresh_case):
    script = "import sys; from shredtui.cli import main; main(['status', sys.argv[1]]); print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script, fresh_case()], text=True).split()
    assert not {"scipy", "shapely", "textual", "rich", "pypdfium2", "PIL"} & set(loaded)


@pytest.mark.parametrize("side", ["right", "left", "above"])
def test_candidates_are_listed_as_next_lists_joins_and_can_be_accepted(run, fresh_case, side):
    with engine.Case.open(fresh_case()) as case:
        case.turn_page(0)
        middle = np.abs(case.layout.poses[:, :2] - case.layout.poses[:, :2].mean(0)).sum(1).argmin()
    name = case.names[middle]
    listed = json.loads(run("candidates", case.path, name, "--side", side, "--count", 5, "--json"))
    assert [(join["a"], join["side"], join["in_layout"]) for join in listed] == [
        (name, side, rank == 0) for rank in range(5)
    ]
    run("decide", case.path, "accept", name, listed[1]["b"], "--side", side)
    (now,) = json.loads(run("candidates", case.path, name, "--side", side, "--json"))
    assert (now["b"], now["in_layout"], now["status"]) == (listed[1]["b"], True, "accepted")
    assert "right, below" in run("candidates", case.path, name, "--side", "tear", status=2)


def test_reassemble_is_logged_and_can_be_undone(run, fresh_case):
    with engine.Case.open(fresh_case()) as case:
        case.split(case.questions()[-1].join)
        joins = case.status().joins
    assert run("reassemble", case.path).startswith("2: reassemble")
    assert json.loads(run("status", case.path, "--json"))["joins"] == 38 > joins
    run("undo", case.path)
    assert json.loads(run("status", case.path, "--json"))["joins"] == joins


def test_details_are_logged_and_stay_text(run, fresh_case):
    case = fresh_case()
    assert "7\\x1b[2J" in run("details", case, "--exhibit", "7\x1b[2J", "--custody", "{sealed}")
    assert json.loads(run("details", case, "--json")) == {
        "exhibit": "7\x1b[2J",
        "custody": {"0": ["{sealed}"]},
    }
    assert "{sealed}" in run("log", case)
    assert "numbered 0 to 0" in run("details", case, "--custody", "x", "--scans", 1, status=2)


def test_a_case_can_be_shared_after_it_was_solved(run, fresh_case):
    case = fresh_case()
    run("share", case)
    assert case.stat().st_mode & 0o777 == 0o660
