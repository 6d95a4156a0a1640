"""Reading seams: the encoder's log odds from their facing codes, and their features for the ELM."""

from typing import NamedTuple

import numpy as np

from engine.edges.code import CODE, CODE_UNIT, LAYOUT, SATURATION
from engine.matching.products import FIRST, FIRST_SQUARED, PRODUCT, SECOND, slid_products
from engine.matching.views import Views
from engine.model import Side

FEATURES = CODE + 10
SLIDE_SIGMA = 1.1  # steps by which true neighbours lie from where the rest of their cluster puts them
T_AREA = 2.72  # under the curve of those slides, which is a t distribution with 3 degrees of freedom
DRIFT_SIGMA = 0.6  # steps by which the slide changes from one section to the next
REACH = 4  # steps each way that two edges may slide to fit
STRIP_REACH = 12  # and that a section of a strip may, which can be crumpled, or photographed aslant
DAMAGED = 3.0  # nats against a seam, beyond which more count for less: a true edge may be folded or torn
DAMAGED_SLOPE = 0.3
DAMAGED_STRIP = 2.0, 0.2  # the same two for strips: a long edge is seldom whole
SAME_LINES = 0.4  # of the layout's products along a strip, which any strip of its page would earn too
BARE_LAYOUT = 1.0  # nats of them in a section, which bare paper earns from any page
AT_MARGINS = 4.0  # nats: the most that the same lines count for between two bare edges


class Reading(NamedTuple):
    """What the encoder makes of some seams, on one face."""

    log_odds: np.ndarray
    slide: np.ndarray
    """Steps by which each b would fit better further down."""
    same_page: np.ndarray
    """For strips, the part of the log odds that comes of having the same lines of writing."""
    features: np.ndarray
    """(k, FEATURES): for the ELM."""


def read(views: Views, seams: np.ndarray) -> Reading:
    shreds, a, b, sections = views.shreds, seams["a"], seams["b"], views.sections
    spans, lags = _facing_spans(views, seams)
    reach = REACH if views.pieces.chopped else STRIP_REACH
    slid = np.zeros((len(spans), 2, 2 * reach + 1), np.float32)
    sums = np.zeros((len(spans), 5, CODE), np.float32)
    if len(a):
        slid_products(shreds.codes.reshape(-1), spans, slid, sums)
    steps = (np.minimum(spans[:, 1], spans[:, 3] + spans[:, 4]) - spans[:, 4].clip(0)).clip(0)
    unit = np.float32(CODE_UNIT**2)

    slides = (spans[:, 4] - lags)[:, None].astype(np.float32) + np.arange(-reach, reach + 1, dtype=np.float32)
    layouts = _saturated(slid[:, 0] * unit)
    log_odds, weights = _over_slides(layouts + slid[:, 1] * unit, slides, sections)
    layout, slide = (weights * layouts).sum(1), (weights * slides).sum(1)
    # Edges that match as well at any slide, such as two straight margins, are alike but show no join.
    anyhow = (sums[:, FIRST, LAYOUT:] * sums[:, SECOND, LAYOUT:]).sum(1) * unit / steps.clip(1)
    log_odds -= anyhow.clip(0)
    if views.pieces.chopped:
        log_odds, same_page = forgiving(log_odds), np.zeros(len(a), np.float32)
    else:
        say = log_odds.clip(0.01)
        log_odds, layout, anyhow, steps, sums, slide, say = (
            each.reshape(len(a), sections, *each.shape[1:]).sum(1)
            for each in (log_odds, layout, anyhow, steps, sums, say * slide, say)
        )
        # Any two margins are alike, and those of one page have the same lines too. Only their detail tells.
        at_margins = views.bare(a, Side.RIGHT) & views.bare(b, Side.LEFT)
        own = forgiving(log_odds - np.where(at_margins, 1, SAME_LINES) * layout, *DAMAGED_STRIP)
        same_page = SAME_LINES * (layout - BARE_LAYOUT * sections)
        same_page = np.where(at_margins, same_page.clip(max=AT_MARGINS), same_page)
        sums, anyhow, layout, slide = sums / sections, anyhow / sections, layout / sections, slide / say
        log_odds = own + same_page

    tones = shreds.tones[views.fragments[a]], shreds.tones[views.fragments[b]]
    paper, ink, _ = np.abs(tones[0] - tones[1]).T
    energies = np.log1p(sums[:, FIRST_SQUARED:].sum(2) * unit)
    inked = np.minimum(tones[0][:, 1], tones[1][:, 1]) > 0
    features = np.column_stack(
        [
            np.arcsinh(sums[:, PRODUCT] * (unit / 2)),
            np.arcsinh(anyhow / 2),
            np.arcsinh(log_odds / 3),
            (log_odds - layout).clip(-10, 12) / 1.5,
            energies.mean(1) - 3,
            np.abs(energies[:, 0] - energies[:, 1]) * 2,
            steps / views.pieces.length * 2 - 1,
            np.arcsinh(paper * 100),
            np.arcsinh(ink * 10) * inked,
            inked,
            layout.clip(-6) / 2,
        ]
    ).astype(np.float32)
    present = steps > 0
    return Reading(log_odds * present, slide * present, same_page * present, features * present[:, None])


