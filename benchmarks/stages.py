"""The wall-clock time of each stage of a solve of shreds."""

import time
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path
from pkgutil import resolve_name
from typing import Any
from unittest.mock import patch

import engine
from benchmarks.piles import Trial

STAGES = {
    "engine.solving.read_into": "Intake",
    "engine.pipeline.solver.encode": "Encode",
    "engine.matching.candidates.Candidates.explore": "Search",
    "engine.matching.candidates.Candidates.search": "Search",
    "engine.pipeline.loop.unblocked": "Assemble",
    "engine.pipeline.loop.grown": "Assemble",
    "engine.pipeline.loop.torn": "Assemble",
    "engine.pipeline.loop.refitted": "Refit",
    "engine.pipeline.solver.layout_of": "Verdict",
}


def seconds_by_stage(trial: Trial, case: Path) -> dict[str, float]:
    seconds = dict.fromkeys(STAGES.values(), 0.0)

    def clocked(work: Callable[..., Any], stage: str) -> Callable[..., Any]:
        def timed(*arguments: Any, **options: Any) -> Any:
            start, result = time.perf_counter(), work(*arguments, **options)
            seconds[stage] += time.perf_counter() - start
            return result

        return timed

    with ExitStack() as patches:
        for name, stage in STAGES.items():
            patches.enter_context(patch(name, clocked(resolve_name(name), stage)))
        began = time.perf_counter()
        engine.solve(trial.inputs, case, force=True).close()
    return seconds | {"The rest": time.perf_counter() - began - sum(seconds.values())}
