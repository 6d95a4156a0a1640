"""The structural SVM's inference: the best sequence of matches and gaps (section 5.3 of the paper)."""

import numpy as np

from engine.baselines.richter.features import GAP, LONGEST_GAP, MATCH, Operations


def best_sequence(operations: Operations, weights: np.ndarray) -> np.ndarray | None:
    """(k, 2): the matches of the best sequence from the intervals' first points to their last.

    `weights` is the match weights, the gap weights and the bias, end to end. Gaps lie wherever the
    matches skip points. None if the intervals are so unlike that no sequence spans them.
    """
    match = operations.matches @ weights[: len(MATCH)]
    gap = operations.gaps @ weights[len(MATCH) : -1]
    gap[:, :, 0, 0] = 0  # equation 11: one match may follow another directly
    rows, columns = match.shape
    span = LONGEST_GAP + 1
    prefix = np.full((rows + span, columns + span), -np.inf)
    prefix[span, span] = match[0, 0]
    earlier = np.lib.stride_tricks.sliding_window_view(prefix, (span, span))[:, :columns, ::-1, ::-1]
    choices = np.zeros((rows, columns), int)
    for row in range(1, rows):
        options = (earlier[row] + gap[row]).reshape(columns, -1)  # equation 12
        choices[row] = options.argmax(1)
        prefix[row + span, span:] = options.max(1) + match[row]
    if np.isneginf(prefix[-1, -1]):
        return None
    sequence = [(rows - 1, columns - 1)]
    while sequence[-1] != (0, 0):
        skipped = divmod(choices[sequence[-1]], span)
        sequence.append((sequence[-1][0] - 1 - skipped[0], sequence[-1][1] - 1 - skipped[1]))
    return np.array(sequence[::-1])


def joint_features(operations: Operations, sequence: np.ndarray) -> np.ndarray:
    """Equation 8: the sum of a sequence's descriptors, and a 1 for the bias."""
    skips = np.clip(np.diff(sequence, axis=0) - 1, 0, LONGEST_GAP)
    gaps = operations.gaps[*sequence[1:].T, *skips.T][skips.any(1)].reshape(-1, len(GAP))
    return np.r_[operations.matches[*sequence.T].sum(0), gaps.sum(0), 1]


def compatibility(operations: Operations | None, weights: np.ndarray) -> float:
    """Equations 6 and 7: the best sequence's score, or minus infinity if there is none."""
    if operations is None or (sequence := best_sequence(operations, weights)) is None:
        return -np.inf
    return float(joint_features(operations, sequence) @ weights)
