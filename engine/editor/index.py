"""A layout's joins or links, kept in order, so that a decision need not go through all of a large case's."""

from functools import cached_property

import numpy as np

from engine.model import JOINS
from engine.model.tables import NO_JOINS, keys_of, stacked

RAW = np.dtype((np.void, JOINS.itemsize))


class Indexed:
    """A `JOINS` table that has each pair once, in the order of their keys."""

    def __init__(self, rows: np.ndarray) -> None:
        self.rows = rows

    @cached_property
    def keys(self) -> np.ndarray:
        return keys_of(self.rows)

    @cached_property
    def _flipped(self) -> np.ndarray:
        """The keys with the higher fragment first, in order."""
        return np.sort(_flip(self.keys))

    def at(self, fragments: np.ndarray) -> np.ndarray:
        """The positions, rising, of the rows with an end at one of these distinct fragments."""
        lower, higher = (_starting_with(keys, fragments) for keys in (self.keys, self._flipped))
        return np.union1d(lower, np.searchsorted(self.keys, _flip(self._flipped[higher])))

    def patched(self, steps: list[np.ndarray]) -> "Indexed":
        """`steps` are rows to remove and rows to add, in turn. The last word on each pair stands."""
        rows = stacked(NO_JOINS, *steps)[::-1]
        if not len(rows):
            return self
        adding = np.repeat(np.arange(len(steps)) % 2 == 1, [len(step) for step in steps])[::-1]
        touched, last = np.unique(keys_of(rows), return_index=True)
        adding, table = adding[last], np.ascontiguousarray(self.rows).view(RAW)
        result = Indexed(_spliced(table, self.keys, touched, adding, rows[last].view(RAW)).view(JOINS))
        held = np.searchsorted(self.keys, touched, "right") > np.searchsorted(self.keys, touched)
        touched, adding = touched[held != adding], adding[held != adding]  # most rows are only rated again
        result.keys = _spliced(self.keys, self.keys, touched, adding, touched)
        if "_flipped" in vars(self):
            order = np.argsort(_flip(touched))
            flipped = _flip(touched)[order]
            result._flipped = _spliced(self._flipped, self._flipped, flipped, adding[order], flipped)
        return result


def _flip(keys: np.ndarray) -> np.ndarray:
    return keys >> 32 | (keys & 0xFFFFFFFF) << 32


def _starting_with(keys: np.ndarray, fragments: np.ndarray) -> np.ndarray:
    starts, ends = (np.searchsorted(keys, fragments.astype(np.int64) + step << 32) for step in (0, 1))
    counts = ends - starts
    return np.arange(counts.sum()) + np.repeat(starts - np.cumsum(counts) + counts, counts)


def _spliced(
    values: np.ndarray, keys: np.ndarray, touched: np.ndarray, adding: np.ndarray, new: np.ndarray
) -> np.ndarray:
    """The values of the sorted `keys`, less those of the `touched`, and with the `new` where `adding`."""
    starts, ends = np.searchsorted(keys, touched).tolist(), np.searchsorted(keys, touched, "right").tolist()
    runs, done = [], 0
    for place, (start, end, added) in enumerate(zip(starts, ends, adding.tolist(), strict=True)):
        runs += [values[done:start], new[place : place + added]]
        done = end
    return np.concatenate([*runs, values[done:]]) if runs else values
