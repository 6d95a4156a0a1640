"""The assembler for pieces that stand in columns, each at any height. It knows seams and log odds alone.

docs/methods.md states its model. Read clusters.py, then merges.py and cuts.py.
"""
