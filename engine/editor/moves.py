"""The edit that each decision makes. One that would break an accepted join raises `Conflict`."""

import numpy as np

from engine.editor.chances import crowd_out, lower
from engine.editor.exchanges import Exchange, exchange_by
from engine.editor.gaps import close_up, drop_filled, island
from engine.editor.graph import spread_confidence, weakest_cut
from engine.editor.rules import Conflict
from engine.editor.trials import SUREST_GUESS, meetings, tried
from engine.editor.workspace import Workspace
from engine.model import UNPLACED, Border, Join, Pose, Side, join_at, join_table
from engine.model.poses import between, compose, mirrored
from engine.model.tables import clusters_of, keys_of, stacked

TOLERABLE_LOSS = 1.5  # errors that lifting pieces may be expected to add, before another way is looked for
DOUBTFUL_CUT = 0.02  # the chance that all the joins across a cut are false, from which it is in doubt
KEPT_CONTACT = 0.5  # of the edge that an accepted join's pieces share, which a nudge must leave in touch


def obstacle(work: Workspace, join: Join) -> Conflict | None:
    """Why decisions rule this join out, whatever else were lifted. It needs no scorer."""
    rules, shapes = work.rules, work.shapes
    if conflict := rules.forbidding(join):
        return conflict
    staying, moving = rules.group(join.a), rules.group(join.b)
    if len(staying) == len(moving) == 1 and work.backs[join.a] != join.b:
        return None
    if join.b in staying:
        sides = [join.side, *(other.side for other, _ in rules.accepted[join.a] if other.b == join.b)]
        if work.made(join) or (Side.GAP not in sides and _lies_so(work, join)):
            return None
        return Conflict(f"{rules.pair(join.a, join.b)} are held in other places", rules.holder(join))
    for fragment in moving[np.isin(work.backs[moving], staying)].tolist():
        back = int(work.backs[fragment])
        reason = f"{rules.pair(fragment, back)} are two faces of one piece"
        return Conflict(reason, rules.holder(join, fragment, back))
    if work.together(join.a, join.b) and work.made(join):
        return None
    poses = work.brought(join, moving)
    i, j = shapes.near(staying, work.poses[staying], moving, poses)
    a, b, relative = staying[i], moving[j], between(work.poses[staying[i]], poses[j])
    for row in np.flatnonzero(shapes.overlap(a, b, relative)).tolist():
        pair = int(a[row]), int(b[row])
        return Conflict(f"{rules.pair(*pair)} would overlap", rules.holder(join, *pair))
    marked = rules.rejected.at | rules.borders.at
    if len(rows := np.flatnonzero(marked[a] | marked[b])):
        found = shapes.contacts(a[rows], b[rows], relative[rows], torn=join.side is Side.TEAR)
        for row, side in zip(rows[found["length"] > 0], found["side"][found["length"] > 0], strict=True):
            if conflict := rules.forbidding(Join(int(a[row]), int(b[row]), Side(side), Pose(*relative[row]))):
                return conflict
    return None


def _lies_so(work: Workspace, join: Join) -> bool:
    """Whether two pieces of one page lie as the join has them, even if they barely touch."""
    a, b = np.array([join.a]), np.array([join.b])
    return bool(work.shapes.agree(a, b, between(work.poses[a], work.poses[b]), np.array([join.pose]))[0])


def accept(work: Workspace, join: Join, confidence: float, *, alone: bool = False) -> None:
    """A join on the page moves nothing. For a new one, the smaller cluster comes over, or else b `alone`."""
    if conflict := obstacle(work, join):
        raise conflict
    work.accepting = work.both_faces(join_table([(join, 0.0, confidence, 1.0)]))
    if not work.made(join):
        if join.b in work.rules.group(join.a):
            work.joins.put(work.accepting)
        elif (exchange := exchange_by(work, join)) and (not alone or len(exchange.coming) == 1):
            _exchange(work, exchange, confidence)
        else:
            _bring_together(work, _freed(work, join, alone=alone), confidence)
    raised = spread_confidence(work, join, 1.0)
    links = work.links.seen_from([join.a])
    work.links.remove(work.both_faces(links[links["b"] == join.b]))
    crowd_out(work, np.unique(np.r_[join.a, join.b, raised["a"], raised["b"]]))


