"""A shred's edges in about 3 kB, so that those of a whole bag fit in memory.

What varies along an edge is kept as JPEG keeps a picture: its strongest cosine terms, a byte each. The
*gauge*, which is fitted to a sample of the batch, says which terms those are and what is usual in the batch.
"""

import math
from collections.abc import Mapping, Sequence
from dataclasses import fields, replace

import numpy as np
from scipy.fft import dct, idct

from engine.model import Fragment, Settings
from engine.shreds import fitting, wiggles
from engine.shreds.cues import Model
from engine.shreds.edges import Edges, measure
from engine.shreds.machine import Machine
from engine.shreds.norms import Norms
from engine.shreds.practice import WIDEST_GAP
from engine.shreds.strokes import Strokes, blank_charges, principal_axes, read_strokes
from engine.work import repeatable, silent

Gauge = Mapping[str, np.ndarray]

CHANNELS = 16  # of the stroke codes
LONGEST = 1.1  # of the usual side or end: the rest of a longer one is left out
TERMS = {
    "codes": (4.5, 6.0),
    "wiggles": (0.5, 1.0),
    "inked": (0.25, 0.3),
}  # kept for each pixel of a side, an end
GAUGED = 800  # shreds of the sample, at most
CAUTIOUS_WEAR = 0.7  # no seam has shown the wear yet, and too low a guess loses far more than too high a one
HEADROOM = 1.3  # a term may be so much larger than any in the sample
EDGES_AT_ONCE = 1024  # that are unpacked, which bounds the memory
PER_EDGE = "reach", "first", "last", "start", "flat"


