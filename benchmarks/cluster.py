"""Solving on a Dask cluster: two workers against one, what the tasks cost, and an estimate from that."""

import time
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import psutil

from benchmarks.bench import Bench
from benchmarks.command import run
from benchmarks.loopback import Loopback
from benchmarks.piles import Trial, bag
from benchmarks.tables import heading, row
from engine.export import layout_document
from engine.solving import solve
from engine.work import current_cluster, on_scheduler
from engine.workers.cluster import Cost

PIECES, CORES = 1_000_000, 100  # of the estimate
IDLE_SECONDS = 4
LINK_BYTES = 125e6  # a second, on the client's link of 1 Gbit/s


class Run(NamedTuple):
    seconds: float
    client_seconds: float
    scheduler_seconds: float
    """Both of processor time; the scheduler's is what it takes beyond idling."""
    steps: dict[str, Cost]
    layout: dict


def solved_on(workers: int, trial: Trial, home: Path) -> Run:
    """On a new cluster whose workers have one thread each. Starting it is not timed."""
    with TemporaryDirectory(dir=home) as scratch, Loopback(Path(scratch)) as loopback:
        loopback.workers(workers)
        scheduler = psutil.Process(loopback.scheduler.pid)

        def clocks() -> tuple[float, float, float]:
            return time.perf_counter(), time.process_time(), sum(scheduler.cpu_times()[:2])

        began = clocks()
        time.sleep(IDLE_SECONDS)
        before = clocks()
        idling = (before[2] - began[2]) / IDLE_SECONDS
        with on_scheduler(loopback.address), solve(trial.inputs, Path(scratch, "bag.case")) as case:
            wall, client, relay = (now - then for now, then in zip(clocks(), before, strict=True))
            cluster = current_cluster()
            assert cluster
            return Run(
                wall, client, max(relay - idling * wall, 0), dict(cluster.costs), layout_document(case)
            )


def workers(bench: Bench) -> None:
    trial = bag(bench.folder, bench.sizes["pages"])
    one, two = (solved_on(count, trial, bench.folder) for count in (1, 2))
    pieces = len(one.layout["fragments"])
    heading(f"{pieces:,} grid pieces", "One worker", "Two workers", "Ratio", "The same layout")
    times = (f"{each.seconds:.0f} s" for each in (one, two))
    row("`solve`", *times, f"{one.seconds / two.seconds:.2f}", "yes" if one.layout == two.layout else "no")

    heading("Step, with one worker", "Tasks", "Processor time", "Sent", "Returned")
    for step, cost in one.steps.items():
        moved = (f"{size / 1e6:.1f} MB" for size in (cost.bytes_sent, cost.bytes_returned))
        row(step, cost.tasks, f"{cost.cpu_seconds:.1f} s", *moved)
    one = one._replace(client_seconds=two.client_seconds)  # the first run also paid for loading libraries
    row("The client's own work", "", f"{one.client_seconds:.1f} s", "", "")
    row("The scheduler's, beyond idling", "", f"{one.scheduler_seconds:.1f} s", "", "")
    _estimate(one, PIECES / pieces)


def _estimate(measured: Run, scale: float) -> None:
    costs = measured.steps.values()
    tasks = scale * sum(cost.cpu_seconds for cost in costs)
    moved = scale * sum(cost.bytes_sent + cost.bytes_returned for cost in costs)
    shares = {
        f"The tasks: {tasks / 3600:.1f} processor hours, on {CORES} cores": tasks / CORES,
        "The client's own work, on one core": scale * measured.client_seconds,
        "The scheduler's": scale * measured.scheduler_seconds,
        f"Moving {moved / 1e9:.0f} GB at 1 Gbit/s": moved / LINK_BYTES,
    }
    heading(f"Estimate for {PIECES:,} such pieces (not measured)", "Minutes")
    for share, seconds in shares.items():
        row(share, f"{seconds / 60:.0f}")
    row("In all, if these overlap fully", f"{max(shares.values()) / 60:.0f}")
    row("In all, if none overlap", f"{sum(shares.values()) / 60:.0f}")


if __name__ == "__main__":
    run("cluster", __doc__, [workers], pages=20)
