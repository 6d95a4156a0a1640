"""Proposing documents: which pages belong together, and in what order."""

from collections.abc import Iterable, Sequence

from rapidfuzz import fuzz, process

from engine.case import Case, Document
from engine.reading.cues import Cues
from engine.reading.pages import page_cues

TITLE_LENGTH = 40
SAME_HEAD = 75  # percent of their letters, in which two readings of a running head agree


def proposed_documents(case: Case, pages: Iterable[int] | None = None) -> list[Document]:
    """Among the `pages`, by default all, that have been read and that nobody has filed. It logs nothing."""
    from engine.reading.ordering import grouped  # here, so that a search need not load SciPy

    filed = {page for document in case.documents for page in document.pages}
    free = sorted(set(range(case.layout.page_count) if pages is None else pages) - filed)
    read = [(page, cues) for page, cues in page_cues(case, free).items() if cues]
    documents = []
    for members in grouped([cues for _, cues in read]):
        own, cues = zip(*(read[member] for member in members), strict=True)
        name = f"{_title(cues)[:TITLE_LENGTH].strip()} (from page {case.page_numbers[own[0]]})"
        documents.append(Document(name, list(own), proposed=True))
    return documents


def _title(pages: Sequence[Cues]) -> str:
    """The reading of a running head that most others resemble; or else a title, or the opening line."""
    heads = [head for page in pages for head in page.heads]
    support = process.cdist(heads, heads, scorer=fuzz.ratio, score_cutoff=SAME_HEAD).sum(1)
    if support.max(initial=0) > 100:  # each agrees with itself
        return heads[support.argmax()]
    return next((" ".join(page.titles) for page in pages if page.titles), pages[0].opening)
