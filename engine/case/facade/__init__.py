"""The parts of `Case`, which any thread may call.

`Case` inherits those that docs/api.md describes. It holds the others, which serve the app and the export:
`case.audit`, `case.advice` and `case.desk`.
"""
