"""Sorting a bag's pieces into batches: one kind of cut, one machine, one scale.

A machine shows as a *run*: many pieces of one width and length. Its stubs, edge strips and clumps are not of
that size, so they join the run that could have made them. What no run explains was torn or cut by hand.
Parting one page's pieces costs more than pooling two machines, so a doubtful run is pooled.
"""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from engine.intake.piece import SHEET_PIECES, Shape
from engine.intake.recognise import (
    FINE_SHRED_ASPECT,
    MACHINE_ASPECT,
    SHRED_FILL,
    STRIP_ASPECT,
    kind_of_rectangles,
    kind_of_shreds,
)

# Differences of size are in log units.
RUN_WINDOW = 0.15, 0.08  # in width and in length: real shreds of one machine differ by less
NEAR_RUN = 0.26, 0.14  # two runs whose middles are closer than this share pieces
EXACT_WINDOW = 0.03, 0.02  # the same for a digital cut
LEAST_RUN, LEAST_EXACT_RUN, LEAST_STRIP_RUN = 6, 4, 3  # pieces
PEAK_SHARE = 0.5  # of the pieces within three windows, a run's own; torn pieces' sizes spread evenly
CENTRES = 300  # pieces tried as the centre of a run
STUBS = 0.7  # for each whole shred, at most so many stubs of one length
EDGE_STRIPS = 0.15  # for each strip, at most so many of one other width
OWN_MACHINE, STEADY_WIDTH = 10, 0.04  # so many strips, of so nearly one width, were not cut by hand
OWN_CHOPPER = 30  # so many short pieces of one length are not broken strips
SAME_PROPORTIONS = 0.12
LEAST_STEP = 0.23  # between a scanner's resolutions: 300 and 400 dpi are the nearest
CLUMP = 2.3  # shred widths or lengths that two shreds stuck together may measure
STUCK_STUBS = 0.04  # for each shred; more pieces that are too wide and too short were torn
POOR = 0.8  # a misfit: the machine could have made the piece, but nothing says that it did
LEAST_TORN = 2  # pieces; a lone misfit stays with the pieces that it was scanned with
SMALLEST_TORN = 0.25  # of the usual torn piece's area


class Specimen(NamedTuple):
    """What the sorting knows of one piece."""

    shape: Shape
    box: tuple[int, int] | None
    """Width and height, if the piece is a whole rectangular file."""
    exposure: Hashable
    """Equal for pieces that surely share a scale: those of one sheet, or single files of one make."""
    bed: tuple[int, int] | None
    """The size of its sheet, if it lay on one. On a scanner, equal beds mean equal scales."""
    any_scale: bool = False
    """Whether its sheet may be a photograph, which has whatever scale the camera's distance gave it."""


@dataclass(eq=False)
class _Batch:
    kind: str
    members: np.ndarray
    core: np.ndarray
    """The members that set its size."""


class _Comparison(NamedTuple):
    """A run beside a batch."""

    wider: float
    longer: float
    same_width: bool
    same_length: bool
    share: float
    """Its number of pieces, over the batch's."""
    alike: bool
    """Whether both are whole files, or both outlined."""
    exact: bool
    """Whether both are whole files."""


def sort_into_batches(specimens: Sequence[Specimen]) -> tuple[list[str], np.ndarray]:
    """Each batch's kind, largest batch first, and each piece's batch."""
    batches = _Sorter(specimens).batches()
    batches.sort(key=lambda batch: -len(batch.members))
    labels = np.zeros(len(specimens), np.int32)
    for number, batch in enumerate(batches):
        labels[batch.members] = number
    return [batch.kind for batch in batches], labels


