"""Sparse coding, dictionary learning and clustering."""
