"""Manuals as the boxes of their words, in working pixels. The text is that of Python's own docstrings."""

import re
import sysconfig
from collections.abc import Iterator, Sequence
from inspect import cleandoc
from pathlib import Path
from random import Random
from string import ascii_lowercase
from typing import NamedTuple

from engine.reading import Word

Page = list[Word]

SMALLEST_MODULE = 15_000  # bytes
CHAPTER_WORDS = 900
JARGON = 40  # words that a manual uses throughout, as it does its product's name
DOCUMENTED = re.compile(r'(?:def|class) (\w+)[^\n]*:\n\s+r?"""(.*?)"""', re.DOTALL)
NARROW, WIDE = set("iljtfr.,:;'()I"), set("mwMW")
# The head and the foot, each as left|centre|right.
FURNITURE = (
    ("Chapter {c}: {chapter}||{n}", "||"),
    ("Chapter {c}: {chapter}||{n}", "||"),
    ("{title}||{n} / {total}", "||"),
    ("||{title}, Release 2.1", "{section}||{n}"),
    ("|{chapter}|", "|{n}|"),
    ("|{chapter}|", "||{n}"),
    ("{name}(1)|Commands Manual|{name}(1)", "{title}|March 2019|{n}"),
    ("{section}||{n}", "||"),
    ("|{title}|{n}", "||"),
    ("||{title}", "||Page {n} of {total}"),
    ("||", "|{n}|"),
)


class Entry(NamedTuple):
    heading: str
    text: str


class Template(NamedTuple):
    furniture: tuple[str, str]
    letter: float
    pitch: float
    width: float
    depth: float
    drop: float
    """From the head to the text, and from the text to the foot."""
    justified: bool
    two_sided: bool
    chapters_open_pages: bool


def any_template(rng: Random) -> Template:
    """Type comes in few sizes, and margins in round numbers, so strangers agree in some measures."""
    points = rng.choice([10, 10, 11])
    letter, pitch = points * rng.choice([0.85, 0.87, 0.92]), points * rng.choice([2.5, 2.5, 2.5, 2.8])
    width, depth, drop = (
        rng.randrange(870, 1100, 30),
        rng.randrange(1250, 1400, 25),
        rng.randrange(50, 110, 10),
    )
    habits = (rng.random() < chance for chance in (0.8, 0.3, 0.8))
    return Template(rng.choice(FURNITURE), letter, pitch, width, depth, drop, *habits)


def chapters() -> Iterator[list[Entry]]:
    """Runs of entries, each from one module of the standard library, in the library's order."""
    home = Path(sysconfig.get_path("stdlib"))
    for source in sorted([*home.glob("*.py"), *home.glob("*/*.py")]):
        if "test" in source.parent.name or source.stat().st_size < SMALLEST_MODULE:
            continue
        chapter: list[Entry] = []
        for name, text in DOCUMENTED.findall(source.read_text("utf-8", "replace")):
            chapter.append(Entry(name.strip("_").replace("_", " ").capitalize(), cleandoc(text)))
            if sum(len(entry.text.split()) for entry in chapter) > CHAPTER_WORDS:
                yield chapter
                chapter = []


