"""Small screens that open over another, and return an answer to it."""
