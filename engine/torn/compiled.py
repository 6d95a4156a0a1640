"""The loops over outline points, which are compiled. Their callers say what they are for.

A piece's points are `points[first:end]`, a closed ring. Lengths are in working pixels.
"""

import numpy as np
from numba import njit

from engine.edges.code import CODE, CODE_UNIT

BLOCK = 12  # outline points that are passed over together when their middle is far from the other piece
COARSE = 6  # outline points between those that are tried when the nearest might be anywhere
LOOK = 3  # outline points each way within which a nearer one is sought, so that a fibre is no trap
OPPOSED = 0.6  # the cosine within which two edges face each other
DAMPING = 0.03, 0.03, 100.0  # of x, y and turn: keeps short or straight seams from sliding and spinning
SLIDE, STRETCH = 6, 4  # outline points by which the codes may move a seam's middle, and each end besides
SLIDE_COST = 0.4  # nats for each point moved
LANES = 5  # ways in which a run of matching codes may be out of step with its seed
SLIP_COST = 3.0  # nats for a change of lane
BEND_COST = 10.0  # nats a point, for each square radian by which two edges part from their course so far
SETTLED = 4  # points for which the course at the seed counts
GIVE_UP = 6.0  # nats below its best at which a run ends


@njit(cache=True, nogil=True, inline="always")
def _round(index: int, first: int, end: int) -> int:
    while index < first:
        index += end - first
    while index >= end:
        index -= end - first
    return index


@njit(cache=True, nogil=True, fastmath=True)
def _nearest(points: np.ndarray, first: int, end: int, point: complex, guess: int) -> int:
    """Downhill from `guess`, or from the best of a coarse search if that is negative."""
    least = np.inf
    if guess < 0:
        for index in range(first, end, COARSE):
            apart = points[index] - point
            if apart.real**2 + apart.imag**2 < least:
                least, guess = apart.real**2 + apart.imag**2, index
    best = guess
    while True:
        for step in range(-LOOK, LOOK + 1):
            index = _round(guess + step, first, end)
            apart = points[index] - point
            if apart.real**2 + apart.imag**2 < least:
                least, best = apart.real**2 + apart.imag**2, index
        if abs(best - guess) < LOOK:
            return best
        guess = best


