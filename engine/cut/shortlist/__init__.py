"""Likely neighbours in a large batch of grid pieces or strips (see `engine.model.solver.Divider`)."""
