"""The two things that run an assembler on an existing case: reassembling it, and bringing in fragments."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from engine.batches import ScoredBatch, settings_of, side_by_side
from engine.case.log import Detail, Entry
from engine.case.record import Lot, lot_hash, put_lot
from engine.case.recorder import Recorder, open_recorder
from engine.case.store import Store
from engine.case.working import put_batch, put_traits
from engine.editor import moves
from engine.editor.adoption import grown_from
from engine.editor.change import canonical, played
from engine.editor.refill import BELIEVABLE
from engine.editor.rules import Conflict
from engine.editor.workspace import Workspace
from engine.kinds import kind_of_paper
from engine.model import UNPLACED, Constraints, Layout, Pile, join_at
from engine.model.packing import Packed, unpack
from engine.model.poses import between
from engine.model.tables import stacked
from engine.traits import traits_of
from engine.work import Progress


def _holding(constraints: Constraints, layout: Layout, held: np.ndarray) -> Constraints:
    """The constraints, with these of the layout's joins accepted just as they lie."""
    held = held.copy()
    held["pose"] = between(layout.poses[held["a"]], layout.poses[held["b"]])
    return replace(constraints, accepted=tuple(join_at(held, row) for row in range(len(held))))


def reassemble(recorder: Recorder, progress: Progress) -> Entry:
    """No lock is held while the assembler runs. Decisions made meanwhile are kept all the same."""
    recorder.check_writable()
    ledger, working = recorder.ledger, recorder.working
    with recorder.store.lock:
        recorder.refresh()
        decided, batch_of = ledger.rules.combined(), ledger.batch_of
        constraints = _holding(decided, ledger.stored, recorder.held_joins())
    layouts, relearnt = [], {}
    for number, kind in enumerate(recorder.record.kinds):
        if kind_of_paper(kind).LEARNS and any(batch_of[join.a] == number for join in decided.accepted):
            batch = relearnt[number] = working.scored_afresh(number, progress, decided.accepted)
        else:
            batch = working.batch(number, progress)
        layouts.append(batch.assemble(constraints, batch_of == number, progress))

    def edit(work: Workspace) -> None:
        recorder.adopt(work, side_by_side(layouts))
        for number, batch in relearnt.items():
            put_batch(recorder.store, number, batch)

    return recorder.decide("reassemble", {}, edit=edit)


def bring_in(
    recorder: Recorder,
    lot: Lot,
    packed: Sequence[Packed],
    action: str,
    describe: Callable[[Store], Detail],
    progress: Progress,
    replaces: Sequence[int] = (),
) -> Entry:
    """Add a lot, and fit it to the pages as they are, in one transaction at the end.

    `describe` stores whatever else came with the lot, and gives the entry's fields.
    The `recorder` is outdated afterwards.
    """
    recorder.check_writable()
    record, ledger, store = recorder.record, recorder.ledger, recorder.store
    pile, count = Pile.joined([record.pile, lot.pile]), len(record.pile)
    with store.lock:
        recorder.refresh()
        work = recorder.workspace()
        try:
            moves.set_aside(work, list(replaces))
        except Conflict as conflict:
            raise recorder.refusal(conflict) from None
        old = canonical(played(ledger.stored, [work.change()]), len(pile))
        constraints = _holding(ledger.rules.combined(), old, old.joins)
        held = {n: np.setdiff1d(ledger.members(n), replaces) for n in np.unique(lot.batches).tolist()}

    batches, layouts, fragments = {}, [], list(map(unpack, packed))
    for number, members in held.items():
        fresh = np.setdiff1d(np.flatnonzero(lot.batches == number), list(lot.aside))
        everyone = np.r_[members, count + fresh].astype(int)
        batch = batches[number] = ScoredBatch(pile, everyone, settings_of(record.settings, lot.kinds[number]))
        batch.score([*record.fragments(members.tolist()), *(fragments[i] for i in fresh)], progress)
        layouts.append(batch.assemble(constraints, np.ones(len(pile), bool), progress))
    solved, traits = side_by_side(layouts), traits_of(fragments)

    number, edition = len(record.lots), store.edition
    with store.writing() as db:
        put_lot(store, number, lot, packed)
        put_traits(store, number, traits)
        for batch_number, batch in batches.items():
            put_batch(store, batch_number, batch)
        detail = describe(store) | {"lot": number, "working_data": lot_hash(store, number)}
        grown = open_recorder(store, recorder.operator)
        entry = grown.decide(
            action, detail, edit=lambda work: _fit(grown, work, solved, count, list(replaces))
        )
        db.execute("DELETE FROM claims")
        store.put_facts(edition=(edition or 0) + 1)
    return entry


def _fit(recorder: Recorder, work: Workspace, solved: Layout, first_new: int, replaces: list[int]) -> None:
    """Every join that is on a page stays, but for those of the fragments that are replaced."""
    moves.set_aside(work, replaces)
    old = played(work.start, [work.change()])
    loose = old.pages == UNPLACED
    layout = grown_from(old, solved, loose, BELIEVABLE)
    rescored = np.isin(work.batch_of, work.batch_of[first_new:])
    links = stacked(layout.links, old.links[~rescored[old.links["a"]]])
    recorder.adopt(work, replace(layout, links=links), old.joins)
