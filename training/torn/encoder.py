"""Tuning the edge encoder to tears and scissor cuts: the same network and loss, on whole outlines."""

from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from scipy.ndimage import maximum_filter1d
from scipy.spatial import KDTree
from torch import Tensor
from torch.nn.utils import parameters_to_vector, vector_to_parameters

from engine.edges.code import REVERSED
from engine.edges.unroll import FACES_BACK, upside_down
from engine.torn.codes import LAP, features_round
from engine.torn.outlines import STEP, traced, unit_for
from training.encoder.network import Encoder
from training.encoder.teaching import SAVE_EVERY, Pupil, loss_of
from training.torn.piles import varied_pile

SEED = 21
STEPS, LESSONS = 2000, 600
DECAY = 4200  # steps over which the learning rate would fall to nothing
AVERAGED = 4  # checkpoints, the last, whose mean is shipped: it is free of the noise of single steps
AREA, MOST_PIECES = 650_000, 18  # of a lesson's pile, in pixels and in pieces
WINDOW, EVERY = 32, 10  # points in a stretch that must find its partner, and between such stretches
SLIDE = 8  # rows each way by which every stretch is also tried out of step
FACING = 18  # units within which two edges of one page are a seam, however much paper they lost
CONTEXT = 12  # codes that are kept to either side of a stretch
RATES = 0.008, 0.0015


class Lesson(NamedTuple):
    features: np.ndarray
    """float16, (rows, FEATURES): all the outlines of a pile, end to end."""
    left: np.ndarray
    right: np.ndarray
    """(k, WINDOW) each: the positions of codes that face each other."""
    slide: np.ndarray
    """(k,): rows by which they are out of step all the same."""
    lone: np.ndarray
    """(k, WINDOW): stretches with no partner, such as the page's borders."""

    def mirrored(self) -> "Lesson":
        features, last = upside_down(self.features), len(self.features) // 2 - 1
        features[:, FACES_BACK] = 0
        return Lesson(features, last - self.left, last - self.right, self.slide, last - self.lone)

    def trimmed(self) -> "Lesson":
        """Less the rows that are far from every stretch, which would only cost time."""
        used = np.zeros(len(self.features) // 4, bool)
        used[np.r_[self.left, self.right, self.lone] // 2] = True
        kept = maximum_filter1d(used, CONTEXT + 1).repeat(2)
        moved = np.cumsum(kept) - 1
        features = self.features[kept.repeat(2)]
        return Lesson(features, moved[self.left], moved[self.right], self.slide, moved[self.lone])


@cache
def lesson(number: int) -> Lesson:
    pile = varied_pile(np.random.default_rng([SEED, number]), AREA, MOST_PIECES)
    unit = unit_for(pile.fragments)
    pieces = [traced(fragment, unit) for fragment in pile.fragments]
    features = [features_round(piece.grey, piece.cover, piece.rim) for piece in pieces]
    firsts = np.cumsum([0, *map(len, features)]) // 2 + LAP
    places = [
        np.c_[piece.points.real, piece.points.imag, np.ones(len(piece.points))] @ to_page.T / unit
        for piece, to_page in zip(pieces, pile.to_pages, strict=True)
    ]
    trees, steps = list(map(KDTree, places)), np.arange(WINDOW)
    left, right, slide, lone = [], [], [], []
    for a, own in enumerate(places):
        windows = (np.arange(0, len(own), EVERY)[:, None] + steps) % len(own)
        alone = np.ones(len(windows), bool)
        for b in np.setdiff1d(np.flatnonzero(pile.truth.pages == pile.truth.pages[a]), a):
            distance, nearest = trees[b].query(own, distance_upper_bound=FACING)
            count, near = len(places[b]), np.isfinite(distance[windows])
            alone &= ~near.any(1)
            # Along a seam the two indices run opposite ways, so their sum stays about the same.
            middle = nearest[windows[:, WINDOW // 2]] + WINDOW // 2
            drift = (nearest[windows] + steps - middle[:, None] + count // 2) % count - count // 2
            facing = near.all(1) & (np.ptp(drift, axis=1) <= 4) & (a < b)
            sums = (middle + drift.mean(1))[facing]
            left.append(firsts[a] + windows[facing])
            right.append(firsts[b] + (np.rint(sums).astype(int)[:, None] - steps) % count)
            slide.append(STEP * (np.rint(sums) - sums))
        lone.append(firsts[a] + windows[alone][::8])
    stretches = map(np.concatenate, (left, right, slide, lone))
    return Lesson(np.concatenate(features).astype(np.float16), *stretches).trimmed()


def loss_on(encoder: Encoder, own: Lesson, strangers: Tensor) -> tuple[Tensor, Tensor]:
    """The loss, and this lesson's stretches as strangers for the next."""
    codes = encoder(torch.from_numpy(own.features).float()[None])[0]
    facing = codes * torch.from_numpy(REVERSED)
    left, right, lone = codes[own.left], facing[own.right], facing[own.lone[:, ::-1].copy()]
    slide = torch.from_numpy(own.slide).float()
    return loss_of(left, right, slide, SLIDE, torch.cat([lone, strangers]), plain=False), right.detach()


def train(shreds: Path, checkpoint: Path, out: Path, steps: int = STEPS) -> None:
    """Start from the checkpoint that `training.encoder` left at `shreds`, or go on from our own."""
    torch.manual_seed(SEED)
    pupil = Pupil(checkpoint, RATES, shreds)
    strangers, recent = pupil.carried or (torch.zeros(0, WINDOW, len(REVERSED)), [])
    for step in range(pupil.step, steps):
        epoch, place = divmod(step, LESSONS)
        own = lesson(int(np.random.default_rng([SEED, epoch]).permutation(LESSONS)[place]))
        if len(own.left):
            loss, strangers = loss_on(pupil.encoder, own.mirrored() if epoch % 2 else own, strangers)
            pupil.learn(loss, min((step + 1) / 40, 1 - step / DECAY))
        if (step + 1) % SAVE_EVERY == 0 or step + 1 == steps:
            recent = [*recent, parameters_to_vector(pupil.encoder.parameters()).detach()][-AVERAGED:]
        pupil.carried = strangers, recent
        pupil.advance()
    vector_to_parameters(torch.stack(recent).mean(0), pupil.encoder.parameters())
    pupil.ship(out)