class _Sorter:
    def __init__(self, specimens: Sequence[Specimen]) -> None:
        self.specimens = specimens
        self.whole = np.array([specimen.box is not None for specimen in specimens])
        self.sizes = np.log([specimen.box or specimen.shape[:2] for specimen in specimens])
        """(n, 2): across and down for whole files, width and length for outlined pieces."""
        self.shapes = np.array([specimen.shape for specimen in specimens])
        numbers: dict[Hashable, int] = {}
        self.exposures = np.array([numbers.setdefault(s.exposure, len(numbers)) for s in specimens])

    def batches(self) -> list[_Batch]:
        batches: list[_Batch] = []
        loose = np.ones(len(self.specimens), bool)
        makers = np.full(len(loose), -1)  # a batch whose machine could have made each lesser run's pieces
        for whole in True, False:
            while (run := self._largest_run(np.flatnonzero(loose & (self.whole == whole)))) is not None:
                loose[run] = False
                makers[run] = self._add(batches, _Batch(self._kind(run), run, run))
        for sheet in np.unique(self.exposures[loose]):
            own = np.flatnonzero(self.exposures == sheet)
            if loose[own].all() and len(own) >= SHEET_PIECES and self._kind(own) == "strips":
                loose[own] = False
                makers[own] = self._add(batches, _Batch("strips", own, own))
        batches, makers = self._without_offcuts(batches, makers)
        self._place(batches, np.flatnonzero(loose | (makers >= 0)), makers)
        for batch in batches:  # stubs show that chops are out of step, and other widths that hands cut
            own = batch.members[np.isin(self.exposures[batch.members], self.exposures[batch.core])]
            if batch.kind == "grid" or (
                batch.kind == "strips" and self._is_short(batch.core, FINE_SHRED_ASPECT)
            ):
                again = self._kind(own)
                batch.kind = again if again != "torn" else batch.kind
        return batches

    def _without_offcuts(self, batches: list[_Batch], makers: np.ndarray) -> tuple[list[_Batch], np.ndarray]:
        """In a large pile, a cross-cut machine's slivers are many enough to have passed for strips."""
        homes = {}
        for number, batch in enumerate(batches):
            for home, machine in enumerate(batches):
                if machine.kind == "staggered" and self._offcuts(machine, batch):
                    homes[number] = home
                    break
        numbers = np.r_[np.cumsum([number not in homes for number in range(len(batches))]) - 1, -1]
        for number, home in homes.items():
            makers[makers == number] = makers[batches[number].members] = home
        return [batch for number, batch in enumerate(batches) if number not in homes], numbers[makers]

    def _offcuts(self, machine: _Batch, batch: _Batch) -> bool:
        if batch.kind != "strips" or len(batch.members) > EDGE_STRIPS / 2 * len(machine.core):
            return False
        seen = self._compared(machine, batch)
        return seen.wider < RUN_WINDOW[0] and seen.longer < 2 * RUN_WINDOW[1]

    def _kind(self, pieces: np.ndarray) -> str:
        whole = self.whole[pieces]
        if whole.mean() > 0.5:
            return kind_of_rectangles(np.exp(self.sizes[pieces[whole]]).round())
        return kind_of_shreds([self.specimens[piece].shape for piece in pieces[~whole]])

    def _is_short(self, pieces: np.ndarray, aspect: float = STRIP_ASPECT) -> bool:
        width, length, _ = np.median(self.shapes[pieces], axis=0)
        return bool(length < aspect * width)

    def _largest_run(self, pool: np.ndarray) -> np.ndarray | None:
        """The pieces of the run that holds the most paper."""
        if not len(pool):
            return None
        whole, sizes = self.whole[pool[0]], self.sizes[pool]
        centres = np.unique(sizes.view(complex))[:, None].view(float)  # as `axis=0`, and ten times as fast
        centres = centres[:: 1 + len(centres) // CENTRES]
        window = EXACT_WINDOW if whole else RUN_WINDOW
        across, along = np.ascontiguousarray(sizes.T)

        def gaps_to(centre: np.ndarray) -> np.ndarray:
            return np.maximum(np.abs(across - centre[0]) / window[0], np.abs(along - centre[1]) / window[1])

        counts, fringes = np.array(
            [(np.count_nonzero(gaps < 1), np.count_nonzero(gaps < 3)) for gaps in map(gaps_to, centres)]
        ).T
        slim = np.ptp(centres, axis=1) >= np.log(STRIP_ASPECT)
        enough = counts >= np.where(slim, LEAST_STRIP_RUN, LEAST_EXACT_RUN if whole else LEAST_RUN)
        # Many pieces so slim are a machine's even when other machines' lie round them.
        chopped = (np.ptp(centres, axis=1) >= np.log(MACHINE_ASPECT)) & (counts >= OWN_CHOPPER)
        peaks = np.flatnonzero(enough & (whole | slim | chopped | (counts >= PEAK_SHARE * fringes)))
        for centre in peaks[np.argsort(-counts[peaks] * np.exp(centres[peaks].sum(1)), kind="stable")]:
            gaps = gaps_to(centres[centre])
            near = (gaps_to(np.median(sizes[gaps < 1], axis=0)) < 1) | (gaps < 1)
            # The fringe of another machine's run may reach in, but most of that one's exposure lies outside.
            inside, around = (np.bincount(self.exposures[pool], w) for w in (near, gaps < 3))
            run = pool[near & (whole | (inside >= PEAK_SHARE * around)[self.exposures[pool]] | slim[centre])]
            if len(run) >= LEAST_STRIP_RUN and self._kind(run) != "torn":
                return run
        return None

    def _add(self, batches: list[_Batch], run: _Batch) -> int:
        """Make the run a batch, or part of one. If it is only odd pieces, return a batch that has such."""
        for batch in batches:
            if self._same_machine(batch, run):
                batch.members = np.concatenate([batch.members, run.members])
                return -1
        for number, batch in enumerate(batches):
            if self._odd_pieces(batch, run):
                return number
        home = next((batch for batch in batches if self._rescaled(batch, run)), None)
        if home is None:
            batches.append(run)
        else:
            home.members = np.concatenate([home.members, run.members])
        return -1

    def _compared(self, batch: _Batch, run: _Batch) -> _Comparison:
        whole = self.whole[[batch.core[0], run.core[0]]]
        sizes = self.sizes if whole.all() else np.log(self.shapes[:, :2])
        wider, longer = np.median(sizes[run.core], axis=0) - np.median(sizes[batch.core], axis=0)
        same = np.abs([wider, longer]) < (EXACT_WINDOW if whole.all() else RUN_WINDOW)
        share = len(run.core) / len(batch.core)
        return _Comparison(wider, longer, same[0], same[1], share, whole[0] == whole[1], bool(whole.all()))

    def _same_machine(self, batch: _Batch, run: _Batch) -> bool:
        seen = self._compared(batch, run)
        if batch.kind == run.kind == "strips":
            machines = (
                self._is_machine(batch.core) and self._is_machine(run.core) and seen.share > EDGE_STRIPS
            )
            same_blades = seen.same_width and self._is_short(batch.core) == self._is_short(run.core)
            return same_blades or (seen.same_length and not (machines and abs(seen.wider) > NEAR_RUN[0]))
        if seen.same_width and seen.same_length:
            return batch.kind == run.kind or seen.alike
        # Two runs so close overlap, and neither could be told from the other without parting pages.
        close = (np.abs([seen.wider, seen.longer]) < NEAR_RUN).all()
        return bool(close and batch.kind == "staggered" and not seen.exact and self._mingled(batch, run))

    def _odd_pieces(self, batch: _Batch, run: _Batch) -> bool:
        """Whether the run may be the stubs, edge strips or clumps of the batch's machine."""
        seen = self._compared(batch, run)
        if not seen.alike or seen.longer > np.log(CLUMP):
            return False
        if batch.kind == "strips":
            broken = seen.same_width and len(run.core) < OWN_CHOPPER and seen.share < STUBS
            return broken or (seen.same_length and not self._is_machine(run.core))
        if seen.same_width and (seen.longer < 0 or seen.exact):
            return seen.share <= STUBS
        if seen.same_width or seen.same_length:
            return seen.share <= 2 * EDGE_STRIPS
        return not seen.exact and max(seen.wider, seen.longer) < 0 and seen.share <= EDGE_STRIPS / 2

    def _rescaled(self, batch: _Batch, run: _Batch) -> bool:
        """Whether the run is the batch's paper, scanned at another resolution or photographed from nearer."""
        seen = self._compared(batch, run)
        if seen.exact or self._mingled(batch, run):
            return False
        by_hand = (
            batch.kind == run.kind == "strips" and self._is_short(batch.core) and self._is_short(run.core)
        )
        kindred = batch.kind == run.kind or (batch.kind, run.kind) == ("staggered", "strips")
        if not (by_hand or (kindred and abs(seen.wider - seen.longer) < SAME_PROPORTIONS)):
            return False
        if any(self.specimens[piece].any_scale for piece in (batch.core[0], run.core[0])):
            return True
        beds = [{self.specimens[piece].bed for piece in each.core} - {None} for each in (batch, run)]
        return beds[0].isdisjoint(beds[1]) and abs(seen.longer) > LEAST_STEP

    def _mingled(self, batch: _Batch, run: _Batch) -> bool:
        return bool(np.isin(self.exposures[run.core], self.exposures[batch.core]).any())

    def _is_machine(self, run: np.ndarray) -> bool:
        widths = self.sizes[run, 0]
        return len(run) >= OWN_MACHINE and bool(np.median(np.abs(widths - np.median(widths))) < STEADY_WIDTH)

    def _place(self, batches: list[_Batch], loose: np.ndarray, makers: np.ndarray) -> None:
        """Give each piece outside the machines' runs to a batch, or to a new one of pieces that fit none."""
        misfit = np.array([self._misfit(batch, loose) for batch in batches]).reshape(len(batches), len(loose))
        for number, row in enumerate(misfit):
            np.minimum(row, POOR, out=row, where=makers[loose] == number)
        best = misfit.min(0, initial=np.inf)
        for exposure in np.setdiff1d(
            self.exposures[loose], self.exposures[np.delete(np.arange(len(makers)), loose)]
        ):
            own = self.exposures[loose] == exposure  # no machine's run is among these
            if own.sum() >= SHEET_PIECES and np.median(best[own]) > POOR:
                best[own] = 1
        placed = np.zeros(len(loose), bool)
        by_hand = []
        for whole in False, True:
            own = self.whole[loose] == whole
            strays = own & (best >= 1)
            if strays.sum() < (LEAST_EXACT_RUN if whole else LEAST_TORN) and (batches or not own.any()):
                continue
            if not batches and own.mean() < 0.5 and own.sum() < LEAST_EXACT_RUN:
                continue
            if not whole:
                strays |= own & self._passes_for_torn(loose, strays, best, batches)
            by_hand.append(_Batch(self._kind(loose[strays]), loose[strays], loose[strays]))
            placed |= strays
        fitting = ~placed & (best < 1)
        for number, batch in enumerate(batches):
            batch.members = np.append(batch.members, loose[fitting & (misfit.argmin(0) == number)])
        misfits = loose[~placed & ~fitting]
        for exposure in np.unique(self.exposures[misfits]):
            fellows = self.exposures == exposure
            home = max(batches + by_hand, key=lambda b: (fellows[b.core].sum(), len(b.core)))
            home.members = np.append(home.members, misfits[fellows[misfits]])
        batches += by_hand

    def _misfit(self, batch: _Batch, pieces: np.ndarray) -> np.ndarray:
        """For each piece: 0 if it is just what the batch's machine makes, and 1 or more if it cannot be."""
        sizes = np.log(self.shapes[:, :2])
        usual = np.tile(np.median(sizes[batch.core], axis=0), (len(pieces), 1))
        fellow = np.isin(self.exposures[pieces], self.exposures[batch.members])
        # A sheet may have a scale of its own.
        for exposure in np.setdiff1d(self.exposures[pieces][fellow], self.exposures[batch.core]):
            beside = batch.members[self.exposures[batch.members] == exposure]
            usual[self.exposures[pieces] == exposure] = np.median(sizes[beside], axis=0)
        wider, longer = (sizes[pieces] - usual).T
        # A stub may be shorter than it is wide, and then its length is the machine's width.
        off_width = np.minimum(np.abs(wider), np.abs(sizes[pieces, 1] - usual[:, 0]))
        slack, clump = 2 * RUN_WINDOW[0], np.log(CLUMP)
        within = (wider < slack) & (longer < 2 * RUN_WINDOW[1])
        stuck = fellow & (wider < clump) & (longer < clump) & (wider + longer < clump)
        odd_width = np.minimum(off_width / slack, 1)
        if batch.kind == "strips":
            ragged = (odd_width > 0.5) & (wider > -1) & (self.shapes[pieces, 2] < SHRED_FILL)
            broken = np.where(within & ~ragged, 0.4 + 0.3 * odd_width, 1)
            misfit = np.where(np.abs(longer) < RUN_WINDOW[1], 0.0, broken)
            stuck &= longer > -2 * RUN_WINDOW[1]
        else:
            misfit = np.where(within, 0.65 * odd_width, 1)
            squat = stuck & ~within & (longer < -2 * RUN_WINDOW[1])
            if squat.sum() >= max(LEAST_RUN, STUCK_STUBS * len(batch.core)):
                stuck &= ~squat
        if self.whole[batch.core[0]] and batch.kind == "grid":
            in_line = (
                np.abs(self.sizes[pieces] - np.median(self.sizes[batch.core], axis=0)) < EXACT_WINDOW
            ).any(1)
            return np.where(self.whole[pieces] & stuck, np.where(in_line, 0, 0.97), 1)
        misfit = np.where(stuck, np.minimum(misfit, 0.68), misfit)
        return np.where(fellow, misfit, 0.7 + 0.3 * misfit)  # a piece is likelier to be with its own

    def _passes_for_torn(
        self, loose: np.ndarray, strays: np.ndarray, misfit: np.ndarray, batches: list[_Batch]
    ) -> np.ndarray:
        """Which pieces are more like the strays than like the odd shreds that they might also be."""
        machined = np.concatenate([batch.members for batch in batches] or [loose[:0]])
        exposures, areas = self.exposures[loose], self.shapes[loose, 0] * self.shapes[loose, 1]
        beside_strays = np.isin(exposures, exposures[strays])
        large = areas >= SMALLEST_TORN * np.median(areas[strays])
        boxy = (self.shapes[loose, 2] >= np.quantile(self.shapes[loose[strays], 2], 0.75)) & (misfit < 0.3)
        return beside_strays & (
            ~np.isin(exposures, self.exposures[machined]) | (large & ~boxy & (misfit > 0.15))
        )
