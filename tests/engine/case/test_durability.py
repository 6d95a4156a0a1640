"""No decision that was shown as made is lost. SHREDTUI_KILLS=200 SHREDTUI_DECISIONS=250 is the full trial."""

import os
import random
import resource
import subprocess
import sys
import time
from pathlib import Path

import pytest

from engine.case import Case, StorageError, verify

KILLS = int(os.environ.get("SHREDTUI_KILLS", "6"))
DECISIONS = int(os.environ.get("SHREDTUI_DECISIONS", "30"))


def writer(path, name, count):
    command = [sys.executable, Path(__file__).with_name("writer.py"), path, name, str(count)]
    return subprocess.Popen(command, stdout=subprocess.PIPE, text=True)


def shown_by(process):
    with process:
        return [line.strip() for line in process.stdout if len(line) == 65]


def logged(path):
    assert verify(path).altered is None
    with Case.open(path) as case:
        assert case.store.db.execute("PRAGMA integrity_check").fetchone() == ("ok",)
        assert case.audit.accepted_rows(case.layout.joins).sum() == len(case.audit.constraints.accepted)
        return [entry.hash for entry in case.log]


def test_a_kill_at_any_moment_loses_nothing(fresh_case):
    path, rng, shown = fresh_case(), random.Random(0), []
    for kill in range(KILLS):
        process = writer(path, f"operator {kill}", 10**6)
        assert process.stdout.readline() == "ready\n"
        shown.append(process.stdout.readline().strip())
        time.sleep(rng.uniform(0, 0.1))
        process.kill()
        shown += shown_by(process)
        assert set(shown) <= set(logged(path))


def test_four_writers_lose_nothing(fresh_case):
    path = fresh_case()
    processes = [writer(path, name, DECISIONS) for name in "abcd"]
    shown = [digest for process in processes for digest in shown_by(process)]
    assert [process.returncode for process in processes] == [0] * 4
    assert len(shown) == 4 * DECISIONS
    assert sorted(shown) == sorted(logged(path))


@pytest.mark.parametrize("room", ["none for the journal", "none for the case"])
def test_a_full_disk_refuses_the_decision_and_harms_nothing(case, room):
    shown = [case.reject(case.questions(1)[0].join).hash]
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    if room == "none for the case":
        case.store.db.execute("PRAGMA max_page_count = 1")
    try:
        if room == "none for the journal":
            resource.setrlimit(resource.RLIMIT_FSIZE, (1000, limits[1]))
        with pytest.raises(StorageError, match=r"grid\.case: .*nothing was changed"):
            for _ in range(100):
                shown.append(case.note("x" * 9000).hash)
        assert case.layout.page_count
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert [entry.hash for entry in case.log] == shown == logged(case.path)
    case.store.db.execute("PRAGMA max_page_count = 1000000")
    assert case.note("room again").number == len(shown) + 1
