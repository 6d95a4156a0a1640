import hashlib
import random
import shutil
import stat

import numpy as np
import pytest
from PIL import Image

import engine
from engine import solving
from engine.baselines.zhang import solver as zhang
from engine.case import Case, Outdated, StorageError
from engine.case.draft import Draft
from engine.model import join_at


def joins_by_content(case):
    content = [fragment.sha256 for fragment in case.fragments()]
    joins = case.layout.joins[["a", "b", "side", "confidence"]].tolist()
    return {(content[a], content[b], *rest) for a, b, *rest in joins}


def solve_quickly(inputs, case, **options):
    return engine.solve(inputs, case, method="paper", **options)


def failing(error):
    def fail(*_, **__):
        raise error

    return fail


@pytest.mark.parametrize("kind", ["grid", "strips", "staggered", "torn"])
def test_renaming_and_reordering_the_files_changes_no_join(pile, tmp_path, kind):
    files = sorted((pile(kind) / "input").iterdir())
    random.Random(0).shuffle(files)
    renamed = [shutil.copy(file, tmp_path / f"[{-n}] é{file.suffix}") for n, file in enumerate(files)]
    with Case.open(pile(kind) / "solved.case") as first, engine.solve(renamed, tmp_path / "c") as second:
        assert first.settings.kind == kind
        assert joins_by_content(first) == joins_by_content(second) != set()


@pytest.mark.parametrize(("shared", "mode"), [(False, 0o600), (True, 0o660)])
def test_a_case_is_private_unless_shared_and_outlives_its_scans(pile, tmp_path, shared, mode):
    scans = shutil.copytree(pile("grid") / "input", tmp_path / "scans")
    solve_quickly(scans, tmp_path / "c", shared=shared).close()
    shutil.rmtree(scans)
    assert [(file.name, stat.S_IMODE(file.stat().st_mode)) for file in tmp_path.iterdir()] == [("c", mode)]
    with Case.open(tmp_path / "c") as case:
        assert all(
            hashlib.sha256(source.data).hexdigest() == source.sha256 for source in case.record.sources()
        )


def test_a_case_is_replaced_only_by_force_and_only_once_the_new_one_is_whole(pile, fresh_case, tmp_path):
    path, scans = fresh_case(), pile("grid") / "input"
    before = path.read_bytes()
    with pytest.raises(engine.InputError, match="already exists"):
        solve_quickly(scans, path)
    with pytest.raises(engine.InputError, match="no such file"):
        solve_quickly(tmp_path / "absent", path, force=True)
    assert path.read_bytes() == before
    with Case.open(path) as old, solve_quickly(scans, path, force=True) as new:
        assert new.settings.method == "paper"
        with pytest.raises(StorageError, match="replaced"):
            old.note("this would be lost")
    assert list(tmp_path.iterdir()) == [path]


def test_not_even_force_writes_over_a_file_that_is_not_a_case(pile, tmp_path):
    scans = shutil.copytree(pile("grid") / "input", tmp_path / "scans")
    with pytest.raises(engine.InputError, match="never written to"):
        solve_quickly(scans, next(scans.iterdir()), force=True)
    (tmp_path / "notes.txt").write_text("a day's work")
    with pytest.raises(engine.InputError, match="not a case file"):
        solve_quickly(scans, tmp_path / "notes.txt", force=True)
    assert (tmp_path / "notes.txt").read_text() == "a day's work"


@pytest.mark.parametrize("interrupted", ["propose", "assemble"])
def test_an_interrupted_run_resumes_after_its_last_finished_stage(pile, tmp_path, monkeypatch, interrupted):
    scans, path = pile("paper") / "input", tmp_path / "c"
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(zhang, interrupted, failing(KeyboardInterrupt))
        solve_quickly(scans, path)
    assert not path.exists()

    monkeypatch.setattr(solving, "read_into", failing(AssertionError("read again")))
    if interrupted == "assemble":
        monkeypatch.setattr(zhang, "propose", failing(AssertionError("scored again")))
    with solve_quickly(scans, path) as resumed, Case.open(pile("paper") / "solved.case") as whole:
        assert joins_by_content(resumed) == joins_by_content(whole)
    assert list(tmp_path.iterdir()) == [path]


