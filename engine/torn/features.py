"""What speaks for and against a seam: sums over its points, of its shape, its codes and its colours."""

import numpy as np

from engine.assembly.free import motions
from engine.edges.code import CODE_UNIT, LAYOUT, REVERSED
from engine.torn.outlines import Outlines
from engine.torn.seams import SHORTEST, NearPoints, near_points, touch_distance, touching, with_measures
from engine.torn.wear import Wear

LONGEST_BREAK = 6  # outline points; a seam carries on across a smaller hole
BANDS = 0, 2, 6, 18, 1000  # half-widths in outline points, between which the relief is compared
RELIEF_FLOOR = 0.0004  # square radians per point that the pixel grid alone causes
NEAR_MISS = 4  # touch distances; true neighbours touch or part, and do not run side by side within this
PARALLEL = 0.9  # the cosine from which two edges run side by side
BLUNT = 0.45  # radians; a true seam ends where another tear arrives, which leaves a sharper corner
BEYOND = np.array([7, 24])  # outline points past a seam's end, between which each edge's way on is taken
IN_LINE = (0.05, 3.0), (0.4, 10.0)  # radians and units within which those are one cut, and one tear
INK_WINDOW = 6  # outline points to either side, over which the codes' match is averaged
PARALLEL_LINES, SAME_PITCH = 0.05, 0.06  # radians and log ratio within which two pieces' lines agree
CLOSE, NEAR = 2.5, 7.0  # units within which corners or strokes meet: on a scan, and in a photograph
SAME_WAY = 0.3  # radians within which a stroke keeps its direction across a seam
NEARBY = np.arange(-8, 9)  # outline points among which a corner, or a stroke's other half, is sought
SMOOTH = 0.05  # units of waviness that no picture can show
OUT_OF_STEP = 7  # outline points; moved by so many, only the paper's shade still matches


