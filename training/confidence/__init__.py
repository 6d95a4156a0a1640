"""Fitting `engine.nets.confidence` to simulated piles that went through intake and a solver."""
