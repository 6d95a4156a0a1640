"""Train the shipped models of torn paper. The same seed gives the same weights."""

import argparse
import json
from pathlib import Path

import numpy as np
from threadpoolctl import threadpool_limits

from engine.torn import weights as shipped

MODELS = "ink", "contacts"
INK_PAGES, INK_STEPS = 160, 3500
CONTACT_PILES, CONTACT_STEPS = 260, 1500
DIGITS = 5  # significant, of each weight


def train(model: str, out: Path, seed: int) -> None:
    """The contact networks read the ink network's codes, so they follow any change to it."""
    from training.torn import contacts, ink  # these need PyTorch

    if model == "ink":
        _write(out / "ink.json", ink.train(pages=INK_PAGES, steps=INK_STEPS, seed=seed))
    else:
        found = [contacts.examples(np.random.default_rng([seed, number])) for number in range(CONTACT_PILES)]
        _write(out / "contacts.json", contacts.train(found, steps=CONTACT_STEPS, seed=seed))


def _write(path: Path, weights: shipped.Weights) -> None:
    rounded = np.vectorize(lambda value: float(f"{value:.{DIGITS}g}"))
    lines = [
        f"{json.dumps(name)}: {json.dumps(rounded(values).tolist())}" for name, values in weights.items()
    ]
    path.write_text("{\n" + ",\n".join(lines) + "\n}\n", encoding="utf-8")
    print(f"wrote {path}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(prog="python -m training.torn", description=__doc__)
    parser.add_argument("model", choices=MODELS)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--out", type=Path, default=Path(shipped.__file__).parent, help="a folder")
    options = parser.parse_args()
    with threadpool_limits(1):
        train(options.model, options.out, options.seed)
