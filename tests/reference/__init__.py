"""Plain NumPy definitions that share no code with lbpcore."""
