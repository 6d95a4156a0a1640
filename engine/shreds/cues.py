"""The log odds that two facing edges were one cut, as a sum of cues. docs/cross-cut.md gives each."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.special import log_softmax

from engine.shreds import wiggles
from engine.shreds.edges import Edges, beside
from engine.shreds.machine import Machine, Seams, stubs
from engine.shreds.strokes import Strokes

CUES = ("strokes", "wiggles", "traits", "ruling", "stagger", "way up", "borders", "loop")
WEIGHTS = np.array([[1, 0.9, 1, 1, 0.7, 1, 1, 1], [1, 0.75, 1, 1, 1, 1, 1, 1]], np.float32)
ON_PAPER = 3  # the first cues, which a fold or a stain can spoil all at once
MISLEADING = -4.0  # the log of the chance that it has
COMMON = [CUES.index("traits"), CUES.index("stagger")]  # the cues that shreds of different pages can share
INKED = 12  # facing samples with ink near both, from which a contact earns all of the bonus for a loop
END_IN_A_PART = 6.0  # log odds at most: a bag has so many ends that some fit perfectly by chance
BATCH = 4096  # samples compared at once, whose codes fit the processor's cache
MISREAD_LINES = 0.003  # the chance that the ruled lines of true neighbours seem not to meet
UNRULED = -1.0  # for ruled paper beside unruled; above it, that is just a heading
ALIKE, UNLIKE = np.array([0.4, 2.0]), -2.5  # the most that traits say for sides and ends, and against
PAST_BORDER = -6.0  # for paper beyond the page's border
AGAINST_BORDER = -20.0  # and for an end against it: two flat ends fit perfectly, and mean nothing
FLUSH = 2.0  # for two shreds that both end at it
BORDER_PLAY = 0.06  # of a shred's length, by which the flat ends of two neighbours may differ
PLAY = 4  # pixels that a seam may slide from where it was laid,
SLIP = np.array([3.0, 0.8])  # and that true sides and ends usually do
REPEATED = 7.0  # nats for a seam from which more strokes mostly say the same thing again
DAMAGED = 4.0  # nats against a seam from which damage is the likelier cause


class Sums(NamedTuple):
    """Over the facing samples of each seam. Those with a second axis have it for the trial steps."""

    rows: np.ndarray
    inked: np.ndarray
    strokes: np.ndarray
    agreements: np.ndarray
    """(seams, steps, OCTAVES)."""
    phase: np.ndarray
    """Complex: the mean by which the ruled lines miss."""


@dataclass(frozen=True, eq=False)
class Model:
    """All that is known of a pile."""

    edges: Edges
    strokes: Strokes
    machine: Machine

    def best(self, seams: Seams) -> tuple[Seams, np.ndarray]:
        """Each seam slid by up to `PLAY` to where it fits best, and its log odds.

        The odds are averaged over the slides. The best of them would flatter every stranger.
        """
        steps = np.arange(-PLAY, PLAY + 1)
        cues = self.cues(seams, steps) * WEIGHTS[seams.e % 2, None]
        totals = np.logaddexp(cues[..., :ON_PAPER].sum(2), MISLEADING) + cues[..., ON_PAPER:].sum(2)
        if self.machine.part:
            totals = np.where(seams.e[:, None] % 2, np.minimum(totals, END_IN_A_PART), totals)
        totals += log_softmax(-0.5 * (steps / SLIP[:, None]) ** 2, axis=1)[seams.e % 2]
        top = totals.max(1)
        base = self.edges.start[seams.e] + self.edges.start[seams.f]
        slides = base + np.rint(seams.slide - base) + steps[totals.argmax(1)]
        return seams._replace(slide=slides), top + np.log(np.exp(totals - top[:, None]).sum(1))

    def cues(self, seams: Seams, steps: np.ndarray) -> np.ndarray:
        """(seams, steps, CUES), with each seam slid by each of some consecutive `steps`."""
        edges, machine, (e, f, slide) = self.edges, self.machine, seams
        sums, end = self.sums(seams, steps), e % 2
        slides = slide[:, None] + steps
        samples = (sums.rows[:, None] * machine.density[end])[:, None]
        bends = np.where(sums.strokes > 0, REPEATED, DAMAGED)
        cues = np.zeros((len(e), len(steps), len(CUES)), np.float32)
        cues[..., 0] = bends * np.arcsinh(sums.strokes / bends)
        cues[..., 1] = wiggles.log_ratios(sums.agreements, samples, machine.shares[end, None]).sum(2)
        if edges.pitch:
            cues[..., 3] = self._ruling(seams, sums, steps)
        cues[..., 2] = self._traits(e, f)[:, None]
        cues[..., 4] = np.where(
            end[:, None], machine.freedom + machine.outlook.end, self._stagger(e, f, slides)
        )
        cues[..., 5] = self.way_up(e, f)[:, None]
        cues[..., 6] = self._borders(seams)[:, None]
        blank = machine.outlook.blank if edges.several_sheets else 1
        cues[..., 7] = machine.outlook.loop * np.interp(sums.inked, (0, INKED), (blank, 1))[:, None]
        if machine.outlook.alike < 1:  # where there is little ink, these cues earn less, but cost as much
            alike = np.interp(sums.inked, (0, INKED), (machine.outlook.alike, 1))[:, None, None]
            cues[..., COMMON] = np.minimum(cues[..., COMMON], alike * cues[..., COMMON].clip(0))
        return cues

    def sums(self, seams: Seams, steps: np.ndarray) -> Sums:
        edges, (e, f, slide) = self.edges, seams
        totals = np.rint(slide - edges.start[e] - edges.start[f]).astype(int)
        lows = np.maximum(totals - edges.counts(f) + 1, 0)
        rows = np.maximum(np.minimum(totals + 1, edges.counts(e)) - lows, 0)
        strokes = np.zeros((len(e), len(steps)), np.float32)
        agreements = np.zeros((*strokes.shape, wiggles.OCTAVES), np.float32)
        inked, phase = np.zeros(len(e)), np.zeros(len(e), complex)
        order = np.argsort(rows, kind="stable")
        starts = np.flatnonzero(np.diff((rows[order] + len(steps)).cumsum() // BATCH)) + 1
        for batch in np.split(order, starts) if len(order) else ():
            count, spare = max(rows[batch[-1]], 1), len(steps) - 1
            inside = np.arange(count) < rows[batch, None]
            ours = edges.samples(e[batch], np.where(inside, lows[batch, None] + np.arange(count), -1))
            along = (totals - lows)[batch, None] + steps[-1] - np.arange(count + spare)
            theirs = edges.samples(f[batch], along)
            level = np.where(inside, theirs[:, steps[-1] : steps[-1] + count], -1)
            codes, facing = (self.strokes.codes.take(at, 0).astype(np.float32) for at in (ours, theirs))
            codes = codes.reshape(len(batch), -1)
            codes *= np.tile(self.strokes.weights, count)
            waves, other = (np.ascontiguousarray(edges.wiggles.take(at, 0).mT) for at in (ours, theirs))
            products = np.zeros((len(batch), len(steps), wiggles.OCTAVES), np.float32)
            for index in range(len(steps)):
                slid = slice(spare - index, spare - index + count)
                strokes[batch, index] = np.vecdot(codes, facing[:, slid].reshape(len(batch), -1))
                products[:, index] = np.vecdot(waves, other[..., slid])
            strokes[batch] += (self.strokes.own[ours] + self.strokes.own[level]).sum(1, keepdims=True)
            other = other[..., steps[-1] : steps[-1] + count] * inside[:, None]
            energy = np.vecdot(waves, waves) + np.vecdot(other, other)
            agreements[batch] = wiggles.agreement(products, energy[:, None], rows[batch, None, None])
            inked[batch] = (edges.inked[ours] * edges.inked[level]).sum(1)
            if edges.pitch:
                phase[batch] = (edges.phases[ours] * edges.phases[level]).sum(1)
        return Sums(rows, inked, strokes, agreements, phase)

    def way_up(self, e: np.ndarray, f: np.ndarray) -> np.ndarray:
        """Nothing for the likelier of the two ways that b can lie, and a cost for the other."""
        one, other = self.edges.as_fed[e // 4], self.edges.as_fed[f // 4]
        same = np.logaddexp(one + other, 0) - np.logaddexp(one, other) + self.machine.unturned
        return np.minimum(np.where((e - f) % 4 == 2, same, -same), 0)

    def line_misses(self, seams: Seams, phase: np.ndarray) -> np.ndarray:
        """Pixels by which the ruled lines of each seam miss."""
        return np.angle(phase) * self.edges.pitch / (2 * np.pi) + seams.e % 2 * self.machine.gap[1]

    def _ruling(self, seams: Seams, sums: Sums, steps: np.ndarray) -> np.ndarray:
        end = seams.e % 2
        misses = self.line_misses(seams, sums.phase)[:, None] + steps * (1 - end[:, None])
        meeting = (1 + (misses / self.machine.line_play[end, None]) ** 2 / 6) ** -3.5
        ruled = [self.edges.phases[self.edges.rows[each]] != 0 for each in seams[:2]]
        either = UNRULED * (ruled[0] != ruled[1]) * (1 - end)
        return np.where((ruled[0] & ruled[1])[:, None], np.log(meeting + MISREAD_LINES), either[:, None])

    def _traits(self, e: np.ndarray, f: np.ndarray) -> np.ndarray:
        """Capped, since a whole page shares its shade, and that must not glue its clusters together."""
        differences, spreads = (
            (self.edges.traits[e] - self.edges.traits[f])[:, None],
            self.machine.likeness[e % 2],
        )
        true, strange = np.moveaxis(2 * np.log1p((differences / spreads) ** 2 / 3) + np.log(spreads), 1, 0)
        return np.clip((strange - true).sum(1), UNLIKE, ALIKE[e % 2])

    def _stagger(self, e: np.ndarray, f: np.ndarray, slides: np.ndarray) -> np.ndarray:
        """Either end of a stub may be the one that was chopped."""
        edges, length = self.edges, len(self.machine.staggers)
        ours, theirs = (
            np.where(stubs(edges, each), [edges.first[each], edges.last[each]], edges.anchors(each, length))
            for each in (e, f)
        )
        offsets = np.rint(slides - (ours[:, None] + theirs)[..., None]).astype(int)
        return self.machine.staggers[offsets % length].max((0, 1))

    def _borders(self, seams: Seams) -> np.ndarray:
        edges, (e, f, slide) = self.edges, seams
        play = BORDER_PLAY * edges.size[1]
        past = np.zeros(len(e), bool)
        for one, other in (e, f), (f, e):
            past |= edges.flat[beside(one, -1)] & (slide - edges.last[other] < edges.first[one] - play)
            past |= edges.flat[beside(one, 1)] & (slide - edges.first[other] > edges.last[one] + play)
        flush = np.zeros(len(e), bool)
        for step, ours, theirs in (-1, edges.first, edges.last), (1, edges.last, edges.first):
            level = np.abs(slide - ours[e] - theirs[f]) < play
            flush |= edges.flat[beside(e, step)] & edges.flat[beside(f, -step)] & level
        return FLUSH * flush + PAST_BORDER * past + AGAINST_BORDER * (edges.flat[e] | edges.flat[f])
