"""Blocks of prose and tables, as uint8 ink (255 is black) at 300 dpi."""

import cv2
import numpy as np

from training.office.typefaces import Typeface


def block(rng: np.random.Generator, face: Typeface, width: int, height: int) -> np.ndarray:
    """(height, width): prose or a table, perhaps in capitals."""
    ink = np.zeros((height, width), np.uint8)
    table = rng.random() < (0.1 if face.sort == "hand" else 0.25)
    (_table if table else _prose)(rng, face, ink, capitals=rng.random() < (0.4 if table else 0.12))
    return _by_hand(rng, ink, face.size) if face.sort == "hand" else ink


def write(rng: np.random.Generator, face: Typeface, ink: np.ndarray, text: str, x: float, y: float) -> float:
    """Set text from the pen's place (x, y) on the baseline, and return the x at which it ends."""
    unsteady = face.size * {"hand": 0.025, "typing": 0.008}.get(face.sort, 0)
    for letter, drop in zip(text, rng.normal(0, unsteady, len(text)).tolist(), strict=True):
        glyph, left, top, advance = face.glyph(letter)
        row, column = round(y + drop) + top, round(x) + left
        if row >= 0 and column >= 0:
            under = ink[row : row + glyph.shape[0], column : column + glyph.shape[1]]
            np.maximum(under, glyph[: under.shape[0], : under.shape[1]], out=under)
        x += advance
    return x


def _prose(rng: np.random.Generator, face: Typeface, ink: np.ndarray, *, capitals: bool) -> None:
    height, width = ink.shape
    pitch = face.size * rng.choice([1.05, 1.15, 1.2, 1.3, 1.5, 2.0]) * rng.uniform(0.97, 1.03)
    justified = face.sort not in ("hand", "typing") and rng.random() < 0.5
    ruled = face.sort == "hand" and rng.random() < 0.3
    space = (
        0 if face.sort == "chinese" else face.width(" ") * (rng.uniform(1, 2) if face.sort == "hand" else 1)
    )
    indent, skip, ending = rng.choice([0, 2 * face.size]), rng.choice([0, 1, 1]), rng.uniform(0.08, 0.5)
    y, x = float(face.size), indent
    while y < height - face.size / 3:
        words = [word.upper() if capitals else word for word in face.words(rng, 2 + width // face.size)]
        words = [_figure(rng) if rng.random() < 0.04 else word for word in words]
        last = rng.random() < ending
        ends = x + np.cumsum([face.width(word) + space for word in words]) - space
        count = int(np.searchsorted(ends, width * (rng.uniform(0.15, 1) if last else 1)))
        spare = (width - 2 - ends[count - 1]) / (count - 1) if justified and not last and count > 1 else 0
        for word in words[:count]:
            start, x = x, write(rng, face, ink, word, x, y) + space + min(spare, face.size)
            if rng.random() < 0.015:
                _rule(ink, (start, y + face.size / 7), (x, y + face.size / 7), 3)
        if ruled:
            _rule(ink, (0, y + 3), (width, y + 3), 2)
        y, x = y + pitch * (1 + last * skip), indent * last


def _table(rng: np.random.Generator, face: Typeface, ink: np.ndarray, *, capitals: bool) -> None:
    height, width = ink.shape
    pitch, thickness = face.size * rng.uniform(1.1, 2.4), int(rng.integers(1, 6))
    edges = np.cumsum([0, *(face.size * rng.uniform(3, 11, 1 + width // face.size))])
    edges = np.append(edges[edges < width - 3 * face.size], width - thickness)
    rows = np.arange(thickness, height, pitch)
    filled, figures = rng.uniform(0.4, 1), rng.random(len(edges)) < 0.6
    for y in rows[:-1] + pitch / 2 + face.size / 3:
        for column in np.flatnonzero(rng.random(len(edges) - 1) < filled):
            text = _figure(rng) if figures[column] else " ".join(face.words(rng, 2)).capitalize()
            text, room = text.upper() if capitals else text, edges[column + 1] - edges[column] - face.size
            while text and face.width(text) > room:
                text = text[:-1]
            write(
                rng,
                face,
                ink,
                text,
                edges[column] + face.size / 2 + figures[column] * (room - face.width(text)),
                y,
            )
    for y in rows[:: rng.choice([1, 1, 4, 1000])]:
        _rule(ink, (0, y), (width, y), thickness)
    for x in edges if rng.random() < 0.5 else ():
        _rule(ink, (x, 0), (x, rows[-1]), thickness)


def _figure(rng: np.random.Generator) -> str:
    number = 10 ** rng.uniform(0, 5)
    return [f"{number:.0f}", f"{number:,.2f}", f"{number / 1e4:.3f}", f"{number % 100:.1f}%"][rng.integers(4)]


def _rule(ink: np.ndarray, start: tuple[float, float], end: tuple[float, float], thickness: int) -> None:
    ink[int(start[1]) : int(end[1]) + thickness, int(start[0]) : int(end[0]) + thickness] = 255


def _by_hand(rng: np.random.Generator, ink: np.ndarray, size: int) -> np.ndarray:
    """A font repeats its letters exactly and a hand never does, so they are bent, slanted and thinned."""
    height, width = ink.shape
    where = np.empty((height, width, 2), np.float32)
    rows = np.arange(height, dtype=np.float32)[:, None]
    where[..., 0] = np.arange(width, dtype=np.float32) + np.float32(rng.uniform(-0.05, 0.2) * size) * np.sin(
        rows / size
    )
    where[..., 1] = rows
    for length, depth in (size / 3, rng.uniform(0.01, 0.035)), (4 * size, 0.07):
        knots = rng.normal(0, depth * size, (int(height / length) + 2, int(width / length) + 2, 2))
        where += cv2.resize(knots.astype(np.float32), (width, height), interpolation=cv2.INTER_LINEAR)
    bent = cv2.remap(ink, where, None, cv2.INTER_LINEAR)
    thin = cv2.erode(bent, np.ones((rng.integers(1, 4),) * 2, np.uint8))
    return thin if thin.sum() > 0.4 * bent.sum() else bent
