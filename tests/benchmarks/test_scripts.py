"""The benchmarks' machinery, on piles small enough for every test run."""

import re
import sys
from importlib import import_module

import pytest

from benchmarks import command, outside, tables
from benchmarks.bench import Bench
from benchmarks.calibration import scored_joins
from benchmarks.piles import shredded
from benchmarks.stopwatch import cost_of
from engine.simulate import Shredding
from engine.simulate.pages import mixed_page

SLOTS = "before\n<!-- toy one -->\n<!-- end -->\n<!-- toy two -->\nkept\n<!-- end -->\n"


def small(folder, noise=0.0):
    return shredded(folder, "small", lambda: [mixed_page(0, size=(600, 800))], Shredding(3, 5, noise=noise))


@pytest.fixture
def page(tmp_path, monkeypatch):
    path = tmp_path / "figures.md"
    path.write_text(SLOTS)
    monkeypatch.setattr(tables, "PAGE", path)
    return path


def test_write_fills_a_slot_and_leaves_one_whose_data_is_absent(page, monkeypatch, capsys):
    def one(bench):
        tables.heading("A")
        tables.row(0.5)

    def two(bench):
        tables.heading("B")
        outside.find("no-such-case")

    monkeypatch.setattr(sys, "argv", ["toy", "--write"])
    for _ in "empty", "filled":
        command.run("toy", None, [one, two])
        assert page.read_text() == SLOTS.replace("one -->\n", "one -->\n\n| A |\n| --- |\n| 0.500 |\n\n")
    assert "skipped two" in capsys.readouterr().err


def test_write_prints_a_section_that_has_no_slot(page, monkeypatch, capsys):
    def three(bench):
        tables.heading("C")

    monkeypatch.setattr(sys, "argv", ["toy", "--write"])
    command.run("toy", None, [three])
    assert "| C |" in capsys.readouterr().out
    assert page.read_text() == SLOTS


def test_every_slot_in_the_docs_names_a_section():
    slots = re.findall(r"<!-- (\w+) (\w+) -->", tables.PAGE.read_text(encoding="utf-8"))
    assert slots
    assert all(callable(getattr(import_module(f"benchmarks.{script}"), name)) for script, name in slots)


@pytest.mark.parametrize("method", ["ssd", "unenhanced"])
def test_a_baseline_solves_an_easy_page_once(tmp_path, method):
    bench, trial = Bench(tmp_path, {}), small(tmp_path)
    assert bench.measured(trial, method)["paper_accuracy"] > 0.6
    made = bench.path(trial, method).stat().st_mtime_ns
    assert bench.solved(small(tmp_path), method).stat().st_mtime_ns == made


@pytest.mark.usefixtures("shared")
def test_calibration_counts_the_joins_that_the_judge_does(tmp_path):
    bench, trial = Bench(tmp_path, {}), small(tmp_path, noise=0.5)
    false = [false for _, false in scored_joins(bench, trial)]
    assert 1 - sum(false) / len(false) == pytest.approx(bench.judged(trial)["precision"], abs=1e-4)


def test_peak_memory_is_the_commands_own():
    idle, busy = (cost_of(sys.executable, "-c", f"b'x' * {size}") for size in (1, 100_000_000))
    assert idle.megabytes < 50 < 100 < busy.megabytes


def test_peak_memory_counts_the_processes_that_a_command_starts():
    child = [sys.executable, "-c", "import time; held = b'x' * 100_000_000; time.sleep(1)"]
    parent = f"import subprocess; held = b'x' * 100_000_000; subprocess.run({child!r})"
    assert cost_of(sys.executable, "-c", parent).megabytes > 200