def _exchange(work: Workspace, exchange: Exchange, confidence: float) -> None:
    """The two parts change pages. The second seam is as likely as it was, given that the first is true."""
    for part in exchange.leaving, exchange.coming:
        rest = np.setdiff1d(work.cluster(part[0]), part)
        work.detach(min(part, rest, key=len), lifted=False)
    work.tidy()
    work.links.remove(work.both_faces(exchange.links))
    _bring_together(work, _freed(work, exchange.other, alone=False), confidence)
    counter = join_at(exchange.counter, 0)
    given = min(float(exchange.counter["confidence"][0] / exchange.links["confidence"].max()), SUREST_GUESS)
    if not work.together(counter.a, counter.b) and not obstacle(work, counter):
        _bring_together(work, _freed(work, counter, alone=False), given)
        spread_confidence(work, counter, given)


def confirm(work: Workspace, joins: list[Join]) -> None:
    """Accept many joins at once. Each must be on the page already, so nothing moves."""
    rows = join_table((join, 0.0, 0.0, 0.0) for join in joins)
    a, b = rows["a"], rows["b"]
    there = np.isin(keys_of(rows), keys_of(work.joins.at(a)))
    there &= work.shapes.agree(a, b, between(work.poses[a], work.poses[b]), rows["pose"])
    for row in np.flatnonzero(~there).tolist():
        if not work.made(joins[row]):
            gone = f"{work.rules.pair(*joins[row][:2])} are no longer joined"
            raise obstacle(work, joins[row]) or Conflict(gone)


def _freed(work: Workspace, join: Join, *, alone: bool) -> Join:
    """Part what is to move from what is to stay, and give the join as seen from what stays."""
    if alone:
        work.detach(work.rules.group(join.b), lifted=False)
        work.tidy()
    for other in (join.b, int(work.backs[join.b])):
        if other >= 0 and work.together(join.a, other):
            _part(work, join._replace(b=other), "are held in other places", lifted=False)
    sizes = [(len(work.cluster(end)), -work.pages[end], -end) for end in join[:2]]
    return join if alone or sizes[0] > sizes[1] else join.swapped()


def _bring_together(work: Workspace, join: Join, confidence: float) -> None:
    proposal = join_table([(join, 0.0, confidence, 1.0)])
    while True:
        movers = work.cluster(join.b)
        met = meetings(work, proposal, [movers])
        overlap = work.shapes.overlap(*met[1:])
        staying, moving, why = met.staying[overlap], met.moving[overlap], None
        if not overlap.any():
            contacts = tried(work, proposal, met).contacts
            if not len(forbidden := contacts[work.rules.forbidden(contacts)]):
                break
            staying, moving = forbidden["a"], forbidden["b"]
            why = work.rules.forbidding(join_at(forbidden, 0))
        if _leave_page(work, join, staying):
            _bring_together(work, _freed(work, join, alone=False), confidence)
            return
        if why or not _shed_doubtful(work, join, staying, moving):
            _clear(work, join, staying, moving, why)
    if join.side is Side.GAP:
        contacts = stacked(contacts[keys_of(contacts) != keys_of(proposal)], proposal)
    own = keys_of(contacts) == keys_of(proposal)
    if not own.any():
        raise Conflict(f"{work.rules.pair(join.a, join.b)} would not touch")
    contacts["confidence"][own] = confidence
    near_side = island(work, join.a)
    work.attach(join, movers, contacts)
    if join.side is not Side.GAP:
        close_up(work, near_side, contacts)
    work.tidy()
    drop_filled(work, work.cluster(join.a))


