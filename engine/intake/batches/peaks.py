"""Finding a run: many pieces of one width and length, as a machine makes them."""

import numpy as np

from engine.intake.batches.sizes import EXACT_WINDOW, LEAST_EXACT_RUN, LEAST_RUN, RUN_WINDOW, Sizes
from engine.intake.recognise import MACHINE_ASPECT, STRIP_ASPECT

LEAST_STRIP_RUN = 3  # pieces
PEAK_SHARE = 0.5  # of the pieces within three windows, a run's own; torn pieces' sizes spread evenly
CENTRES = 300  # pieces tried as the centre of a run
OWN_CHOPPER = 30  # so many short pieces of one length are not broken strips


def largest_run(pile: Sizes, pool: np.ndarray) -> np.ndarray | None:
    """The pieces of the run that holds the most paper."""
    if not len(pool):
        return None
    whole, sizes = pile.whole[pool[0]], pile.sizes[pool]
    centres = np.unique(sizes.view(complex))[:, None].view(float)  # as `axis=0`, and ten times as fast
    centres = centres[:: 1 + len(centres) // CENTRES]
    window = EXACT_WINDOW if whole else RUN_WINDOW
    across, along = np.ascontiguousarray(sizes.T)

    def gaps_to(centre: np.ndarray) -> np.ndarray:
        return np.maximum(np.abs(across - centre[0]) / window[0], np.abs(along - centre[1]) / window[1])

    counts, fringes = np.array(
        [(np.count_nonzero(gaps < 1), np.count_nonzero(gaps < 3)) for gaps in map(gaps_to, centres)]
    ).T
    slim = np.ptp(centres, axis=1) >= np.log(STRIP_ASPECT)
    enough = counts >= np.where(slim, LEAST_STRIP_RUN, LEAST_EXACT_RUN if whole else LEAST_RUN)
    # Many pieces so slim are a machine's even when other machines' lie round them.
    chopped = (np.ptp(centres, axis=1) >= np.log(MACHINE_ASPECT)) & (counts >= OWN_CHOPPER)
    peaks = np.flatnonzero(enough & (whole | slim | chopped | (counts >= PEAK_SHARE * fringes)))
    for centre in peaks[np.argsort(-counts[peaks] * np.exp(centres[peaks].sum(1)), kind="stable")]:
        gaps = gaps_to(centres[centre])
        near = (gaps_to(np.median(sizes[gaps < 1], axis=0)) < 1) | (gaps < 1)
        # The fringe of another machine's run may reach in, but most of that one's exposure lies outside.
        inside, around = (np.bincount(pile.exposures[pool], w) for w in (near, gaps < 3))
        run = pool[near & (whole | (inside >= PEAK_SHARE * around)[pile.exposures[pool]] | slim[centre])]
        if len(run) >= LEAST_STRIP_RUN and pile.kind_of(run) != "torn":
            return run
    return None
