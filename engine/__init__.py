"""Puts shredded and torn documents back together."""