def test_a_run_that_began_shared_and_is_resumed_without_is_private(pile, tmp_path, monkeypatch):
    scans = pile("grid") / "input"
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(solving, "_reconstruct", failing(KeyboardInterrupt()))
        solve_quickly(scans, tmp_path / "c", shared=True)
    monkeypatch.setattr(solving, "read_into", failing(AssertionError("read again")))
    solve_quickly(scans, tmp_path / "c").close()
    assert stat.S_IMODE((tmp_path / "c").stat().st_mode) == 0o600


def test_changed_input_is_not_resumed(pile, tmp_path, monkeypatch):
    scans = shutil.copytree(pile("grid") / "input", tmp_path / "scans")
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(zhang, "propose", failing(KeyboardInterrupt))
        solve_quickly(scans, tmp_path / "c")
    next(scans.iterdir()).unlink()
    with solve_quickly(scans, tmp_path / "c") as case:
        assert len(case.names) == 23


def test_two_runs_cannot_build_one_case(pile, tmp_path):
    with Draft(tmp_path / "c", "the first run"), pytest.raises(StorageError, match="another run"):
        solve_quickly(pile("grid") / "input", tmp_path / "c")


def test_add_keeps_every_decision_and_doubles_nothing(pile, tmp_path):
    files, path = sorted((pile("grid") / "input").iterdir()), tmp_path / "c"
    with solve_quickly(files[:16], path) as case:
        first, second = (case.words(join_at(case.layout.joins, row)) for row in (0, 1))
        entries = [case.decide("accept", *first), case.decide("reject", *second)]
        added = engine.add(path, files[12:])
        with pytest.raises(Outdated):
            case.note("made without seeing the new scans")
    assert (added.scans, added.fragments) == (8, 8)
    assert [file.category for file in added.skipped] == ["duplicate"] * 4
    assert engine.add(path, files).scans == 0
    with Case.open(path) as case:
        assert case.log[:2] == entries
        assert [entry.action for entry in case.log[2:]] == ["add"]
        made = {case.words(join_at(case.layout.joins, row)) for row in range(len(case.layout.joins))}
        assert (len(case.names), first in made, second in made) == (24, True, False)
        assert case.undo().detail["target"] == 2
    assert engine.verify(path)[:3] == (None, 4, 24)
    assert list(tmp_path.iterdir()) == [path]


def test_a_failed_add_leaves_the_case_as_it_was(fresh_case, tmp_path):
    path, broken = fresh_case("paper"), tmp_path / "broken.png"
    before = path.read_bytes()
    Image.fromarray(np.zeros((9, 9), np.uint8)).save(broken)
    broken.write_bytes(broken.read_bytes()[:40])
    with pytest.raises(engine.InputError, match=r"broken\.png"):
        engine.add(path, broken)
    assert path.read_bytes() == before
    assert sorted(tmp_path.iterdir()) == [broken, path]


def test_a_shared_side_file_is_open_to_the_group_whatever_the_umask(tmp_path):
    with Draft(tmp_path / "c", "the first run", shared=True) as draft:
        assert stat.S_IMODE(draft.path.stat().st_mode) == 0o660


def test_a_side_file_that_cannot_be_opened_is_left_alone(pile, tmp_path, monkeypatch):
    with Draft(tmp_path / "c", "a colleague's run") as draft:
        monkeypatch.setattr("os.access", lambda *_: False)
        with pytest.raises(StorageError, match="another user"):
            solve_quickly(pile("grid") / "input", tmp_path / "c")
        assert draft.path.exists()
