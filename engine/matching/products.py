"""The products of facing codes. These loops are compiled."""

import numpy as np
from numba import njit

CODE = 16
FAINT_STRIPES = 500.0  # the energy of stripes that may be only the paper's grain
REACH = 2  # steps each way that two edges may slide to fit


@njit(cache=True, nogil=True, fastmath=True)
def slid_products(
    codes: np.ndarray,
    stripes: np.ndarray,
    spans: np.ndarray,
    lags: np.ndarray,
    slid: np.ndarray,
    parts: np.ndarray,
) -> None:
    """For pairs of edges, where step t of the first faces step t - lag of the second.

    `codes` is flat, and a row of `spans` holds the first step and the length of each edge.
    `slid` gets their product at each lag within `REACH`. `parts` gets, at the best of those: the product in
    each dimension of the code; that of their mean codes, times the steps; each one's energy;
    the correlation of their `stripes`; and the steps.
    """
    sums = np.zeros((5, CODE), np.float32)
    for pair in range(len(lags)):
        best = 0
        for turn in range(2 * REACH + 2):
            slide = turn if turn <= 2 * REACH else best
            lag = lags[pair] + slide - REACH
            low = max(lag, 0)
            steps = max(min(spans[pair, 1], spans[pair, 3] + lag) - low, 0)
            first = codes[CODE * (spans[pair, 0] + low) :][: CODE * steps]
            second = codes[CODE * (spans[pair, 2] + low - lag) :][: CODE * steps]
            if turn <= 2 * REACH:
                total = np.int32(0)
                for n in range(CODE * steps):
                    total = np.int32(total + np.int32(first[n]) * np.int32(second[n]))
                slid[pair, slide] = total
                if slid[pair, slide] > slid[pair, best]:
                    best = slide
                continue
            sums[:] = 0
            for step in range(steps):
                for n in range(CODE):
                    one, other = np.float32(first[CODE * step + n]), np.float32(second[CODE * step + n])
                    sums[0, n] += one * other
                    sums[1, n] += one
                    sums[2, n] += other
                    sums[3, n] += one * one
                    sums[4, n] += other * other
            for n in range(CODE):
                parts[pair, n] = sums[0, n]
                parts[pair, CODE] += sums[1, n] * sums[2, n] / max(steps, 1)
                parts[pair, CODE + 1] += sums[3, n]
                parts[pair, CODE + 2] += sums[4, n]
            both, one_only, other_only = 0.0, FAINT_STRIPES, FAINT_STRIPES
            for step in range(steps):
                one = np.float32(stripes[spans[pair, 0] + low + step])
                other = np.float32(stripes[spans[pair, 2] + low - lag + step])
                both, one_only, other_only = both + one * other, one_only + one**2, other_only + other**2
            parts[pair, CODE + 3], parts[pair, CODE + 4] = both / np.sqrt(one_only * other_only), steps


@njit(cache=True, nogil=True, fastmath=True)
def add_to_cells(
    codes: np.ndarray, spans: np.ndarray, offsets: np.ndarray, rate: float, cells: np.ndarray
) -> None:
    """Add edges to the rows of `cells` (rows, cells, CODE), which have `rate` cells to a step.

    A row of `spans` holds an edge's first step, its length and its row. The edge starts at its offset, in
    cells. Each code is shared between the two cells that it lies between.
    """
    for edge in range(len(offsets)):
        row = cells[spans[edge, 2]]
        for step in range(spans[edge, 1]):
            place = offsets[edge] + rate * step
            if 0 <= place < len(row) - 1:
                cell, code = int(place), codes[spans[edge, 0] + step]
                share = np.float32(place - cell)
                for n in range(CODE):
                    row[cell, n] += (np.float32(1) - share) * code[n]
                    row[cell + 1, n] += share * code[n]
