"""The products of facing codes. These loops are compiled."""

import numpy as np
from numba import njit

from engine.edges.code import CODE, LAYOUT

PRODUCT, FIRST, SECOND, FIRST_SQUARED, SECOND_SQUARED = range(5)


@njit(cache=True, nogil=True, fastmath=True)
def slid_products(codes: np.ndarray, spans: np.ndarray, slid: np.ndarray, sums: np.ndarray) -> None:
    """For pairs of edges, where step t of the first faces step t - lag of the second.

    `codes` is flat. A row of `spans` holds the first step and the length of each edge, and the lag.
    `slid` (pairs, 2, slides) gets their products of layout and of detail, at the lags round that one.
    `sums` (pairs, 5, CODE) gets, at the best of those, the sums along the seam that `PRODUCT` and its
    fellows name.
    """
    is_layout = np.zeros(CODE * (1 + spans[:, 1].max()), np.int8)
    for n in range(len(is_layout)):
        is_layout[n] = -(n % CODE < LAYOUT)
    reach = slid.shape[2] // 2
    own = np.zeros((5, CODE), np.float32)
    for pair in range(len(spans)):
        best, most = 0, np.int32(-(1 << 30))
        for turn in range(2 * reach + 2):
            slide = turn if turn <= 2 * reach else best
            lag = spans[pair, 4] + slide - reach
            low = max(lag, 0)
            steps = max(min(spans[pair, 1], spans[pair, 3] + lag) - low, 0)
            first = codes[CODE * (spans[pair, 0] + low) :][: CODE * steps]
            second = codes[CODE * (spans[pair, 2] + low - lag) :][: CODE * steps]
            if turn <= 2 * reach:
                total, layout = np.int32(0), np.int32(0)
                for n in range(CODE * steps):
                    total = np.int32(total + np.int32(first[n]) * np.int32(second[n]))
                    layout = np.int32(
                        layout + np.int32(np.int8(first[n] & is_layout[n])) * np.int32(second[n])
                    )
                slid[pair, 0, slide], slid[pair, 1, slide] = layout, total - layout
                if total > most:
                    best, most = slide, total
                continue
            own[:] = 0
            for step in range(steps):
                for n in range(CODE):
                    one, other = np.float32(first[CODE * step + n]), np.float32(second[CODE * step + n])
                    own[PRODUCT, n] += one * other
                    own[FIRST, n] += one
                    own[SECOND, n] += other
                    own[FIRST_SQUARED, n] += one * one
                    own[SECOND_SQUARED, n] += other * other
            for row in range(5):
                for n in range(CODE):
                    sums[pair, row, n] = own[row, n]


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
