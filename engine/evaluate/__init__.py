"""Measuring a reconstruction against the truth, unaided and with a simulated operator."""

from engine.evaluate.measures import measure
from engine.evaluate.operator import Review, simulate_operator
from engine.evaluate.oracle import Oracle
from engine.evaluate.truth import Truth, read_truth

__all__ = ["Oracle", "Review", "Truth", "measure", "read_truth", "simulate_operator"]
