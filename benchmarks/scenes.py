"""How often each piece of a simulated scene is found: `python -m benchmarks.scenes [N] [--write]`.

N scenes are drawn as the finder's training scenes are, from other seeds and larger. N more are photographs
on backdrops, and under lights, that it was never trained on. A few show newspaper strips on cardboard.
"""

import argparse
from contextlib import nullcontext
from io import BytesIO

import cv2
import numpy as np
from PIL import Image

from benchmarks.tables import heading, into_slot, row
from engine.intake.decode import Scan
from engine.intake.split import split
from training.finder.scenes import Scene, scene
from training.finder.surfaces import ANY, backdrop, colour, noise

SIZE = 960, 1280
SCENES, FIRST_SEED = 50, 1000
SPECK = 150  # pixels
SAME_PIECE = 0.8  # intersection over union
NEW_BACKDROPS = "cork", "marble", "denim", "steel", "leather"
NEW_LIGHTS = "flash", "blinds", "two lamps"


def new_backdrop(rng: np.random.Generator, sort: str) -> np.ndarray:
    y, x = np.indices(SIZE[::-1], np.float32)
    grains = cv2.resize(rng.standard_normal((SIZE[1] // 5, SIZE[0] // 5), np.float32), SIZE)
    if sort == "cork":
        return colour(rng, (0.06, 0.1), (0.4, 0.6), (0.55, 0.75)) * (1 + 0.06 * grains - 0.3 * (grains > 1.3))
    if sort == "marble":
        tone, veins = colour(rng, ANY, (0, 0.4), (0.15, 0.4)), np.exp(-((8 * noise(rng, SIZE, 12)) ** 2))
        return tone + 0.25 * veins * (1 - tone)
    if sort == "denim":
        return colour(rng, (0.57, 0.63), (0.4, 0.7), (0.3, 0.6)) * (1 + 0.15 * np.sin(x + y) + 0.06 * grains)
    if sort == "steel":
        scratches = cv2.resize(rng.standard_normal((SIZE[1], 6), np.float32), SIZE)
        sheen = np.cos(x / rng.uniform(120, 300) + rng.uniform(0, 6))
        return colour(rng, ANY, (0, 0.08), (0.4, 0.55)) * (1 + 0.04 * scratches + 0.2 * sheen)
    return colour(rng, (0, 0.09), (0.4, 0.8), (0.2, 0.5)) * (0.85 + 0.25 * np.minimum(np.abs(grains), 1))


def new_light(rng: np.random.Generator, sort: str) -> np.ndarray:
    y, x = np.indices(SIZE[::-1], np.float32) / max(SIZE)
    if sort == "flash":
        return 1.05 / (1 + 2 * ((x - rng.uniform(0.3, 0.45)) ** 2 + (y - rng.uniform(0.4, 0.6)) ** 2)) ** 2
    if sort == "blinds":
        return 0.8 + 0.14 * np.tanh(2 * np.sin(rng.uniform(25, 60) * (y + rng.uniform(-0.6, 0.6) * x)))
    warm, cold = np.array([[1, 0.85, 0.62], [0.72, 0.82, 0.98]], np.float32)[..., None, None]
    return warm + (cold - warm) * y


def familiar(seed: int) -> Scene:
    return scene(np.random.default_rng(seed), SIZE, whole=True)


def unfamiliar(seed: int) -> Scene:
    rng = np.random.default_rng(seed)
    ground = new_backdrop(rng, NEW_BACKDROPS[seed % len(NEW_BACKDROPS)]).astype(np.float32)
    return scene(
        rng, SIZE, whole=True, ground=ground, light=new_light(rng, NEW_LIGHTS[seed % len(NEW_LIGHTS)])
    )


def newspaper(seed: int) -> Scene:
    rng = np.random.default_rng(seed)
    cardboard = backdrop(rng, SIZE, "cardboard", max(SIZE) / 256)
    return scene(rng, SIZE, whole=True, ground=cardboard, cut="strips", paper="newspaper")


def score(made: Scene) -> tuple[float, int]:
    """The share of the true pieces that are found, and how many other pieces are."""
    Image.fromarray(made.pixels).save(saved := BytesIO(), "JPEG", quality=88)
    found = split(
        Scan(0, np.asarray(Image.open(saved)), None, None if made.about["camera"] == "photo" else 150)
    )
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
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("count", nargs="?", type=int, default=SCENES)
    parser.add_argument("--seed", type=int, default=FIRST_SEED, help="of the first scene")
    parser.add_argument("--write", action="store_true", help="into docs/figures.md")
    options = parser.parse_args()
    with into_slot("scenes") if options.write else nullcontext():
        heading("Scenes", "Number", "Every piece once", "Pieces found")
        for title, draw, count in (
            ("Scans and photographs like those of training", familiar, options.count),
            (
                "Photographs on five backdrops, and under three lights, never trained on",
                unfamiliar,
                options.count,
            ),
            ("Photographs of newspaper strips on cardboard", newspaper, max(1, options.count // 5)),
        ):
            scores = [score(draw(options.seed + number)) for number in range(count)]
            once = np.mean([found == 1 and not surplus for found, surplus in scores])
            row(title, count, f"{once:.2f}", f"{np.mean([found for found, _ in scores]):.2f}")


if __name__ == "__main__":
    main()
