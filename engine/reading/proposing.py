"""Proposing documents: which pages belong together, and in what order."""

from collections import Counter
from collections.abc import Iterable

from engine.case import Case, Document
from engine.reading.pages import page_cues

TITLE_LENGTH = 40


def proposed_documents(case: Case, pages: Iterable[int] | None = None) -> list[Document]:
    """Among the `pages`, by default all, that have been read and that nobody has filed. It logs nothing."""
    from engine.reading.ordering import grouped  # here, so that a search need not load SciPy

    filed = {page for document in case.documents for page in document.pages}
    free = sorted(set(range(case.layout.page_count) if pages is None else pages) - filed)
    read = [(page, cues) for page, cues in page_cues(case, free).items() if cues]
    documents = []
    for members in grouped([cues for _, cues in read]):
        own, cues = zip(*(read[member] for member in members), strict=True)
        heads = Counter(head for each in cues for head in each.heads)
        title = next((head for head, count in heads.most_common(1) if count > 1), cues[0].opening)
        name = f"{title[:TITLE_LENGTH].strip()} (from page {case.page_numbers[own[0]]})"
        documents.append(Document(name, list(own), proposed=True))
    return documents
