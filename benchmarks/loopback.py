"""A real Dask scheduler and workers on this machine, which listen on loopback only."""

import json
import os
import subprocess
import sys
import time
from collections.abc import Mapping
from pathlib import Path
from typing import Self

PRIVATE = ("--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0")
PATIENCE = 60  # seconds for a process to start


class Loopback:
    """`settings` are environment variables for every process, such as Dask's for TLS."""

    def __init__(self, folder: Path, protocol: str = "tcp", settings: Mapping[str, str] = {}) -> None:
        self._folder, self._settings, self._started = folder, settings, list[subprocess.Popen]()
        self._protocol, contact = protocol, folder / "scheduler.json"
        self.scheduler = self._start("scheduler", "--port", "0", "--scheduler-file", str(contact))
        self._await(self.scheduler, "Scheduler at")
        while not contact.exists() or not contact.read_text().endswith("}"):
            time.sleep(0.05)
        self.address: str = json.loads(contact.read_text())["address"]

    def workers(self, count: int, threads: int = 1, **settings: str) -> list[subprocess.Popen]:
        """Start more workers, each a single process, and wait until the scheduler knows them."""
        options = "--no-nanny", "--nthreads", str(threads), "--local-directory", str(self._folder)
        workers = [self._start("worker", self.address, *options, **settings) for _ in range(count)]
        for worker in workers:
            self._await(worker, "Registered to")
        return workers

    def _start(self, role: str, *options: str, **settings: str) -> subprocess.Popen:
        command = [sys.executable, "-m", "dask", role, *options, "--protocol", self._protocol, *PRIVATE]
        with self._log(len(self._started)).open("w") as log:
            environment = {**os.environ, **self._settings, **settings}
            self._started.append(
                subprocess.Popen(command, stdout=log, stderr=log, cwd=self._folder, env=environment)
            )
        return self._started[-1]

    def _log(self, number: int) -> Path:
        return self._folder / f"dask-{number}.log"

    def _await(self, process: subprocess.Popen, words: str) -> None:
        log, deadline = self._log(self._started.index(process)), time.monotonic() + PATIENCE
        while words not in log.read_text():
            if process.poll() is not None or time.monotonic() > deadline:
                self.__exit__()
                raise RuntimeError(f"Dask did not start:\n{log.read_text()}")
            time.sleep(0.05)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        for process in self._started:
            process.kill()
            process.wait()
