"""Likely neighbours among strips, and among rectangles of real paper, whose edges may be out of line.

An edge has two cues. The `lines` of text beside it are shared by all of its page. Its `detail` is shared by
its neighbour alone: the wiggles of a real cut, or else the strokes that cross it.
"""

from collections.abc import Sequence

import cv2
import numpy as np
import scipy  # which loads `special` only when it is used, as solving a grid never does

from engine.cut.scoring.contours import SQUASH, octaves_of
from engine.cut.scoring.edges import Edges
from engine.cut.scoring.matching import slide_prior
from engine.model import Fragment, Side
from engine.nearest import nearest

ROWS = 2  # of pixels to a sample
AT_THE_CUT, BESIDE = 2, 24  # pixels from the cut in which strokes, and lines of text, are read
STROKE_BLUR, LINE_BLUR = 8, 30  # pixels; what changes more slowly is taken off
STEPS = 24  # to a standard deviation, in which samples are stored as bytes
SLIDES = np.arange(-6, 7)  # samples
KEY_BLUR = 4  # samples; keys are so coarse that the usual slide changes them little
LOOKED_UP = 12  # partners for each edge by each cue, which are then scored at every slide
LINES_WEIGHT = 10  # the lines beside an edge are worth twice so many independent samples
DETAIL_SAMPLE = 7  # pixels of detail that are worth one
USUAL_FIT = 0.5  # the correlation of the detail across a true seam
SPOILT = 0.1  # the share of true seams whose detail is folded or torn away
PAIRS_AT_ONCE = 1024


def sketch(fragments: Sequence[Fragment], size: np.ndarray, sides: Sequence[Side], worn: bool) -> np.ndarray:
    """Each edge's cues, under the name of its `Side`, centred and cropped to the usual `size`."""
    lengths = np.maximum(size[[1, 0, 1, 0]] // ROWS, 1).tolist()
    layout = [(side.name, [(cue, "i1", (lengths[side],)) for cue in ("lines", "detail")]) for side in sides]
    rows, edges = np.zeros(len(fragments), layout), Edges.of(fragments, int(worn))
    for node, (row, fragment) in enumerate(zip(rows, fragments, strict=True)):
        octaves = octaves_of(fragment) if worn else np.zeros(0)
        for side in sides:
            ink = edges.band(node, side)[:, :BESIDE].mean(2, dtype=np.float32)
            lines, at_the_cut = ink.mean(1), ink[:, :AT_THE_CUT].mean(1)
            if side % 2 == 0 and octaves.any():
                wiggles = octaves[:, int(side is Side.RIGHT)]
                detail = np.arcsinh(wiggles / (SQUASH * np.median(np.abs(wiggles), 0) + 1e-3)).sum(1)
            else:
                strokes = at_the_cut - lines * (at_the_cut @ lines) / (lines @ lines + 1e-6)
                detail = strokes - _blurred(strokes[None], STROKE_BLUR)[0]
            row[side.name]["lines"] = _stored(lines - _blurred(lines[None], LINE_BLUR)[0], lengths[side])
            row[side.name]["detail"] = _stored(detail, lengths[side])
    return rows


def with_turned(rows: np.ndarray, wiggles: bool) -> np.ndarray:
    """The strips' sketches as they were scanned, and then all again the other way up."""
    turned = np.zeros_like(rows)
    for side, other in ("RIGHT", "LEFT"), ("LEFT", "RIGHT"):
        turned[side]["lines"] = rows[other]["lines"][:, ::-1]
        turned[side]["detail"] = rows[other]["detail"][:, ::-1] * (-1 if wiggles else 1)
    return np.concatenate([rows, turned])


def inked(rows: np.ndarray, side: Side) -> np.ndarray:
    return np.count_nonzero(rows[side.name]["lines"] | rows[side.name]["detail"], axis=1) > 0


def partners(rows: np.ndarray, side: Side, asking: np.ndarray, offered: np.ndarray) -> np.ndarray:
    """(2, k): each of the pieces `asking`, with those of the `offered` that may lie against its `side`."""
    own, other, pairs = rows[side.name], rows[side.turned(np.pi).name], []
    for cue in "lines", "detail":
        found, _ = nearest(_keys(other[cue][offered]), _keys(own[cue][asking]), LOOKED_UP)
        query, rank = np.nonzero(found >= 0)
        pairs.append(np.stack([asking[query], offered[found[query, rank]]]))
    return np.hstack(pairs)


def log_ratios(rows: np.ndarray, side: Side, a: np.ndarray, b: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Of each b lying against that side of its a, joined against unrelated; and its slide in pixels."""
    scores, slides = np.zeros((2, len(a)), np.float32)
    for start in range(0, len(a), PAIRS_AT_ONCE):
        some = slice(start, start + PAIRS_AT_ONCE)
        one, other = rows[side.name][a[some]], rows[side.turned(np.pi).name][b[some]]
        lines, detail = (_correlations(one[cue], other[cue]) for cue in ("lines", "detail"))
        samples = one["detail"].shape[1] * ROWS / DETAIL_SAMPLE
        fit = samples * USUAL_FIT * (detail - USUAL_FIT / 2)
        by_slide = np.logaddexp(fit, np.log(SPOILT)) - LINES_WEIGHT * np.log1p(-(lines.clip(0, 0.95) ** 2))
        by_slide += np.log(slide_prior(SLIDES * ROWS))
        scores[some], slides[some] = (
            scipy.special.logsumexp(by_slide, axis=1),
            SLIDES[by_slide.argmax(1)] * ROWS,
        )
    return scores, slides


def _stored(values: np.ndarray, length: int) -> np.ndarray:
    samples = cv2.resize(values[:, None], (1, max(len(values) // ROWS, 1)), interpolation=cv2.INTER_AREA)[
        :, 0
    ]
    extra = len(samples) - length
    samples = np.pad(samples, max(-extra, 0))[abs(extra) // 2 :][:length]
    return np.rint(STEPS * samples / (samples.std() + 1e-3)).clip(-127, 127)


def _blurred(rows: np.ndarray, spread: float) -> np.ndarray:
    return cv2.GaussianBlur(rows, (0, 1), spread) if len(rows) else rows


def _unit(rows: np.ndarray) -> np.ndarray:
    return rows / (np.linalg.norm(rows, axis=1, keepdims=True) + 1e-6)


def _keys(cues: np.ndarray) -> np.ndarray:
    return _unit(_blurred(cues.astype(np.float32), KEY_BLUR)[:, :: 2 * KEY_BLUR])


def _correlations(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """(pairs, slides), with the second so much further along."""
    first, second = _unit(first.astype(np.float32)), _unit(second.astype(np.float32))
    padded = np.pad(first, ((0, 0), (SLIDES[-1], SLIDES[-1])))
    return np.vecdot(np.lib.stride_tricks.sliding_window_view(padded, second.shape[1], 1), second[:, None])
