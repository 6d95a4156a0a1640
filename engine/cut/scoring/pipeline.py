"""From fragments to everything that `--method best` assembles with."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from engine.cut.lattice import Lattice
from engine.cut.margin_model import INKED_EDGE
from engine.cut.scores import PileScores
from engine.cut.scoring import appearance
from engine.cut.scoring.chance import normalised, turn_log_odds
from engine.cut.scoring.coder import InkCoder, Span
from engine.cut.scoring.edges import Edges, are_exact, are_worn, paper_boxes
from engine.cut.scoring.elastic import SLIDE_STEP, with_second_look
from engine.cut.scoring.matching import Matcher, listed_only
from engine.cut.scoring.probe import Probe
from engine.cut.scoring.seam_network import with_network
from engine.cut.scoring.shrinking import shrunk
from engine.cut.scoring.training import train
from engine.model import Fragment, Pile, Settings, Side
from engine.work import Progress, meanwhile

TRIM = 1  # pixels of a real edge that the blade and the backdrop spoil
SLIDES = {  # pixels by which real neighbours are out of line; training cuts slip by one, so none is missed
    Side.RIGHT: np.arange(-12, 13, SLIDE_STEP),
    Side.BELOW: np.arange(-3, 4),
}
UNLIKE = 0.15  # the correlation under which contours do not fit
WORN_BLANK_DISCOUNT = 0.9  # see `InkCoder`; the rest makes up for the shadows along real blank edges


def score_pile(
    fragments: Sequence[Fragment], pile: Pile, settings: Settings, progress: Progress
) -> PileScores:
    score = _score_strips if settings.kind == "strips" else _score_grid
    return score(Edges.of(fragments, TRIM if are_worn(fragments) else 0), pile, settings.seed, progress)


def _score_grid(edges: Edges, pile: Pile, seed: int, progress: Progress) -> PileScores:
    lattice, inked = Lattice.of(pile, "grid", paper_boxes(edges.fragments)), np.flatnonzero(~pile.blank)
    sides, looks, rng = [], appearance.of_rectangles(edges, inked), np.random.default_rng(seed)
    exact = are_exact(edges.fragments)
    for side, pairs in train(edges, lattice, lattice.sides, inked, seed, progress).items():
        span = _span(lattice, edges, side, inked, sliding=edges.worn)
        matcher = Matcher.of(span, inked, InkCoder(edges, pairs), progress)
        if edges.worn and side is Side.RIGHT:
            matcher = _fitted_to_the_blades(matcher, lattice, inked, seed, progress)
        scores = matcher.coded(progress)
        if exact:
            scores = with_network(scores, matcher, looks.borders <= INKED_EDGE, progress)
        sides.append(normalised(scores, inked, rng))
    return PileScores(lattice, tuple(sides), looks)


def _score_strips(edges: Edges, pile: Pile, seed: int, progress: Progress) -> PileScores:
    lattice = Lattice.of(pile, "strips", paper_boxes(edges.fragments), turning=True)
    small, factor = shrunk(edges.fragments) if edges.worn else (edges.fragments, 1.0)
    with meanwhile(lambda: appearance.of_strips(edges)) as looks:  # one ELM takes most of the training
        if factor == 1:
            shortlist = _shortlist(edges, lattice, pile, seed, progress)
        else:
            reduced = Lattice.of(pile, "strips", paper_boxes(small), turning=True)
            shortlist = _shortlist(Edges.of(small, edges.trim), reduced, pile, seed, progress)
    shortlist["slide"] *= factor
    scores = listed_only(shortlist, lattice.nodes)
    scores = normalised(scores, np.unique(shortlist["a"]), np.random.default_rng(seed))
    return PileScores(lattice, (scores,), looks(), turn_log_odds(scores, len(pile)))


def _shortlist(edges: Edges, lattice: Lattice, pile: Pile, seed: int, progress: Progress) -> np.ndarray:
    """`SCORED`: the best seams of strips. Blank ones are scored only if they have contours to go by."""
    inked = np.flatnonzero(~np.tile(pile.blank, 2))
    sliding = bool(edges.worn or np.ptp(lattice.sizes[:, 1]) > SLIDE_STEP)
    pairs = train(edges, lattice, [Side.RIGHT], inked, seed, progress)[Side.RIGHT]
    ink = InkCoder(edges, pairs, WORN_BLANK_DISCOUNT if edges.worn else 1.0)
    span = _span(lattice, edges, Side.RIGHT, inked, sliding=sliding)
    matcher = Matcher.of(span, np.arange(lattice.nodes) if edges.worn else inked, ink, progress)
    if edges.worn:
        matcher = _fitted_to_the_blades(matcher, lattice, inked, seed, progress)
    shortlist = matcher.shortlist(progress)
    return with_second_look(shortlist, matcher, lattice.sizes[:, 1], progress) if sliding else shortlist


def _fitted_to_the_blades(
    matcher: Matcher, lattice: Lattice, inked: np.ndarray, seed: int, progress: Progress
) -> Matcher:
    """Adds contours. Edges whose contours do not fit have lost paper, so ELMs for a wider gap get a trial."""
    probe = Probe(matcher, progress)
    contours = probe.contours()
    if contours.correlation.mean() < UNLIKE:
        pairs = train(matcher.ink.edges, lattice, [Side.RIGHT], inked, seed, progress, blunt=True)[Side.RIGHT]
        other = Probe(
            Matcher.of(matcher.span, matcher.nodes, replace(matcher.ink, pairs=pairs), progress), progress
        )
        if other.clarity > probe.clarity:
            return replace(other.matcher, contours=other.contours())
    return replace(matcher, contours=contours)


def _span(lattice: Lattice, edges: Edges, side: Side, nodes: np.ndarray, *, sliding: bool) -> Span:
    """Side by side, pieces are lined up by their tops; one above the other, by their middles."""
    along = 1 - side
    half = np.resize([fragment.size[along] / 2 for fragment in edges.fragments], lattice.nodes)
    start, end = (np.rint(half + lattice.boxes[:, column]).astype(int) for column in (along + 2, along))
    length = int(np.quantile((end - start)[nodes], 0.75))
    starts = start if side is Side.RIGHT else (start + end - length) // 2
    return Span(side, length, starts, SLIDES[side] if sliding else np.zeros(1, int))
