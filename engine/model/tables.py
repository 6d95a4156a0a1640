"""Working on whole `JOINS` tables at once."""

import numpy as np

from engine.model.join import JOINS, Side, unordered_keys
from engine.model.layout import UNPLACED
from engine.model.poses import inverse, mirrored

NO_JOINS = np.zeros(0, JOINS)


def keys_of(table: np.ndarray) -> np.ndarray:
    """One number for each row's pair of fragments, whichever comes first."""
    return unordered_keys(table["a"], table["b"])


def stacked(*tables: np.ndarray) -> np.ndarray:
    """The tables end to end. NumPy copies plain bytes many times faster than it copies fields."""
    raw = np.dtype((np.void, JOINS.itemsize))
    return np.concatenate([np.ascontiguousarray(table).view(raw) for table in tables]).view(JOINS)


def once_per_pair(table: np.ndarray) -> np.ndarray:
    """The most confident row of each pair, in the order of their keys."""
    table = table.take(np.argsort(-table["confidence"], kind="stable"))
    return table.take(np.unique(keys_of(table), return_index=True)[1])


def swapped(table: np.ndarray, which: np.ndarray | bool = True) -> np.ndarray:
    """The table with these rows seen from b, as `Join.swapped` gives them."""
    result = stacked(table)
    which = np.broadcast_to(which, len(table))
    if not which.any():
        return result
    quarters = np.rint(2 - table["pose"][:, 2] / (np.pi / 2)).astype(int)
    sides = np.where(table["side"] >= Side.TEAR, table["side"], (table["side"] + quarters) % 4)
    for field, values in ("a", table["b"]), ("b", table["a"]), ("side", sides):
        np.copyto(result[field], values, "unsafe", which)
    np.copyto(result["pose"], inverse(table["pose"]), where=which[:, None])
    return result


def on_the_back(table: np.ndarray, backs: np.ndarray) -> np.ndarray:
    """The joins between the other faces, for the rows whose two pieces have one."""
    result = table[(backs[table["a"]] >= 0) & (backs[table["b"]] >= 0)]
    result["a"], result["b"], result["pose"] = (
        backs[result["a"]],
        backs[result["b"]],
        mirrored(result["pose"]),
    )
    result["side"][np.isin(result["side"], (Side.LEFT, Side.RIGHT))] ^= Side.LEFT.value
    return result


def touching(table: np.ndarray) -> np.ndarray:
    """The rows that are contacts, and not gaps."""
    return table.take(np.flatnonzero(table["side"] != Side.GAP))


def islands_of(fragments: np.ndarray, table: np.ndarray) -> np.ndarray:
    """A label for each of the sorted `fragments`, shared by those that the contacts among them connect."""
    rows = touching(table)
    return clusters_of(len(fragments), *(np.searchsorted(fragments, rows[end]) for end in "ab"))


def open_gaps(table: np.ndarray, accepted: np.ndarray) -> np.ndarray:
    """bool, (m,): the gaps among some whole pages' joins, less those that contacts have since bridged.

    A contact counts if it is `accepted` (bool, (m,)), or likelier than not.
    """
    flags = table["side"] == Side.GAP
    if flags.any():
        fragments = np.union1d(table["a"], table["b"])
        labels = islands_of(fragments, table[accepted | (table["confidence"] > 0.5)])
        a, b = (labels[np.searchsorted(fragments, table[end][flags])] for end in "ab")
        flags[flags] = a != b
    return flags


def clusters_of(count: int, a: np.ndarray, b: np.ndarray) -> np.ndarray:
    """(count,): a label from 0 for each item, shared by the items that pairs (a, b) connect."""
    if not len(a):
        return np.arange(count)
    from scipy.sparse import coo_array  # loading SciPy would double the time of a command that only reads
    from scipy.sparse.csgraph import connected_components

    return connected_components(coo_array((np.ones(len(a), bool), (a, b)), (count, count)), directed=False)[1]


def pages_of(count: int, joins: np.ndarray) -> np.ndarray:
    """(count,): the page that these joins give each fragment, with the largest first; or `UNPLACED`."""
    labels = clusters_of(count, joins["a"], joins["b"])
    sizes = np.bincount(labels)
    ranks = np.argsort(np.argsort(-sizes, kind="stable"))
    return np.where(sizes > 1, ranks, UNPLACED)[labels].astype(np.int32)


def by_label(labels: np.ndarray) -> dict[int, np.ndarray]:
    """The positions that have each label, with labels and positions both rising."""
    order = np.argsort(labels, kind="stable")
    distinct, starts = np.unique(labels[order], return_index=True)
    return dict(zip(distinct.tolist(), np.split(order, starts[1:]), strict=False))


def matches(wanted: np.ndarray, ordered: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Every (i, j) with `wanted[i] == ordered[j]`, where `ordered` is sorted."""
    starts = np.searchsorted(ordered, wanted)
    counts = np.searchsorted(ordered, wanted, "right") - starts
    i = np.repeat(np.arange(len(wanted)), counts)
    return i, np.arange(len(i)) + (starts - np.cumsum(counts) + counts)[i]
