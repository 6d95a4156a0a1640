"""A second examiner's blind check: the joins that are drawn for it, and what the answers come to.

The answers are logged and change nothing on the pages. A *round* is what one operator answers up to their
sign-off. It is drawn afresh from the case and the operator's name, so one that was cut short goes on.
"""

from collections.abc import Iterator, Sequence
from itertools import islice
from typing import Literal, NamedTuple

import numpy as np

from engine.case.choices import Choices
from engine.case.decisions import ACCEPTING
from engine.case.log import Entry, seal
from engine.case.queue import DOUBTFUL_BELOW
from engine.case.recorder import Recorder
from engine.model import Join, join_at
from engine.model.join import unordered_keys
from engine.model.tables import touching
from engine.text import counted

Drawn = Literal["accepted", "bulk", "sure", "decoy"]
"""A join that a colleague accepted singly; a doubtful one that they accepted in bulk; one of the engine's
sure joins that nobody examined singly; or a pair that is known to be false."""
Answer = Literal["true", "false", "cannot tell"]

SURE_DRAWN = 60  # if none is false, the interval then ends at 6%
BULK_DRAWN = 20
DECOYS = 3, 10  # at least and at most; between those, one for every ten other pairs
DECOY_TRIES = 200
COVERAGE = 0.95  # of the interval


class Sample(NamedTuple):
    join: Join
    drawn: Drawn


class Tally(NamedTuple):
    """The answers about the pairs of one draw. A pair counts once, and as false if anyone called it so."""

    true: int
    false: int
    untold: int

    @property
    def judged(self) -> int:
        return self.true + self.false

    @property
    def interval(self) -> tuple[float, float]:
        """For the share that is false, by Clopper and Pearson's method, which errs on the wide side."""
        from scipy.special import betaincinv

        tail = (1 - COVERAGE) / 2
        low = betaincinv(self.false, self.true + 1, tail) if self.false else 0
        high = betaincinv(self.false + 1, self.true, 1 - tail) if self.true else 1
        return float(low), float(high)


def pair_of(entry: Entry) -> frozenset[str]:
    return frozenset((entry.detail["a"], entry.detail["b"]))


def tally(checks: Sequence[Entry], *draws: Drawn) -> Tally:
    answers: dict[frozenset[str], set[str]] = {}
    for entry in checks:
        if entry.detail["drawn"] in draws:
            answers.setdefault(pair_of(entry), set()).add(entry.detail["answer"])
    false = sum("false" in given for given in answers.values())
    untold = sum(given == {"cannot tell"} for given in answers.values())
    return Tally(len(answers) - false - untold, false, untold)


def outcome(checks: Sequence[Entry]) -> str:
    """What some answers come to, in one line."""
    accepted, sure, decoys = tally(checks, "accepted", "bulk"), tally(checks, "sure"), tally(checks, "decoy")
    return (
        f"agreed with {accepted.true} of {counted(accepted.judged, 'accepted join')}, "
        f"and {sure.true} of {counted(sure.judged, 'sure join')}; "
        f"caught {decoys.false} of {counted(sum(decoys), 'false pair')}; "
        f"could not tell {accepted.untold + sure.untold}"
    )


def round_of(recorder: Recorder) -> list[Entry]:
    """This operator's answers since their last sign-off."""
    own = [
        e for e in recorder.ledger.history.standing("check", "sign-off") if e.operator == recorder.operator
    ]
    last = max((place for place, entry in enumerate(own) if entry.action == "sign-off"), default=-1)
    return own[last + 1 :]


