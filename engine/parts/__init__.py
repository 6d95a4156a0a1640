"""Solving a batch by parts, so that its cost grows with its size and not with the square of it.

A small batch is one part. A large one is sketched, shortlisted and grouped into parts of about a page, and
each part is scored and assembled by its kind as a task of its own. docs/methods.md explains the method.
Read solver.py first.
"""
