"""What is kept of a batch's scoring: a list of its parts, and their bulk on a shelf."""

from dataclasses import dataclass, field
from typing import NamedTuple, Protocol

import numpy as np

from engine.model.packing import pack_arrays, unpack_arrays
from engine.model.tables import NO_JOINS

Arrays = dict[str, np.ndarray]


class Shelf(Protocol):
    """The results of tasks, each under a key that stands for all that went into it."""

    def __contains__(self, key: str, /) -> bool: ...

    def __getitem__(self, key: str, /) -> bytes: ...

    def __setitem__(self, key: str, data: bytes, /) -> None: ...


class Part(NamedTuple):
    """Fragments that one task worked on, in rising order, and the key of its result."""

    key: str
    members: np.ndarray


@dataclass(frozen=True, eq=False)
class Division:
    members: np.ndarray
    """All that the batch had when it was scored. Those that nothing could be matched with are in no part."""
    parts: list[Part]
    """Oldest first. A fragment that was tried again is in more than one, and the latest speaks for it."""
    gauge: str = ""
    sketches: list[Part] = field(default_factory=list)
    """The key of what the sketches were made by, and the sketches. A batch of one part has neither."""
    metric: Arrays = field(default_factory=dict)
    """The fields of the `Metric` by which styles are compared."""
    across: np.ndarray = field(default_factory=NO_JOINS.copy)
    """`JOINS`: the best of the shortlist between fragments that share no part."""

    @property
    def shelved(self) -> set[str]:
        """The keys of all that it has on the shelf."""
        return {self.gauge, *(part.key for part in self.parts + self.sketches)}

    def packed(self) -> bytes:
        both = self.parts + self.sketches
        arrays = {
            "members": self.members,
            "keys": np.array([self.gauge, *(part.key for part in both)], bytes),
            "counts": np.array([len(self.parts), *(len(part.members) for part in both)]),
            "listed": np.concatenate([np.zeros(0, int), *(part.members for part in both)]),
            "across": self.across,
        }
        return pack_arrays(arrays | {f"metric/{name}": array for name, array in self.metric.items()})

    @classmethod
    def unpacked(cls, data: bytes) -> "Division":
        arrays = unpack_arrays(data)
        (gauge, *keys), (parts, *counts) = arrays["keys"].astype(str).tolist(), arrays["counts"].tolist()
        both = list(map(Part, keys, np.split(arrays["listed"], np.cumsum(counts, dtype=int))))
        metric = within("metric/", arrays)
        return cls(arrays["members"], both[:parts], gauge, both[parts:], metric, arrays["across"])


def within(folder: str, arrays: Arrays) -> Arrays:
    """The arrays whose names start with `folder`, by the rest of their names."""
    return {name.removeprefix(folder): array for name, array in arrays.items() if name.startswith(folder)}