class Manual:
    def __init__(self, chapters: Sequence[list[Entry]], template: Template, rng: Random) -> None:
        self.pages: list[Page] = []
        self._template, self._rng = template, rng
        self._folio, self._y, self._line = int(10 ** rng.uniform(0, 1.8)), template.depth + 1, 0
        name = rng.choice(chapters[0]).heading
        title = f"{name} {rng.choice(['Manual', 'Reference', 'User Guide', 'Reference Manual'])}"
        self._fields = {"name": name.upper(), "title": title, "total": self._folio + rng.randint(40, 200)}
        self._jargon = ["".join(rng.choices(ascii_lowercase, k=rng.randint(3, 8))) for _ in range(JARGON)]
        self._jargon_share = rng.uniform(0.01, 0.07)
        self._numbered, self._section = rng.random() < 0.85, [self._folio // rng.randint(6, 20)]
        per_section, opening = 10 ** rng.uniform(2.1, 3.1), rng.uniform(0.1, 0.7)  # words; and a chance
        indented, pictured, due = rng.choice([0, 0.1, 0.6]), rng.choice([0, 0.01, 0.04]), 0.0
        for entries in chapters:
            if not self.pages or rng.random() < opening:
                self._heading(rng.choice(entries).heading, chapter=True)
            for heading, text in entries:
                if rng.random() < due:
                    self._heading(heading, chapter=False)
                self._entry(text, indent=6 * (rng.random() < indented))
                self._y += rng.uniform(150, 700) * (rng.random() < pictured)
                due = len(text.split()) / per_section

    def _heading(self, text: str, *, chapter: bool) -> None:
        depth = 0 if chapter else self._rng.randint(1, min(len(self._section), 2))
        self._section = [*self._section[:depth], [*self._section, 0][depth] + 1]
        number = ".".join(map(str, self._section)) * self._numbered
        text = f"{text} {self._rng.choice(['', 'and its uses', 'in detail', 'objects', 'options'])}"
        if chapter:
            self._fields |= {"c": number, "chapter": text}
        if depth <= 1:
            self._fields["section"] = f"{number}{'.' * self._numbered} {text}"
        if chapter and self._template.chapters_open_pages:
            self._turn(opening=True)
        self._y += self._template.pitch
        if self._y > self._template.depth - 3 * self._template.pitch:
            self._turn()
        self._write(f"{number} {text}".split(), 0, size=(1.8, 1.4, 1.15)[depth])
        self._y += self._template.pitch * (1.2 if chapter else 0.4)

    def _entry(self, text: str, indent: int) -> None:
        """Docstrings have shorter paragraphs than manuals have, so some are run together."""
        prose: list[str] = []
        for block in [*re.split(r"\n\s*\n", text), ""]:
            listing = block.startswith((" ", ">>>"))
            prose += [] if listing else map(self._reworded, block.split())
            if prose and (listing or not block or self._rng.random() < 0.3):
                text = " ".join(prose).rstrip(".:")
                self._paragraph(f"{text[:1].upper()}{text[1:]}.".split(), indent)
                prose = []
            for line in block.splitlines() if listing else ():
                self._write(line.split()[:7], indent + 4, size=1.1)

    def _reworded(self, word: str) -> str:
        if word.isalpha() and self._rng.random() < self._jargon_share:
            return self._jargon[int(JARGON ** self._rng.random()) - 1]  # by Zipf's law
        return word

    def _paragraph(self, words: list[str], indent: int) -> None:
        line: list[str] = []
        room = left = self._template.width / self._template.letter - indent
        for word in words:
            if line and _letters(word) > left:
                self._write(line, indent, spare=left * self._template.justified)
                line, left = [], room
            line.append(word)
            left -= _letters(word) + 0.6
        self._write(line, indent)
        self._y += 0.4 * self._template.pitch

    def _write(self, words: list[str], indent: float, *, size: float = 1, spare: float = 0) -> None:
        if self._y > self._template.depth:
            self._turn()
        self._set(words, indent * self._template.letter, self._y, size, spare)
        self._y += self._template.pitch

    def _set(self, words: list[str], x: float, y: float, size: float = 1, spare: float = 0) -> None:
        """`spare` letters' widths are spread over the spaces."""
        letter, self._line = size * self._template.letter, self._line + 1
        for word in words:
            right = x + letter * _letters(word)
            self.pages[-1].append(Word(word, 0.9, 0, self._line, (x, y, right, y + 2 * letter), (0,)))
            x = right + letter * (0.6 + spare / max(len(words) - 1, 1))

    def _turn(self, *, opening: bool = False) -> None:
        """Start a page. One that opens a chapter has only its folio."""
        template, self._folio = self._template, self._folio + 1
        self.pages.append([])
        self._y = 3 * template.pitch * opening
        for line, y in zip(template.furniture, (-template.drop, template.depth + template.drop), strict=True):
            parts = line.split("|")[:: -1 if template.two_sided and self._folio % 2 == 0 else 1]
            for place, part in enumerate(parts):
                if "{n}" in part or not opening:
                    words = part.format(n=self._folio, **self._fields).split()
                    length = template.letter * (sum(_letters(word) + 0.6 for word in words) - 0.6)
                    self._set(words, (template.width - length) * place / 2, y)


def _letters(word: str) -> float:
    """Its width, in usual letters."""
    return sum(0.6 if letter in NARROW else 1.6 if letter in WIDE else 1.1 for letter in word)
