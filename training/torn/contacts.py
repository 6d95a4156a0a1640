"""The network that gives a contact its log odds, trained on merges tried at every stage of unfinished pages.

A merge's log odds are a prior plus the sum over its contacts, so that sum is what the loss judges. Each
contact's has two parts: its fit, and its ink, which is what tells a sheet from another of its stack.
"""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy_with_logits as logistic_loss

from engine.assembly.free import FreeAssembly, merges, motions
from engine.model import Constraints, Pile
from engine.model.tables import NO_JOINS
from engine.torn.contact_scorer import TornScorer, prior_for
from engine.torn.corners import corner_to_corner
from engine.torn.features import described
from engine.torn.fitting import fitted, settled, wear_of, zoom_of
from engine.torn.outlines import Outlines
from engine.torn.seams import measured, seams_at
from engine.torn.search import Index
from engine.torn.solver import ROUNDS, bare_points, options_for
from engine.torn.tables import to_table
from training.piles import TornPile
from training.torn.piles import smooth_pile, varied_pile
from training.torn.truth import RIGHT, WRONG, misplacement

SEED = 22
PILES, STEPS = 280, 2500
SORTS = (varied_pile, 1e6, 26), (smooth_pile, 1.6e6, 20), (varied_pile, 1e6, 26), (smooth_pile, 1e6, 10)
"""Piles are of these sorts in turn, each with its area in pixels and its most pieces."""
STAGES = 0.0, 0.25, 0.6, 1.1  # shares of a page's contacts that are held when the rest are tried
HIDDEN = 48
BATCH = 2500  # merges
PENALTY = 1e-4  # on the squared weights; keeps the network smooth, so that it carries over to other paper
JITTER = 0.1  # of each feature's spread: noise in training, since real paper is never quite as simulated
STACK_WEIGHT = 0.1  # of the loss on sheets of one stack, which are few
FALSE, TRUE, STACKED = range(3)


class Examples(NamedTuple):
    """The contacts of some merges."""

    features: np.ndarray
    merges: np.ndarray
    """For each contact, the merge that closes it."""
    verdicts: np.ndarray
    """For each merge: `FALSE`, `TRUE`, or `STACKED` if it would be true but for being of another sheet."""
    priors: np.ndarray


class Oracle(TornScorer):
    """Finds contacts as the product does, and scores them by the truth."""

    prior = -1.0
    known: TornPile

    def log_odds(self, seams: np.ndarray, features: np.ndarray) -> np.ndarray:
        true = self.known.truth.together(seams) & (misplacement(self.known, self.outlines, seams) < RIGHT)
        return np.where(true, 5.0, -0.5)[:, None].repeat(2, 1)


def examples(number: int) -> Examples:
    """Lay a pile out truly, break some contacts, and label every merge that the search then suggests."""
    rng = np.random.default_rng([SEED, number])
    sort, area, most = SORTS[number % len(SORTS)]
    known = sort(rng, area, most)
    outlines, pile = Outlines.of(known.fragments), Pile.of(known.fragments)
    searched = Index(outlines, np.ones(len(outlines.points), bool)).of_all(ROUNDS[0][0])
    wear = wear_of(outlines, searched)
    a, b = np.triu_indices(len(pile), 1)
    true = known.truth.restored(seams_at(a, b, motions.still(len(a))))
    true = settled(outlines, true[known.truth.together(true)], wear, 2 * wear.tolerance)
    if rng.random() < 0.5:  # as in the last assembly, which knows the joins of the first
        wear = wear._replace(zoom=zoom_of(outlines, measured(outlines, true, wear.fray), wear))
    scorer = Oracle(pile, outlines, wear, NO_JOINS)
    scorer.known = known
    assembly = FreeAssembly(pile, scorer, Constraints(), np.arange(len(pile)), options_for(scorer))
    clusters, contacts = assembly.clusters, assembly.contacts
    assembly.offer(to_table(true, true["score"]))
    assembly.grow(0)

    def seams_of(rows: np.ndarray) -> np.ndarray:
        return seams_at(contacts["a"][rows], contacts["b"][rows], contacts["motion"][rows])

    found, luck = [], rng.random(clusters.held.max(initial=0) + 1)
    for stage in STAGES[::-1]:
        clusters.split(luck[clusters.held] < stage)
        bare = bare_points(scorer, seams_of(clusters.held))
        rough = Index(outlines, bare).of_all(ROUNDS[0][0]) if stage else searched
        rough = np.r_[rough, corner_to_corner(outlines, bare, ROUNDS[0][0])]
        rough = rough[clusters.labels[rough["a"]] != clusters.labels[rough["b"]]]
        rows = np.unique(contacts.judged(rough["a"], rough["b"], rough["motion"]))
        rows = rng.permutation(rows[contacts["touching"][rows] & ~contacts["blocked"][rows]])
        if not len(rows):
            continue
        rows = rows[np.unique(merges.leaders(clusters, rows, merges.implied(clusters, rows)))]
        merge, closed = merges.weighed(clusters, rows, merges.implied(clusters, rows), rows[:0]).closes
        seams, features = described(outlines, fitted(outlines, seams_of(closed), wear), wear)
        errors, together = np.full(len(rows), np.inf), known.truth.together(seams_of(rows))
        np.minimum.at(errors, merge, misplacement(known, outlines, seams))
        clear = ((errors < RIGHT) | (errors > WRONG))[merge]
        kept, merge = np.unique(merge[clear], return_inverse=True)
        verdicts = np.where(errors < RIGHT, np.where(together, TRUE, STACKED), FALSE)[kept]
        found.append(Examples(features[clear], merge, verdicts, np.full(len(kept), prior_for(len(pile)))))
    return _joined(found)


