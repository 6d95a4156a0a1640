"""Making names fit, without making two pieces' names look the same."""

import re
from collections.abc import Callable, Sequence
from functools import cache, cached_property

from rich.cells import cell_len, set_cell_size

from engine.text import printable

BETWEEN_WORDS = re.compile(r"[-_ ./]+")


def shortened(name: str, width: int) -> str:
    """At most `width` cells. The end is kept, since that is where the names of a pile differ."""
    name = printable(name)
    if name.isascii():
        return name if len(name) <= width else ".." + name[len(name) - max(width - 2, 0) :]
    if cell_len(name) <= width:
        return name
    name = name[-width:]
    while name and cell_len(name) > width - 2:
        name = name[1:]
    return ".." + name


def _both_ends(name: str, width: int) -> str:
    start = set_cell_size(printable(name), (width - 1) // 2).rstrip()
    return start + shortened(name, width - cell_len(start))


class ShortNames:
    """At each width, all of a case's names are shortened in one way: the first that keeps them apart."""

    def __init__(self, names: Sequence[str]) -> None:
        self._names, self._way = names, cache(self._first_way)

    def of(self, fragment: int, width: int) -> str:
        """Failing every way, a piece goes by its place in the case, as `#12`."""
        way = self._way(width)
        return self._fitted(way, self._names[fragment], width) or f"#{fragment + 1}"

    def _first_way(self, width: int) -> Callable[[str, int], str] | None:
        for way in shortened, self._telling_words, _both_ends:
            seen = set()
            for name in self._names:
                if (short := self._fitted(way, name, width)) in seen:
                    break
                seen.add(short)
            else:
                return way
        return None

    @staticmethod
    def _fitted(way: Callable[[str, int], str] | None, name: str, width: int) -> str:
        shown = printable(name)
        if (len(shown) if shown.isascii() else cell_len(shown)) <= width:
            return shown
        return way(name, width) if way else ""

    def _telling_words(self, name: str, width: int) -> str:
        return shortened(
            ".." + "-".join(w for w in BETWEEN_WORDS.split(name) if w not in self._common), width
        )

    @cached_property
    def _common(self) -> set[str]:
        """The words that every name has. Numbers always stay."""
        words = set(filter(str.isalpha, BETWEEN_WORDS.split(self._names[0])))
        return words.intersection(*map(BETWEEN_WORDS.split, self._names))
