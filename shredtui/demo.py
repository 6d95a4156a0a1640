"""The teaching demo: a sample page is cross-cut and solved, and then spoiled in three ways to be mended.

The faults are put there on purpose, and the introduction says so. The engine's own would differ from one
release to the next, and on so clean a page there may be none.
"""

import math
from pathlib import Path

import numpy as np

import engine
import samples
from engine.case import Case
from engine.case.draft import Draft
from engine.case.working import BatchShelf
from engine.model import UNPLACED, Layout, Side
from engine.model.poses import between
from engine.simulate import Shredding, shred_pages
from engine.work import Progress

SHREDDING = Shredding(crosscut=(13, 66), stagger=0.5, pattern="alternating", damage=0.5, turn=True)
HOLE, UPSIDE_DOWN, CUT_OFF = (0.25, 0.4), (0.5, 0.5), 0.72  # where on the page, as shares of its size
TOSS_UP = 0.5  # the confidence given to the two joins that the demo asks about
ASKED_FIRST, ASKED_SECOND = 1000, 100  # their stakes, which order the queue
IN_PLACE = 20  # pixels, a quarter of a shred's width
STEPS = "1 Join it (a)", "2 Turn a shred (x a)", "3 Fill a hole (p o Enter a)"
DONE = "[x] [x] [x] All three are mended, and the demo is done. e exports; q quits."

INTRODUCTION = """\
A sample page was shredded and put together again. We then spoiled it in
three ways, for you to mend. p shows the page, and Esc comes back.

1. The right of the page has come off. The first question asks if it belongs:
   the words read across the seam, so press a to accept.
2. One shred is upside down. Press x to reject it. If the engine then offers
   it the right way up, press a.
3. One shred is missing. Press p, then o to go to the hole, and Enter for a
   gallery of pieces. Choose with the arrows, and press a.

u undoes anything, ? lists the keys, and q quits. Press any key to start."""


class Demo:
    introduction = INTRODUCTION

    def __init__(self) -> None:
        self._mends: list[tuple[int, int, np.ndarray]] = []
        """For each step: two pieces, and the pose between them that it must bring back."""

    def make(self, page: str, path: Path, progress: Progress) -> None:
        """Write the case to `path`, and scratch files beside it."""
        folder = path.parent
        shred_pages([samples.PAGES[page]], folder, SHREDDING)
        with engine.solve(folder / "input", folder / "solved.case", progress=progress) as solved:
            fragments, lot, poses = list(solved.fragments()), solved.record.lots[0], solved.layout.poses
            layout, pairs = spoiled(solved)
            self._mends = [(a, b, between(poses[[a]], poses[[b]])[0]) for a, b in pairs]
            with Draft(path, "demo") as draft:
                draft.put_intake(solved.settings, list(solved.record.sources()), fragments, lot)
                for batch in enumerate(map(solved.settings.for_kind, lot.kinds)):
                    BatchShelf(draft.store, *batch).copy(BatchShelf(solved.store, *batch))
                draft.put_layout(layout, lot.pile)
                draft.publish()

    def steps(self, layout: Layout) -> str:
        """One line, in which those that are done are ticked."""

        def mended(a: int, b: int, pose: np.ndarray) -> bool:
            x, y, turn = between(layout.poses[[a]], layout.poses[[b]])[0] - pose
            together = layout.pages[a] == layout.pages[b] != UNPLACED
            return bool(together and math.hypot(x, y) < IN_PLACE and math.cos(turn) > 0)

        done = [mended(*mend) for mend in self._mends]
        ticks = (f"[{'x' if ticked else ' '}] {step}" for ticked, step in zip(done, STEPS, strict=True))
        return DONE if all(done) else "  ".join(ticks)


def spoiled(case: Case) -> tuple[Layout, list[tuple[int, int]]]:
    """Also, for each step, two pieces that it makes neighbours again."""
    layout = case.layout
    pages, poses, joins = layout.pages.copy(), layout.poses.copy(), layout.joins.copy()
    members = layout.members(int(np.bincount(pages[pages != UNPLACED]).argmax()))
    places = (poses[members, :2] - poses[members, :2].min(0)) / np.ptp(poses[members, :2], axis=0)
    ink = np.array([(fragment.grey < 128).sum() for fragment in case.fragments()])
    well_inked = ink[members] >= np.median(ink[members])

    def piece_at(place: tuple[float, float]) -> int:
        return int(members[well_inked][np.linalg.norm(places[well_inked] - place, axis=1).argmin()])

    def joins_of(fragments: np.ndarray | int) -> np.ndarray:
        """The joins that lead from these fragments to others."""
        return np.asarray(np.isin(joins["a"], fragments) != np.isin(joins["b"], fragments))

    def question(rows: np.ndarray, stake: int) -> np.ndarray:
        """The one of these side-by-side joins that has most to read."""
        readable = np.minimum(ink[joins["a"]], ink[joins["b"]]) * np.isin(
            joins["side"], [Side.LEFT, Side.RIGHT]
        )
        asked = joins[[(readable * rows).argmax()]]
        asked["confidence"], asked["stake"] = TOSS_UP, stake
        return asked

    hole, turned, cut_off = piece_at(HOLE), piece_at(UPSIDE_DOWN), members[places[:, 0] > CUT_OFF]
    missed = question(joins_of(cut_off) & ~joins_of(turned) & ~joins_of(hole), ASKED_FIRST)
    false = question(joins_of(turned) & ~joins_of(cut_off) & ~joins_of(hole), ASKED_SECOND)
    by_the_hole = question(joins_of(hole) & ~joins_of(turned) & ~joins_of(cut_off), 0)
    pairs = [(int(join["a"][0]), int(join["b"][0])) for join in (missed, false, by_the_hole)]
    pages[hole], pages[cut_off] = UNPLACED, layout.page_count
    poses[hole], poses[turned, 2] = 0, poses[turned, 2] + math.pi
    false["pose"] = between(poses[false["a"]], poses[false["b"]])
    if false["a"][0] == turned:
        false["side"] = Side(false["side"][0]).turned(math.pi)
    kept = joins[~(joins_of(hole) | joins_of(turned) | joins_of(cut_off))]
    return Layout(pages, poses, np.concatenate([kept, false]), missed), pairs
