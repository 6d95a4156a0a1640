"""Running a batch's tasks. What is on the shelf is not done again, so an interrupted run resumes."""

import hashlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from engine.kinds import solver_for
from engine.model import Constraints, Layout, Pile, Settings, Solver
from engine.model.packing import Packed, Unpacked, unpack_arrays
from engine.parts import tasks
from engine.parts.division import Part, Shelf
from engine.parts.layouts import Laid
from engine.parts.part import inward
from engine.work import Progress, in_tasks, is_remote, repeatable

FORM = 1  # raised when what the tasks of this package store changes its meaning
SAMPLE_PIXELS, SKETCH_PIXELS = 16_000_000, 6_000_000  # of paper, for gauging and for one task of sketching
PART_PIXELS = 40_000_000  # of paper in one part at most, about 18 pages, which bounds a task's memory
LONG_PIXELS = 30_000_000  # of paper, from which a step repays starting a process for each core
NO_CONSTRAINTS = Constraints()


def version_of(settings: Settings) -> str:
    """Working data that another version made is not used."""
    solver = solver_for(settings)
    return f"{solver.__name__} {solver.WORKING_VERSION} {FORM}"


def _among(packed: Sequence[Packed], numbers: list[int]) -> list[Packed]:
    return [packed[number] for number in numbers]


@dataclass(frozen=True, eq=False)
class Workshop:
    pile: Pile
    """Of the whole case."""
    packed: Callable[[list[int]], Sequence[Packed]]
    settings: Settings
    """Its `kind` is the batch's own."""
    shelf: Shelf
    progress: Progress
    delivery: str = ""
    """Tells fragments that are not in the case yet from any others that might get their numbers."""

    @property
    def solver(self) -> Solver:
        return solver_for(self.settings)

    def largest_part(self, members: np.ndarray) -> int:
        """The most of these fragments that one task may hold."""
        if not (self.solver.DIVIDER and len(members)):
            return len(self.pile)
        return min(self.solver.DIVIDER.PART, max(int(PART_PIXELS / self._pixels(members).mean()), 2))

    def gauged(self, members: np.ndarray) -> str:
        """The key of a gauge for sketching these fragments."""
        shuffled = np.random.default_rng(self.settings.seed).permutation(members)
        sample = np.sort(self._runs(shuffled, SAMPLE_PIXELS)[0])
        part = self._named("gauge", sample)
        self._run("Sampling pieces", [part], lambda _: tasks.Gauging(self._packed(part), self.settings))
        return part.key

    def sketched(self, members: np.ndarray, gauge: str) -> list[Part]:
        parts = [self._named("sketches", run, gauge) for run in self._runs(members, SKETCH_PIXELS)]
        data = self.shelf[gauge]
        self._run(
            "Sketching pieces", parts, lambda part: tasks.Sketching(self._packed(part), data, self.settings)
        )
        return parts

    def scored(self, groups: Sequence[np.ndarray]) -> list[Part]:
        """Each group's members scored against each other."""
        parts = [self._named("evidence", members) for members in groups]
        self._run("Scoring parts", parts, self._scoring)
        return parts

    def evidence(self, part: Part) -> bytes:
        """It is scored again if a colleague's work has cleared it from the shelf."""
        self._run("Scoring parts", [part], self._scoring)
        return self.shelf[part.key]

    def assembled(self, parts: Sequence[Part], constraints: Constraints, members: np.ndarray) -> list[Laid]:
        """Each part laid out, less those of its fragments that are no longer `members` of the batch."""
        wanted, plans = np.zeros(len(self.pile), bool), {}
        wanted[members] = True
        layouts = []
        if self.solver.DIVIDER:  # a part starts afresh, and so one that no decision touched is on the shelf
            constraints = replace(constraints, standing=())
        for part in parts:
            own, chosen = inward(constraints, part.members), np.flatnonzero(wanted[part.members])
            layouts.append(self._named("layout", part.members, part.key, own, chosen.tolist()))
            plans[layouts[-1].key] = part, own, chosen

        def task(layout: Part) -> tasks.Assembling:
            part, own, chosen = plans[layout.key]
            return tasks.Assembling(
                self.evidence(part), self.pile.subset(part.members), self.settings, own, chosen
            )

        self._run("Assembling parts", layouts, task)
        return [Laid(part.members, Layout(**unpack_arrays(self.shelf[part.key]))) for part in layouts]

    def _scoring(self, part: Part) -> tasks.Scoring:
        pile = self.pile.subset(part.members)
        all_there_is = len(pile) == len(self.pile) or bool(self.pile.blank.all())
        if self.solver.SHARES_OUT:  # the task stays here, so it need not hold all its pixels at once
            return tasks.Scoring(
                Unpacked(self.packed, part.members.tolist()), pile, self.settings, all_there_is
            )
        fragments = Unpacked(partial(_among, self._packed(part)), range(len(pile)))
        return tasks.Scoring(fragments, pile, self.settings, all_there_is)

    def _packed(self, part: Part) -> Sequence[Packed]:
        return self.packed(part.members.tolist())

    def _pixels(self, members: np.ndarray) -> np.ndarray:
        return self.pile.sizes[members].prod(1, dtype=np.int64)

    def _runs(self, members: np.ndarray, pixels: int) -> list[np.ndarray]:
        count = min(-(-int(self._pixels(members).sum()) // pixels), len(members))
        return np.array_split(members, count) if count else []

    def _named(self, what: str, members: np.ndarray, *given: object) -> Part:
        recipe = repr((version_of(self.settings), self.delivery, members.tolist(), given))
        return Part(f"{what}/{hashlib.sha256(recipe.encode()).hexdigest()[:32]}", members)

    def _run(self, step: str, parts: Sequence[Part], task_for: Callable[[Part], tasks.Task]) -> None:
        """The largest go first, so that no core is left alone with one at the end."""
        parts = sorted((p for p in parts if p.key not in self.shelf), key=lambda part: -len(part.members))
        if len(parts) == 1 and (self.solver.SHARES_OUT or not is_remote()):  # here it reports its own steps
            with repeatable():
                self.shelf[parts[0].key] = task_for(parts[0])(self.progress)
        elif parts:
            long = sum(int(self._pixels(part.members).sum()) for part in parts) > LONG_PIXELS
            results = in_tasks(tasks.done, map(task_for, parts), len(parts), step, self.progress, long=long)
            for result, part in zip(results, parts, strict=True):
                self.shelf[part.key] = result
