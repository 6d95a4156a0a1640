"""Whether joins are true as often as their confidence says."""

import json
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from benchmarks.bench import Bench
from benchmarks.piles import Trial
from benchmarks.tables import heading, met, row

BANDS = 0.99, 0.9, 0.7, 0.5, 0.0  # the least confidence in each
MOST_FALSE = 0.01  # the target for the first band


def calibration_table(bench: Bench, trials: Sequence[Trial]) -> None:
    joins = np.array([join for trial in trials for join in scored_joins(bench.exported(trial), trial.truths)])
    heading("Confidence", "Joins", "False", "Share false", "Share expected", "Target", "Met")
    for high, low in zip((np.inf, *BANDS), BANDS, strict=False):
        stated, false = joins[(low <= joins[:, 0]) & (joins[:, 0] < high)].T
        if len(stated):
            name = f"{low:g} or more" if low == BANDS[0] else f"{low:g} to {high:g}"
            target = (
                (f"<= {MOST_FALSE:.0%}", met(false.mean() <= MOST_FALSE)) if low == BANDS[0] else ("", "")
            )
            row(
                name,
                len(stated),
                int(false.sum()),
                f"{false.mean():.2%}",
                f"{1 - stated.mean():.2%}",
                *target,
            )


def scored_joins(layout: Path, truths: Sequence[Path]) -> Iterator[tuple[float, bool]]:
    """Each join that the judge's `precision` counts: its confidence, and whether it is false.

    The pieces must come one to a file.
    """
    document = json.loads(layout.read_bytes())
    ids = {fragment["sha256"]: fragment["id"] for fragment in reversed(document["fragments"])}
    known, true = set(), set()
    for truth in (json.loads(path.read_bytes()) for path in truths):
        found = {name: ids.get(p["sha256"]) for name, p in truth["pieces"].items() if not p.get("blank")}
        known |= set(found.values())
        true |= {(found[pair["a"]], found[pair["b"]], pair["side"]) for pair in truth["pairs"]}
    for join in document["joins"]:
        if join["a"] in known and join["b"] in known:
            yield join["confidence"], (join["a"], join["b"], join["side"]) not in true
