"""The text of rebuilt pages: recognising it with Tesseract, keeping it with its pieces, and searching it."""

from engine.reading.finding import Hit, check_query, search
from engine.reading.pages import page_languages, page_words, read_pages, unread_pages
from engine.reading.proposing import proposed_documents
from engine.reading.tesseract import ReadingFailed, installed_languages, language_name, unavailable
from engine.reading.words import Word, as_lines

__all__ = [
    "Hit",
    "ReadingFailed",
    "Word",
    "as_lines",
    "check_query",
    "installed_languages",
    "language_name",
    "page_languages",
    "page_words",
    "proposed_documents",
    "read_pages",
    "search",
    "unavailable",
    "unread_pages",
]
