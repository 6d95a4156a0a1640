"""The time and peak memory of a command, together with every process that it starts."""

import itertools
import json
import resource
import subprocess
import sys
import threading
import time
from contextlib import suppress
from typing import NamedTuple

import psutil

SAMPLE_SECONDS = 0.1, 0.5  # between samples: at first, and in a long run, which they would otherwise slow


class Cost(NamedTuple):
    seconds: float
    megabytes: float
    """The most that the processes held at one time. A library that two of them share is counted twice."""
    cpu_seconds: float


def cost_of(*command: object) -> Cost:
    """A child's peak memory starts at its parent's, so the command is started from a small process: this."""
    return Cost(*json.loads(subprocess.check_output([sys.executable, "-P", __file__, *map(str, command)])))


class _Sampler(threading.Thread):
    """Watches this process's descendants, since the system reports only the largest of them."""

    def __init__(self) -> None:
        super().__init__(daemon=True)
        self.peak_bytes, self.cpu_by_process = 0, dict[int, float]()

    def run(self) -> None:
        for taken in itertools.count():
            time.sleep(SAMPLE_SECONDS[taken > 100])
            held = 0
            for process in psutil.Process().children(recursive=True):
                with suppress(psutil.Error):  # it has just ended
                    held += process.memory_info().rss
                    self.cpu_by_process[process.pid] = sum(process.cpu_times()[:2])
            self.peak_bytes = max(self.peak_bytes, held)


def _main() -> None:
    sampler = _Sampler()
    sampler.start()
    start = time.perf_counter()
    done = subprocess.run(sys.argv[1:], capture_output=True, text=True)
    seconds = time.perf_counter() - start
    if done.returncode:
        sys.exit(done.stderr or f"exit status {done.returncode}")
    # The system's figures are exact, but leave out a process whose parent did not wait for it.
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    megabytes = max(usage.ru_maxrss * 1024, sampler.peak_bytes) / 1e6
    cpu_seconds = max(usage.ru_utime + usage.ru_stime, sum(sampler.cpu_by_process.copy().values()))
    print(json.dumps([seconds, megabytes, cpu_seconds]))


if __name__ == "__main__":
    _main()
