"""Which pieces touch when one cluster is laid against another. These loops are compiled."""

import numpy as np
from numba import njit

GROUP = 1 << 20  # a piece's key is GROUP * cluster + column, and no page has half so many columns


@njit(cache=True, nogil=True)
def meet(
    keys: np.ndarray,
    firsts: np.ndarray,
    views: np.ndarray,
    heights: np.ndarray,
    moves: np.ndarray,
    drops: np.ndarray,
    play: float,
    corner: float,
    forgiven: int,
    found: np.ndarray,
    found_drops: np.ndarray,
    clear: np.ndarray,
) -> int:
    """List the contacts that some moves make, and return how many there are, even if `found` is too short.

    The pieces are sorted by their `keys`, and each cluster's start at `firsts`. `heights` holds the y of each
    one's top, centre and bottom. A move is a host, a guest, and the guest's way and shift in columns. It is
    not `clear` if more than `forgiven` pairs would overlap; those that do are listed as meeting end to end.
    A cluster that is its own guest lists the contacts within it.
    A row of `found` is a move, views a and b, and whether they meet end to end.
    """
    count = 0
    for move in range(len(moves)):
        host, guest, way, shift = moves[move, 0], moves[move, 1], moves[move, 2], moves[move, 3]
        across, down, before = 1 - 2 * ((way ^ way >> 1) & 1), 1 - 2 * (way & 1), count
        overlaps = 0
        for moving in range(firsts[guest], firsts[guest + 1]):
            key = GROUP * host + across * (keys[moving] - GROUP * guest) + shift
            top = down * heights[moving, 1 - down] + drops[move]
            centre = down * heights[moving, 1] + drops[move]
            bottom = down * heights[moving, 1 + down] + drops[move]
            low, high = firsts[host], firsts[host + 1]
            while low < high:
                middle = (low + high) // 2
                if keys[middle] < key - 1:
                    low = middle + 1
                else:
                    high = middle
            for staying in range(low, firsts[host + 1]):
                column = key - keys[staying]
                if column < -1:
                    break
                shared = min(bottom, heights[staying, 2]) - max(top, heights[staying, 0])
                if shared < (corner if column else -play) or staying == moving:
                    continue
                if host != guest and not column and shared > play:
                    overlaps += 1
                drop = centre - heights[staying, 1]
                forwards = column > 0 if column else drop > 0
                if forwards or host != guest:
                    if count < len(found):
                        first, second = views[staying], views[moving] ^ way
                        found[count, 0], found[count, 3] = move, column == 0
                        found[count, 1], found[count, 2] = (first, second) if forwards else (second, first)
                        found_drops[count] = drop if forwards else -drop
                    count += 1
            clear[move] = overlaps <= forgiven
            if not clear[move]:
                count = before
                break
    return count
