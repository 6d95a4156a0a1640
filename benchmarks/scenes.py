"""How often each piece of a simulated scan or photograph is found: `python -m benchmarks.scenes [N]`.

The scenes are drawn as the finder network's training scenes are, from other seeds and at four times the size.
"""

import sys
from collections import defaultdict
from io import BytesIO

import cv2
import numpy as np
from PIL import Image

from benchmarks.tables import heading, row
from engine.intake.decode import Scan
from engine.intake.split import split
from training.finder.scenes import Scene, scene

SIZE = 960, 1280
FIRST_SEED = 1000
SPECK = 150  # pixels
SAME_PIECE = 0.8  # intersection over union


def drawn(seed: int) -> Scene:
    made, saved = scene(np.random.default_rng(seed), SIZE, whole=True), BytesIO()
    Image.fromarray(made.pixels).save(saved, "JPEG", quality=88)
    return made._replace(pixels=np.asarray(Image.open(saved)))


def score(made: Scene) -> tuple[float, int]:
    """The share of the true pieces that are found, and how many other pieces are."""
    found = split(Scan(0, made.pixels, None, None if made.about["camera"] == "photo" else 150))
    count, labels, stats, _ = cv2.connectedComponentsWithStats((made.paper > 127).view(np.uint8))
    good = 0
    for piece in found.pieces:
        points = np.argwhere(piece.paper)[:, ::-1] + np.add(piece.origin, 0.5)
        if found.view is not None:
            points = cv2.perspectiveTransform(points[None], np.linalg.inv(found.view))[0]
        x, y = np.clip(points, 0, np.subtract(SIZE, 1)).astype(int).T
        shared = np.bincount(labels[y, x], minlength=count)[1:]
        good += (shared / (len(x) + stats[1:, cv2.CC_STAT_AREA] - shared)).max() >= SAME_PIECE
    return good / np.count_nonzero(stats[1:, cv2.CC_STAT_AREA] > SPECK), len(found.pieces) - good


def main() -> None:
    cv2.setNumThreads(1)
    results = defaultdict(list)
    for seed in range(FIRST_SEED, FIRST_SEED + (int(sys.argv[1]) if sys.argv[1:] else 100)):
        made = drawn(seed)
        found, surplus = score(made)
        for group in (
            "all",
            f"on {made.about['backdrop']}",
            f"{made.about['paper']} paper",
            made.about["camera"],
        ):
            results[group].append((found == 1 and not surplus, found))
    heading("Scenes", "Number", "Every piece once", "Pieces found")
    for group, scores in sorted(results.items()):
        row(group, len(scores), *(f"{share:.2f}" for share in np.mean(scores, axis=0)))


if __name__ == "__main__":
    main()
