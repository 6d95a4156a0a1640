"""Fit the seam network to pages of our own making: `python -m training.grid_seams CHECKPOINT`.

It needs the `train` extra and `training.office.FONT_PACKAGES`. A run that is stopped goes on from CHECKPOINT.
"""

import argparse
from pathlib import Path

import cv2
import numpy as np
import torch
from torch import nn

import engine.nets
from engine.grid.network import CELLS, DEPTH, FREE, MOST_PRECISION, SETTINGS, Readings, inputs_of
from engine.model import Side
from engine.simulate.pages import mixed_page, picture_page
from training.encoder.muon import Muon
from training.office import office_page
from training.shipping import export

SEED = 0
PAGES, STEPS = 320, 5000
FIRST_PAGE = 1000  # the benchmarks use the simulator's pages before this
LAYERS = (3, 1), (3, 1), (3, 2), (3, 5)  # rows and dilation of each convolution along the edge
WIDTH = 32  # hidden units for each row of an edge
ROWS_PER_STEP = 8000  # of edge, on each side of the cuts
LONELY = 0.1  # the share of edges whose partner is withheld, which fixes the level of the log odds
WORN, NOISY = 0.15, 0.25  # shares of the batches


class Network(nn.Module):
    """From `inputs_of` some edges to what `Readings.of` takes. Each setting has its own biases and head."""

    def __init__(self) -> None:
        super().__init__()
        self.convolutions = nn.ModuleList(
            nn.Conv2d(
                WIDTH if layer else 2 * len(CELLS),
                WIDTH,
                (1, rows),
                padding=(0, rows // 2 * step),
                dilation=step,
            )
            for layer, (rows, step) in enumerate(LAYERS)
        )
        self.contexts = nn.Parameter(torch.zeros(len(LAYERS), WIDTH, WIDTH))
        self.biases = nn.Parameter(torch.zeros(len(LAYERS), SETTINGS, WIDTH))
        self.head = nn.Parameter(0.01 * torch.randn(WIDTH, 3 + FREE))
        self.heads = nn.Parameter(0.01 * torch.randn(SETTINGS, WIDTH, 3 + FREE))

    def forward(self, inputs: torch.Tensor) -> torch.Tensor:
        units, setting = inputs[..., :-SETTINGS], inputs[0, 0, -SETTINGS:]
        for layer, convolution in enumerate(self.convolutions):
            # As a picture of one row with its channels last, which the fast kernels want.
            convolved = convolution(units.transpose(1, 2)[:, :, None])[:, :, 0].transpose(1, 2)
            context = units.mean(1, keepdim=True) @ self.contexts[layer] if layer else 0
            fresh = (convolved + (context + setting @ self.biases[layer])).relu()
            units = units + fresh if layer else fresh
        outputs = units @ (self.head + (setting[:, None, None] * self.heads).sum(0))
        precision = MOST_PRECISION / 2 * (1 + torch.tanh(outputs[..., 1:2] - 2))
        return torch.cat([inputs[..., :1] + outputs[..., :1], precision, outputs[..., 2:]], 2)

    def read(self, ink: np.ndarray, side: Side, *, worn: bool) -> Readings:
        return Readings.of(self(torch.from_numpy(inputs_of(ink, side, worn=worn))))


def page_of_ink(number: int) -> np.ndarray:
    rng = np.random.default_rng([SEED, 0, number])
    if number % 8:
        grey = office_page(rng)
    else:
        grey = mixed_page(FIRST_PAGE + number // 8) if number % 32 else picture_page(rng)
    if rng.random() < 0.25:
        scale = rng.uniform(0.8, 1.4)
        grey = cv2.resize(grey, None, fx=scale, fy=scale, interpolation=cv2.INTER_CUBIC)
    return 255 - grey


def cuts_of(ink: np.ndarray, rng: np.random.Generator, *, worn: bool) -> np.ndarray:
    """(2, n, rows, DEPTH): the edges before and after upright cuts of one grid, where there is ink nearby."""
    length, width = int(rng.integers(3, 12)) * 16, int(rng.integers(40, 120))
    ink = ink[rng.integers(length) :, rng.integers(width) :]
    rows, columns = ink.shape[0] // length, ink.shape[1] // width
    pieces = ink[: rows * length, : columns * width].reshape(rows, length, columns, width).swapaxes(1, 2)
    seen = pieces[:, :, ::4, ::3].max((2, 3)) > 100
    row, column = np.nonzero(seen[:, :-1] & seen[:, 1:])
    count = ROWS_PER_STEP // length
    start = rng.integers(max(len(row) - count, 0) + 1)  # a run of them, since likeness is commonest nearby
    row, column = row[start : start + count], column[start : start + count]
    edges = np.stack([pieces[row, column][..., ::-1][..., :DEPTH], pieces[row, column + 1][..., :DEPTH]])
    edges = edges * np.float32(rng.choice([1, 1, rng.uniform(0.5, 1)]))
    if worn:
        _wear(edges.reshape(-1, *edges.shape[2:]), rng)
    if rng.random() < NOISY:
        edges += np.float32(2 * 45 ** rng.random()) * rng.standard_normal(edges.shape, np.float32)
    return np.pad(np.rint(edges).clip(0, 255).astype(np.uint8), [(0, 0)] * 3 + [(0, max(DEPTH - width, 0))])


def _wear(edges: np.ndarray, rng: np.random.Generator) -> None:
    """A blade takes a little from each edge, and straightening blurs it, shifts it and may draw it out."""
    lost, jitter = rng.uniform(-1, 2.5), rng.uniform(0.1, 0.7)
    for edge in edges:
        across, along, aslant = rng.normal((lost, 0, 0), (jitter, jitter, jitter / len(edge)))
        edge[:] = cv2.warpAffine(
            edge,
            np.array([[1, aslant, -across], [0, 1, along]]),
            edge.shape[::-1],
            borderMode=cv2.BORDER_REPLICATE,
        )


def loss_of(scores: torch.Tensor) -> torch.Tensor:
    """Each edge must pick its partner, on the diagonal, or say that it has none here."""
    count, total = len(scores), torch.zeros(())
    nobody = torch.full((count, 1), np.log(LONELY * count))
    for table in scores, scores.T:
        others = torch.cat(
            [table.masked_fill(torch.eye(count, dtype=torch.bool), -1e4), nobody], 1
        ).logsumexp(1)
        lost = nn.functional.softplus(others - table.diagonal()) + LONELY * (others - nobody[:, 0])
        total = total + lost.mean() / 2
    return total


def train(checkpoint: Path, steps: int, out: Path) -> None:
    torch.manual_seed(SEED)
    torch.set_flush_denormal(True)
    inks, network, losses = [page_of_ink(number) for number in range(PAGES)], Network(), []
    kernels = [weight for weight in network.parameters() if weight.ndim == 4]
    others = [weight for weight in network.parameters() if weight.ndim != 4]
    rates = {Muon(kernels, 0): 0.02, torch.optim.AdamW(others, betas=(0.9, 0.99)): 0.002}
    parts, start = [network, *rates], 0
    if checkpoint.exists():
        start, states = torch.load(checkpoint)
        for part, state in zip(parts, states, strict=True):
            part.load_state_dict(state)
    for step in range(start, steps):
        rng = np.random.default_rng([SEED, 1, step])
        network.zero_grad(set_to_none=False)
        for side in Side.RIGHT, Side.BELOW:
            ink, worn = inks[rng.integers(PAGES)], rng.random() < WORN
            before, after = cuts_of(ink.T if side is Side.BELOW else ink, rng, worn=worn)
            if len(before) > 1:
                facing = network.read(after, side.turned(np.pi), worn=worn)
                loss = loss_of(network.read(before, side, worn=worn).against(facing))
                loss.backward()
                losses.append(loss.item())
        nn.utils.clip_grad_norm_(network.parameters(), 1.0)
        for optimiser, rate in rates.items():
            optimiser.param_groups[0]["lr"] = rate * min((step + 1) / 100, 1 - step / steps)
            optimiser.step()
        if (step + 1) % 250 == 0:
            print(f"step {step + 1}: loss {np.mean(losses[-500:]):.3f}", flush=True)
            torch.save((step + 1, [part.state_dict() for part in parts]), checkpoint)
    example = inputs_of(np.zeros((2, 64, DEPTH), np.uint8), Side.RIGHT, worn=False)
    export(network, torch.from_numpy(example), out, free_axes={0: "edges", 1: "rows"})


if __name__ == "__main__":
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("checkpoint", type=Path)
    parser.add_argument("--steps", type=int, default=STEPS)
    parser.add_argument("--out", type=Path, default=Path(engine.nets.__file__).with_name("seams.onnx"))
    options = parser.parse_args()
    train(options.checkpoint, options.steps, options.out)