def _leave_page(work: Workspace, join: Join, in_the_way: np.ndarray) -> bool:
    """If b's cluster would oust several pieces, it may be a's part of the page that is out of place.

    The page is parted between them if that cut is much likelier to be false, or breaks less.
    """
    ousted = np.concatenate([work.rules.group(fragment) for fragment in np.unique(in_the_way).tolist()])
    others = np.setdiff1d(ousted, work.rules.group(join.a))
    if len(others) < 2 or (side := weakest_cut(work, int(others[0]), join.a)) is None:
        return False
    cut, ousting = (work.joins_across(part)["confidence"] for part in (side, others))
    if 1 - cut.max() <= 2 * (1 - ousting.max(initial=0)) and cut.sum() >= ousting.sum():
        return False
    work.detach(side)
    work.tidy()
    return True


def _shed_doubtful(work: Workspace, join: Join, staying: np.ndarray, moving: np.ndarray) -> bool:
    """A part that hangs on the moving cluster by doubtful joins alone does not oust firmly joined pieces."""
    if (2 * work.joins_across(staying)["confidence"] - 1).sum() <= TOLERABLE_LOSS:
        return False
    members = work.cluster(join.b)
    firm = work.joins.at(members)
    firm = firm[(1 - firm["confidence"] <= DOUBTFUL_CUT) | (work.rules.acceptances(firm) > 0)]
    parts = clusters_of(len(members), *(np.searchsorted(members, firm[end]) for end in "ab"))
    loose = moving[parts[np.searchsorted(members, moving)] != parts[np.searchsorted(members, join.b)]]
    side = weakest_cut(work, join.b, int(loose[0])) if len(loose) else None
    if side is None or (1 - work.joins_across(side)["confidence"]).prod() <= DOUBTFUL_CUT:
        return False
    work.detach(side)
    work.tidy()
    return True


def _clear(
    work: Workspace, join: Join, staying: np.ndarray, moving: np.ndarray, why: Conflict | None
) -> None:
    """Of each pair that cannot both lie there, lift the one that stays, unless a decision holds it."""
    rules = work.rules
    host, mover = rules.group(join.a), rules.group(join.b)
    in_the_way: set[int] = set()
    left_behind: set[int] = set()
    for a, b in zip(staying.tolist(), moving.tolist(), strict=True):
        if a in host and b in mover:
            raise why or Conflict(f"{rules.pair(a, b)} would overlap", rules.holder(join, a, b))
        if b not in mover and (a in host or (a in rules.accepted and b not in rules.accepted)):
            left_behind.update(() if b in left_behind else rules.group(b).tolist())
        elif a not in in_the_way:
            in_the_way.update(rules.group(a).tolist())
    if left_behind:  # what hung on them stays behind too, which may clear the way
        work.detach(np.array(sorted(left_behind)))
        work.tidy()
    else:
        work.detach(np.array(sorted(in_the_way)))


def _part(work: Workspace, join: Join, held: str, *, lifted: bool = True) -> None:
    side = weakest_cut(work, join.a, join.b)
    if side is None:
        raise Conflict(f"{work.rules.pair(join.a, join.b)} {held}", work.rules.holder(join))
    work.detach(side, lifted=lifted)
    work.tidy()


def split(work: Workspace, join: Join) -> None:
    """Part a page along this join, and along whichever others hold least."""
    if not work.together(join.a, join.b):
        raise Conflict(f"{work.rules.pair(join.a, join.b)} are not on one page")
    _part(work, join, "are held in that join")


def lift_forbidden(work: Workspace, fragments: list[int]) -> None:
    """Undo every join at these fragments that a rejection or a border rules out."""
    while len(rows := (made := work.joins.at(fragments))[work.rules.forbidden(made)]):
        split(work, join_at(rows, 0))


