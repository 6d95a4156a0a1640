"""Train the two networks of torn paper, in this order. The same seeds give the same weights.

    python -m training.torn encoder FOLDER --start CHECKPOINT
    python -m training.torn contacts FOLDER

CHECKPOINT is what `python -m training.encoder` left. Work is kept in FOLDER, so a stopped run goes on;
empty it when the solver changes. It needs the `train` extra and `training.office.FONT_PACKAGES`.
"""

import argparse
from pathlib import Path

import numpy as np

from engine.workers.threads import single_threaded_libraries
from training.torn import contacts, encoder

NETS = Path(__file__).parents[2] / "engine/nets"


def train_contacts(folder: Path, out: Path, piles: int = contacts.PILES, steps: int = contacts.STEPS) -> None:
    found = []
    for number in range(piles):
        if not (kept := folder / f"contacts-{number}.npz").exists():
            np.savez(kept, *contacts.examples(number))
        found.append(contacts.Examples(*np.load(kept).values()))
    contacts.train(found, out, steps)


def main() -> None:
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("network", choices=("encoder", "contacts"))
    parser.add_argument("folder", type=Path)
    parser.add_argument("--start", type=Path)
    options = parser.parse_args()
    if options.network == "encoder" and not options.start:
        parser.error("the encoder needs --start")
    options.folder.mkdir(exist_ok=True)
    out = NETS / f"{options.network}-torn.onnx"
    with single_threaded_libraries():
        if options.network == "encoder":
            encoder.train(options.start, options.folder / "encoder.pt", out)
        else:
            train_contacts(options.folder, out)


if __name__ == "__main__":
    main()
