"""Laying edges on card, scanning them, and finding their paper again as intake does."""

import cv2
import numpy as np

from engine.intake.backdrop import Backdrop
from engine.intake.piece import Piece, Shape
from training.encoder.paper import clouds

CARDS = np.array([(40, 150, 60), (240, 120, 30), (235, 80, 50), (220, 50, 150), (40, 90, 200), (25, 25, 28)])
CARD_SHARES = 0.25, 0.27, 0.17, 0.12, 0.12, 0.07
TINTS = np.array([(1, 1, 1), (1, 0.97, 0.88), (1, 0.97, 0.6)])
LEAST_PAPER = 300  # pixels; anything smaller that is found on the card is noise


def scanned(
    rng: np.random.Generator, ink: np.ndarray, cover: np.ndarray, *, coarseness: float
) -> tuple[np.ndarray, np.ndarray]:
    """The ink and the cover as intake reads them, from a scan whose pixels are `coarseness` times as wide."""
    size = ink.shape[::-1]
    card = np.clip(CARDS[rng.choice(len(CARDS), p=CARD_SHARES)] + rng.normal(0, 8, 3), 0, 255)
    paper = rng.uniform(215, 258) * TINTS[rng.choice(len(TINTS), p=[0.88, 0.08, 0.04])]
    sheet = _laid(rng, ink, cover, card, paper)
    if coarseness > 1:
        sheet, cover = (
            cv2.resize(each, None, None, 1 / coarseness, 1 / coarseness, cv2.INTER_AREA)
            for each in (sheet, cover)
        )
    sheet = _recorded(rng, sheet)
    if rng.random() < 0.15:  # cut out by another program, which may have left a little of the card
        mask = cv2.compare(cv2.GaussianBlur(cover, (0, 0), 1), np.array(rng.uniform(0.35, 0.9)), cv2.CMP_GT)
    else:
        backdrop = Backdrop(card, paper.clip(0, 255), np.tile(card.astype(np.float32), (2, 2, 1)))
        found = Piece(sheet, _filled(backdrop.mask(sheet)), (0, 0), np.zeros((0, 2)), Shape(1, 1, 1), 0)
        piece = backdrop.unmixed(found, depth=int(rng.integers(2, 4)))
        sheet, mask = piece.pixels, piece.paper
    grey, cover = cv2.cvtColor(sheet, cv2.COLOR_RGB2GRAY).astype(np.float32), mask.astype(np.float32) / 255
    white = min(float(paper @ (0.299, 0.587, 0.114)), 255)
    # As in intake, the paper's tone is carried past its edge, so that resampling mixes no card in.
    carried = cv2.blur(grey * cover, (5, 5)) / (cv2.blur(cover, (5, 5)) + 1e-3)
    ink = 1 - np.where(mask > 0, grey, carried) / white
    if coarseness > 1:
        return cv2.resize(ink, size, interpolation=cv2.INTER_CUBIC), cv2.resize(cover, size)
    return ink, cover


def _laid(
    rng: np.random.Generator, ink: np.ndarray, cover: np.ndarray, card: np.ndarray, paper: np.ndarray
) -> np.ndarray:
    """uint8 RGB. The lamp lies to one side, so each edge casts a shadow or none, as the shred is turned."""
    soft = cv2.GaussianBlur(cover, (0, 0), rng.uniform(1, 3))
    reach = int(rng.integers(0, 4))
    lifted = (rng.uniform(0, 0.5) * (1 + 0.6 * clouds(rng, ink.shape, 90))).clip(0, 0.8)
    lit = (1 - cover) * (1 - lifted * np.roll(soft, (int(rng.integers(-2, 3)), reach), (0, 1)))
    if rng.random() < 0.4:  # an edge that the blade has curled is darker
        ink = 1 - (1 - ink) * (1 - lifted * rng.uniform(0, 1) * (1 - soft))
    grain = 1 + rng.uniform(0, 0.012) * clouds(rng, ink.shape, rng.uniform(2, 6))
    shown = cover * (1 - ink) * grain
    through = rng.uniform(0, 0.1) * rng.random()  # the card's colour shows through thin paper
    on_card = (1 - through) * paper + through * card * paper.mean() / card.mean().clip(120)
    shown, lit = (cv2.convertScaleAbs(share, alpha=240) for share in (shown, lit))
    return cv2.transform(cv2.merge([shown, lit, lit]), np.stack([on_card, card, np.zeros(3)], 1) / 240)


def _recorded(rng: np.random.Generator, sheet: np.ndarray) -> np.ndarray:
    """Blurred by the lens, perhaps sharpened by the driver, with the sensor's noise, and saved as JPEG."""
    sheet = cv2.GaussianBlur(sheet, (0, 0), rng.uniform(0.35, 0.9))
    if rng.random() < 0.3:
        gain = rng.uniform(0.3, 1)
        sheet = cv2.addWeighted(sheet, 1 + gain, cv2.GaussianBlur(sheet, (0, 0), 1.3), -gain, 0)
    noise = rng.integers(0, 2 + rng.integers(10), sheet.shape[:2], np.uint8)
    sheet = cv2.addWeighted(sheet, 1, cv2.merge([noise] * 3), 1, -float(noise.mean()))
    quality = [cv2.IMWRITE_JPEG_QUALITY, int(rng.triangular(60, 92, 100))]
    saved = cv2.imencode(".jpg", cv2.cvtColor(sheet, cv2.COLOR_RGB2BGR), quality)[1]
    return np.asarray(cv2.imdecode(saved, cv2.IMREAD_COLOR_RGB))


def _filled(mask: np.ndarray) -> np.ndarray:
    contours, _ = cv2.findContours(mask, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
    large = [contour for contour in contours if cv2.contourArea(contour) > LEAST_PAPER]
    return cv2.drawContours(np.zeros_like(mask), large, -1, (255,), cv2.FILLED)
