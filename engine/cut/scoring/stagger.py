"""Measures how far out of step the machine chopped neighbouring strips."""

import numpy as np

from engine.cut.scoring.scorer import Facing

SHORTEST_OVERLAP = 0.2  # of a shred's length; less edge than this cannot single out a partner
SEARCH_STEP = 2  # pixels
FIRST_NODES, SECOND_NODES = 400, 96  # enough inky shreds to vote, however large the pile


def trial_slides(length: int) -> np.ndarray:
    reach = max(int(length * (1 - SHORTEST_OVERLAP)) // SEARCH_STEP, 1)
    return np.arange(-reach, reach + 1) * SEARCH_STEP


def stagger(facing: Facing, inkiest: np.ndarray, play: int) -> float:
    """How far below a shred's top its right neighbour starts, in pixels, from 0 up to the length.

    Each shred votes for the slide of its best match above and below, by how far that match stands out
    from the others at the same slide. Real neighbours wander by `play` pixels, so votes are pooled.
    """
    first = facing.first_codes(inkiest[:FIRST_NODES])
    length, slides = facing.length, facing.slides
    votes = np.zeros(length)
    for tile in np.array_split(inkiest[:SECOND_NODES], 12):
        for node, second in zip(tile, facing.second_codes(tile) if len(tile) else (), strict=True):
            scores = first @ second.T
            scores[inkiest[:FIRST_NODES] == node] = scores.min()
            runner_up, best = np.partition(scores, -2, axis=0)[-2:]
            for half in (slides < 0, slides >= 0):
                near = np.abs(slides[half, None] - slides) <= play
                lead = best[half] - np.maximum(np.where(near, runner_up, 0).max(1), 0)
                # Chance leads grow with the overlap.
                lead /= np.sqrt(np.maximum(length - np.abs(slides[half]), 1))
                votes[slides[half][lead.argmax()] % length] += max(lead.max(), 0)
    distance = (np.arange(length)[:, None] - np.arange(length) + length // 2) % length - length // 2
    return float(np.argmax(np.exp(-2 * (distance / play) ** 2) @ votes))
