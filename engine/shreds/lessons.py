"""What a pile's ELM learns from: imaginary cuts down its own shreds, and the joins that a person accepted."""

import numpy as np

from engine.shreds import elm
from engine.shreds.edges import Edges, Paper
from engine.shreds.machine import Seams
from engine.shreds.practice import practice_cuts

CUTS, CUTS_PER_SHRED = 8000, 50
DEPTHS = 6, 12  # pixels that the ELM sees beside an edge: as many as fit twice across a shred, within these
REAL_SHARE = 0.5  # accepted seams are repeated until they are this share of the imaginary patches,
MOST_REPEATS = 3  # but no more often than this, or a few would be learnt by heart


def pile_elm(
    edges: Edges, paper: Paper, accepted: Seams, wear: float, rng: np.random.Generator
) -> elm.ELM | None:
    """None if no shred is large enough to practise on."""
    depth = int(np.clip(edges.size[0] / 2 - 3, *DEPTHS))
    count = min(CUTS, CUTS_PER_SHRED * len(paper.masks))
    imaginary = _patches(practice_cuts(paper.inks, paper.masks, count, depth, wear, rng), 3)
    if not len(imaginary):
        return None
    seams = [pair[:, None, :, :depth] for pair in facing_windows(edges, paper, accepted)]
    real = np.concatenate(
        [imaginary[:0], *(_patches(seam, 2) for seam in seams if seam.shape[2] >= elm.ROWS)]
    )
    wanted = min(int(REAL_SHARE * len(imaginary)), MOST_REPEATS * len(real))
    pairs = np.concatenate([imaginary, real[np.resize(rng.permutation(len(real)), wanted)]])
    return elm.trained(pairs[rng.permutation(len(pairs))], rng)


def facing_windows(edges: Edges, paper: Paper, seams: Seams) -> list[np.ndarray]:
    """(2, samples, DEPTH) for each seam: the ink along the stretch that its edges share."""
    pairs = []
    for e, f, slide in zip(*seams, strict=True):
        ours, theirs, total = (
            paper.windows[e],
            paper.windows[f],
            round(slide - edges.start[e] - edges.start[f]),
        )
        along = np.arange(max(total - len(theirs) + 1, 0), min(total + 1, len(ours)))
        if len(along):
            pairs.append(np.array([ours[along], theirs[total - along[::-1]]]))
    return pairs


def _patches(cuts: np.ndarray, stride: int) -> np.ndarray:
    """(n, 2, ROWS, depth): facing patches of cuts (2, cuts, rows, depth)."""
    patches = elm.patches_of(cuts)
    return np.stack([patches[0, :, ::stride], patches[1, :, ::-stride]], 2).reshape(-1, 2, *patches.shape[3:])
