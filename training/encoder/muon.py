"""Muon (Jordan and others, 2024): momentum whose step for each weight matrix is made orthogonal.

PyTorch's own works in bfloat16, which most processors only emulate, and takes no convolutions.
"""

from collections.abc import Iterable

import torch
from torch import Tensor

MOMENTUM = 0.93
NEWTON_SCHULZ = 3.4445, -4.775, 2.0315  # the published polynomial, which drives singular values towards 1
DECAY = 0.02


class Muon(torch.optim.Optimizer):
    def __init__(self, weights: Iterable[Tensor], lr: float) -> None:
        super().__init__(weights, {"lr": lr})

    @torch.no_grad()
    def step(self) -> None:
        (group,) = self.param_groups
        for weight in group["params"]:
            momentum = self.state[weight].setdefault("momentum", torch.zeros_like(weight))
            momentum.lerp_(weight.grad, 1 - MOMENTUM)
            step = _orthogonal(weight.grad.lerp(momentum, MOMENTUM).flatten(1))
            weight.mul_(1 - group["lr"] * DECAY).sub_(step.reshape(weight.shape), alpha=group["lr"])


def _orthogonal(matrix: Tensor) -> Tensor:
    if len(matrix) > matrix.shape[1]:
        return _orthogonal(matrix.T).T
    a, b, c = NEWTON_SCHULZ
    matrix = matrix / (matrix.norm() + 1e-9)
    for _ in range(5):
        square = matrix @ matrix.T
        matrix = a * matrix + (b * square + c * square @ square) @ matrix
    return matrix
