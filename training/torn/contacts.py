"""The networks that give a contact its log odds, trained on merges tried at every stage of unfinished pages.

A merge's log odds are a prior plus the sum over its contacts, so that sum is what the loss judges.
"""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import cv2
import numpy as np

from engine.assembly.free import Assembly, merges
from engine.evaluate.ranking import TrueLayout, connected_pairs
from engine.model import Constraints, Pile
from engine.model.tables import NO_JOINS
from engine.simulate.tear import SCISSORS, Tearing
from engine.torn.best.features import Features
from engine.torn.best.network import pile_penalty
from engine.torn.best.search import estimate_fray, rough_seams
from engine.torn.contact_scorer import TornScorer
from engine.torn.outlines import Outlines
from engine.torn.seams import drift, seams_at
from engine.torn.solver import free_points, options_for
from engine.torn.tables import to_table
from engine.torn.weights import Weights
from training.piles import TornPile, any_tearing, torn_pile
from training.torn.pages import varied_page

STAGES = 0.0, 0.25, 0.55  # shares of a page's contacts that are held when the rest are tried
PARTNERS = 12  # per piece, as in the method's first round
RIGHT, WRONG = 8, 18  # units from the true place; alignments in between teach nothing
HIDDEN = {"shape": 32, "ink": 12}
PENALTY = 3e-5  # on the squared weights; keeps the networks smooth, so that they carry over to other paper


class Examples(NamedTuple):
    """The contacts of some merges, and whether each merge is true."""

    shape: np.ndarray
    ink: np.ndarray
    merges: np.ndarray
    """For each contact, the merge that closes it."""
    right: np.ndarray
    pieces: np.ndarray
    """For each merge, the size of its pile."""


class Oracle(TornScorer):
    """Finds contacts as the product does, and scores them by the truth."""

    prior = -1.0
    truth: TrueLayout

    def log_odds(self, seams: np.ndarray, features: Features) -> np.ndarray:
        return np.where(self.errors(seams) < RIGHT, 10.0, -1.0)

    def errors(self, seams: np.ndarray) -> np.ndarray:
        apart = drift(self.outlines, seams, self.truth.restored(seams)["motion"])
        return np.where(self.truth.together(seams), apart, np.inf)


def varied_pile(rng: np.random.Generator) -> TornPile:
    """One to three pages at some scale, torn or cut, with a few pieces or a third of them lost."""
    cut = rng.random() < 0.3
    pages = [varied_page(rng) for _ in range(rng.choice([1, 2, 3], p=[0.7, 0.2, 0.1]))]
    scale = rng.uniform(0.4, 1.0)
    if rng.random() < 0.8:  # the sheets of one pile are usually of one size
        pages = [cv2.resize(page, pages[0].shape[1::-1], interpolation=cv2.INTER_AREA) for page in pages]
    pages = [cv2.resize(page, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA) for page in pages]
    most = min(page[..., 0].size for page in pages) // 85**2
    count = min(round(np.exp(rng.uniform(np.log(4), np.log((24 if cut else 48) / len(pages))))), most)
    missing = int(count * len(pages) * rng.choice([0, 0.08, 0.3], p=[0.5, 0.3, 0.2]))
    pile = torn_pile(
        pages, count, rng, tearing=_any_cutting(rng) if cut else _any_tearing(rng), missing=missing
    )
    if rng.random() < 0.3:  # cutting a piece out of its backdrop may take its rim
        for fragment in pile.fragments:
            fragment.mask[:] = cv2.erode(
                fragment.mask.view(np.uint8), cv2.getStructuringElement(cv2.MORPH_CROSS, (3, 3))
            )
            fragment.picture[~fragment.mask] = 255
    return pile


def examples(rng: np.random.Generator) -> Examples:
    """Lay a pile out truly, break some contacts, and label every merge that the search then suggests."""
    fragments, truth = varied_pile(rng)
    outlines, pile = Outlines.of(fragments), Pile.of(fragments)
    searched = rough_seams(outlines, np.ones(len(outlines.points), bool), PARTNERS, thorough=False)
    scorer = Oracle(pile, outlines, estimate_fray(outlines, searched[0]), NO_JOINS)
    scorer.truth = truth
    assembly = Assembly(pile, scorer, Constraints(), np.arange(len(pile)), options_for(outlines))
    clusters, contacts = assembly.clusters, assembly.contacts
    true = connected_pairs(outlines, truth)
    assembly.offer(to_table(true, true["score"]))
    assembly.grow(0)

    def seams_of(rows: np.ndarray) -> np.ndarray:
        return seams_at(contacts["a"][rows], contacts["b"][rows], contacts["motion"][rows])

    found, luck = [], rng.random(clusters.held.max(initial=0) + 1)
    for stage in STAGES[::-1]:
        clusters.split(luck[clusters.held] < stage)
        free = free_points(outlines, seams_of(clusters.held), scorer.fray)
        rough = np.concatenate(rough_seams(outlines, free, PARTNERS, thorough=True) if stage else searched)
        rough = rough[clusters.labels[rough["a"]] != clusters.labels[rough["b"]]]
        rows = np.unique(contacts.judged(rough["a"], rough["b"], rough["motion"]))
        rows = rng.permutation(rows[contacts["touching"][rows] & ~contacts["blocked"][rows]])
        rows = rows[np.unique(merges.leaders(clusters, rows, merges.implied(clusters, rows)))]
        merge, closed = merges.weighed(clusters, rows, merges.implied(clusters, rows)).closes
        seams, features = scorer.features(seams_of(closed))
        errors = np.full(len(rows), np.inf)
        np.minimum.at(errors, merge, scorer.errors(seams))
        clear = ((errors < RIGHT) | (errors > WRONG))[merge]
        kept, merge = np.unique(merge[clear], return_inverse=True)
        shape, ink = (values[clear].astype(np.float32) for values in features)
        found.append(Examples(shape, ink, merge, errors[kept] < RIGHT, np.full(len(kept), len(pile))))
    return _joined(found)


