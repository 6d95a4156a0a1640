"""From a log entry to its edit: making a decision, or withdrawing one that cannot be reversed exactly."""

from contextlib import suppress

import numpy as np

from engine.case.decisions import ACCEPTING, brought_in, demands_of, faces_of, read_joins, read_pose
from engine.case.log import Detail, Entry
from engine.case.record import Record
from engine.editor import moves
from engine.editor.refill import refill
from engine.editor.rules import Conflict
from engine.editor.workspace import Workspace
from engine.model import Join, join_table
from engine.model.tables import NO_JOINS


def perform(work: Workspace, record: Record, action: str, detail: Detail, confidence: float | None) -> None:
    """The workspace's rules already have what the decision forbids, but not yet what it accepts."""
    joins, demands = read_joins(detail, record), demands_of(action, detail, record)
    if action in ACCEPTING:
        _accept(work, joins, confidence or 0.0, alone=detail.get("alone", False))
    elif action == "reject":
        moves.reject(work, joins[0])
    elif action == "split":
        moves.split(work, joins[0])
        return
    elif action == "border":
        moves.mark_border(work, demands.borders[0])
    elif action == "nudge":
        moves.nudge(work, record.index(detail["fragment"]), read_pose(detail["move"], record))
    elif action == "turn-page":
        moves.turn_page(work, record.index(detail["fragment"]), detail["turn"])
    elif action == "move-batch":
        _leave_batch(work, record, detail)
        return
    elif demands.aside:
        moves.set_aside(work, sorted(demands.aside))
    refill(work)


def _accept(work: Workspace, joins: list[Join], confidence: float, *, alone: bool) -> None:
    """Joins that are accepted in bulk were on the page, and must still be."""
    if len(joins) == 1:
        moves.accept(work, joins[0], confidence, alone=alone)
    else:
        moves.confirm(work, joins)


def withdraw(work: Workspace, record: Record, decision: Entry, detail: Detail) -> None:
    """Take a decision back as a new edit. The workspace's rules no longer have it."""
    action, joins, barred = decision.action, read_joins(detail, record), NO_JOINS
    named = [record.index(detail["fragment"])] if "fragment" in detail else []
    if action == "accept" and detail.get("new") and work.made(joins[0]):
        with suppress(Conflict):  # other accepted joins may hold it there
            moves.split(work, joins[0])
        barred = join_table([(joins[0], 0.0, 0.0, 0.0)])
    elif action in ("reject", "split"):
        _reopen(work, list(joins[0][:2]))
    elif action in ("border", "aside"):
        _reopen(work, named)
    elif action == "nudge" and work.cluster(named[0]).size > 1:
        moves.nudge(work, named[0], read_pose(detail["move"], record).inverse())
    elif action == "turn-page":
        moves.turn_page(work, named[0], -detail["turn"])
    elif action == "move-batch":
        _leave_batch(work, record, detail)
        return
    elif action in ("add", "recut"):
        moves.set_aside(work, brought_in(detail, record))
        _reopen(work, [record.index(name) for name in detail.get("replaces", ())])
    refill(work, barred)


def _leave_batch(work: Workspace, record: Record, detail: Detail) -> None:
    """The piece is not tried again yet, since its new batch has still to be scored with it."""
    faces = sorted(faces_of([record.index(detail["fragment"])], record.pile))
    moves.set_aside(work, faces)
    work.links.remove(work.links.at(faces))


def _reopen(work: Workspace, fragments: list[int]) -> None:
    work.opened[np.array(fragments, int)] = True
