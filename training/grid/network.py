"""A small network from signs to log odds, and its fitting."""

from pathlib import Path

import numpy as np
import torch
from torch import nn

from training.shipping import export

WIDTH, BATCH, RATE, DECAY = 32, 1024, 0.008, 0.2
JITTER = 0.1  # noise on the scaled signs, so that no pile is learned by heart


class Weigher(nn.Module):
    """Two hidden layers, and two outputs. The signs are centred and scaled as those of training were."""

    def __init__(self, signs: np.ndarray) -> None:
        super().__init__()
        self.centre, self.spread = torch.from_numpy(signs.mean(0)), torch.from_numpy(signs.std(0) + 0.1)
        self.layers = nn.Sequential(
            nn.Linear(signs.shape[1], WIDTH),
            nn.SiLU(),
            nn.Linear(WIDTH, WIDTH),
            nn.SiLU(),
            nn.Linear(WIDTH, 2),
        )

    def forward(self, signs: torch.Tensor) -> torch.Tensor:
        scaled = (signs - self.centre) / self.spread
        return 2 * self.layers(scaled + JITTER * torch.randn_like(scaled) if self.training else scaled)

    def loss(self, known: torch.Tensor, signs: torch.Tensor) -> torch.Tensor:
        """`known` has a weight for each row, and two numbers that say what is true of it."""
        raise NotImplementedError

    def log_odds(self, signs: np.ndarray) -> np.ndarray:
        with torch.no_grad():
            return self(torch.from_numpy(signs)).numpy()

    def ship(self, path: Path) -> None:
        export(self, torch.zeros(2, len(self.centre)), path, free_axes={0: "rows"})


def fitted(design: type[Weigher], lessons: np.ndarray, steps: int) -> Weigher:
    """`lessons` are float32 rows: three numbers that are known (see `Weigher.loss`), and the signs."""
    torch.manual_seed(0)
    torch.set_flush_denormal(True)
    network, table = design(lessons[:, 3:]), torch.from_numpy(lessons)
    optimiser = torch.optim.AdamW(network.parameters(), weight_decay=DECAY, fused=True)
    for step in range(steps):
        batch = table[torch.randint(len(table), (BATCH,))]
        optimiser.param_groups[0]["lr"] = RATE * min((step + 1) / 100, 1 - step / steps)
        optimiser.zero_grad()
        network.loss(batch[:, :3], batch[:, 3:]).backward()
        nn.utils.clip_grad_norm_(network.parameters(), 1.0)
        optimiser.step()
    return network.eval()