def described(outlines: Outlines, seams: np.ndarray, wear: Wear) -> tuple[np.ndarray, np.ndarray]:
    """The seams measured, and their float32 features, (k, f).

    A sum appears twice, in all and per length of seam. Then comes what is known of the pieces and the pile.
    """
    fray = wear.fray
    near = near_points(outlines, seams, fray, within=NEAR_MISS * touch_distance(fray))
    seams = with_measures(outlines, seams, near, fray)
    distance = np.abs(near.gap) / touch_distance(fray)
    near_misses = (distance > 1) & (distance < NEAR_MISS) & (near.opposed > PARALLEL)
    shared = near.where(touching(near, fray))
    first, last = _runs(shared)
    shared = shared.where(last - first >= SHORTEST // 2)
    first, last = _runs(shared)

    def per_seam(values: np.ndarray | None) -> np.ndarray:
        return np.bincount(shared.rows, values, len(seams))

    length = per_seam(None)
    straight_sides = outlines.straight[shared.on_a].astype(int) + outlines.straight[shared.on_b]
    straight = per_seam(straight_sides == 2)
    shape = [
        length,
        straight,
        per_seam(straight_sides == 1),
        per_seam(first == np.arange(len(first))),
        per_seam((shared.gap / fray) ** 2),
        np.bincount(near.rows, near_misses, len(seams)),
        seams["overlap"],
    ]
    # Relief that both edges have shows in the mean of their normals, and damage in the difference.
    of_a = -outlines.normals[shared.on_a]
    of_b = seams["motion"][shared.rows, 0] * outlines.normals[shared.on_b]
    means, differences = _bands((of_a + of_b) / 2, first, last), _bands((of_a - of_b) / 2, first, last)
    for mean, difference in zip(means, differences, strict=True):
        signal, noise = (per_seam(np.abs(part) ** 2) for part in (mean, difference))
        floor = RELIEF_FLOOR * (length + 1)
        shape += [signal, length * np.log((signal + floor) / (noise + floor))]
    shape += _ends(outlines, seams, shared, first, last)
    ink = [*map(per_seam, _continuity(outlines, shared, first, last)), *_strokes(outlines, seams, shared)]
    totals = np.stack([*shape, *ink], 1)
    # A tear along a fold is as straight as the page's border, but rougher, and so on both sides.
    rough = (np.log(outlines.waviness[on].clip(0, 1) + SMOOTH) for on in (shared.on_a, shared.on_b))
    smoother, rougher = np.sort([per_seam(each) / (length + 1) for each in rough], axis=0)
    roughness = smoother, rougher - smoother, smoother - np.log(outlines.smoothest + SMOOTH)
    scale = np.abs(np.log(np.abs(seams["motion"][:, 0]))) / wear.zoom
    shares = np.sort(outlines.straight_shares[np.c_[seams["a"], seams["b"]]])
    pile = np.tile([np.log(fray), np.log(wear.zoom), wear.cut], (len(seams), 1))
    sums = np.arcsinh(totals), np.arcsinh(100 * totals / (length[:, None] + SHORTEST))
    columns = *sums, *roughness, scale, *_lines(outlines, seams), shares, pile
    return seams, np.column_stack(columns).astype(np.float32)


def _runs(shared: NearPoints) -> tuple[np.ndarray, np.ndarray]:
    """For each point, the positions of the first and the last point of its unbroken run."""
    begins = (np.diff(shared.rows, prepend=-1) > 0) | (np.diff(shared.on_b, prepend=0) > LONGEST_BREAK)
    starts, run = np.flatnonzero(begins), np.cumsum(begins) - 1
    return starts[run], np.r_[starts[1:], len(begins)][run] - 1


def _averages(
    values: np.ndarray, first: np.ndarray, last: np.ndarray, widths: np.ndarray | int
) -> np.ndarray:
    """The values averaged over so many points to either side, within each run."""
    sums, position = np.append(0, np.cumsum(values)), np.arange(len(values))
    low, high = np.maximum(position - widths, first), np.minimum(position + widths, last) + 1
    return (sums[high] - sums[low]) / (high - low)


def _bands(values: np.ndarray, first: np.ndarray, last: np.ndarray) -> np.ndarray:
    """(len(BANDS) - 1, p): the values split into fine and coarse variation along each run."""
    return -np.diff(_averages(values, first, last, np.array(BANDS)[:, None]), axis=0)


def _ends(
    outlines: Outlines, seams: np.ndarray, shared: NearPoints, first: np.ndarray, last: np.ndarray
) -> list[np.ndarray]:
    """Per seam, sums over the ends of its runs: the corners there, and how the two edges go on beyond.

    Where a seam meets an older tear, cut or border, its pieces carry that line on in opposite directions.
    """
    position = np.arange(len(first))
    outward = (position == last).astype(int) - (position == first)
    ends = np.flatnonzero(outward)
    rows, points = shared.rows[ends], np.stack([shared.on_a[ends], shared.on_b[ends]])
    nearby = outlines.along(points[..., None], NEARBY)
    tips = np.take_along_axis(nearby, outlines.turning[nearby].argmax(-1)[..., None], -1)[..., 0]
    blunter, sharper = np.sort(np.maximum(outlines.turning[tips], 0), axis=0)
    apart = motions.move(seams["motion"][rows], outlines.points[tips[1]]) - outlines.points[tips[0]]
    inner = outlines.facing[outlines.along(points[0], -outward[ends] * BEYOND[0])]
    slip = (apart * inner.conj()).imag / outlines.unit
    beyond = outlines.along(points[..., None], (outward[ends] * [[-1], [1]])[..., None] * BEYOND)
    straight = outlines.straight[beyond[..., 1]].sum(0)
    on_a, on_b = (
        outlines.points[beyond[0]],
        motions.move(seams["motion"][rows, None], outlines.points[beyond[1]]),
    )
    way_a, way_b = (np.exp(1j * np.angle(line[:, 1] - line[:, 0])) for line in (on_a, on_b))
    bend = np.angle(-way_a * way_b.conj())
    step = ((on_a[:, 0] - on_b[:, 0]) * (way_a - way_b).conj()).imag / (2 * outlines.unit)
    one_cut, one_tear = (
        np.exp(-((bend / angle) ** 2) - (step / distance) ** 2) for angle, distance in IN_LINE
    )
    # Square corners are in line by chance, since every page has four.
    across = outlines.facing[outlines.along(points[0], outward[ends] * BEYOND[0])]
    square = np.exp(-(((way_a * across.conj()).imag / (2 * IN_LINE[0][0])) ** 2))
    loose = np.maximum(1 - (sharper + blunter) / (2 * BLUNT), 0)
    corners = [(blunter > BLUNT) * np.exp(-((slip / within) ** 2)) for within in (CLOSE, NEAR, 3 * NEAR)]
    in_line = one_tear, one_cut * square, one_cut * (1 - square)
    values = sharper, blunter, loose, straight == 2, straight == 1, *in_line, *corners
    return [np.bincount(rows, value, len(seams)) for value in values]


def _continuity(
    outlines: Outlines, shared: NearPoints, first: np.ndarray, last: np.ndarray
) -> list[np.ndarray]:
    """Per point: the codes' match, its good and bad stretches, its lead out of step, and the colours'."""
    of_a, of_b = (outlines.codes[points] * np.float32(CODE_UNIT) for points in (shared.on_a, shared.on_b))
    products, position = of_a * of_b, np.arange(len(first))
    match = products @ REVERSED
    moved = (np.clip(position + step, first, last) for step in (-OUT_OF_STEP, OUT_OF_STEP))
    lead = match - (of_a * sum(of_b[others] for others in moved)) @ REVERSED / 2
    local = _averages(match, first, last, INK_WINDOW)
    good, bad = np.maximum(local, 0), np.maximum(-local, 0)
    one, other = (outlines.tones[points] / np.float32(255) for points in (shared.on_a, shared.on_b))
    grey = [_averages(tones @ np.full(3, 1 / 3), first, last, 1) for tones in (one, other)]
    marks = [each - _averages(each, first, last, OUT_OF_STEP) for each in grey]
    hue = np.abs(np.diff(one - other)) @ np.ones(2)
    codes = [match, products[:, :LAYOUT] @ REVERSED[:LAYOUT], good, good**2, bad, bad**2, lead, np.abs(lead)]
    shade = np.abs(_averages(grey[0] - grey[1], first, last, OUT_OF_STEP))
    strokes = marks[0] * marks[1], marks[0] ** 2 + marks[1] ** 2, (marks[0] - marks[1]) ** 2
    return [*codes, shade, hue, np.abs(np.diff(one + other)) @ np.ones(2), *(10 * each for each in strokes)]


def _strokes(outlines: Outlines, seams: np.ndarray, shared: NearPoints) -> list[np.ndarray]:
    """Per seam: how many long strokes go on across it, closely and nearly, and how many stop at it."""
    arriving = np.abs(outlines.crossings[shared.on_a]) + np.abs(outlines.crossings[shared.on_b])
    at = shared.where(outlines.crossings[shared.on_b] != 0)
    motion, nearby = seams["motion"][at.rows, None], outlines.along(at.on_a[:, None], NEARBY)
    of_a, of_b = outlines.crossings[nearby], -motion[..., 0] * outlines.crossings[at.on_b, None]
    apart = motions.move(motion, outlines.points[at.on_b, None]) - outlines.points[nearby]
    # Measured square to the stroke, so that paper lost between the two halves does not matter.
    offset = (apart * np.exp(-1j * np.angle(of_a + of_b))).imag / outlines.unit
    alike = np.abs(of_a * of_b) * np.exp(-((np.angle(of_a * of_b.conj()) / SAME_WAY) ** 2))
    closely, nearly = (
        np.bincount(at.rows, (alike * np.exp(-((offset / within) ** 2))).max(1), len(seams))
        for within in (CLOSE, NEAR)
    )
    stopping = (np.bincount(shared.rows, arriving, len(seams)) - 2 * nearly).clip(0)
    return [closely, nearly, stopping, 4 * nearly**2 / (nearly + stopping + 0.1)]


def _lines(outlines: Outlines, seams: np.ndarray) -> list[np.ndarray]:
    """How well the two pieces' lines of writing agree in direction, pitch and place, as far as they show."""
    of_a, of_b, turn = outlines.lines[seams["a"]], outlines.lines[seams["b"]], seams["motion"][:, 0]
    clarity = np.minimum(of_a["clarity"], of_b["clarity"]).clip(0)
    ratio = of_b["wave"] / turn.conj() / of_a["wave"]
    level, square = (np.exp(-((np.angle(ratio**n) / (n * PARALLEL_LINES)) ** 2)) for n in (2, 4))
    pitch = level * np.exp(-((np.log(np.abs(ratio)) / SAME_PITCH) ** 2))
    phases = [
        (lines["wave"].conj() * outlines.points[seams["samples"][:, end]].mean(1)).real - lines["phase"]
        for end, lines in enumerate((of_a, of_b))
    ]
    in_step = pitch * np.cos(phases[0] - np.sign(ratio.real) * phases[1])
    agreements = 1, level, square, np.cos(2 * np.angle(ratio)), pitch, in_step
    return [clarity, *(clarity**3 * each for each in agreements)]
