"""Proposing documents: which pages belong together, and in what order.

The weights are log odds, set by hand on pages of software manuals.
"""

import math
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import pairwise

import numpy as np
from rapidfuzz import fuzz, process

from engine.case import Case, Document
from engine.reading.cues import Cues
from engine.reading.pages import page_cues

TYPE_SPREADS = 0.02, 0.07, 0.03  # of the measures in `Cues.type` within a document, in log units
SAME_TYPE, OTHER_MEASURE = 2.5, -1.8  # if all three agree; the most that each can take off
OTHER_WIDTH, SAME_WIDTH = -4.0, 0.97  # for two groups whose widest text differs by more than this ratio
SETTLED_WIDTH = 0.995  # that counts only if two pages of each agree so well, as full pages of prose do
SAME_HEAD, HEADS_ALIKE = 3.0, 85  # and the percentage of their letters that must agree
SAME_TERMS, USUAL_COSINE = 25.0, 0.08  # for each unit of cosine above what strangers have
NEXT_NUMBER, NEAR_NUMBER, FAR_NUMBER, NEAR = 4.5, 1.0, -3.0, 3  # for numbers 1, up to `NEAR`, and more apart
OTHER_PLACE = -3.0  # for numbers that are printed in different places
RUNS_ON, BROKEN = 1.5, -1.0  # if one page breaks off and the next runs in; if only one of them does
TOGETHER = 3.5  # two pages must score so much to join their documents
BEST_PAIRS = 0.75  # two groups are as alike as this quantile of their pages, since a listing or table is odd
EARLIER_SECTION = -3.0  # for a page whose numbered heading is lower than the one before
MOST_UNNUMBERED = 8  # pages in a document; the order of more would be chance
TITLE_LENGTH = 40


def proposed_documents(case: Case, pages: Iterable[int] | None = None) -> list[Document]:
    """Among the `pages`, by default all, that have been read and that nobody has filed. It logs nothing."""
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


def grouped(pages: Sequence[Cues]) -> list[list[int]]:
    """Each document of two pages or more, in reading order."""
    if len(pages) < 2:
        return []
    numbers = np.array([np.nan if page.number is None else page.number for page in pages])
    alike, steps = _alike(pages), np.abs(numbers - numbers[:, None])
    places, ends, starts = np.array([(page.number_at, page.breaks_off, page.runs_in) for page in pages]).T
    running = np.where(ends[:, None] == starts, RUNS_ON * starts, BROKEN)
    numbering = np.select([steps == 1, steps <= NEAR, steps > NEAR], [NEXT_NUMBER, NEAR_NUMBER, FAR_NUMBER])
    numbering += OTHER_PLACE * ((places != places[:, None]) & (steps > 0))
    links = numbering + running * ~(steps > 1)
    bare = np.isnan(numbers)  # letters on one letterhead are alike, so only a sentence can join two of these
    links[(numbers < numbers[:, None]) | (bare & bare[:, None] & (running <= 0))] = -np.inf
    scores, group_of = alike + links, [[page] for page in range(len(pages))]
    widths = np.array([page.type[2] for page in pages])
    # Pairs are taken best first, and each is judged by all that its two groups hold by then.
    for a, b in sorted(np.argwhere(scores > 0).tolist(), key=lambda pair: -scores[*pair]):
        if group_of[a] is group_of[b] or (steps[across := np.ix_(group_of[a], group_of[b])] == 0).any():
            continue
        if bare[group_of[a] + group_of[b]].sum() > MOST_UNNUMBERED:
            continue
        one, other = (np.sort(widths[group_of[end]])[-2:] for end in (a, b))  # each group's two widest
        settled = all(len(own) == 2 and own[0] > own[1] * SETTLED_WIDTH for own in (one, other))
        misfit = settled and min(one[1], other[1]) < SAME_WIDTH * max(one[1], other[1])
        if links[a, b] + np.quantile(alike[across], BEST_PAIRS) + OTHER_WIDTH * misfit >= TOGETHER:
            both = group_of[a] + group_of[b]
            for page in both:
                group_of[page] = both
    groups = (group for page, group in enumerate(group_of) if len(group) > 1 and page == min(group))
    return [_ordered(group, numbers, running, pages) for group in groups]


def _alike(pages: Sequence[Cues]) -> np.ndarray:
    """(n, n): how much two pages look like parts of one document, by their type, heads and terms."""
    alike = np.full((len(pages), len(pages)), SAME_TYPE)
    for measure in (np.log(np.maximum([page.type for page in pages], 1)) / TYPE_SPREADS).T:
        alike += np.maximum(-np.square(measure - measure[:, None]) / 2, OTHER_MEASURE)

    owners = np.array([number for number, page in enumerate(pages) for _ in page.heads], int)
    heads = [head for page in pages for head in page.heads]
    one, other = np.nonzero(process.cdist(heads, heads, scorer=fuzz.ratio, score_cutoff=HEADS_ALIKE))
    alike[owners[one], owners[other]] += SAME_HEAD

    from scipy import sparse  # here, so that a search need not load it

    spread = Counter(term for page in pages for term in page.terms)
    column = {term: number for number, term in enumerate(spread)}
    cells = [
        (row, column[term], math.log1p(count) * math.log((len(pages) + 1) / spread[term]))
        for row, page in enumerate(pages)
        for term, count in page.terms.items()
    ]
    rows, columns, values = np.reshape(cells, (-1, 3)).T
    weights = sparse.csr_array(
        (values, (rows.astype(int), columns.astype(int))), (len(pages), len(column) + 1)
    )
    products = (weights @ weights.T).toarray()
    cosines = products / np.sqrt(np.outer(*[products.diagonal()] * 2) + 1e-9)
    return alike + np.minimum(SAME_TERMS * (cosines - USUAL_COSINE), SAME_HEAD)


def _ordered(group: list[int], numbers: np.ndarray, running: np.ndarray, pages: Sequence[Cues]) -> list[int]:
    """By their numbers. A page without one goes where a number is missing, or where its text fits."""
    order = sorted((page for page in group if not np.isnan(numbers[page])), key=numbers.__getitem__)
    waiting = sorted(set(group) - set(order))

    def merit(order: list[int]) -> float:
        offsets = [numbers[page] - place for place, page in enumerate(order) if not np.isnan(numbers[page])]
        counting = -NEXT_NUMBER * np.minimum(np.abs(np.diff(offsets)), NEAR).sum()
        from_one = NEAR_NUMBER * (offsets[:1] == [1]) + FAR_NUMBER * (min(offsets, default=1) < 1)
        sections = [pages[page].section for page in order if pages[page].section]
        falling = EARLIER_SECTION * sum(before > after for before, after in pairwise(sections))
        return float(counting + from_one + falling + sum(running[pair] for pair in pairwise(order)))

    for page in waiting * 2:  # the second time, with all the others in place
        rest = [other for other in order if other != page]
        order = max(([*rest[:at], page, *rest[at:]] for at in reversed(range(len(rest) + 1))), key=merit)
    return order
