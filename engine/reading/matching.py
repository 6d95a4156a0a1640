"""Comparing what was typed with text that may have been misread.

Both become tokens: runs of letters and digits, without case or accents. Spaces and punctuation do not count,
since recognition and hyphens split and merge words.
"""

import re
import unicodedata
from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from functools import cache
from itertools import accumulate, pairwise
from typing import NamedTuple

from rapidfuzz.distance import Levenshtein

from engine.text import UNSPACED

TOKEN = re.compile(rf"[{UNSPACED}]|[^\W_{UNSPACED}]+")  # each unspaced letter is a token
# Unicode's name for a letter such as a barred l, with its plain letters as the group.
LATIN = re.compile(r"LATIN SMALL (?:LETTER|LIGATURE) (?:DOTLESS )?([A-Z]{1,2})(?: WITH .*)?")
ONE_ERROR_FROM, TWO_ERRORS_FROM = 4, 7  # letters; in shorter words, that many errors make another word
SHORTEST_PART = 4  # letters that are looked for inside longer words too


class Match(NamedTuple):
    errors: int
    partial: bool
    """Whether it starts or ends inside a token."""
    start: int
    stop: int
    """The tokens matched are `tokens[start:stop]`."""


def tokens_of(text: str) -> list[str]:
    if not text.isascii():
        text = "".join(map(_plain, unicodedata.normalize("NFKD", text).casefold()))
    return TOKEN.findall(text.lower())


@cache
def _plain(character: str) -> str:
    """As it would be typed on an English keyboard: `l` for a Polish barred l, and `4` for an Arabic four."""
    if unicodedata.category(character) in ("Mn", "Mc", "Me", "Cf"):
        return ""
    if character.isdecimal():
        return str(int(character))
    latin = LATIN.fullmatch(unicodedata.name(character, ""))
    return latin[1].lower() if latin else character


def errors_forgiven(letters: str) -> int:
    return (len(letters) >= ONE_ERROR_FROM) + (len(letters) >= TWO_ERRORS_FROM)


def may_match(letters: str, tokens: Sequence[str], errors: int) -> bool:
    """A quick test that misses no match: cut in `errors + 1` parts, one part must have been read rightly."""
    text, cuts = "".join(tokens), [len(letters) * part // (errors + 1) for part in range(errors + 2)]
    return any(letters[start:stop] in text for start, stop in pairwise(cuts))


def matches(letters: str, tokens: Sequence[str], errors: int) -> list[Match]:
    """The best runs of tokens that spell `letters`, with no token in two of them, in order."""
    text, starts = "".join(tokens), [0, *accumulate(map(len, tokens))]
    found = []
    for start, first in enumerate(starts[:-1]):
        for stop in range(start + 1, len(starts)):
            length = starts[stop] - first
            if length > len(letters) + errors:
                break
            if length >= len(letters) - errors:
                distance = Levenshtein.distance(letters, text[first : starts[stop]], score_cutoff=errors)
                if distance <= errors:
                    found.append(Match(distance, False, start, stop))
    if len(letters) >= SHORTEST_PART:
        for inside in re.finditer(re.escape(letters), text):
            start, stop = bisect_right(starts, inside.start()) - 1, bisect_left(starts, inside.end())
            if stop - start == 1 or starts[start] == inside.start():
                found.append(Match(0, True, start, stop))
    best: list[Match] = []
    taken: set[int] = set()
    for match in sorted(found, key=lambda match: (match.errors, match.partial, match.stop - match.start)):
        if taken.isdisjoint(span := range(match.start, match.stop)):
            best.append(match)
            taken.update(span)
    return sorted(best, key=lambda match: match.start)
