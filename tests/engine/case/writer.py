"""An operator's process: `writer.py CASE NAME COUNT` prints each entry's hash once it is made."""

import random
import sys

from engine.case import Case, Contradiction
from engine.errors import InputError

path, name, count = sys.argv[1:]
rng = random.Random(name)
with Case.open(path, operator=name) as case:
    joins = [
        case.advice.candidates(fragment)[0].join for fragment in range(24) if case.advice.candidates(fragment)
    ]
    joins += case.audit.constraints.accepted
    print("ready", flush=True)
    for _ in range(int(count)):
        try:
            entry = rng.choice([case.accept, case.reject, lambda _: case.undo()])(rng.choice(joins))
        except Contradiction as refusal:
            entry = refusal.dispute or case.note("refused")
        except InputError:
            entry = case.note("nothing to undo")
        print(entry.hash, flush=True)
        if rng.random() < 0.1:
            case.refresh()
