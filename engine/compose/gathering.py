"""Gathering each page's patches from the scans that a case holds.

One scan has pieces of many pages. So pages are taken in long runs, and a scan is decoded once for each run.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from math import prod
from typing import NamedTuple, TypeVar

from engine.case import Case
from engine.compose.frame import Frame
from engine.compose.patches import Order, Patch, patches_for
from engine.work import in_tasks

RUN_PIXELS = 150_000_000  # 17 pages at 300 dpi, whose patches wait in memory, compressed
TASK_BYTES = 1_000_000  # of scans: small files go to a worker together

Item = TypeVar("Item")


class Gathered(NamedTuple):
    """All that a `Canvas` is made from."""

    frame: Frame
    patches: list[Patch]


def gathered(
    case: Case, frames: Iterable[Frame], pulse: Callable[[], None] = lambda: None
) -> Iterator[Gathered]:
    """For each frame in turn. `pulse` is called often meanwhile, and may raise to stop the work."""
    for run in _runs(frames, lambda frame: prod(frame.size), RUN_PIXELS):
        frame_of = {index: frame for frame in run for index in frame.poses}
        by_scan = defaultdict(list)
        for index in sorted(frame_of):
            by_scan[str(case.record.scan_of[index])].append(index)
        lots = list(_runs(by_scan, lambda scan: case.record.scan(scan).size, TASK_BYTES))
        tasks = ([_order(case, scan, by_scan[scan], frame_of) for scan in lot] for lot in lots)
        found = in_tasks(patches_for, tasks, len(lots), "Cutting out pieces", lambda *_: pulse())
        patches = {patch.fragment: patch for some in found for patch in some}
        for frame in run:
            yield Gathered(frame, [patches.pop(index) for index in sorted(frame.poses) if index in patches])


def _order(case: Case, sha256: str, indices: Sequence[int], frame_of: dict[int, Frame]) -> Order:
    frames = (replace(frame_of[index], poses={index: frame_of[index].poses[index]}) for index in indices)
    each = zip(case.record.packed(indices), frames, strict=True)
    return Order(case.source(sha256), dict(zip(indices, each, strict=True)))


def _runs(items: Iterable[Item], size: Callable[[Item], int], most: int) -> Iterator[list[Item]]:
    """Consecutive items whose sizes come to at most `most`, or a larger one alone."""
    run: list[Item] = []
    room = most
    for item in items:
        if run and size(item) > room:
            yield run
            run, room = [], most
        run.append(item)
        room -= size(item)
    if run:
        yield run