@njit(cache=True, nogil=True, fastmath=True)
def _product(codes: np.ndarray, i: int, j: int) -> float:
    total = 0
    for k in range(CODE // 2):
        total += codes[i, k] * codes[j, k] - codes[i, k + CODE // 2] * codes[j, k + CODE // 2]
    return total * CODE_UNIT**2


@njit(cache=True, nogil=True, fastmath=True)
def find_near(
    points: np.ndarray,
    facing: np.ndarray,
    spans: np.ndarray,
    motion: np.ndarray,
    within: float,
    block_length: float,
    every: int,
    found: np.ndarray,
) -> int:
    """Fills columns of `found` with (seam, point of a, point of b), and returns how many.

    A row of `spans` is a's first and end, then b's. The points of b lie inside a, or `within` reach of it.
    """
    count = 0
    for row in range(len(spans)):
        first, end, turn, shift = spans[row, 0], spans[row, 1], motion[row, 0], motion[row, 1]
        for block in range(spans[row, 2], spans[row, 3], BLOCK):
            last = min(block + BLOCK, spans[row, 3])
            point = turn * points[(block + last) // 2] + shift
            i = _nearest(points, first, end, point, -1)
            apart = point - points[i]
            if abs(apart) > within + block_length and (apart * facing[i].conjugate()).real > 0:
                continue
            for j in range(block, last, every):
                point = turn * points[j] + shift
                i = _nearest(points, first, end, point, i)
                apart = point - points[i]
                if apart.real**2 + apart.imag**2 < within**2 or (apart * facing[i].conjugate()).real <= 0:
                    found[0, count], found[1, count], found[2, count] = row, i, j
                    count += 1
    return count


@njit(cache=True, nogil=True, fastmath=True)
def pull_together(
    points: np.ndarray,
    normals: np.ndarray,
    spans: np.ndarray,
    bounds: np.ndarray,
    on_a: np.ndarray,
    on_b: np.ndarray,
    motion: np.ndarray,
    radii: np.ndarray,
    clearance: float,
    stiffness: float,
    unit: float,
) -> None:
    """Iterated closest points, a step for each of the `radii` within which points pull.

    Seam k has the pairs of points from `bounds[k]` to `bounds[k + 1]`. `motion` and `on_a` are updated.
    `stiffness` weighs the square of the logarithm of the scale against the squared gaps, in units.
    """
    system, slopes = np.zeros((4, 5)), np.zeros(5)
    for row in range(len(spans)):
        low, high, turn, shift, middle = bounds[row], bounds[row + 1], motion[row, 0], motion[row, 1], 0j
        for k in range(low, high):
            middle += points[on_b[k]] / (high - low)
        for radius in radii:
            system[:] = 0
            for k in range(low, high):
                point = turn * points[on_b[k]] + shift
                i = on_a[k] = _nearest(points, spans[row, 0], spans[row, 1], point, on_a[k])
                offset = (point - points[i]) * normals[i].conjugate() * (1 / unit)
                gap, beyond = offset.real - clearance, max(abs(offset.imag) - 3, 0)  # past a corner of a
                weight = max(1 - (gap**2 + beyond**2) / radius**2, 0) ** 2
                # Only the wiggles that both edges share say which way to slide.
                normal = 0.5 * (normals[i] - turn * normals[on_b[k]])
                lever = (turn * (points[on_b[k]] - middle)).conjugate() * normal * (1 / unit)
                slopes[0], slopes[1], slopes[2], slopes[3] = normal.real, normal.imag, lever.imag, lever.real
                slopes[4] = -gap
                for m in range(4):
                    for n in range(5):
                        system[m, n] += weight * slopes[m] * slopes[n]
            for m in range(3):
                system[m, m] += DAMPING[m]
            system[3, 3] += stiffness
            system[3, 4] -= stiffness * np.log(abs(turn))
            for m in range(4):  # Gauss-Jordan elimination, which leaves the step in the last column
                for n in range(4, m - 1, -1):
                    system[m, n] /= system[m, m]
                    for other in range(4):
                        if other != m:
                            system[other, n] -= system[other, m] * system[m, n]
            turned = turn * np.exp(complex(system[3, 4], system[2, 4]))
            shift += (turn - turned) * middle + unit * complex(system[0, 4], system[1, 4])
            turn = turned
        motion[row, 0], motion[row, 1] = turn, shift


@njit(cache=True, nogil=True, fastmath=True)
def best_slides(
    codes: np.ndarray,
    spans: np.ndarray,
    bounds: np.ndarray,
    on_a: np.ndarray,
    on_b: np.ndarray,
    scales: np.ndarray,
    zoom: float,
    slides: np.ndarray,
) -> None:
    """Fills `slides` with the points by which each pair should move along a, for the codes to match best.

    It varies evenly along each seam, as far as the seam's log `scales` stay likely for their spread, `zoom`.
    """
    reach = SLIDE + STRETCH
    for row in range(len(spans)):
        low, count = bounds[row], bounds[row + 1] - bounds[row]
        sums = np.zeros((count + 1, 2 * reach + 1))
        for k in range(count):
            for lane in range(2 * reach + 1):
                i = _round(on_a[low + k] + lane - reach, spans[row, 0], spans[row, 1])
                sums[k + 1, lane] = sums[k, lane] + _product(codes, i, on_b[low + k])
        most, best_slide, best_stretch = 0.0, 0, 0  # where nothing matches, no place is better than this one
        for stretch in range(-STRETCH, STRETCH + 1):
            parts = 2 * abs(stretch) + 1
            scale = scales[row] - 2 * stretch / (count + 1)
            for slide in range(-SLIDE, SLIDE + 1):
                total = (scales[row] ** 2 - scale**2) / (2 * zoom**2)
                total -= SLIDE_COST * (abs(slide) + abs(stretch))
                for part in range(parts):
                    lane = reach + slide + (part - abs(stretch)) * (1 if stretch > 0 else -1)
                    total += sums[(part + 1) * count // parts, lane] - sums[part * count // parts, lane]
                if total > most:
                    most, best_slide, best_stretch = total, slide, stretch
        for k in range(count):
            slides[low + k] = best_slide + best_stretch * (2 * (k + 0.5) / count - 1)


@njit(cache=True, nogil=True, fastmath=True)
def extend(
    codes: np.ndarray,
    courses: np.ndarray,
    spans: np.ndarray,
    seeds: np.ndarray,
    gains: np.ndarray,
    ends: np.ndarray,
) -> None:
    """From each pair of `seeds`, follow the best run of matching codes forwards on a, and then backwards.

    `courses` are the outlines' directions. `gains` (k,) gets the run's sum.
    `ends` (k, 2, 2) gets the steps from the seeds to each end, on a and on b.
    """
    lanes = np.zeros(LANES + 2)
    for row in range(len(spans)):
        longest = min(spans[row, 1] - spans[row, 0], spans[row, 3] - spans[row, 2]) // 2
        turn = SETTLED * courses[seeds[row, 0]] * courses[seeds[row, 1]].conjugate()
        for end in range(2):
            way, most = 1 - 2 * end, 0.0
            for lane in range(LANES + 2):
                lanes[lane] = -SLIP_COST * abs(lane - 1 - LANES // 2)
            for step in range(end, longest):
                i = _round(seeds[row, 0] + way * step, spans[row, 0], spans[row, 1])
                j = _round(seeds[row, 1] - way * step, spans[row, 2], spans[row, 3])
                twist = courses[i] * courses[j].conjugate()
                bend = 2 * BEND_COST * (1 - (twist * turn.conjugate()).real / (abs(turn) + 1e-6))
                turn += twist
                before = lanes[0] = lanes[-1] = leading = -1e9
                for lane in range(1, LANES + 1):
                    on_b = lane - 1 - LANES // 2 - way * step
                    j = _round(seeds[row, 1] + on_b, spans[row, 2], spans[row, 3])
                    total = (
                        max(lanes[lane], max(before, lanes[lane + 1]) - SLIP_COST)
                        + _product(codes, i, j)
                        - bend
                    )
                    before, lanes[lane], leading = lanes[lane], total, max(leading, total)
                    if total > most:
                        most, ends[row, end, 0], ends[row, end, 1] = total, way * step, on_b
                if leading < most - GIVE_UP:
                    break
            gains[row] += most
