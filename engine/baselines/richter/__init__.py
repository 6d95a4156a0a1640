"""Richter, Ries and Lienhart, "Evaluation of Discriminative Models for the Reconstruction of Hand-Torn
Documents". Each stage is a module, and solver.py runs them.
"""