def unanswered(recorder: Recorder, choices: Choices, identity: str) -> list[Sample]:
    """What is left of this operator's round, in an order that says nothing of how each pair was drawn."""
    record, history, operator = recorder.record, recorder.ledger.history, recorder.operator
    own = [entry for entry in history.standing("check") if entry.operator == operator]
    answered = round_of(recorder)
    seen = {frozenset(map(record.index, pair_of(entry))) for entry in own}
    seed = int(seal(identity, operator, len(own) - len(answered))[:15], 16)

    def room(drawn: Drawn, most: int) -> int:
        return max(0, most - sum(entry.detail["drawn"] == drawn for entry in answered))

    pools: dict[Drawn, list[Join]] = {"accepted": [], "bulk": [], "sure": []}
    firm: list[Join] = []
    most = {
        "accepted": len(record.pile) * 10,
        "bulk": room("bulk", BULK_DRAWN),
        "sure": room("sure", SURE_DRAWN),
    }
    for join, confidence, accepts in _shuffled_joins(recorder, seed):
        singly = [entry.operator for entry in accepts if entry.action == "accept"]
        inked = not record.pile.blank[[join.a, join.b]].any()
        sure = inked and confidence >= DOUBTFUL_BELOW
        if sure and len(firm) < DECOY_TRIES:
            firm.append(join)
        if frozenset(join[:2]) in seen or operator in singly:
            continue
        in_bulk = inked and any(entry.operator != operator for entry in accepts)
        drawn: Drawn | None = "accepted" if singly else "sure" if sure else "bulk" if in_bulk else None
        if drawn and len(pools[drawn]) < most[drawn]:
            pools[drawn].append(join)
    samples = [Sample(join, drawn) for drawn, joins in pools.items() for join in joins]
    real = len(samples) + sum(entry.detail["drawn"] != "decoy" for entry in answered)
    wanted = room("decoy", int(np.clip(real // 10, *DECOYS))) if real else 0
    samples += [Sample(join, "decoy") for join in islice(_decoys(recorder, choices, firm, seen), wanted)]
    return sorted(samples, key=lambda sample: seal(seed, sorted(sample.join[:2])))


def _shuffled_joins(recorder: Recorder, seed: int) -> Iterator[tuple[Join, float, list[Entry]]]:
    """The layout's contacts, on one face of two-sided paper, each with its confidence and its accepts."""
    ledger, backs = recorder.ledger, recorder.record.pile.backs
    joins = touching(ledger.layout.joins)
    a, b = joins["a"].astype(np.intp), joins["b"].astype(np.intp)
    front, back = unordered_keys(a, b), unordered_keys(backs[a], backs[b])
    # Each fragment has a lot of its own, so a pair keeps its turn when colleagues change other joins.
    lots = np.random.default_rng(seed).random((len(backs), 2))
    rows = np.argsort((lots[a, 0] * lots[b, 1] + lots[a, 1] * lots[b, 0]) * 1e6 % 1, kind="stable")
    for row in rows[((front <= back) | ~np.isin(back, front))[rows]].tolist():
        join = join_at(joins, row)
        accepts = [ledger.history[n] for held, n in ledger.rules.accepted.get(join.a, ()) if held.b == join.b]
        yield join, float(joins["confidence"][row]), [entry for entry in accepts if entry.action in ACCEPTING]


def _decoys(
    recorder: Recorder, choices: Choices, firm: Sequence[Join], seen: set[frozenset[int]]
) -> Iterator[Join]:
    """One piece from each of two sure joins, laid together as well as they go.

    The pair is known to be false, since each of the two edges has its true neighbour elsewhere.
    """
    ledger, taken = recorder.ledger, set(seen)
    upright = [choices.upright(join) for join in firm]
    for place, (join, turn) in enumerate(upright):
        a, side = join.a, join.side.turned(turn)
        ruled_out = {a, int(recorder.record.pile.backs[a]), *choices.work.joins.seen_from([a])["b"].tolist()}
        others = [
            other.b
            for other, its_turn in (*upright[place + 1 :], *upright[:place])
            if other.side.turned(its_turn) == side
            and other.b not in ruled_out
            and ledger.batch_of[other.b] == ledger.batch_of[a]
        ]
        # One from the same page has the same type and paper, and is certain to lie elsewhere.
        b = min(others, key=lambda other: ledger.layout.pages[other] != ledger.layout.pages[a], default=None)
        if b is not None and frozenset((a, b)) not in taken:
            taken.add(frozenset((a, b)))
            ways = choices.ways(a, b, side)
            if ways and ways[0].confidence < 1 - DOUBTFUL_BELOW:
                yield ways[0].join
