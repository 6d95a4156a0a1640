"""Where in the app an operator can be.

A place holds all that its screen needs to look as it did, so Escape and reopening a case both return to it.
Points are in their fragment's own frame, which no decision moves.
"""

from collections.abc import Callable
from dataclasses import asdict, dataclass
from typing import Any

from engine.model import Join, Pose, Side

Point = tuple[float, float]


@dataclass(frozen=True)
class Place:
    pass


@dataclass(frozen=True)
class AtQuestion(Place):
    join: Join | None = None


@dataclass(frozen=True)
class AtJoin(Place):
    """One join with its rivals, outside the queue."""

    join: Join
    point: Point | None = None


@dataclass(frozen=True)
class Page(Place):
    fragment: int
    point: Point = (0, 0)
    reading: bool = False
    zoom_steps: int = 0


@dataclass(frozen=True)
class Gallery(Place):
    fragment: int
    side: Side
    point: Point
    growing: bool = False
    selected: int = 0


@dataclass(frozen=True)
class Slide(Place):
    """What is held, against an edge."""

    fragment: int
    side: Side
    point: Point
    start: Join | None = None
    snapping: bool = False
    """Whether the arrows move it by whole shreds and lines."""


@dataclass(frozen=True)
class Adjust(Place):
    fragment: int
    point: Point


@dataclass(frozen=True)
class Compare(Place):
    left: Page
    right: Page


@dataclass(frozen=True)
class Overview(Place):
    fragment: int | None = None
    hide_done: bool = False
    order: str = "size"


@dataclass(frozen=True)
class Loose(Place):
    fragment: int | None = None


@dataclass(frozen=True)
class Sheets(Place):
    fragment: int | None = None


@dataclass(frozen=True)
class Text(Place):
    fragment: int


@dataclass(frozen=True)
class InHistory(Place):
    number: int | None = None


@dataclass(frozen=True)
class InCheck(Place):
    """A second examiner's blind check, which leads nowhere else."""


# A move that was never kept is not worth coming back to.
_KEPT = {
    kind.__name__: kind
    for kind in (AtQuestion, AtJoin, Page, Gallery, Compare, Overview, Loose, Sheets, Text, InHistory)
}
_READERS: dict[str, Callable[[Any], Any]] = {
    "join": lambda value: Join(value[0], value[1], Side(value[2]), Pose(*value[3])),
    "side": Side,
    "point": tuple,
    "left": lambda value: Page(**_read(value)),
    "right": lambda value: Page(**_read(value)),
}


def point_of(array: Any) -> Point:
    return float(array[0]), float(array[1])


def to_json(places: list[Place]) -> list[Any]:
    return [[type(place).__name__, asdict(place)] for place in places if type(place).__name__ in _KEPT]


def from_json(rows: list[Any]) -> list[Place]:
    return [_KEPT[name](**_read(fields)) for name, fields in rows]


def _read(fields: dict[str, Any]) -> dict[str, Any]:
    return {k: _READERS[k](v) if k in _READERS and v is not None else v for k, v in fields.items()}
