"""A piece's lines of writing, from the spectrum of its ink: their direction, their pitch and their place."""

from functools import cache

import cv2
import numpy as np

LINES = np.dtype(
    [
        ("wave", "<c8"),  # radians per pixel, square to the lines; its sign means nothing
        ("phase", "<f4"),  # the lines lie where the wave's phase is this, in the piece's own frame
        ("clarity", "<f4"),  # from 0 without lines to 1
    ]
)
SIZE = 192  # cells across the spectrum
CELL = 2  # units; finer detail is letters, and a larger piece is read at its middle
PITCHES = 7, 75  # units between lines: from small print at 75 dpi to large handwriting
ANGLES = 360  # over half a turn
SHADING = 12  # cells; what varies more slowly is light, not ink
GRAIN = 0.5  # of power: what bare paper gives, so that its noise shows no lines


def lines_of(grey: np.ndarray, cover: np.ndarray, unit: float) -> np.ndarray:
    """`LINES`, (1,), from uint8 pictures of one pixel to the unit."""
    shift = (SIZE - 1) / 2 - (np.array(grey.shape[::-1]) - 1) / (2 * CELL)
    matrix = np.c_[np.eye(2) / CELL, shift]
    ink, paper = (
        cv2.warpAffine(cv2.blur(each, (3, 3)), matrix, (SIZE, SIZE)).astype(np.float32) / 255
        for each in (~grey, cv2.erode(cover, np.ones((7, 7), np.uint8)))
    )
    shade, near = (cv2.blur(each, (2 * SHADING + 1,) * 2) for each in (ink * paper, paper))
    detail = (ink - shade / (near + 1e-3)) * paper
    spectrum = cv2.dft(np.pad(detail, (0, SIZE)), flags=cv2.DFT_COMPLEX_OUTPUT)
    waves = _waves()
    x, y = (np.float32(SIZE * CELL / np.pi) * part for part in (waves.real, waves.imag))
    power = cv2.remap((spectrum**2).sum(-1), x, y, cv2.INTER_LINEAR, None, cv2.BORDER_WRAP)
    by_angle = power.mean(1)
    angle = by_angle.argmax()
    wave = waves[angle, power[angle].argmax()]
    offsets = CELL * (np.arange(SIZE) - (SIZE - 1) / 2)
    phase = np.angle(np.exp(1j * wave.imag * offsets) @ detail @ np.exp(1j * wave.real * offsets))
    clarity = 1 - (2 * by_angle.mean() + GRAIN) / (by_angle.max() + by_angle.mean() + GRAIN)
    return np.array([(wave / unit, phase, clarity)], LINES)


@cache
def _waves() -> np.ndarray:
    """complex, (ANGLES, k): the waves that are tried, in radians per unit."""
    frequencies = np.arange(2 * np.pi / PITCHES[1], 2 * np.pi / PITCHES[0], np.pi / (2 * SIZE * CELL))
    return np.outer(np.exp(1j * np.pi * np.arange(ANGLES) / ANGLES), frequencies).astype(np.complex64)
