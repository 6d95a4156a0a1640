"""Training the shipped models on simulated paper of our own making."""
