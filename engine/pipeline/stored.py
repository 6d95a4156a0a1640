"""Where the loop got to, as the plain arrays that a case keeps."""

import numpy as np

from engine.assembly.columns.clusters import Clusters
from engine.assembly.columns.merges import Assembly
from engine.edges.shreds import Shreds
from engine.matching.candidates import Candidates
from engine.matching.machine import Machine
from engine.matching.score import Elms, Scorer
from engine.matching.views import Views
from engine.model import Evidence, Pile
from engine.nets.elm import Elm
from engine.pipeline.loop import Progression
from engine.pipeline.verdict import shortlist

PLACING = "labels", "ways", "columns", "y"


def evidence_of(state: Progression) -> Evidence:
    scorer, (clusters, held) = state.scorer, state.assembly
    groups = {
        "shreds": scorer.views.shreds.arrays(),
        "machine": scorer.machine._asdict(),
        **{name: elm._asdict() for name, elm in scorer.elms._asdict().items()},
        "clusters": {name: getattr(clusters, name) for name in PLACING},
        "seams": {"held": held, "candidates": state.candidates.seams},
    }
    extras = {f"{group}/{name}": array for group, arrays in groups.items() for name, array in arrays.items()}
    return Evidence(shortlist(state), extras)


def scorer_of(pile: Pile, evidence: Evidence) -> Scorer:
    views = Views(Shreds(**_group(evidence, "shreds")), pile)
    elms = Elms(*(Elm(**_group(evidence, name)) for name in Elms._fields))
    return Scorer(views, Machine(**_group(evidence, "machine")), elms)


def progression_of(pile: Pile, evidence: Evidence, seed: int) -> Progression:
    scorer, seams = scorer_of(pile, evidence), _group(evidence, "seams")
    assembly = Assembly(Clusters(scorer.views.pieces, **_group(evidence, "clusters")), seams["held"])
    return Progression(assembly, scorer, Candidates(scorer.views, seed, seams["candidates"]))


def _group(evidence: Evidence, group: str) -> dict[str, np.ndarray]:
    prefix = f"{group}/"
    return {
        name.removeprefix(prefix): array for name, array in evidence.extras.items() if name.startswith(prefix)
    }
