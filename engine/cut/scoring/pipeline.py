"""From fragments to everything that `--method best` assembles with."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from engine.cut.lattice import BELOW, BRICKS, GRID, STRIPS, Lattice
from engine.cut.scoring.contours import Contours
from engine.cut.scoring.edges import Edges, paper_box
from engine.cut.scoring.margins import blank_depths, margin_odds, row_profiles, strip_margin_odds
from engine.cut.scoring.matching import first_codes, match
from engine.cut.scoring.priors import with_priors
from engine.cut.scoring.probe import Probe
from engine.cut.scoring.scorer import Facing, Scorer
from engine.cut.scoring.stagger import SHORTEST_OVERLAP, stagger, trial_slides
from engine.cut.scoring.training import train
from engine.model import Fragment, Pile, Settings, Side
from engine.upright import upright_evidence
from engine.work import Progress, in_tiles

TRIM = 1  # pixels of a real edge that the blade and the backdrop spoil
PLAY = 12  # pixels (2 mm) that real neighbours sit up or down from each other
END_PLAY = 3  # and that the ends of two shreds of one strip sit sideways
UNLIKE = 0.15  # the correlation under which contours do not fit
SLIDE_STEP = 2  # pixels; training cuts slip by one, so nothing falls between


def score_pile(
    fragments: Sequence[Fragment], pile: Pile, settings: Settings, progress: Progress
) -> dict[str, np.ndarray]:
    """The lattice, and for each of its steps the codes, slid partners and margins of every node."""
    worn = not np.median([fragment.mask.all() for fragment in fragments])
    boxes = np.array([paper_box(fragment) for fragment in fragments])
    turning = settings.kind != "grid" and not settings.duplex
    lattice = Lattice.of(pile, STRIPS if settings.kind == "strips" else GRID, boxes, turning=turning)
    nodes = np.flatnonzero(~np.resize(pile.blank, lattice.nodes))
    edges = Edges.of(fragments, TRIM if worn else 0)
    scorers = train(edges, lattice, nodes, settings.seed, progress)
    if settings.kind == "staggered":
        lattice = _with_stagger(lattice, edges, scorers[Side.RIGHT], nodes)

    extras, contours = lattice.extras(), None
    for step in range(len(lattice.steps)):
        side = lattice.side(step)
        facing = _facing(
            lattice, step, edges, scorers[side], nodes, slides=worn or settings.kind == "staggered"
        )
        if worn and not step:
            probe, contours = _probed(facing, lattice, nodes, settings.seed, progress)
            facing, first, scorers[side] = probe.facing, probe.first, probe.facing.scorers
        else:
            first = first_codes(facing, nodes, progress)
        matched = match(facing, first, contours if side is Side.RIGHT else None, nodes, progress)
        extras |= {f"{name}{step}": array for name, array in matched.items()}
    if settings.kind == "strips":
        extras["margins"] = strip_margin_odds(edges, nodes, lattice.nodes)
    else:
        extras["depths"] = blank_depths(edges, nodes, lattice.nodes)
        extras["margins"] = margin_odds(extras["depths"], nodes)
    if settings.kind == "grid":
        extras["profiles"] = row_profiles(fragments, int(np.median(pile.sizes[:, 1])))
    if turning:
        votes = in_tiles(
            lambda fragment: upright_evidence(fragment.grey), fragments, "Finding the top", progress
        )
        extras["upright"] = np.array(list(votes), np.float32)
    return with_priors(lattice, extras, nodes, np.random.default_rng(settings.seed))


def _probed(
    facing: Facing, lattice: Lattice, nodes: np.ndarray, seed: int, progress: Progress
) -> tuple[Probe, Contours]:
    """Edges that do not fit each other have lost paper, so scorers that expect a wider gap get a trial."""
    probe = Probe(facing, nodes, progress)
    contours = probe.contours()
    if contours.likeness.mean() < UNLIKE:
        scorers = train(facing.edges, lattice, nodes, seed, progress, blunt=True)[Side.RIGHT]
        other = Probe(replace(facing, scorers=scorers), nodes, progress)
        if other.clarity > probe.clarity:
            return other, other.contours()
    return probe, contours


def _ends(lattice: Lattice, edges: Edges, axis: int) -> tuple[np.ndarray, np.ndarray]:
    """The rows of each node's band at which its paper starts and ends."""
    half = np.resize([fragment.size[axis] / 2 for fragment in edges.fragments], lattice.nodes)
    start, end = (np.rint(half + lattice.boxes[:, column]).astype(int) for column in (axis + 2, axis))
    return start, end


def _facing(
    lattice: Lattice,
    step: int,
    edges: Edges,
    scorers: Sequence[Scorer],
    nodes: np.ndarray,
    *,
    slides: bool,
) -> Facing:
    side = lattice.side(step)
    start, end = _ends(lattice, edges, 1 - side)
    length = int(np.quantile((end - start)[nodes], 0.75))
    play = 0 if not slides else PLAY if side is Side.RIGHT else END_PLAY
    starts = start, start
    if side is Side.BELOW:
        starts = ((start + end - length) // 2,) * 2
    elif overlap := int(lattice.overlap[step]):
        length = overlap + play
        lower = lattice.steps[step, 1] > 0
        starts = (end - length, start - play) if lower else (start, end - overlap)
    return Facing(
        edges,
        side,
        scorers,
        length,
        starts,
        np.arange(-play, play + 1, SLIDE_STEP if side is Side.RIGHT else 1),
    )


def _with_stagger(lattice: Lattice, edges: Edges, scorers: Sequence[Scorer], nodes: np.ndarray) -> Lattice:
    """Bricks with the pile's own stagger; or still a grid, if its strips were chopped in step."""
    facing = _facing(lattice, 0, edges, scorers, nodes, slides=False)
    ink = np.array([255 - fragment.grey.mean() for fragment in edges.fragments])
    inkiest = nodes[np.argsort(-ink[nodes % len(ink)], kind="stable")]
    # Strokes alone: the coarser views also match the shreds two strips away, which are in step.
    drop = stagger(
        replace(facing, scorers=facing.scorers[:1], slides=trial_slides(facing.length)), inkiest, PLAY
    )
    if min(drop, facing.length - drop) < SHORTEST_OVERLAP * facing.length / 2:
        return lattice
    overlap = np.insert([facing.length - drop, drop], BELOW, 0)
    return replace(lattice, steps=BRICKS, overlap=overlap)
