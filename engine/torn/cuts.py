"""What holds a page together. A join is only as sure as the weakest cut that would part its two pieces."""

import numpy as np


def crossings(seams: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The spanning forest that prefers earlier seams, and the cut that removing each of its seams makes.

    Returns the forest's (t,) positions in `seams`, and (t, k) booleans: which seams cross each cut.
    """
    count = max(seams["a"].max(initial=0), seams["b"].max(initial=0)) + 1
    labels = np.arange(count)
    # Each piece's row marks the forest's seams on the path from the root of its tree.
    paths = np.zeros((count, count), bool)
    forest: list[int] = []
    for index, (a, b) in enumerate(seams[["a", "b"]].tolist()):
        if labels[a] != labels[b]:
            detour = paths[a] ^ paths[b]
            detour[len(forest)] = True
            moved = labels == labels[b]
            paths[moved] ^= detour
            labels[moved] = labels[a]
            forest.append(index)
    return np.array(forest, int), (paths[seams["a"]] ^ paths[seams["b"]]).T[: len(forest)]


def weakest(crossing: np.ndarray, odds: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For each seam, the log odds of the weakest cut that it crosses, and how many seams cross that cut."""
    if not len(odds):
        return np.zeros(0), np.zeros(0)
    order = np.argsort(odds, kind="stable")
    cut = order[crossing[order].argmax(0)]
    return odds[cut], crossing.sum(1)[cut]
