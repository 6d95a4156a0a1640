"""Training the models of torn paper: `python -m training.torn`."""
