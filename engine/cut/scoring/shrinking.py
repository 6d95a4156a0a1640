"""Brings wide strips with broad strokes, as scissors and a camera give them, to the ELM's scale."""

from collections.abc import Sequence
from dataclasses import replace

import cv2
import numpy as np

from engine.edges.way_up import WIDEST_STROKE, stroke_width
from engine.model import Fragment

NARROWEST = 60  # pixels; a strip is not shrunk below this, as the ELM learns from its interior
WORTH_SHRINKING = 1.4  # the least factor


def shrunk(fragments: Sequence[Fragment]) -> tuple[Sequence[Fragment], float]:
    """The fragments for scoring, and the factor by which they are smaller."""
    most = float(np.median([fragment.size[0] for fragment in fragments])) / NARROWEST
    if most < WORTH_SHRINKING:
        return fragments, 1.0
    factor = min(
        most, float(np.median([stroke_width(fragment.grey) for fragment in fragments])) / WIDEST_STROKE
    )
    return (
        (fragments, 1.0)
        if factor < WORTH_SHRINKING
        else ([_smaller(each, factor) for each in fragments], factor)
    )


def _smaller(fragment: Fragment, factor: float) -> Fragment:
    width, height = (max(round(length / factor), 1) for length in fragment.size)

    def resized(array: np.ndarray, columns: int) -> np.ndarray:
        return cv2.resize(array, (columns, height), interpolation=cv2.INTER_AREA)

    cover = resized(fragment.mask.astype(np.float32), width)
    return replace(
        fragment,
        picture=resized(fragment.picture, width),
        mask=cover >= min(0.5, cover.max()),
        rim=resized(fragment.rim, 2) / factor if len(fragment.rim) else fragment.rim,
        bend=resized(fragment.bend[:, None], 1)[:, 0] / factor if len(fragment.bend) else fragment.bend,
    )
