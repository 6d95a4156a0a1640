"""Fit the network that scores exact cuts to pages of our own making: `python -m training.cut_seams`."""

import argparse
from pathlib import Path

import cv2
import numpy as np
import torch
from torch import nn

import engine.cut
from engine.cut.scoring.seam_network import CELLS, DEPTH, FREE, LAYERS, MOST_PRECISION, ROOTED, features
from engine.model import Side
from engine.simulate.pages import mixed_page, picture_page
from training.office import office_page

WIDTH = 40  # hidden units for each row of an edge
ROWS_PER_STEP = 11_000  # of edge, on each side of the cuts
LONELY = 0.1  # the share of edges whose partner is withheld, which fixes the level of the log odds
FIRST_PAGE = 1000  # the benchmarks use the simulator's pages before this


class Network(nn.Module):
    """`engine.cut.scoring.seam_network.edge_codes`, in a form that can be trained."""

    def __init__(self) -> None:
        super().__init__()
        self.weights = nn.ParameterDict({"head": 0.01 * torch.randn(4, WIDTH, 3 + FREE)})
        for layer, (rows, _) in enumerate(LAYERS):
            inputs = WIDTH if layer else len(CELLS) + ROOTED
            self.weights[f"kernel{layer}"] = torch.randn(rows, inputs, WIDTH) / (rows * inputs) ** 0.5
            self.weights[f"bias{layer}"] = torch.zeros(4, WIDTH)
            if layer:
                self.weights[f"context{layer}"] = torch.zeros(WIDTH, WIDTH)

    def forward(self, ink: np.ndarray, side: Side) -> torch.Tensor:
        weights, inputs = self.weights, torch.from_numpy(features(ink))
        units = (self._convolved(inputs, 0) + weights["bias0"][side]).relu()
        for layer in range(1, len(LAYERS)):
            context = units.mean(1, keepdim=True) @ weights[f"context{layer}"] + weights[f"bias{layer}"][side]
            units = units + (self._convolved(units, layer) + context).relu()
        outputs = units @ weights["head"][side]
        tone = inputs[..., 0] + outputs[..., 0]
        precision = MOST_PRECISION / 2 * (1 + torch.tanh(outputs[..., 1] - 2))
        own = (outputs[..., 2] - precision * tone**2).sum(1, keepdim=True)
        believed, seen = [2 * precision * tone, -precision, own], [tone, tone**2, torch.ones_like(own)]
        terms = believed + seen if side in (Side.RIGHT, Side.BELOW) else seen + believed
        return torch.cat([*terms, outputs[..., 3:].flatten(1)], 1)

    def _convolved(self, units: torch.Tensor, layer: int) -> torch.Tensor:
        (rows, dilation), kernel = LAYERS[layer], self.weights[f"kernel{layer}"].permute(2, 1, 0)[:, :, None]
        picture = units.transpose(1, 2)[:, :, None]  # channels last, as the fast kernels want it
        result = nn.functional.conv2d(
            picture, kernel, padding=(0, rows // 2 * dilation), dilation=(1, dilation)
        )
        return result[:, :, 0].transpose(1, 2)


def page_of_ink(number: int, rng: np.random.Generator) -> np.ndarray:
    if number % 8:
        grey = office_page(rng)
    else:
        grey = mixed_page(FIRST_PAGE + number) if number % 32 else picture_page(rng)
    if rng.random() < 0.25:
        scale = rng.uniform(0.8, 1.4)
        grey = cv2.resize(grey, None, fx=scale, fy=scale, interpolation=cv2.INTER_CUBIC)
    return 255 - grey


def cuts_of(ink: np.ndarray, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    """The edges before and after upright cuts between the pieces of one grid, where there is ink nearby."""
    length, width = int(rng.integers(3, 12)) * 16, int(rng.integers(40, 110))
    ink = ink[rng.integers(length) :, rng.integers(width) :]
    rows, columns = ink.shape[0] // length, ink.shape[1] // width
    pieces = ink[: rows * length, : columns * width].reshape(rows, length, columns, width).swapaxes(1, 2)
    edges = np.stack([pieces[:, :-1, :, : -DEPTH - 1 : -1], pieces[:, 1:, :, :DEPTH]]).reshape(
        2, -1, length, DEPTH
    )
    inked = np.flatnonzero((edges > 128).sum((0, 2, 3)) > 20)
    count = ROWS_PER_STEP // length
    start = rng.integers(max(len(inked) - count, 0) + 1)  # a run of them, since likeness is commonest nearby
    edges = edges[:, inked[start : start + count]] * np.float32(rng.choice([1, 1, rng.uniform(0.5, 1)]))
    if rng.random() < 0.3:
        edges += np.float32(2 * 45 ** rng.random()) * rng.standard_normal(edges.shape, np.float32)
    before, after = np.rint(edges).clip(0, 255).astype(np.uint8)
    return before, after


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


def train(out: Path, *, pages: int, steps: int, seed: int) -> None:
    rng = np.random.default_rng(seed)
    torch.manual_seed(seed)
    torch.set_flush_denormal(True)
    inks, network, usual = [page_of_ink(number, rng) for number in range(pages)], Network(), 0.0
    optimiser = torch.optim.AdamW(network.parameters(), betas=(0.9, 0.99), weight_decay=0.01)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 4e-3, total_steps=steps, pct_start=0.05)
    for step in range(1, steps + 1):
        optimiser.zero_grad()
        for side in Side.RIGHT, Side.BELOW:
            ink = inks[rng.integers(pages)]
            before, after = cuts_of(ink.T if side is Side.BELOW else ink, rng)
            if len(before) > 1:
                loss = loss_of(network(before, side) @ network(after, side.turned(np.pi)).T)
                loss.backward()
                usual += 0.005 * (loss.item() - usual)
        nn.utils.clip_grad_norm_(network.parameters(), 1.0)
        optimiser.step()
        schedule.step()
        if step % 500 == 0:
            print(f"step {step}: loss {usual:.3f}", flush=True)
    np.savez_compressed(out, **{name: array.detach().numpy() for name, array in network.weights.items()})


if __name__ == "__main__":
    parser = argparse.ArgumentParser(prog="python -m training.cut_seams", description=__doc__)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--pages", type=int, default=320)
    parser.add_argument("--steps", type=int, default=4000)
    parser.add_argument("--out", type=Path, default=Path(engine.cut.__file__).with_name("seam_network.npz"))
    options = parser.parse_args()
    train(options.out, pages=options.pages, steps=options.steps, seed=options.seed)
