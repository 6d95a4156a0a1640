"""The line to the terminal: what it can show, the keys that come from it, and the pixels that go to it."""
