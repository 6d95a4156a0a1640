"""An imaginary kind of paper, whose log odds are honest by construction: staggered tiles, either way up."""

import numpy as np
import pytest
from scipy.special import expit

from engine.assembly.free import Fits, FreeAssembly, Options, motions
from engine.model import CONTACTS, JOINS, Constraints, Pile, Side

WIDTH, LENGTH, STEP = 24, 210, 30


def at_face_value(grounds):
    return expit(-np.logaddexp(-grounds.evidence - grounds.prior, -grounds.lead))


class Tiles:
    """A pile and its scorer. A contact's log odds are normal, with mean +m or -m and variance 2m."""

    def __init__(self, columns, rows, *, strength=20, pages=1, lost=0.0, two_sided=False, seed=0):
        rng = np.random.default_rng(seed)
        page, column, row = np.indices((pages, columns, rows)).reshape(3, -1)
        stagger = STEP * rng.integers(1, LENGTH // STEP, (pages, columns)).cumsum(1) % LENGTH
        shifts = 1e5 * page + WIDTH * column + 1j * (LENGTH * row + stagger[page, column])
        true = np.c_[rng.choice([-1, 1], len(shifts)), shifts]
        self.true = true[rng.permutation(len(true))[round(lost * len(true)) :]]
        count = len(self.true)
        backs = np.full(count, -1)
        if two_sided:
            self.true = np.r_[self.true, motions.mirrored(self.true) - [0, 1e5]]
            backs, count = np.r_[np.arange(count) + count, np.arange(count)], 2 * count
        corners = np.array([[-1, -1], [1, -1], [1, 1], [-1, 1]]) * [WIDTH / 2, LENGTH / 2]
        sizes = np.tile([WIDTH, LENGTH], (count, 1))
        self.pile = Pile(
            sizes, np.zeros(count, bool), backs, np.tile(corners, (count, 1)), 4 * np.arange(count + 1)
        )
        self.strength, self.prior = strength, -np.log(count * 8)
        self.noise = rng.standard_normal(1_000_003)
        self.candidates = np.concatenate(
            [self.partners(a, side, 8) for a in range(count) for side in (-1, 1)]
        )

    def refit(self, a, b, motion):
        poses, steps = motions.to_poses(motion), np.array([WIDTH, STEP, np.pi])
        nearest = np.rint(poses / steps) * steps
        poses = np.where((np.abs(nearest - poses) < [6, 6, 0.1]).all(1, keepdims=True), nearest, poses)
        found = self.contacts(a, b, poses)
        return Fits(motions.from_poses(poses), found, found["log_odds"])

    def contacts(self, a, b, poses):
        x, y = np.abs(poses[:, :2]).T
        found = np.zeros(len(a), CONTACTS)
        beside = np.abs(x - WIDTH) < 4
        found["side"] = np.where(beside, 1 - np.sign(poses[:, 0]), 2 - np.sign(poses[:, 1]))
        found["length"] = np.where(
            beside,
            np.maximum(LENGTH - np.rint(y / STEP) * STEP, 0),
            (x < 4) * (np.abs(y - LENGTH) < 4) * WIDTH,
        )
        found["overlap"] = (x < WIDTH - 4) & (y < LENGTH - 4)
        motion = motions.from_poses(poses)
        first = np.where((a < b)[:, None], motion, motions.inverse(motion))
        place = np.rint(np.c_[first[:, 0].real, first[:, 1].real / WIDTH, first[:, 1].imag / STEP]).astype(
            int
        )
        draw = (np.minimum(a, b) * 104729 + np.maximum(a, b) * 131 + place @ [61, 19, 1]) % len(self.noise)
        mean = self.strength * found["length"] / LENGTH
        found["log_odds"] = (
            np.where(self._right(a, b, motion), mean, -mean) + np.sqrt(2 * mean) * self.noise[draw]
        )
        return found

    def partners(self, a, side, count):
        others = np.delete(np.arange(len(self.pile)), a)
        b, y, turn = np.reshape(
            np.meshgrid(others, np.arange(STEP - LENGTH, LENGTH, STEP), [0, np.pi]), (3, -1)
        )
        table = np.zeros(len(b), JOINS)
        table["a"], table["b"], table["pose"] = a, b, np.c_[np.full(len(b), side * WIDTH), y, turn]
        table["side"] = Side.RIGHT if side > 0 else Side.LEFT
        table["score"] = self.contacts(table["a"], table["b"], table["pose"])["log_odds"]
        return table[np.argsort(-table["score"])[:count]]

    def right(self, table):
        return self._right(table["a"], table["b"], motions.from_poses(table["pose"]))

    def true_joins(self):
        a, b = np.triu_indices(len(self.pile), 1)
        table = np.zeros(len(a), JOINS)
        table["a"], table["b"], table["pose"] = (
            a,
            b,
            motions.to_poses(motions.between(self.true[a], self.true[b])),
        )
        found = self.contacts(a, b, table["pose"])
        table["side"] = found["side"]
        return table[found["length"] > 0]

    def assemble(self, members=None, **decisions):
        members = np.arange(len(self.pile)) if members is None else members
        assembly = FreeAssembly(
            self.pile, self, Constraints(**decisions), members, Options(5, 1e-4, at_face_value)
        )
        assembly.offer(self.candidates)
        assembly.complete()
        return assembly.layout()

    def _right(self, a, b, motion):
        return (np.abs(motion - motions.between(self.true[a], self.true[b])) < [0.1, 8]).all(1)


@pytest.fixture(scope="session")
def tiles():
    return Tiles
