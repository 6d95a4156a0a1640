"""The network that codes the ink along an edge, trained to find the other side of imaginary tears."""

import cv2
import numpy as np
import torch
from numpy.lib.stride_tricks import sliding_window_view
from scipy.ndimage import gaussian_filter1d
from scipy.special import logsumexp
from torch import nn

from engine.torn.ink import CODE, DEPTHS, KERNEL, LAYERS, SIGNS, codes, strips
from engine.torn.weights import Weights
from training.torn.pages import varied_page

WIDTH = 48  # channels of each hidden layer
LENGTH = 101  # units of edge in one example
WINDOW = 12  # codes in a row that are matched together
PAGES_A_STEP, SEAMS_A_PAGE = 4, 16  # the other seams of a page are the hardest to tell from the true one
OFFSET_BATCHES = 8
RATE = 4e-3


def train(*, pages: int, steps: int, seed: int) -> Weights:
    rng = np.random.default_rng(seed)
    torch.manual_seed(seed)
    torch.set_num_threads(1)
    pool = [_rescaled(varied_page(rng), rng) for _ in range(pages)]
    sizes = 3 * len(DEPTHS), WIDTH, WIDTH
    layers = [nn.Conv1d(size, WIDTH, KERNEL, stride=1 if depth else 2) for depth, size in enumerate(sizes)]
    output = nn.Conv1d(WIDTH, CODE, 1)
    network = nn.Sequential(*(part for layer in layers for part in (layer, nn.ReLU())), output)
    optimiser = torch.optim.AdamW(network.parameters(), RATE)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, RATE, total_steps=steps, pct_start=0.1)
    losses = []
    for step in range(steps):
        sides = np.concatenate([_seams(pool[page], rng) for page in rng.choice(pages, PAGES_A_STEP)], 1)
        one, other = network(torch.from_numpy(sides).flatten(0, 1).transpose(1, 2)).chunk(2)
        loss = _contrast(one * torch.from_numpy(SIGNS)[:, None], other.flip(2))
        optimiser.zero_grad()
        loss.backward()
        nn.utils.clip_grad_norm_(network.parameters(), 2.0)
        optimiser.step()
        schedule.step()
        losses.append(loss.item())
        if step % 500 == 499:
            print(f"step {step + 1} of {steps}: loss {np.mean(losses[-500:]):.3f}", flush=True)
    weights = {}
    for name, layer in zip((*LAYERS, "output"), (*layers, output), strict=True):
        kernel, bias = (part.detach().numpy() for part in layer.parameters())
        weights[name], weights[f"{name}_bias"] = kernel.T.reshape(-1, len(kernel)), bias
    return weights | {"offset": offset(weights, seed)}


def offset(weights: Weights, seed: int) -> np.ndarray:
    """The loss is blind to a constant in every match. This one makes unrelated windows' odds average 1."""
    rng, excesses = np.random.default_rng([seed, 1]), []
    for _ in range(OFFSET_BATCHES):
        pages = [_rescaled(varied_page(rng), rng) for _ in range(PAGES_A_STEP)]
        sides = np.concatenate([_seams(page, rng) for page in pages], 1)
        one, other = np.array([[codes(strip, weights) for strip in side] for side in sides])
        starts = slice(WINDOW, 3 * WINDOW, WINDOW)
        asking, offered = (sliding_window_view(side, WINDOW, 1) for side in (one * SIGNS, other[:, ::-1]))
        scores = np.einsum("aicw,bjcw->aibj", asking[:, starts], offered, optimize=True)
        excesses.append(logsumexp(scores, (2, 3), 1 / scores[0, 0].size).mean())
    return np.array(-np.mean(excesses) / WINDOW)


def _contrast(one: torch.Tensor, other: torch.Tensor) -> torch.Tensor:
    """Cross-entropy of picking each window's true partner from every window of the other sides."""
    asking, offered = (side.unfold(2, WINDOW, 1).transpose(1, 2).flatten(2) for side in (one, other))
    places = torch.arange(offered.shape[0] * offered.shape[1]).view(offered.shape[:2])
    scores = asking[:, ::WINDOW].flatten(0, 1) @ offered.flatten(0, 1).T
    return nn.functional.cross_entropy(scores, places[:, ::WINDOW].flatten())


def _rescaled(page: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    scale = float(np.exp(rng.uniform(np.log(0.45), np.log(1.3))))
    return cv2.resize(page, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)


def _seams(page: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """(2, SEAMS_A_PAGE, LENGTH, channels): both sides of some seams, each as its own piece would show it."""
    count, wear = SEAMS_A_PAGE, rng.choice([0, 0.4, 1, 1.8])

    def wobble(smoothness: float, shape: tuple[int, ...] = (2, count)) -> np.ndarray:
        return gaussian_filter1d(rng.normal(size=(*shape, LENGTH)), smoothness) * np.sqrt(3.5 * smoothness)

    heading = (
        np.where(rng.random(count) < 0.2, rng.integers(4, size=count) / 4, rng.random(count)) * 2 * np.pi
    )
    along = np.exp(1j * (heading[:, None] + 0.15 * wear * wobble(6, (count,))))
    middles = rng.uniform(0.12, 0.88, (count, 2)) * page.shape[1::-1] @ [1, 1j]
    line = middles[:, None] + np.cumsum(along, 1) - along[:, : LENGTH // 2].sum(1, keepdims=True)
    inward = np.array([1j, -1j])[:, None, None] * along * np.exp(0.08j * wear * wobble(3))
    lost = wear * np.abs(wobble(4)) + rng.uniform(-0.5, 1.5, (2, count, 1))
    points = line + lost * inward + rng.uniform(-0.9, 0.9, (2, count, 1)) * along
    sides = strips(page, points.ravel(), inward.ravel()).reshape(2, count, LENGTH, len(DEPTHS), 3)
    bevel = wear * rng.uniform(0, 2.5) * wobble(20, (count,)) * np.array([1, -1])[:, None, None]
    sides *= np.clip(DEPTHS - bevel[..., None] + 0.5, 0, 1).astype(np.float32)[..., None]
    # The backdrop shows through the rim, and each piece is lit a little differently.
    rim = (rng.uniform(0, 0.6) * (rng.random() < 0.4) * np.exp(1.5 - DEPTHS)).astype(np.float32)[:, None]
    sides += rim * (rng.random(3, np.float32).round() - sides)
    gains = 1 + rng.choice([0.005, 0.02, 0.05]) * rng.standard_normal((2, count, 1, 1, 1), np.float32)
    grain = rng.choice([0, 0.01, 0.025]) * rng.standard_normal((*sides.shape[:-1], 1), np.float32)
    sides = np.clip(1 - (1 - sides) * gains + grain, 0, 1).astype(np.float32).reshape(2, count, LENGTH, -1)
    sides[1] = sides[1, :, ::-1]
    return sides