class Network(nn.Module):
    """(k, f) features to (k, 2) log odds."""

    def __init__(self, features: Tensor) -> None:
        super().__init__()
        self.mean, self.spread = _widened(features).mean(0), _widened(features).std(0) + 1e-2
        sizes = (len(self.mean), HIDDEN), (HIDDEN, HIDDEN // 2), (HIDDEN // 2, 2)
        self.layers = nn.ModuleList(nn.Linear(*size) for size in sizes)
        self.direct = nn.Linear(len(self.mean), 2)

    def forward(self, features: Tensor) -> Tensor:
        inputs = (_widened(features) - self.mean) / self.spread
        first, second, last = self.layers
        return last(second(first(inputs).relu()).relu()) + self.direct(inputs)


def _widened(features: Tensor) -> Tensor:
    """The features are about the logarithms of sums. With their roots, more of a good sign keeps counting."""
    return torch.cat([features, (features / 2).exp() - (-features / 2).exp()], 1)


def train(found: Sequence[Examples], out: Path, steps: int = STEPS) -> None:
    torch.manual_seed(SEED)
    torch.set_num_threads(1)
    features, merge, verdicts, priors = map(torch.from_numpy, _joined(found))
    network, true, stacked = Network(features), (verdicts == TRUE).float(), verdicts == STACKED
    # A strong contact carries its merge, and would leave the others unjudged. So those that a merge closes
    # by the way are also judged alone, true and false in equal shares, which makes them likelihood ratios.
    incidental = (~stacked[merge]).float()
    incidental[np.unique(merge, return_index=True)[1]] = 0
    incidental *= _balanced(incidental, true[merge])
    fitting = (verdicts != FALSE)[merge].float()
    fitting *= _balanced(fitting, true[merge]) * len(merge) / fitting.sum()
    jitter = JITTER * features.std(0)
    optimiser = torch.optim.Adam(network.parameters())
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 0.015, total_steps=steps, pct_start=0.1)
    for _ in range(steps):
        batch = torch.rand(len(true)) < BATCH / len(true)
        rows = batch[merge].nonzero()[:, 0]
        fit, ink = network(features[rows] + jitter * torch.randn(len(rows), len(jitter))).T
        sums = priors.float().index_add(0, merge[rows], fit + ink * ~stacked[merge[rows]])
        loss = logistic_loss(sums[batch], (verdicts[batch] != FALSE).float())
        loss += logistic_loss(fit + ink, true[merge[rows]], incidental[rows])
        loss += STACK_WEIGHT * logistic_loss(ink, true[merge[rows]], fitting[rows])
        loss += PENALTY * sum(weight.square().sum() for weight in network.parameters() if weight.ndim > 1)
        optimiser.zero_grad()
        loss.backward()
        optimiser.step()
        schedule.step()
    names = {"input_names": ["features"], "output_names": ["log_odds"]}
    axes = {"features": {0: "contacts"}, "log_odds": {0: "contacts"}}
    torch.onnx.export(network, (features[:2],), out, **names, dynamic_axes=axes, dynamo=False)


def _balanced(chosen: Tensor, true: Tensor) -> Tensor:
    """Weights that give the true and the false among the `chosen` half each."""
    share = (chosen @ true + 1) / (chosen.sum() + 2)
    return 0.5 / torch.where(true > 0, share, 1 - share)


def _joined(found: Sequence[Examples]) -> Examples:
    starts = np.cumsum([0, *(len(one.verdicts) for one in found)])
    moved = [one._replace(merges=one.merges + start) for one, start in zip(found, starts[:-1], strict=True)]
    return Examples(*map(np.concatenate, zip(*moved, strict=True)))
