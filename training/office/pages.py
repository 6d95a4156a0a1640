"""Whole pages, and what a copier and a scanner do to them."""

import cv2
import numpy as np

from training.office.blocks import block, write
from training.office.typefaces import Typeface, any_sort

PAGE = 3456, 2464  # rows and columns at 300 dpi, about A4


def any_face(rng: np.random.Generator, sort: str | None = None) -> Typeface:
    """At a size that is usual for its sort: 7 to 14 points, or larger by hand."""
    sort = sort or any_sort(rng)
    return Typeface(rng, sort, int(rng.uniform(55, 125) if sort == "hand" else rng.uniform(30, 58)))


def office_page(rng: np.random.Generator) -> np.ndarray:
    """uint8 grey at 150 dpi: a letter, a report, a form, a cutting or a page of notes."""
    ink, face = np.zeros(PAGE, np.uint8), any_face(rng)
    left, right = int(rng.uniform(120, 420)), PAGE[1] - int(rng.uniform(120, 420))
    y, foot = int(rng.uniform(120, 450)), PAGE[0] - int(rng.uniform(150, rng.choice([400, 400, 1300])))
    columns = rng.choice([1, 1, 1, 2, 3]) if face.sort == "print" else 1
    while y < foot - 3 * face.size:
        if rng.random() < 0.3:
            title = Typeface(rng, face.sort, int(face.size * rng.uniform(1, 2.4)))
            text = " ".join(title.words(rng, int(rng.integers(2, 6)))).title()
            write(
                rng,
                title,
                ink[:, :right],
                text,
                rng.choice([left, rng.uniform(left, PAGE[1] / 2)]),
                y + title.size,
            )
            y += 2 * title.size
            continue
        own = face if rng.random() < 0.8 else any_face(rng, rng.choice(["print", "typing", "hand"]))
        height, gutter = min(int(rng.uniform(300, 1800)), foot - y), int(rng.uniform(30, 110))
        width = (right - left + gutter) // columns
        for x in range(left, left + columns * width, width):
            size = width - gutter, height
            ink[y : y + height, x : x + size[0]] = (
                _picture(rng, *size) if rng.random() < 0.05 else block(rng, own, *size)
            )
        y += height + int(rng.uniform(0, 2.5) * face.size)
    _add_furniture(rng, ink)
    return scanned(rng, ink, skew=rng.normal(0, 0.6) * (rng.random() < 0.7))


def scanned(rng: np.random.Generator, ink: np.ndarray, *, skew: float = 0.0) -> np.ndarray:
    """Grey at half the resolution, turned by `skew` degrees. Most pages have been through a harsh copier."""
    height, width = ink.shape
    if skew:
        ink = cv2.warpAffine(ink, cv2.getRotationMatrix2D((width / 2, height / 2), -skew, 1), (width, height))
    if rng.random() < 0.7:
        soft = cv2.GaussianBlur(ink, (0, 0), rng.uniform(0.7, 1.7))
        grain = cv2.GaussianBlur(rng.standard_normal((509, 521), np.float32), (0, 0), 1.0)
        threshold = (rng.uniform(55, 150) + rng.uniform(20, 110) * grain).clip(8, 250).astype(np.uint8)
        ink = cv2.compare(
            soft, np.tile(threshold, (height // 509 + 1, width // 521 + 1))[:height, :width], cv2.CMP_GT
        )
        for x, y in rng.integers(
            (width, height), size=(int(ink.size * 10 ** rng.uniform(-6.5, -3.7)), 2)
        ).tolist():
            cv2.circle(ink, (x, y), int(rng.exponential(1.1)), (255,), cv2.FILLED)
    return 255 - cv2.resize(ink, (width // 2, height // 2), interpolation=cv2.INTER_AREA)


def _picture(rng: np.random.Generator, width: int, height: int) -> np.ndarray:
    clouds = [
        rng.normal(0, 200 / count**0.6, (count, count)).astype(np.float32) for count in (4, 13, 50, 200)
    ]
    tones = sum((cv2.resize(cloud, (width, height)) for cloud in clouds), np.float32(110))
    return np.clip(tones, 0, 255).astype(np.uint8)


def _add_furniture(rng: np.random.Generator, ink: np.ndarray) -> None:
    """What lies in the margins of filed paper: punch holes, the copier's shadows, a number, a stamp."""
    height = len(ink)
    if rng.random() < 0.25:
        for y in 0.15, 0.5, 0.85:
            cv2.circle(ink, (110, int(y * height)), 38, (255,), int(rng.choice([cv2.FILLED, 4])))
    for view in ink, ink[:, ::-1], ink.T, ink.T[:, ::-1]:
        if rng.random() < 0.15:
            start, (first, last) = (
                int(rng.uniform(0, 110)),
                np.sort(rng.uniform(-0.5, 1.5, 2).clip(0, 1) * len(view)),
            )
            view[int(first) : int(last), start : start + int(rng.uniform(2, 30))] = 255
    for view in ink, np.rot90(ink, -1):
        if rng.random() < 0.4:
            x, y = view.shape[1] * rng.uniform(0.1, 0.75), len(view) - rng.uniform(50, 160)
            write(rng, any_face(rng, "print"), view, str(rng.integers(10 ** rng.integers(1, 11))), x, y)
