"""The tables of cut paper in docs/, with no case solved twice: `python -m benchmarks [--write]`."""

import subprocess
import sys
from argparse import ArgumentParser
from tempfile import TemporaryDirectory

SCRIPTS = (
    "scale",
    "intake",
    "desk",
    "cluster",
    "cut",
    "cut_paper",
    "strips",
    "crosscut",
    "confidence",
    "review",
)  # `scale` must solve in order to time it, so it goes first

if __name__ == "__main__":
    parser = ArgumentParser("python -m benchmarks", description=__doc__)
    parser.add_argument("--write", action="store_true", help="put the tables into the docs")
    writing = ["--write"] if parser.parse_args().write else []
    with TemporaryDirectory() as folder:
        runs = [
            subprocess.run([sys.executable, "-m", f"benchmarks.{script}", "--keep", folder, *writing])
            for script in SCRIPTS
        ]
    sys.exit(any(run.returncode for run in runs))
