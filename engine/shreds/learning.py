"""From fragments to candidates: match a sample, learn the machine from its clearest seams, then match all."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from engine.model import Constraints, Fragment, Join, Pile
from engine.model.join import SUREST
from engine.shreds import elm, wiggles
from engine.shreds.cues import Model
from engine.shreds.edges import Edges, Paper, measure
from engine.shreds.machine import FEWEST_SEAMS, Machine, Seams
from engine.shreds.network import SIGNS
from engine.shreds.pages import laid_out
from engine.shreds.practice import WIDEST_GAP, practice_cuts
from engine.shreds.scorer import REFITTED, Scorer, joins_of
from engine.shreds.search import LEAST_SHARED, distinct, search
from engine.shreds.strokes import network_codes, strokes_of
from engine.work import Progress, silent

USUAL_WEAR = 0.4
WEARS = (0.0, 0.1, 0.25, 0.4, 0.6, 0.85)
SAMPLE_EDGES = 240  # matched against the whole pile, to learn from
PARTNERS = 16  # kept for each end, and for each half of each side
CLEAR = 0.8  # the chance from which a seam is learned from
PRACTICE_CUTS = 8000
WEAR_SEAMS = 60
STRETCHES = 6  # of an edge, each of which has one partner at most
STILL = np.zeros(1, int)


def learn(
    fragments: Sequence[Fragment], pile: Pile, accepted: Sequence[Join], seed: int, progress: Progress
) -> Scorer:
    rng = np.random.default_rng(seed)
    edges, paper = measure(fragments, progress)
    wear = 0.0 if np.median([fragment.mask.all() for fragment in fragments]) else USUAL_WEAR
    masks = [fragment.mask for fragment in fragments]
    strokes = strokes_of(paper.windows, wear, _elm(edges, paper, masks, wear, rng), progress)
    model = Model(edges, strokes, Machine.unknown(edges, wear * WIDEST_GAP))
    model = _with_density(model, rng)
    seams = _searched(model, PARTNERS // 2, None, progress)
    for _ in range(2):
        model = _fitted(model, seams.where(chances(model, seams, model.best(seams, 0)[1]) > CLEAR), rng)
    clear = _assembled(pile, _scorer(model, seams), accepted, seed)
    model = _fitted(model, clear, rng)
    if (found := _wear(edges, paper, clear, wear)) != wear:
        model = replace(
            model, strokes=strokes_of(paper.windows, found, _elm(edges, paper, masks, found, rng), progress)
        )
    return _scorer(model, _searched(model, PARTNERS, None, progress))


def _elm(
    edges: Edges, paper: Paper, masks: Sequence[np.ndarray], wear: float, rng: np.random.Generator
) -> elm.ELM | None:
    depth = int(np.clip(edges.size[0] / 2 - 3, 6, 12))
    cuts = practice_cuts(paper.inks, masks, min(PRACTICE_CUTS, 50 * len(masks)), depth, wear, rng)
    patches = elm.patches_of(cuts)
    pairs = np.stack([patches[0, :, ::3], patches[1, :, ::-3]], 2).reshape(-1, 2, elm.ROWS, depth)
    if not len(pairs):
        return None
    return elm.trained(pairs[rng.permutation(len(pairs))], rng)


def _scorer(model: Model, seams: Seams) -> Scorer:
    seams, scores = model.best(seams, 0)
    table = joins_of(model, seams)
    table["score"], table["confidence"] = scores, np.minimum(chances(model, seams, scores), SUREST)
    return Scorer(model, table)


def _assembled(pile: Pile, scorer: Scorer, accepted: Sequence[Join], seed: int) -> Seams:
    """The seams that a quick assembly is sure of. Loops vouch for many that are weak alone."""
    joins = laid_out(pile, scorer, Constraints(tuple(accepted)), np.arange(len(pile)), seed, silent, 0).joins
    joins = joins[joins["confidence"] > CLEAR]
    seams, lengths, _ = scorer.facing(joins["a"], joins["b"], joins["pose"])
    return scorer.model.best(seams.where(lengths > 0), REFITTED)[0]


def chances(model: Model, seams: Seams, scores: np.ndarray) -> np.ndarray:
    """Of each seam, against its rivals for either edge and against there being no partner."""
    edges = model.edges
    odds = np.exp(np.minimum(scores + model.machine.prior(edges), 300.0, dtype=float))
    e, f, slide = np.r_[seams.e, seams.f], np.r_[seams.f, seams.e], np.tile(seams.slide, 2)
    low, high = (
        (y - edges.first[e]) / np.maximum(edges.last[e] - edges.first[e], 1)
        for y in edges.shared(e, f, slide)
    )
    middles = (np.arange(STRETCHES) + 0.5) / STRETCHES
    covers = (low[:, None] < middles) & (middles < high[:, None])
    claims = np.zeros((len(edges), STRETCHES))
    np.add.at(claims, e, covers * np.tile(odds, 2)[:, None])
    claimed = (claims[e] * covers).max(1, initial=0).reshape(2, -1)
    return odds / (1 + np.maximum(claimed.max(0), odds))


def _searched(model: Model, count: int, most: int | None, progress: Progress) -> Seams:
    found = (search(model, ends=ends, count=count, most=most, progress=progress) for ends in (False, True))
    seams = Seams(*map(np.concatenate, zip(*found, strict=True)))
    low, high = model.edges.shared(*seams)
    seams = seams.where((seams.e % 2 == 1) | (high - low >= LEAST_SHARED * model.edges.size[1] + 2))
    return distinct(model.best(seams, 1)[0])


def _with_density(model: Model, rng: np.random.Generator) -> Model:
    """Between strangers, n independent samples agree by a mean square of 1 / n."""
    edges, density = model.edges, model.machine.density.copy()
    for end in (0, 1):
        e, f = 2 * rng.integers(len(edges) // 2, size=(2, 1000)) + end
        slides = (
            edges.anchors(e, 0)
            + edges.anchors(f, 0)
            + (1 - end) * rng.uniform(-0.5, 0.5, len(e)) * edges.size[1]
        )
        sums = model.sums(Seams(e, f, slides), STILL)
        squares = np.mean(sums.agreements[:, 0] ** 2 * sums.rows[:, None], axis=0)
        density[end] = np.minimum(density[end], 1 / (squares + 1e-6))
    return replace(model, machine=replace(model.machine, density=density))


def _fitted(model: Model, seams: Seams, rng: np.random.Generator) -> Model:
    machine = model.machine.with_habits(model.edges, seams, rng)
    shares, line_play = machine.shares.copy(), machine.line_play.copy()
    for end in (0, 1):
        these = seams.where(seams.e % 2 == end)
        sums = model.sums(these, STILL)
        shares[end] = wiggles.fitted_shares(sums.agreements[:, 0], sums.rows[:, None] * machine.density[end])
        misses = np.abs(model.line_misses(these, sums.phase)[sums.phase != 0])
        if len(misses) >= FEWEST_SEAMS:
            line_play[end] = np.quantile(misses, 0.7) + 0.4
    return replace(model, machine=replace(machine, shares=shares, line_play=line_play))


def _wear(edges: Edges, paper: Paper, seams: Seams, usual: float) -> float:
    """The wear at which the network finds these true seams likeliest."""
    sides = seams.where(np.flatnonzero(seams.e % 2 == 0))
    if len(sides.e) < FEWEST_SEAMS:
        return usual
    pairs = []
    for e, f, slide in zip(*sides.where(np.s_[:: 1 + len(sides.e) // WEAR_SEAMS]), strict=True):
        total = round(slide - edges.start[e] - edges.start[f])
        along = np.arange(max(total - len(paper.windows[f]) + 1, 0), min(total + 1, len(paper.windows[e])))
        pairs += [paper.windows[e][along], paper.windows[f][total - along[::-1]]]
    fits = []
    for wear in WEARS:
        codes = network_codes(pairs, wear)
        fits.append(
            sum((one * SIGNS * other[::-1]).sum() for one, other in zip(codes[::2], codes[1::2], strict=True))
        )
    return WEARS[int(np.argmax(fits))]