def reject(work: Workspace, join: Join) -> None:
    """The rules already forbid the join. Its edges count as opened, so that their next candidates come up."""
    if exchange := exchange_by(work, join):
        lower(work, exchange.links, np.zeros(len(exchange.links)))
    lift_forbidden(work, [join.a])
    if join.side is not Side.GAP and join.b in work.rules.group(join.a) and _lies_so(work, join):
        split(work, join)
    links = work.links.at([join.a])
    work.links.remove(work.both_faces(links[work.rules.forbidden(links)]))
    work.opened[list(join[:2])] = True


def mark_border(work: Workspace, border: Border) -> None:
    lift_forbidden(work, [border.fragment])


def set_aside(work: Workspace, fragments: list[int]) -> None:
    for fragment in fragments:
        for join, number in work.rules.accepted.get(fragment, ()):
            raise Conflict(f"{work.rules.names[fragment]} is joined to {work.rules.names[join.b]}", number)
    work.unjoin(work.joins.at(fragments))
    work.tidy()


def nudged_joins(work: Workspace, fragment: int, move: Pose) -> np.ndarray:
    """The fragment's joins after a move in its own frame, if the decisions allow them."""
    rules, shapes = work.rules, work.shapes
    if work.pages[fragment] == UNPLACED:
        raise Conflict(f"{rules.names[fragment]} is not on a page; join it to something first")
    before = work.joins.seen_from([fragment])
    rows = before.copy()
    rows["pose"] = between(np.array(move), before["pose"])
    rows["side"] = [Side(side).turned(-move.turn) for side in before["side"]]
    # The engine's confidence was in the join that it made, not in one moved clear of that.
    rows["confidence"] *= shapes.agree(rows["a"], rows["b"], rows["pose"], before["pose"])
    for row in range(len(rows)):
        join = join_at(rows, row)
        for accepted, number in rules.accepted.get(fragment, ()):
            if accepted.b == join.b and not accepted.same_as(join, shapes.pile):
                raise Conflict(f"that would part it from {rules.names[join.b]}", number)
        if conflict := rules.forbidding(join):
            raise conflict
    return rows


def nudge(work: Workspace, fragment: int, move: Pose) -> None:
    """Move one piece in its own frame. It keeps its neighbours."""
    rules, shapes, rows = work.rules, work.shapes, nudged_joins(work, fragment, move)
    _check_still_touching(work, rows)
    others = work.cluster(fragment)
    others = others[others != fragment]
    relative = between(compose(work.poses[fragment], np.array(move)), work.poses[others])
    for other in others[shapes.overlap(np.full(len(others), fragment), others, relative)].tolist():
        join = Join(fragment, other, Side.TEAR, move)
        raise Conflict(f"{rules.pair(fragment, other)} would overlap", rules.holder(join))
    for face, step in ((fragment, np.array(move)), (int(work.backs[fragment]), mirrored(np.array(move)))):
        if face >= 0 and work.pages[face] != UNPLACED:
            work.move(face, poses=compose(work.poses[face], step))
    work.joins.put(work.both_faces(rows))


def _check_still_touching(work: Workspace, rows: np.ndarray) -> None:
    """An accepted join is compared with the pose that was accepted, so small nudges cannot add up."""
    for join in (join_at(rows, row) for row in range(len(rows))):
        for accepted, number in work.rules.accepted.get(join.a, ()):
            if accepted.b == join.b and join.side is not Side.GAP:
                a, b, poses = np.full(2, join.a), np.full(2, join.b), np.array([accepted.pose, join.pose])
                then, now = work.shapes.contacts(a, b, poses, torn=join.side is Side.TEAR)["length"]
                if now < KEPT_CONTACT * then or not work.shapes.agree(a[:1], b[:1], poses[:1], poses[1:])[0]:
                    raise Conflict(f"that would part it from {work.rules.names[join.b]}", number)


def turn_page(work: Workspace, fragment: int, turn: float) -> None:
    """Turn the fragment's page clockwise, by radians."""
    if work.pages[fragment] != UNPLACED:
        members = work.cluster(fragment)
        work.move(members, poses=compose(np.array([0, 0, turn]), work.poses[members]))
