"""Which pieces were scanned alike, and how each such group is to be evened.

A batch is evened by itself. Each of its sheets is an exposure; so are all its single pieces together.
"""

from collections import defaultdict
from collections.abc import Sequence

from engine.intake.cutting import Cut
from engine.intake.even import Exposure, Tones, exposure_of, tones_for
from engine.intake.piece import SHEET_PIECES
from engine.intake.planning import Sorted
from engine.intake.runs import in_runs
from engine.intake.spool import Spool
from engine.model.packing import Packed, unpack
from engine.work import Progress, in_tasks

SAMPLE_PIECES, SAMPLE_BYTES = 500, 20_000_000  # at most so many pieces stand for an exposure

Key = tuple[int, Cut | None]
"""An exposure's batch, and its sheet if it has one."""


def key_of(cut: Cut, batch: int) -> Key:
    return batch, cut if len(cut.leans) >= SHEET_PIECES else None


def measure_tones(cuts: Sequence[Cut], pile: Sorted, spool: Spool, progress: Progress) -> dict[Key, Tones]:
    pieces: dict[Key, list[tuple[int, int]]] = defaultdict(list)
    for cut, batches, aside in zip(cuts, pile.batches, pile.aside, strict=True):
        for index, batch in enumerate(batches):
            if index not in aside:
                pieces[key_of(cut, batch)].append((cut.checksum, cut.spooled[index]))
    by_batch: dict[int, list[Key]] = defaultdict(list)
    for key in pieces:
        by_batch[key[0]].append(key)
    samples = [_sample([number for _, number in sorted(own)], spool) for own in pieces.values()]
    keys = list(pieces)
    runs, long = in_runs(sum(map(spool.size, sample)) for sample in samples)
    tasks = (
        [
            ([spool[number] for number in sample], len(by_batch[batch]))
            for (batch, _), sample in zip(keys[run], samples[run], strict=True)
        ]
        for run in runs
    )
    results = in_tasks(_measured, tasks, len(runs), "Measuring the paper", progress, long=long)
    exposures = dict(zip(keys, [exposure for run in results for exposure in run], strict=True))
    return {
        key: tones
        for own in by_batch.values()
        for key, tones in zip(own, tones_for([exposures[key] for key in own]), strict=True)
    }


def _sample(numbers: list[int], spool: Spool) -> list[int]:
    size = sum(map(spool.size, numbers))
    return numbers[:: 1 + max(len(numbers) // SAMPLE_PIECES, size // SAMPLE_BYTES)]


def _measured(samples: list[tuple[list[bytes], int]]) -> list[Exposure]:
    """Each sample comes with the number of exposures in its batch."""
    return [exposure_of([unpack(Packed("", False, data)) for data in own], count) for own, count in samples]