@repeatable()
def gauge(sample: Sequence[Fragment], settings: Settings) -> dict[str, np.ndarray]:
    norms = Norms({"pitch": np.array(0.0)})  # a bag has many rulings, so their lines are read as ink
    inked = [fragment for fragment in sample if not fragment.blank]
    sketches, known = _sketches(inked[:: 1 + len(inked) // GAUGED] or sample[:GAUGED], norms), norms.known
    machine = Machine.unknown(outlines_of(sketches, known), float(known["wear"]) * WIDEST_GAP)
    machine = fitting.with_density(
        model_from(sketches, known, machine), np.random.default_rng(settings.seed)
    ).machine
    return norms.known | {f"machine {field.name}": getattr(machine, field.name) for field in fields(machine)}


@repeatable()
def sketch(fragments: Sequence[Fragment], gauge: Gauge) -> np.ndarray:
    """One row of a structured array for each fragment. That of a blank one is empty: it is never sought."""
    inked = [number for number, fragment in enumerate(fragments) if not fragment.blank]
    rows = _sketches([fragments[number] for number in inked or [0]], Norms(gauge))
    sketches = np.zeros(len(fragments), rows.dtype)
    sketches[inked] = rows[: len(inked)]
    return sketches


def machine_of(gauge: Gauge) -> Machine:
    """As it is taken to be until seams have shown it."""
    return Machine(*(gauge[f"machine {field.name}"] for field in fields(Machine)))


def outlines_of(sketches: np.ndarray, gauge: Gauge) -> Edges:
    """The edges' places and sizes alone: the tables of their samples are empty."""
    empty = np.zeros(0, np.float32)
    return Edges(
        **{name: sketches[name].ravel() for name in PER_EDGE},
        rows=np.r_[0, np.cumsum(sketches["counts"].ravel())],
        wiggles=empty,
        phases=empty,
        inked=empty,
        traits=np.repeat(sketches["traits"], 4, axis=0),
        as_fed=sketches["as_fed"],
        size=gauge["size"],
        pitch=np.array(0.0),
        several_sheets=np.array(True),
    )


def model_from(sketches: np.ndarray, gauge: Gauge, machine: Machine) -> Model:
    """All that the sketches remember. An edge whose `counts` is 0 is left without samples."""
    edges, tables = outlines_of(sketches, gauge), {}
    for name, channels in ("codes", CHANNELS), ("wiggles", wiggles.OCTAVES), ("inked", 1):
        tables[name] = table = np.zeros((edges.rows[-1] + 1, channels), np.float32)
        for end, length in enumerate(_lengths(edges)):
            key, cosines = f"{name} {end}", idct(np.eye(length, dtype=np.float32), norm="ortho", axis=0)
            sampled = 2 * np.flatnonzero(sketches["counts"][:, end::2]) + end
            for some in np.array_split(sampled, 1 + len(sampled) // EDGES_AT_ONCE):
                terms = np.zeros((len(some), length, CHANNELS if name == "codes" else 1), np.float32)
                rows, columns = np.divmod(gauge[f"{key} kept"], terms.shape[2])
                terms[:, rows, columns] = sketches[key][some // 4, some // 2 % 2] * gauge[f"{key} step"]
                if name == "wiggles":
                    terms = terms * wiggles.octave_masks(length).T
                table[edges.samples(some, np.arange(length)[None])] = cosines @ terms
        table[-1] = 0
    inked = tables["inked"][:, 0].clip(0, 1)
    edges = replace(edges, wiggles=tables["wiggles"], inked=inked)
    own = blank_charges(inked, float(gauge["blank score"]))
    return Model(edges, Strokes(tables["codes"], gauge["signs"], own), machine)


def _sketches(fragments: Sequence[Fragment], norms: Norms) -> np.ndarray:
    edges, paper = measure(fragments, norms, silent)
    wear = float(norms.get("wear", lambda: CAUTIOUS_WEAR if paper.likely_wear else 0.0))
    codes, signs, blank_score = read_strokes(paper, wear, None, silent)
    axes = norms.get("axes", lambda: principal_axes(codes, signs, CHANNELS)[0])
    norms.get("signs", lambda: principal_axes(codes, signs, CHANNELS)[1])
    norms.get("blank score", lambda: blank_score)
    tables = {"codes": codes @ axes, "wiggles": edges.wiggles.sum(1), "inked": edges.inked}
    columns = {name: getattr(edges, name).reshape(-1, 4) for name in PER_EDGE}
    columns["counts"] = np.minimum(np.diff(edges.rows).reshape(-1, 4), np.tile(_lengths(edges), 2))
    columns["ink"] = np.add.reduceat(edges.inked, edges.rows[:-1]).reshape(-1, 4)
    columns["traits"], columns["as_fed"] = edges.traits[::4], edges.as_fed
    for end, at in enumerate(_sample_rows(edges)):
        for name, table in tables.items():
            terms = dct(table[at], norm="ortho", axis=1).reshape(len(at), -1)
            count = math.ceil(TERMS[name][end] * at.shape[1])
            columns[f"{name} {end}"] = _as_bytes(terms, count, norms, f"{name} {end}").reshape(-1, 2, count)
    sketches = np.zeros(
        len(fragments), [(name, each.dtype, each.shape[1:]) for name, each in columns.items()]
    )
    for name, column in columns.items():
        sketches[name] = column
    return sketches


def _as_bytes(terms: np.ndarray, count: int, norms: Norms, key: str) -> np.ndarray:
    """The `count` columns of `terms` that are usually largest."""
    kept = norms.get(
        f"{key} kept", lambda: np.sort(np.argsort(-np.square(terms).sum(0), kind="stable")[:count])
    )
    step = norms.get(f"{key} step", lambda: HEADROOM / 127 * np.abs(terms[:, kept]).max(0) + 1e-6)
    return np.rint(terms[:, kept] / step).clip(-127, 127).astype(np.int8)


def _lengths(edges: Edges) -> np.ndarray:
    """The samples that are kept of a side and of an end."""
    return np.ceil(LONGEST * edges.size[::-1] + 1).astype(int)


def _sample_rows(edges: Edges) -> list[np.ndarray]:
    """(sides, length) and (ends, length): the table rows of their samples."""
    return [
        edges.samples(np.arange(end, len(edges), 2), np.arange(length)[None])
        for end, length in enumerate(_lengths(edges))
    ]
