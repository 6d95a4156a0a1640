"""The time and peak memory of a whole process."""

import json
import resource
import subprocess
import sys
import time
from typing import NamedTuple


class Cost(NamedTuple):
    seconds: float
    megabytes: float


def cost_of(*command: object) -> Cost:
    """A child's peak memory starts at its parent's, so the command is started from a small process: this."""
    return Cost(*json.loads(subprocess.check_output([sys.executable, "-P", __file__, *map(str, command)])))


def _main() -> None:
    start = time.perf_counter()
    done = subprocess.run(sys.argv[1:], capture_output=True, text=True)
    seconds = time.perf_counter() - start
    if done.returncode:
        sys.exit(done.stderr or f"exit status {done.returncode}")
    print(json.dumps([seconds, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss * 1024 / 1e6]))


if __name__ == "__main__":
    _main()
