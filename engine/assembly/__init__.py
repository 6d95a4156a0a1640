"""From candidates to pages: `columns` for pieces that stand in columns, `free` for those at any angle."""
