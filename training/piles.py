"""Simulated piles of torn paper with known answers, in memory. Tests and benchmarks use them too."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import cv2
import numpy as np

from engine.evaluate.ranking import TrueLayout
from engine.model import Fragment, Pose
from engine.model.poses import mirrored
from engine.simulate.pages import form_page, illustrated_page, picture_page, text_page
from engine.simulate.tear import OFFICE_PAPER, Tearing, TornPiece, tear_page

A4 = 1240, 1754  # pixels at 150 dpi
GRAINS = 0, 3, 8  # grey levels of scanner noise; without it, blank paper would be too easy to tell
MARGINS = 0.04, 0.3  # of the page's size; wide margins give the blank pieces that real letters have


class TornPile(NamedTuple):
    fragments: list[Fragment]
    truth: TrueLayout


def any_page(rng: np.random.Generator, size: tuple[int, int] = A4) -> np.ndarray:
    """RGB: text, a form, text round a picture, or now and then a photograph."""
    kind = rng.choice(4, p=[0.4, 0.2, 0.25, 0.15])
    if kind == 3:
        return picture_page(rng, size=size, colour=True)
    width, height = (round(side * (1 - rng.uniform(*MARGINS))) for side in size)
    content = (text_page, form_page, illustrated_page)[kind](rng, size=(width, height))
    page = np.full((size[1], size[0], 3), 255, np.uint8)
    left, top = (size[0] - width) // 2, (size[1] - height) // 3
    page[top : top + height, left : left + width] = np.atleast_3d(content)
    grain = rng.choice(GRAINS) * np.abs(rng.standard_normal((*page.shape[:2], 1), np.float32))
    return page - np.minimum(page, grain.astype(np.uint8))


def any_tearing(rng: np.random.Generator) -> Tearing:
    """From crisp to badly frayed, and from nearly straight to jagged."""
    wear = rng.uniform(0.1, 1.8)
    return Tearing(
        wander=float(np.exp(rng.uniform(np.log(0.9), np.log(4.5)))),
        smoothness=rng.uniform(0.6, 1.1),
        fray=wear * rng.uniform(0.6, 1.1),
        bevel=wear * rng.uniform(0, 4),
        overhang=rng.uniform(0, 0.7),
    )


def torn_pile(
    pages: Sequence[np.ndarray],
    pieces: int,
    rng: np.random.Generator,
    *,
    tearing: Tearing = OFFICE_PAPER,
    missing: int = 0,
) -> TornPile:
    """Tear each page into `pieces`, shuffle them all, and lose some."""
    torn = [
        (number, piece)
        for number, page in enumerate(pages)
        for piece in tear_page(page, pieces, rng, tearing=tearing).pieces
    ]
    torn = [torn[index] for index in rng.permutation(len(torn))[missing:]]
    fragments = [_fragment(str(index), piece) for index, (_, piece) in enumerate(torn)]
    poses = [
        (*piece.matrix @ [*(np.array(fragment.size) - 1) / 2, 1], np.arctan2(*piece.matrix[::-1, 0]))
        for fragment, (_, piece) in zip(fragments, torn, strict=True)
    ]
    return TornPile(fragments, TrueLayout(np.array([number for number, _ in torn]), np.array(poses)))


def _fragment(name: str, piece: TornPiece) -> Fragment:
    mask = piece.image[..., 3] > 0
    picture = cv2.cvtColor(piece.image, cv2.COLOR_RGBA2RGB)
    picture[~mask] = 255
    return Fragment(name, name, "", 0, np.zeros((0, 2)), picture, mask, np.eye(2, 3))


def with_backs(pile: TornPile, backs: Sequence[np.ndarray]) -> tuple[TornPile, np.ndarray]:
    """The pile with its pieces' other faces, from the RGB backs of its pages; and `Pile.backs` for it."""
    faces, (pages, poses) = [], pile.truth
    poses = mirrored(poses) + np.array([[backs[page].shape[1] - 1, 0, 0] for page in pages])
    for front, page, pose in zip(pile.fragments, pages, poses, strict=True):
        to_page = (Pose(*pose) @ Pose(*(1 - np.array(front.size)) / 2)).matrix()[:2]
        flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        picture = cv2.warpAffine(backs[page], to_page, front.size, None, flags, cv2.BORDER_REPLICATE)
        mask = front.mask[:, ::-1].copy()
        picture[~mask] = 255
        faces.append(replace(front, name=f"{front.name}b", picture=picture, mask=mask))
    truth = TrueLayout(np.r_[pages, pages + len(backs)], np.r_[pile.truth.poses, poses])
    return TornPile([*pile.fragments, *faces], truth), np.roll(np.arange(2 * len(faces)), len(faces))
