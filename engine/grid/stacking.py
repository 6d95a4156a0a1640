"""What a cut between two rows shows. A small network turns these signs into the cut's log odds.

The scores of its seams cannot simply be added up. Where the cut falls between two lines of text, or grazes
one, they all repeat one fact, and only the pitch of the lines tells the true row from another.
"""

import numpy as np

from engine.grid.clusters import Clusters
from engine.grid.lines import FEWEST_PIECES, Lines
from engine.grid.margins import INKED_EDGE
from engine.grid.scores import softened
from engine.grid.seams import Seams
from engine.model import Side
from engine.nets.confidence import squashed

RHYTHM_SIGNS = 8
BARE = 3.0  # nats that bare paper can score; a blank seam with more is a pale picture


def stacking_odds(clusters: Clusters, seams: Seams, closed: np.ndarray, cut: np.ndarray) -> np.ndarray:
    """Log-likelihood ratios, by both faces of the paper. See `stacking_signs` for the arguments."""
    odds = seams.stacking(stacking_signs(clusters, seams, closed, cut)).astype(float)
    behind = np.c_[closed[:, 0], seams.backs[closed[:, 1:]]]
    if (backed := behind.min(1) >= 0).any():
        cuts, cut = np.unique(cut[backed], return_inverse=True)
        odds[cuts] += seams.stacking(stacking_signs(clusters, seams, behind[backed], cut))
    return odds


def stacking_signs(clusters: Clusters, seams: Seams, closed: np.ndarray, cut: np.ndarray) -> np.ndarray:
    """float32 (cuts, signs), on one face of a table of `Side.BELOW` seams. `cut` numbers their cuts from 0.

    The first two signs are the nats for the cut, which count in full, and those against it, which the network
    may discount.
    """
    (_, a, b), blank, counts = closed.T, seams.blank(closed), np.bincount(cut)
    scores = softened(seams.scores.ratios[Side.BELOW, a, b].astype(float))
    rows = np.unique(clusters.labels * len(seams) + clusters.cells[:, 1], return_inverse=True)[1]

    def total(values: np.ndarray) -> np.ndarray:
        return np.bincount(cut, values)

    def most(values: np.ndarray) -> np.ndarray:
        found = np.full(len(counts), -np.inf)
        np.maximum.at(found, cut, values.astype(float))
        return found

    nats = [total(np.maximum(scores - BARE * blank, 0)), total(np.minimum(scores, 0))]
    sums = *nats, total(scores * blank), total(scores) / counts, most(scores), most(-scores)
    crossed = seams.scores.borders_of(closed).max(0) <= INKED_EDGE
    signs = [*nats, *squashed(np.array(sums)), np.log(counts), np.log1p(total(crossed))]
    by_seam = [blank, scores < 0]
    for pieces, edge, last_row in (a, Side.BELOW, -1), (b, Side.ABOVE, 0):
        depths = np.sqrt(seams.scores.depths[pieces, edge] / seams.usual_size[1])
        signs += [most(-depths), np.log(total(1 / np.bincount(rows)[rows[pieces]]))]
        by_seam += [depths, seams.borders[pieces, edge], squashed(seams.profiles[pieces, last_row])]

    by_seam += [*Lines(clusters, rows, seams.profiles).odds(a, b)]
    rhythm, long = np.zeros((RHYTHM_SIGNS, len(counts))), counts >= FEWEST_PIECES
    if (own := long[cut]).any():
        rhythm[:, long] = seams.rhythm.signs(rows, a[own], b[own], (np.cumsum(long) - 1)[cut[own]])
    return np.array([*signs, *(total(each) / counts for each in by_seam), long, *rhythm], np.float32).T.copy()
