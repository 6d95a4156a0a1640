"""Dividing a step of intake into tasks: runs of small things, and large things by themselves."""

from collections.abc import Iterable
from itertools import pairwise

RUN_ITEMS = 64  # handing out small files one by one would cost more than reading them
RUN_BYTES = 500_000
# From here on a step takes several seconds, mostly in Python, and so repays starting a process per core.
MANY_ITEMS, MANY_BYTES = 2000, 60_000_000


def in_runs(sizes: Iterable[int]) -> tuple[list[slice], bool]:
    """For things of these sizes in bytes: each task's run of them, and whether the step is a long one."""
    starts, count, total, run_bytes = [0], 0, 0, 0
    for size in sizes:
        if count > starts[-1] and (count - starts[-1] == RUN_ITEMS or run_bytes + size > RUN_BYTES):
            starts.append(count)
            run_bytes = 0
        count, total, run_bytes = count + 1, total + size, run_bytes + size
    runs = [slice(start, stop) for start, stop in pairwise([*starts, count]) if stop > start]
    return runs, count > MANY_ITEMS or total > MANY_BYTES
