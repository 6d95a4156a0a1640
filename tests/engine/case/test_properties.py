"""Whatever two operators do, in whatever order, the rules of the design hold.

SHREDTUI_SEEDS=200 is the full trial.
"""

import math
import os
import random
import shutil
from contextlib import ExitStack
from functools import cache

import pytest

import engine
import samples
from engine.case import Case, verify
from engine.errors import InputError
from engine.model import Side, join_at
from engine.simulate import Shredding, shred_pages
from tests.conftest import PILES
from tests.laws import check_rules, same, unmoved

SEEDS = range(int(os.environ.get("SHREDTUI_FIRST_SEED", "0")), int(os.environ.get("SHREDTUI_SEEDS", "2")))
STEPS = 24
KINDS = {name: PILES[name] for name in ("noisy", "paper", "duplex", "strips", "staggered", "torn")} | {
    "short ends": (["text"], Shredding(crosscut=(16, 80), pattern="free", turn=True), {}),
    "large": (["text", "form", "picture"], Shredding(18, 20), {"method": "paper"}),
}
SOLVING_AGAIN = 8  # each seed adds scans and reassembles only one time in this many, since that is slow


@pytest.fixture(scope="session")
def short_of_pieces(tmp_path_factory):
    """`short_of_pieces(kind)` is a case, and the last few files of its pile, which it does not have."""

    @cache
    def make(kind):
        pages, shredding, options = KINDS[kind]
        folder = tmp_path_factory.mktemp("rules")
        files = sorted(shred_pages([samples.PAGES[page] for page in pages], folder, shredding, 1))
        engine.solve(files[:-2], folder / "solved.case", **options).close()
        return folder / "solved.case", files[-2:]

    return make


def act(case, rng, *, solving):
    count, layout = len(case.names), case.layout
    a, b = rng.sample(range(count), 2)

    def by_hand():
        return rng.choice(case.ways(a, b, rng.choice(case.advice.sides_of(a)))).join

    def asked():
        return rng.choice([q.join for q in case.questions(6)] or [by_hand()])

    def made():
        return join_at(layout.joins, rng.randrange(len(layout.joins))) if len(layout.joins) else asked()

    def confirm():
        entry = case.accept(made())
        assert unmoved(case.layout, layout) or not len(layout.joins)
        return entry

    page = rng.randrange(max(layout.page_count, 1))
    actions = {
        lambda: case.accept(asked()): 3,
        lambda: case.reject(asked()): 3,
        confirm: 2,
        lambda: case.reject(made()): 2,
        lambda: case.accept(rng.choice(case.alternatives(made())).join, alone=rng.random() < 0.3): 3,
        lambda: case.accept(by_hand()): 2,
        lambda: case.split(made()): 1,
        lambda: case.mark_border(a, Side(rng.randrange(4))): 1,
        lambda: case.set_aside(a): 1,
        lambda: case.nudge(a, rng.uniform(-3, 3), rng.uniform(-3, 3), rng.choice([0, 0.01, math.pi])): 2,
        lambda: case.turn_page(page): 1,
        lambda: case.accept_page(page): 0.3,
        lambda: case.lock(layout.members(page)[:8].tolist()): 0.3,
        case.reassemble: 1.5 * solving,
        case.undo: 3,
        case.redo: 1,
        lambda: case.revert(rng.randrange(len(case.log) + 1)): 3,
    }
    try:
        entry = rng.choices(list(actions), list(actions.values()))[0]()
    except InputError:  # many random decisions are rightly refused, and must then change nothing
        assert same(case.layout, layout)
        return
    if rng.random() < 0.25 and "target" not in entry.detail:
        after = case.layout
        case.undo()
        assert same(case.layout, layout)
        case.redo()
        assert same(case.layout, after)


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("kind", KINDS)
def test_any_sequence_of_decisions_keeps_the_rules(short_of_pieces, tmp_path, kind, seed):
    solved, late = short_of_pieces(kind)
    path, rng = shutil.copy(solved, tmp_path / "c.case"), random.Random(seed)
    solving = seed % SOLVING_AGAIN == 1 if kind != "large" else seed % (5 * SOLVING_AGAIN) == 9
    for half in range(2):
        if half and solving:
            engine.add(path, late, operator="first")
        with ExitStack() as stack:
            cases = [stack.enter_context(Case.open(path, operator=name)) for name in ("first", "second")]
            for _ in range(STEPS // 2):
                case = rng.choice(cases)
                check_rules(case)
                act(case, rng, solving=solving)
            check_rules(cases[0])
            cases[1].refresh()
            assert same(cases[0].layout, cases[1].layout)
            last, questions = cases[0].layout, cases[0].questions(20)

    with Case.open(path, read_only=True) as reopened:
        assert len(reopened.log) > STEPS / 4
        assert same(reopened.layout, last)
        assert reopened.questions(20) == questions
    assert verify(path).altered is None
    path.unlink()
