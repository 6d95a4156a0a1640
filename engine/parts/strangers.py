"""Lifting off a page the pieces that fit it only fairly well, and do not look like it.

A part's assembly knows nothing of the other parts, so it will lay a stray from another document into a hole.
One such join mixes two documents, whereas a true join that is left as a question costs one keystroke.
"""

from dataclasses import replace

import numpy as np

from engine.model import Layout
from engine.model.tables import stacked
from engine.parts.grouping import STYLE_FLOOR
from engine.parts.layouts import overlaid
from engine.parts.mixture import FOUNDER, means_of
from engine.parts.sketches import Sketches
from engine.work import repeatable

BEYOND_DOUBT = 0.99  # the confidence from which a join holds, whatever its pieces look like


@repeatable()
def without_strangers(layout: Layout, sketches: Sketches) -> Layout:
    """With the strangers' joins turned into links. Only the sketches' members are placed in the `layout`.

    The joins beyond doubt make clusters, and a page's largest cluster is its *core*. Any other is a stranger
    unless, by style, it more likely than not shares a document with the core. A small core shows no style.
    """
    joins, graph = sketches.inward(layout.joins), sketches.graph(layout.joins[:0])
    units = sketches.units(joins[joins["confidence"] >= BEYOND_DOUBT])
    sizes, pages = np.bincount(units), sketches.units(joins)[np.unique(units, return_index=True)[1]]
    order = np.lexsort((-sizes, pages))
    cores = order[np.unique(pages[order], return_index=True)[1]][pages]
    means, weights = means_of(units, graph.places, graph.weights)
    style = graph.metric.log_ratio(means, STYLE_FLOOR + 1 / (weights + 1e-3), np.arange(len(sizes)), cores)
    strange = (style < np.log(max(graph.areas.sum(), 2))) | (sizes[cores] < FOUNDER)
    strange[cores] = False
    a, b = units[joins["a"]], units[joins["b"]]
    lifted = (a != b) & (strange[a] | strange[b])
    return overlaid(
        replace(layout, joins=layout.joins[~lifted], links=stacked(layout.links, layout.joins[lifted])), []
    )