def train(found: Sequence[Examples], *, steps: int, seed: int) -> Weights:
    import torch
    from torch import nn

    torch.manual_seed(seed)
    torch.set_num_threads(1)
    data = _joined(found)
    scales = {name: (getattr(data, name).mean(0), getattr(data, name).std(0) + 1e-2) for name in HIDDEN}
    inputs = {
        name: torch.from_numpy((getattr(data, name) - mean) / spread)
        for name, (mean, spread) in scales.items()
    }
    layers = {
        name: (nn.Linear(inputs[name].shape[1], width), nn.Linear(width, 1)) for name, width in HIDDEN.items()
    }
    prior = nn.Parameter(torch.tensor(-4.0))
    penalties = torch.tensor([pile_penalty(pieces) for pieces in data.pieces], dtype=torch.float32)
    right, merge = torch.from_numpy(data.right).float(), torch.from_numpy(data.merges)
    # A strong contact carries its merge, and would leave the others unjudged. So those that a merge closes
    # by the way are also judged alone, true and false in equal shares, which makes them likelihood ratios.
    incidental = torch.ones(len(merge))
    incidental[np.unique(data.merges, return_index=True)[1]] = 0
    true_share = (incidental @ right[merge] + 1) / (incidental.sum() + 2)
    incidental *= 0.5 / torch.where(right[merge] > 0, true_share, 1 - true_share)
    every_layer = [layer for pair in layers.values() for layer in pair]
    optimiser = torch.optim.Adam([prior, *(part for layer in every_layer for part in layer.parameters())])
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 0.03, total_steps=steps, pct_start=0.1)
    for _ in range(steps):
        batch = torch.rand(len(right)) < 0.15
        rows = batch[merge].nonzero()[:, 0]
        shape, ink = (
            output(hidden(inputs[name][rows]).relu())[:, 0] for name, (hidden, output) in layers.items()
        )
        log_odds = (prior - penalties).index_add(0, merge[rows], shape + ink)
        loss = nn.functional.binary_cross_entropy_with_logits(log_odds[batch], right[batch])
        alone = nn.functional.binary_cross_entropy_with_logits(
            shape + ink, right[merge[rows]], incidental[rows]
        )
        loss = loss + alone + PENALTY * sum(layer.weight.square().sum() for layer in every_layer)
        optimiser.zero_grad()
        loss.backward()
        optimiser.step()
        schedule.step()
    weights = {"prior": prior.detach().numpy()}
    for name, (hidden, output) in layers.items():
        mean, spread = scales[name]
        kernel = hidden.weight.detach().numpy().T / spread[:, None]
        weights[f"{name}_hidden"], weights[f"{name}_hidden_bias"] = (
            kernel,
            hidden.bias.detach().numpy() - mean @ kernel,
        )
        weights[f"{name}_output"], weights[f"{name}_output_bias"] = (
            output.weight.detach().numpy()[0],
            output.bias.detach().numpy(),
        )
    return weights


def _joined(found: Sequence[Examples]) -> Examples:
    starts = np.cumsum([0, *(len(one.right) for one in found)])
    moved = [one._replace(merges=one.merges + start) for one, start in zip(found, starts[:-1], strict=True)]
    return Examples(*map(np.concatenate, zip(*moved, strict=True)))


def _any_tearing(rng: np.random.Generator) -> Tearing:
    """Now and then a crisp, sweeping tear, as in coated paper."""
    if rng.random() < 0.3:
        wander = float(np.exp(rng.uniform(np.log(0.5), np.log(3))))
        return Tearing(
            wander,
            rng.uniform(0.9, 1.4),
            rng.uniform(0, 0.5),
            rng.uniform(0, 1),
            aslant=rng.uniform(0.05, 0.4),
        )
    return any_tearing(rng)


def _any_cutting(rng: np.random.Generator) -> Tearing:
    """From ruled lines to an unsteady hand, and from square cuts to any angle."""
    return replace(
        SCISSORS, wander=rng.choice([0.0, 0.05, 0.2]), aslant=rng.choice([0.03, 0.3, 0.7], p=[0.2, 0.4, 0.4])
    )
