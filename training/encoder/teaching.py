"""What every training of the edge encoder shares: the loss, the optimisers, and checkpoints."""

import math
from pathlib import Path
from typing import Any

import cv2
import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import pad, softplus

from engine.edges.code import LAYOUT, SATURATION
from engine.edges.unroll import FEATURES
from training.encoder.muon import Muon
from training.encoder.network import Encoder
from training.shipping import export

STRANGER_WEIGHT = 0.2  # of a rival from another lesson: most of a bag is in one style
SAVE_EVERY = 200
PARTS = slice(LAYOUT), slice(LAYOUT, None)


class Pupil:
    """An encoder that is being trained. It goes on from its `checkpoint`, if that exists."""

    def __init__(self, checkpoint: Path, rates: tuple[float, float], trained: Path | None = None) -> None:
        """`rates` are for the matrices, and for the other weights. It starts from a `trained` checkpoint."""
        torch.set_num_threads(1)
        torch.set_flush_denormal(True)
        cv2.setNumThreads(1)
        self.encoder, self._checkpoint, self._rates = Encoder(), checkpoint, rates
        if trained:
            self.encoder.load_state_dict(torch.load(trained)[-1][0])
        weights = dict(self.encoder.named_parameters())
        matrices = [name for name, each in weights.items() if each.ndim > 1 and not name.startswith("code")]
        muon = Muon([weights.pop(name) for name in matrices], 0)
        self._optimisers = muon, torch.optim.AdamW(weights.values(), betas=(0.9, 0.98), weight_decay=0)
        self._parts: list[Any] = [self.encoder, *self._optimisers]
        self._losses: list[float] = []
        self.step = 0
        self.carried: Any = None
        """Whatever the lessons carry from one step to the next. It is saved too."""
        if checkpoint.exists():
            self.step, self.carried, states = torch.load(checkpoint)
            for part, state in zip(self._parts, states, strict=True):
                part.load_state_dict(state)

    def learn(self, loss: Tensor, pace: float) -> None:
        """At this share of the full rates."""
        self.encoder.zero_grad()
        loss.backward()
        torch.nn.utils.clip_grad_norm_(self.encoder.parameters(), 3)
        for optimiser, rate in zip(self._optimisers, self._rates, strict=True):
            optimiser.param_groups[0]["lr"] = rate * pace
            optimiser.step()
        self._losses.append(loss.item())

    def advance(self) -> None:
        self.step += 1
        if self.step % SAVE_EVERY == 0:
            states, new = [part.state_dict() for part in self._parts], self._checkpoint.with_suffix(".new")
            torch.save((self.step, self.carried, states), new)
            new.replace(self._checkpoint)
            print(f"{self.step}: {np.mean(self._losses[-SAVE_EVERY:]):.3f}", flush=True)

    def ship(self, out: Path) -> None:
        export(self.encoder, torch.zeros(2, 64, FEATURES), out, free_axes={0: "edges", 1: "rows"})


def loss_of(
    left: Tensor, right: Tensor, slide: Tensor, reach: int, strangers: Tensor | None, *, plain: bool
) -> Tensor:
    """Contrastive over every rival at every slide, plus a logistic term that makes the scores log odds."""
    cuts, steps = len(left), reach // 2
    rivals = right
    if strangers is not None:
        rivals = torch.cat([right, strangers[:, torch.arange(right.shape[1]) % strangers.shape[1]]])
    layout, detail = (_products(left[..., part], rivals[..., part], steps) for part in PARTS)
    if not plain:
        layout = torch.minimum(layout, SATURATION * (layout.clip(0) / SATURATION).asinh())
    scores = layout + detail
    scores = torch.cat([scores[:, :cuts], scores[:, cuts:] + math.log(STRANGER_WEIGHT)], 1)
    is_true = torch.zeros_like(scores, dtype=torch.bool)
    own = torch.arange(cuts)
    is_true[own, own] = (torch.arange(-steps, steps + 1) + slide[:, None] / 2).abs() < 1
    true = scores[own, own].masked_fill(~is_true[own, own], -1e4).logsumexp(1)
    contrast = (scores.logsumexp((1, 2)) + scores[:, :cuts].logsumexp((0, 2))) / 2 - true
    prior = math.log(cuts * (2 * steps + 1))
    logistic = softplus(prior - true) + softplus(scores - prior).masked_fill(is_true, 0).sum((1, 2))
    return (0.7 * contrast + 0.3 * logistic).mean()


def _products(left: Tensor, right: Tensor, steps: int) -> Tensor:
    """(left, right, slides): of every two edges, slid by up to so many steps each way."""
    slid = pad(left, (0, 0, steps, steps)).unfold(1, left.shape[1], 1).transpose(2, 3).flatten(2)
    return (slid @ right.flatten(1).T).transpose(1, 2)
