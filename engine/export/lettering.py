"""Text in a PDF, in any script: words that lie unseen on a page's picture, and lines that are printed."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from itertools import groupby

import numpy as np
from PIL import Image
from reportlab import rl_config
from reportlab.lib.utils import ImageReader
from reportlab.pdfbase.pdfmetrics import registerFont
from reportlab.pdfbase.ttfonts import TTFont
from reportlab.pdfgen.canvas import Canvas

from engine.export.drawing import lettered
from engine.reading import Word
from engine.reading.words import box_round, runs_on
from engine.text import printable, readable

rl_config.useA85 = False  # it would make every picture a quarter larger

INVISIBLE = 3  # PDF's text rendering mode
STAND_IN = ord("n")  # readers skip a glyph that has no outline
PRINT_FONT = TTFont("Caption", "Vera.ttf")
HIDDEN_FONT = TTFont("Words", "VeraBd.ttf")  # another face, or reportlab would merge the two: see `_writable`
registerFont(PRINT_FONT)
registerFont(HIDDEN_FONT)
DRAWN_SIZE = 64  # pixels, of letters that are printed as a picture: about 600 dpi
# Within Hebrew or Arabic, by Unicode's bidirectional classes: Latin letters and numbers still run rightwards.
RIGHTWARD_RUN = re.compile(r"%?[Ld](?:[Ld%]|[,+](?=[Ld])|n+(?=L))*")
CLASSES = {"L": "L", "EN": "d", "AN": "d", "CS": ",", "ES": "+", "ET": "%", "R": "R", "AL": "R"}


def hide(pdf: Canvas, letters: str, left: float, bottom: float, width: float, height: float) -> None:
    """Stretch text over a box, where it can be found and copied but not seen."""
    letters, face = _writable(as_it_lies(letters)), HIDDEN_FONT.face
    size = max(1.0, height * 1000 / (face.ascent - face.descent))
    pdf.saveState()
    text = pdf.beginText(left, bottom - size * face.descent / 1000)
    text.setTextRenderMode(INVISIBLE)
    text.setFont(HIDDEN_FONT.fontName, size)
    text.setHorizScale(100 * max(1.0, width) / max(0.1, HIDDEN_FONT.stringWidth(letters, size)))
    text.textOut(letters + " ")
    pdf.drawText(text)
    pdf.restoreState()


def unbroken(words: Sequence[Word]) -> Iterator[Word]:
    """Words that are written without spaces become one, since readers take any gap for a space."""
    for _, line in groupby(words, lambda word: word.line):
        runs: list[list[Word]] = []
        for word in line:
            if runs and runs_on(runs[-1][-1].text, word.text):
                runs[-1].append(word)
            else:
                runs.append([word])
        for run in runs:
            yield run[0]._replace(text="".join(word.text for word in run), box=box_round(run))


def as_it_lies(text: str) -> str:
    """From left to right on the paper, which is the order in which PDF holds text."""
    text = readable(text)
    classes = "".join(CLASSES.get(unicodedata.bidirectional(letter), "n") for letter in text)
    if "R" not in classes:
        return text
    letters = list(text)
    for run in RIGHTWARD_RUN.finditer(classes):
        letters[run.start() : run.end()] = reversed(letters[run.start() : run.end()])
    return "".join(reversed(letters))


def _writable(text: str) -> str:
    """The text as the font must be given it. It is never drawn, so any glyph stands for a letter it lacks."""
    letters = "".join(c if ord(c) <= 0xFFFF else "\ufffd" for c in text)
    face = HIDDEN_FONT.face
    for code in map(ord, letters):
        face.charToGlyph.setdefault(code, face.charToGlyph[STAND_IN])
        face.charWidths.setdefault(code, face.charWidths[STAND_IN])
    return letters


def print_line(pdf: Canvas, text: str, x: float, y: float, size: float, room: float) -> None:
    """Print text on a baseline, smaller if it would be wider than `room`.

    The PDF's own font has only Western letters. A line with others is drawn, with its text hidden on top.
    """
    text = printable(text)
    if all(ord(letter) in PRINT_FONT.face.charToGlyph for letter in text):
        pdf.setFont(PRINT_FONT.fontName, size * min(1, room / max(1, PRINT_FONT.stringWidth(text, size))))
        pdf.drawString(x, y, text)
        return
    picture, baseline = lettered(text, DRAWN_SIZE, (0, 0, 0))
    scale = min(size / DRAWN_SIZE, room / picture.shape[1])
    height, width = np.multiply(picture.shape[:2], scale).tolist()
    bottom = y - height + baseline * scale
    pdf.drawImage(ImageReader(Image.fromarray(picture[..., 0])), x, bottom, width, height)
    hide(pdf, text, x, bottom, width, height)
