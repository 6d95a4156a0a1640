"""The networks: the runtime for shipped weights, and the extreme learning machine that learns each case."""
