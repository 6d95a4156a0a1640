"""Intake's tasks run on workers that share no disk with the client."""

import pickle
from concurrent.futures import Future
from contextlib import nullcontext

import numpy as np
from PIL import Image

from engine.intake import read_scans
from engine.workers.pool import Pool


def test_tasks_need_nothing_but_what_they_are_sent(shredded, saved, monkeypatch):
    sheet = Image.open(min(shredded(rows=1, columns=24, backdrop="orange").iterdir()))
    finer = sheet.resize((sheet.width * 3 // 2, sheet.height * 3 // 2))  # a second scan, to be cut again
    folder, steps = saved({"a.png": sheet, "b.pdf": finer}, resolution=225), []
    at_home = read_scans([folder])

    def elsewhere(work, task):
        future, sent, hidden = Future(), pickle.dumps((work, task)), folder.rename(folder.with_name("hidden"))
        work, task = pickle.loads(sent)
        future.set_result(pickle.loads(pickle.dumps(work(task))))
        hidden.rename(folder)
        return future

    def workers(step, *_):
        steps.append(step)
        return nullcontext(Pool(elsewhere, lambda: 1))

    monkeypatch.setattr("engine.work._workers_for", workers)
    sent_away = read_scans([folder])
    assert set(steps) == {
        "Reading scans",
        "Straightening",
        "Measuring the paper",
        "Evening",
        "Looking for second scans",
    }
    assert (sent_away.names, sent_away.aside) == (at_home.names, at_home.aside)
    assert np.array_equal(sent_away.pile.sizes, at_home.pile.sizes)
