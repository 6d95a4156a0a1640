"""What the simulators of strips and of shreds share: taking a heap through intake and the loop."""

import tempfile
from pathlib import Path
from typing import NamedTuple

import numpy as np

from engine.assembly.columns.merges import Assembly
from engine.edges.shreds import encode
from engine.evaluate.truth import MISSING, truth_of
from engine.intake import read_scans
from engine.kinds import KINDS
from engine.matching.score import Scorer
from engine.matching.views import Views
from engine.model import Constraints
from engine.model.join import unordered_keys
from engine.pipeline.confidence import grounds_of_joins
from engine.pipeline.loop import Progression, advanced, begun
from engine.pipeline.rivals import rivals_of
from engine.pipeline.rulings import Ruled, Rulings
from engine.simulate.heap import Heap, write_heap
from engine.work import silent


class Solved(NamedTuple):
    held: np.ndarray
    """`SEAMS`: all that the loop made, before the verdict."""
    features: np.ndarray
    scorer: Scorer


class Known(NamedTuple):
    """A pile, and its truth."""

    views: Views
    pairs: np.ndarray
    """(k, 2): the fragments that are true neighbours, blank ones too."""

    @classmethod
    def of(cls, heap: Heap, backdrop: str | None, rng: np.random.Generator) -> "Known":
        for (face,) in heap.pieces:
            face.blank = False  # the truth leaves blank pieces out
        with tempfile.TemporaryDirectory() as folder:
            write_heap(heap, Path(folder), backdrop, rng)
            intake = read_scans([Path(folder, "input")], kind=heap.kind)
            truth = truth_of([Path(folder, "truth.json")], intake.fragments, folder)
        pairs = np.array([pair[:2] for pair in (*truth.pairs, *truth.corners) if MISSING not in pair[:2]])
        return cls(Views(encode(intake.fragments, KINDS[heap.kind].sides, silent), intake.pile), pairs)

    def is_true(self, seams: np.ndarray) -> np.ndarray:
        made = unordered_keys(*self.views.fragments[[seams["a"], seams["b"]]])
        return np.isin(made, unordered_keys(*self.pairs.T))

    def looped(self, seed: int, present: np.ndarray | None = None) -> tuple[Progression, Rulings]:
        """With only the fragments that are `present`, if that is given."""
        members = np.arange(len(self.views.pile)) if present is None else np.flatnonzero(present)
        rulings = Rulings(self.views, Constraints(), members)
        return advanced(begun(self.views, seed, silent), rulings, seed, silent), rulings

    def solved(self, present: np.ndarray | None = None) -> Solved:
        ((clusters, _), scorer, candidates), rulings = self.looped(0, present)
        assembly = Assembly.of(clusters, judge := Ruled(scorer, rulings))
        leads = rivals_of(assembly, candidates.seams, judge).leads
        return Solved(assembly.held, grounds_of_joins(assembly, leads, scorer).features(), scorer)
