"""Chooses the windows that suit a pile, and trains an ELM pair for each."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from engine.cut.lattice import Lattice
from engine.cut.scoring.coder import ElmPair
from engine.cut.scoring.edges import Edges
from engine.cut.scoring.windows import EdgeWindow, IntegralBands
from engine.model import Side
from engine.work import Progress, in_tiles

TRAINING_PIXELS = 16_000_000  # about six pages: more costs memory and teaches nothing new
PIXELS_PER_STEP = 300  # a handful of pieces has little to teach, and is soon learnt
BLADE_LOSS = (2, 3)  # pixels that a real cut and the trimming of its edges take away
BLUNT_LOSS = (4, 5)  # and that blunt blades do
LAYOUT_LENGTH = 300  # pixels of seam, beyond which the coarse windows only repeat themselves
SPARSE = 2  # along a seam of twice that length, the coarse windows lie this many times as far apart
WORN_LAYOUT = 0.7  # of the coarse windows' weight, where a blade has widened the gaps

# Whether strokes run on across the cut; whether letters and word gaps do; whether text lines do.
STROKES = EdgeWindow(rows=8, cell=1, columns=(1, 1, 1, 2), stride=3, weight=0.14, hidden=192, steps=200)
LETTERS = EdgeWindow(
    rows=10, cell=3, columns=(2, 2, 3, 4, 5, 6), stride=6, weight=0.08, hidden=192, steps=150
)
LINES = EdgeWindow(
    rows=24, cell=2, columns=(32,), stride=12, weight=0.1, hidden=96, steps=100, detailed=False
)
GAPS = EdgeWindow(rows=2, cell=24, columns=(2,) * 14, stride=12, weight=0.25, hidden=128, steps=130)
# Below a fragment, the lines' pitch says where the next line must come.
PITCH = EdgeWindow(
    rows=1, cell=0, columns=(2,) * 16 + (3,) * 10, stride=0, weight=0.4, hidden=192, steps=120, detailed=False
)
# A blade spoils the finest detail, so strokes are followed from further back.
WORN_STROKES = EdgeWindow(
    rows=14, cell=1, columns=(1, 1, 1, 2, 3), stride=6, weight=0.26, hidden=384, steps=800, code=32
)


def train(
    edges: Edges,
    lattice: Lattice,
    sides: Sequence[Side],
    nodes: np.ndarray,
    seed: int,
    progress: Progress,
    *,
    blunt: bool = False,
) -> dict[Side, Sequence[ElmPair]]:
    """ELM pairs for each of the `sides`, learnt from the interiors of `nodes`."""
    sizes = lattice.sizes
    usual = np.median(sizes[nodes], axis=0)
    enough = max(1, int(TRAINING_PIXELS / usual.prod()))
    sample = np.random.default_rng(seed).permutation(nodes)[:enough]
    jobs, lost = [], (0, 0) if not edges.worn else BLUNT_LOSS if blunt else BLADE_LOSS
    for side in sides:
        across, along = usual[side], usual[1 - side]
        widths = (sizes[sample, side] - 2 * edges.trim).astype(int)
        windows = _windows(side, int(along), worn=edges.worn)
        bands = IntegralBands(
            [edges.band(node, side.turned(np.pi)) for node in sample.tolist()],
            max(widths.max(), 2),
            max(window.height for window in windows),
        )
        for window in windows:
            brief = replace(
                window, steps=min(window.steps, 1 + int(bands.lengths @ widths.clip(0)) // PIXELS_PER_STEP)
            )
            jobs.append((side, bands, widths, brief.within(0.45 * across - edges.trim - lost[1] / 2), lost))

    def fit(index: int) -> ElmPair:
        return ElmPair.trained(*jobs[index][1:], np.random.default_rng([seed, index]))

    # The windows differ tenfold in cost, so counting them would give a wild time remaining.
    costs = np.cumsum([0, *(job[3].steps * job[3].hidden ** 2 for job in jobs)]).tolist()
    pairs = list(
        in_tiles(
            fit,
            range(len(jobs)),
            "Learning seams",
            lambda step, done, _: progress(step, costs[done], costs[-1]),
        )
    )
    return {side: [pair for job, pair in zip(jobs, pairs, strict=True) if job[0] is side] for side in sides}


def _windows(side: Side, length: int, *, worn: bool) -> list[EdgeWindow]:
    if side is Side.RIGHT:
        # Down a long seam the coarse windows keep repeating the page's layout, which all its strips share.
        share = min(1, LAYOUT_LENGTH / length) * (WORN_LAYOUT if worn else 1)
        sparse = 1 if length < 2 * LAYOUT_LENGTH else SPARSE
        layout = [
            replace(window, weight=window.weight * share * sparse, stride=window.stride * sparse)
            for window in (LETTERS, GAPS, LINES)
        ]
        return [WORN_STROKES if worn else STROKES, *layout]
    return [replace(STROKES, weight=0.3), LETTERS, replace(PITCH, cell=length, stride=length)]
