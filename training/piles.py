"""Simulated piles of torn paper with known answers, in memory. Tests and benchmarks use them too."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import cv2
import numpy as np

from engine.evaluate.ranking import TrueLayout
from engine.intake import read_scans
from engine.model import Fragment, Pose
from engine.model.poses import mirrored
from engine.simulate.pages import form_page, illustrated_page, picture_page, text_page
from engine.simulate.tear import OFFICE_PAPER, Tearing, TornPiece, tear_stack

A4 = 1240, 1754  # pixels at 150 dpi
GRAINS = 0, 3, 8  # grey levels of scanner noise; without it, blank paper would be too easy to tell
MARGINS = 0.04, 0.3  # of the page's size; wide margins give the blank pieces that real letters have


class TornPile(NamedTuple):
    fragments: list[Fragment]
    truth: TrueLayout
    to_pages: np.ndarray = np.zeros((0, 2, 3))
    """From each piece's own frame to its page. Unlike the true poses, these undo a photograph's scale."""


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
    stack: int = 1,
) -> TornPile:
    """Tear each page into `pieces`, `stack` pages at a time, shuffle them all, and lose some."""
    stacks = (pages[first : first + stack] for first in range(0, len(pages), stack))
    sheets = [sheet for each in stacks for sheet in tear_stack(each, pieces, rng, tearing=tearing)]
    torn = [(number, piece) for number, sheet in enumerate(sheets) for piece in sheet.pieces]
    torn = [torn[index] for index in rng.permutation(len(torn))[missing:]]
    fragments = [_fragment(str(index), piece) for index, (_, piece) in enumerate(torn)]
    return pile_of(fragments, [number for number, _ in torn], [piece.matrix for _, piece in torn])


def pile_of(fragments: list[Fragment], pages: Sequence[int], matrices: Sequence[np.ndarray]) -> TornPile:
    """Given each fragment's page, and the (2, 3) map from its picture's pixels to the page's."""
    to_pages = np.array(matrices)
    for to_page, fragment in zip(to_pages, fragments, strict=True):
        to_page[:, 2] = to_page @ [*(np.array(fragment.size) - 1) / 2, 1]
    turns = np.arctan2(to_pages[:, 1, 0] - to_pages[:, 0, 1], to_pages[:, 0, 0] + to_pages[:, 1, 1])
    return TornPile(fragments, TrueLayout(np.array(pages), np.c_[to_pages[..., 2], turns]), to_pages)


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


def scanned(pile: TornPile) -> TornPile:
    """The pile as intake gives it from a file for each piece, less any that it sets aside."""
    with TemporaryDirectory() as folder:
        for number, fragment in enumerate(pile.fragments):
            picture = np.dstack([fragment.picture[..., ::-1], fragment.mask * np.uint8(255)])
            cv2.imwrite(f"{folder}/{number}.png", picture)
        intake = read_scans([Path(folder)], kind="torn")
    fragments = [fragment for k, fragment in enumerate(intake.fragments) if k not in intake.aside]
    sources, matrices = [int(Path(fragment.path).stem) for fragment in fragments], []
    for fragment, source in zip(fragments, sources, strict=True):
        to_own = cv2.invertAffineTransform(fragment.to_picture)
        to_own[:, 2] -= (np.array(pile.fragments[source].size) - 1) / 2
        matrices.append(pile.to_pages[source] @ np.r_[to_own, [[0, 0, 1]]] / np.hypot(*to_own[:, 0]))
    return pile_of(fragments, pile.truth.pages[sources].tolist(), matrices)
