"""Simulated scenes, and the fitting of the network that finds paper in them."""
