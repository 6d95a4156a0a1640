"""Whatever two operators do, in whatever order, the rules of the design hold."""

import math
import os
import random
import shutil
from contextlib import suppress

import numpy as np
import pytest

from engine.case import Case, verify
from engine.case.geometry import overlapping
from engine.errors import InputError
from engine.model import UNPLACED, Side, join_at

SEEDS = range(int(os.environ.get("SHREDTUI_SEEDS", "1")))
STEPS = 24


def act(case, rng):
    count, layout = len(case.names), case.layout
    a, b = rng.sample(range(count), 2)
    asked = [q.join for q in case.questions(6)] or [case.ways(a, b, case.sides[0])[0].join]
    made = join_at(layout.joins, rng.randrange(len(layout.joins))) if len(layout.joins) else asked[0]
    page = rng.randrange(max(layout.page_count, 1))
    actions = {
        lambda: case.accept(rng.choice(asked)): 3,
        lambda: case.reject(rng.choice(asked)): 3,
        lambda: case.accept(made): 2,
        lambda: case.reject(made): 2,
        lambda: case.accept(rng.choice(case.alternatives(made)).join): 3,
        lambda: case.accept(rng.choice(case.ways(a, b, rng.choice(case.sides))).join): 2,
        lambda: case.mark_border(a, Side(rng.randrange(4))): 1,
        lambda: case.set_aside(a): 1,
        lambda: case.nudge(a, rng.uniform(-3, 3), rng.uniform(-3, 3), rng.choice([0, 0.01, math.pi])): 2,
        lambda: case.turn_page(page): 1,
        lambda: case.accept_page(page): 0.4,
        case.undo: 3,
        case.redo: 1,
        lambda: case.revert(rng.randrange(len(case.log) + 1)): 2,
    }
    with suppress(InputError):
        rng.choices(list(actions), list(actions.values()))[0]()


def check_rules(case):
    layout, demands, pile = case.settle(), case.constraints, case.pile
    joins = [join_at(layout.joins, row) for row in range(len(layout.joins))]
    for accepted in demands.accepted:
        assert any(accepted.same_as(join, pile) for join in joins), f"{accepted} is not in the layout"
    for join in joins:
        assert not demands.forbids(join, pile), f"{join} is forbidden"
        assert layout.pages[join.a] == layout.pages[join.b] != UNPLACED
    assert all(layout.pages[fragment] == UNPLACED for fragment in demands.aside)
    assert all(len(layout.members(page)) > 1 for page in range(layout.page_count))
    for question in case.questions(10):
        assert case.answer(question.join) is None
        assert not pile.blank[list(question.join[:2])].any()
    nudged = {case.index(entry.detail["fragment"]) for entry in case.standing("nudge")}
    for page in range(layout.page_count):
        placed = [(int(f), layout.pose(f)) for f in layout.members(page) if f not in nudged]
        for index in range(1, len(placed)):
            assert overlapping(dict(placed[:index]), dict([placed[index]]), pile) is None


def same(one, other):
    return all(np.array_equal(mine, vars(other)[name]) for name, mine in vars(one).items())


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("kind", ["noisy", "paper", "duplex", "strips", "staggered", "torn", "zones"])
def test_any_sequence_of_decisions_keeps_the_rules(request, fresh_case, tmp_path, kind, seed):
    path = request.getfixturevalue("two_zones") if kind == "zones" else fresh_case(kind)
    rng = random.Random(seed)
    with Case.open(path, operator="first") as first, Case.open(path, operator="second") as second:
        start = first.layout
        for _ in range(STEPS):
            case = rng.choice([first, second])
            act(case, rng)
            if rng.random() < 0.7:  # otherwise the next decision meets a layout that is behind the log
                check_rules(case)
        assert len(first.log) > STEPS / 4
        assert same(first.settle(), second.settle())

        with Case.open(shutil.copy(path, tmp_path / "copy.case")) as reopened:
            reopened.store.db.execute("DELETE FROM blobs WHERE name GLOB 'zone/*'")
            assert same(reopened.layout, first.layout)
            assert reopened.questions() == first.questions()

        for entry in first.log:
            if first.in_force(entry):
                first.revert(entry.number)
        assert same(first.settle(), start)
    assert verify(path).altered is None
