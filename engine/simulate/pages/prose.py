"""English office prose about nobody, from a small grammar, so that no two pages share a line."""

import re
from collections.abc import Sequence

import numpy as np

PHRASES = {
    "sentence": "{who} {did} {what} {when}.|{when}, {who} {did} {what}.|{what} was {done} {where}.|"
    "{who} will {do} {what} {deadline}.|Please {do} {what} {deadline}, {why}.|"
    "Although {fact}, {who} {did} {what}.|{fact}, and {fact}.|We could not {do} {what}, because {fact}.|"
    "Was {what} {done} {when}?|About {count} {things} were {done} {where}.|"
    "It seems that {fact}; {who} should {do} {what}.|Of the {count} {things}, only {few} were {done}.|"
    "If {fact}, ask {who} to {do} {what}.|Nobody {did} {what} (see page {few}).",
    "what": "the {quality} {thing}|our {quality} {thing}|every {thing}|the {thing} for {month}|"
    "a copy of the {thing}|their {thing}|{thing} {count}",
    "who": "the committee|the night porter|our supplier|the harbour office|a visiting engineer|the auditor|"
    "the county surveyor|the junior clerk|the librarian|the board|the workshop|a neighbour|the buyer|"
    "the freight agent|the museum|the head gardener|the insurer|the packing crew|the bank|the judge",
    "did": "approved|questioned|signed|mislaid|returned|examined|copied|withdrew|weighed|corrected|"
    "forwarded|rejected|photographed|explained|found|queried|sealed|checked|kept|amended",
    "do": "review|replace|confirm|collect|deliver|measure|publish|label|verify|cancel|file|update|"
    "summarize|bring back|look over|pay for|lock away|adjust",
    "done": "stored|counted|left|opened|repaired|stamped|unpacked|listed|damaged|moved|sold|inspected",
    "quality": "revised|quarterly|original|missing|second|overdue|final|yellow|joint|annual|rough|"
    "unsigned|heavy|private|earlier|complete|weekly|spare|faded|exact",
    "thing": "invoice|ledger|contract|timetable|map|budget|shipment|survey|receipt|drawing|estimate|"
    "licence|inventory|memorandum|key|parcel|catalogue|lease|voucher|logbook|policy|sample",
    "things": "boxes|letters|crates|folders|barrels|tickets|maps|bolts|lamps|books|jars|payments",
    "when": "last {day}|in early {month}|on {few} {month}|before the meeting|after a long delay|"
    "at the end of the quarter|during the storm|just before noon|the following week|some years ago",
    "deadline": "by {day}|before {few} {month}|within {few} days|as soon as possible|next {month}|today",
    "where": "in the north warehouse|behind the old mill|at the front desk|on the upper floor|by the quay|"
    "under the stairs|in room {count}|near the railway bridge|at the depot|beside the main gate",
    "why": "so that work can begin|or the offer will lapse|unless you hear otherwise|as we agreed|"
    "to avoid a further charge|while the office is quiet|even if {fact}",
    "fact": "the roof leaks again|prices rose by {few} per cent|the figures do not add up|"
    "the road was closed|{what} arrived late|{who} is away until {day}|the cellar is dry|"
    "demand has fallen sharply|"
    "no reply has come|{what} is out of date|the engine runs quietly|{count} {things} remain",
    "heading": "Notes on {what}|Report for {month}|Minutes of {few} {month}|Concerning {what}|"
    "Summary of {quality} {things}",
    "label": "{thing} number|{quality} {thing}|{things} {done}|date {done}|{thing} held by",
    "entry": "{count}|{few} {month}|{who}|{count} {things}|{quality}|{count}.{few}0|{day}",
    "day": "Monday|Tuesday|Wednesday|Thursday|Friday|Saturday",
    "month": "January|February|March|April|May|June|July|August|September|October|November|December",
}
CHOICES: dict[str, Sequence[object]] = {name: text.split("|") for name, text in PHRASES.items()}
CHOICES |= {"few": range(2, 29), "count": range(30, 990)}


def phrase(name: str, rng: np.random.Generator) -> str:
    """A random `sentence`, `heading`, `label` or `entry`, with a capital."""
    text = _expand(name, rng)
    return text[0].upper() + text[1:]


def paragraph(rng: np.random.Generator) -> str:
    return " ".join(phrase("sentence", rng) for _ in range(rng.integers(3, 9)))


def _expand(name: str, rng: np.random.Generator) -> str:
    choice = CHOICES[name][int(rng.integers(len(CHOICES[name])))]
    return re.sub(r"\{(\w+)\}", lambda slot: _expand(slot[1], rng), str(choice))
