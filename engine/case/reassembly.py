"""The two things that run an assembler on an existing case: reassembling it, and bringing in fragments."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from engine.case.log import Detail, Entry, seal
from engine.case.record import Lot, Record, lot_hash, put_lot
from engine.case.recorder import Recorder, open_recorder
from engine.case.store import Store
from engine.case.working import BatchShelf, workshop_for
from engine.editor import moves
from engine.editor.adoption import grown_from
from engine.editor.carrying import carry_over
from engine.editor.change import Change, canonical, played
from engine.editor.comparison import better_of
from engine.editor.refill import BELIEVABLE, refill
from engine.editor.rules import Conflict
from engine.editor.workspace import Workspace
from engine.model import UNPLACED, Constraints, Join, Layout, Pile, Side, join_at
from engine.model.packing import Packed
from engine.model.poses import between
from engine.model.tables import touching
from engine.parts.layouts import Laid, overlaid, side_by_side
from engine.work import Progress, silent

PATCHES_AT_ONCE = 6  # new pieces, whose best places then all get a trial


def _holding(constraints: Constraints, layout: Layout, held: np.ndarray) -> Constraints:
    """The constraints, with these of the layout's joins accepted just as they lie.

    Solvers are told of contacts only. The decisions about gaps are enforced when their layout is adopted.
    """
    rejected = tuple(join for join in constraints.rejected if join.side is not Side.GAP)
    return replace(constraints, accepted=_as_they_lie(layout, held), rejected=rejected)


def _as_they_lie(layout: Layout, joins: np.ndarray) -> tuple[Join, ...]:
    joins = touching(joins)
    joins["pose"] = between(layout.poses[joins["a"]], layout.poses[joins["b"]])
    return tuple(join_at(joins, row) for row in range(len(joins)))


def reassemble(recorder: Recorder, progress: Progress) -> Entry:
    """No lock is held while the assembler runs. Decisions made meanwhile are kept all the same."""
    from engine.parts import solver  # it loads libraries that few commands need

    recorder.check_writable()
    ledger, record = recorder.ledger, recorder.record
    with recorder.store.lock:
        recorder.refresh()
        constraints = _holding(ledger.rules.combined(), ledger.stored, recorder.held_joins())
        constraints = replace(constraints, standing=_as_they_lie(ledger.stored, ledger.stored.joins))
        members = [ledger.members(number) for number in range(len(record.kinds))]
    shelves, solved = [], []
    for number, kind in enumerate(record.kinds):
        shelves.append(shelf := BatchShelf(recorder.store, number, record.settings.for_kind(kind)))
        workshop = workshop_for(record, shelf, progress)
        solved.append(solver.solve(workshop, members[number], constraints, shelf.division()))

    def edit(work: Workspace) -> None:
        trial = recorder.workspace()
        recorder.adopt(trial, side_by_side([each.layout for each in solved]))
        recorder.adopt(work, better_of(work, played(trial.start, [trial.change()])))
        for shelf, each in zip(shelves, solved, strict=True):
            shelf.settle(each.division)
        recorder.working.forget()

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
    from engine.parts import solver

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
        decided = ledger.rules.combined()
        held = {n: np.setdiff1d(ledger.members(n), replaces) for n in np.unique(lot.batches).tolist()}

    coming = pile, packed, seal(lot.names, lot.scans, lot.pile.sizes.tolist())
    shelves, divisions, laid, patches = {}, {}, [], []
    for number, members in held.items():
        fresh = np.setdiff1d(np.flatnonzero(lot.batches == number), list(lot.aside))
        members = np.r_[members, count + fresh].astype(int)
        shelf = BatchShelf(store, number, record.settings.for_kind(lot.kinds[number]))
        workshop = workshop_for(record, shelf, progress, coming)
        extended = solver.extend(workshop, members, old, shelf.division())
        touched = np.concatenate([members[:0], *(part.members for part in extended.parts)])
        constraints = _holding(decided, old, old.joins[np.isin(old.joins["a"], touched)])
        laid += workshop.assembled(extended.parts, constraints, members)
        shelves[number], divisions[number] = shelf, extended.division
        patches += extended.patches.tolist()

    rehearsed = None
    if patches and not replaces:
        ahead = Recorder(Record(store, (lot, packed)), recorder.origin, recorder.operator)
        ahead.working.coming = divisions
        rehearsed = _rehearsed(ahead, laid, patches, progress)

    def fit(work: Workspace) -> None:
        """Every contact that is on a page stays, but for those of the fragments that are replaced."""
        moves.set_aside(work, list(replaces))
        _adopt(grown, work, laid)
        _fill_holes(work, carry_over(work, *rehearsed).tolist() if rehearsed else patches)

    number, edition = len(record.lots), store.edition
    with store.writing() as db:
        put_lot(store, number, lot, packed)
        for batch, division in divisions.items():
            shelves[batch].settle(division)
        detail = describe(store) | {"lot": number, "working_data": lot_hash(store, number)}
        grown = open_recorder(store, recorder.operator)
        entry = grown.decide(action, detail, edit=fit)
        db.execute("DELETE FROM claims")
        store.put_facts(edition=(edition or 0) + 1)
    return entry


def _rehearsed(
    ahead: Recorder, laid: list[Laid], patches: list[int], progress: Progress
) -> tuple[Layout, Change]:
    """A layout, and the change that fills its holes. Finding it is slow, so the case is not locked."""
    ahead.refresh()
    work = ahead.workspace()
    _adopt(ahead, work, laid)
    adopted = played(work.start, [work.change()])
    work = Workspace(adopted, work.shapes, work.rules, work.scorer_of, work.new_page(), work.batch_of)
    work.legibility = ahead.working.seam_ink.legibility
    _fill_holes(work, patches, progress)
    return adopted, work.change()


def _adopt(recorder: Recorder, work: Workspace, laid: list[Laid]) -> None:
    old = played(work.start, [work.change()])
    layout = grown_from(old, overlaid(old, laid), old.pages == UNPLACED, BELIEVABLE)
    held = (old.joins["side"] != Side.GAP) | (work.rules.acceptances(old.joins) > 0)
    recorder.adopt(work, layout, old.joins[held])


def _fill_holes(work: Workspace, patches: list[int], progress: Progress = silent) -> None:
    for start in range(0, len(patches), PATCHES_AT_ONCE):
        work.opened[patches[start : start + PATCHES_AT_ONCE]] = True
        refill(work)
        work.opened[:] = False
        progress("Filling holes", min(start + PATCHES_AT_ONCE, len(patches)), len(patches))
