import sqlite3

import numpy as np
import pytest

from engine.reading.matching import errors_forgiven, index_query, letter_pairs, matches, tokens_of


def found(typed, read):
    letters, tokens = "".join(tokens_of(typed)), tokens_of(read)
    return [
        (" ".join(tokens[match.start : match.stop]), match.errors)
        for match in matches(letters, tokens, errors_forgiven(letters))
    ]


@pytest.mark.parametrize(
    ("typed", "read", "expected"),
    [
        (
            "account",
            "The ACCOUNT, an acc0unt, an acoomnt, an amount",
            [("account", 0), ("acc0unt", 1), ("acoomnt", 2), ("amount", 2)],
        ),
        ("suspected", "is the sus- pected item", [("sus pected", 0)]),
        ("of the", "most ofthe day", [("ofthe", 0)]),
        ("4417-1234", "No. 4417 1284.", [("4417 1284", 1)]),
        ("Müller strasse", "MULLERSTRAßE 7", [("mullerstrasse", 0)]),
        ("count", "accounting", [("accounting", 0)]),
        ("cat", "a cut, a cat, education", [("cat", 0)]),
        ("bank", "tank, bonk, bunt", [("tank", 1), ("bonk", 1)]),
        ("碎片", "把碎片拼好", [("碎 片", 0)]),
    ],
)
def test_what_counts_as_a_match(typed, read, expected):
    assert found(typed, read) == expected


def test_the_index_offers_every_paragraph_that_matches():
    rng = np.random.default_rng(0)

    def word(longest):
        return "".join(rng.choice(list("abcé碎1"), rng.integers(1, longest)))

    paragraphs = [tokens_of(" ".join(word(9) for _ in range(3))) for _ in range(150)]
    db = sqlite3.connect(":memory:")
    db.execute("CREATE VIRTUAL TABLE t USING fts5(pairs, tokenize = 'ascii')")
    db.executemany("INSERT INTO t VALUES (?)", [[letter_pairs("".join(tokens))] for tokens in paragraphs])
    hits = 0
    for letters in ("".join(tokens_of(word(10))) for _ in range(60)):
        errors = errors_forgiven(letters)
        offered = {row for (row,) in db.execute("SELECT rowid FROM t(?)", [index_query(letters, errors)])}
        matching = {row for row, tokens in enumerate(paragraphs, 1) if matches(letters, tokens, errors)}
        assert matching <= offered
        hits += len(matching)
    assert hits > 200
