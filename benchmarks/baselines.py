"""The two baselines in Zhang et al. that the product does not offer. Both use the paper's assembly."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from unittest.mock import patch

import numpy as np

from engine.baselines.zhang import elm
from engine.grid.scores import PileScores
from engine.model import Fragment, Pile, Settings
from engine.work import Progress

without_enhancement = partial(elm.score_pile, enhanced=False)


def squared_differences(
    fragments: Sequence[Fragment], pile: Pile, settings: Settings, progress: Progress
) -> PileScores:
    """The paper's scores for equal rectangles, with the edges' own pixels in place of the ELM's output."""
    scores, errors = without_enhancement(fragments, pile, settings, progress), []
    pictures = np.stack([fragment.grey for fragment in fragments])
    for lines in (pictures.swapaxes(1, 2), pictures)[: len(scores.ratios)]:
        edges = lines[:, [-1, 0]].astype(float)
        # One scale for the pile changes no ranking, and gives errors of the size that assembly expects.
        edges = (edges - edges.mean()) / edges.std()
        errors.append(elm.squared_errors(edges[:, 0], edges[:, 1]))
    return scores._replace(ratios=-np.array(errors))


BASELINES = {"ssd": squared_differences, "unenhanced": without_enhancement}


@contextmanager
def offered(method: str) -> Iterator[str]:
    """The `--method` that gives this one, for as long as the block lasts."""
    if method in BASELINES:
        with patch.object(elm, "score_pile", BASELINES[method]):
            yield "paper"
    else:
        yield method