def _facing_spans(views: Views, seams: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For each section of each seam: its row for `slid_products`, and its lag before rounding."""
    shreds, a, b, end, sections = views.shreds, seams["a"], seams["b"], seams["end"], views.sections
    first, second = views.edges(a, Side.RIGHT + end), views.edges(b, Side.LEFT + end)
    origins, lengths = shreds.origins.ravel(), shreds.lengths.ravel() * np.int64(1)
    lags = np.where(end, 0, seams["drop"]) + origins[second] - origins[first]
    bounds = np.outer(lengths[first] * (views.exists[a] & views.exists[b]), range(sections + 1)) // sections
    first, second, lags = (each.repeat(sections) for each in (first, second, lags))
    skipped, taken = bounds[:, :-1].ravel(), np.diff(bounds).ravel()
    lags -= skipped
    spans = shreds.starts[first] + skipped, taken, shreds.starts[second], lengths[second], np.rint(lags)
    return np.column_stack(spans).astype(np.int64), lags


def _saturated(layout: np.ndarray) -> np.ndarray:
    return np.minimum(layout, SATURATION * np.arcsinh(layout.clip(0) / SATURATION))


def _over_slides(products: np.ndarray, slides: np.ndarray, sections: int) -> tuple[np.ndarray, np.ndarray]:
    """Each section's log odds with its slide summed out, and the chance of each slide.

    Paper stretches, so the slide drifts from one section to the next: this is the forward pass of a hidden
    Markov model.
    """
    log_odds, chances = np.zeros(len(products), np.float32), np.zeros_like(products)
    tried = np.arange(products.shape[1], dtype=np.float32)
    expected = _t_density(slides[::sections], SLIDE_SIGMA * sections**0.5)
    drifts = _t_density(tried[:, None] - tried, DRIFT_SIGMA)
    for section in range(sections):
        own = np.s_[section::sections]
        most = products[own].max(1, initial=-np.inf)
        weights = expected * np.exp(products[own] - most[:, None])
        total = weights.sum(1)
        log_odds[own], chances[own] = most + np.log(total), weights / total[:, None]
        expected = chances[own] @ drifts
    return log_odds, chances


def _t_density(steps: np.ndarray, sigma: float) -> np.ndarray:
    return (1 + (steps / sigma) ** 2 / 3) ** -2 / (T_AREA * sigma)


def forgiving(log_odds: np.ndarray, damaged: float = DAMAGED, slope: float = DAMAGED_SLOPE) -> np.ndarray:
    """The same, but that evidence against a seam counts for less beyond so many nats."""
    return log_odds + (1 - slope) * np.logaddexp(0, -log_odds - damaged)
