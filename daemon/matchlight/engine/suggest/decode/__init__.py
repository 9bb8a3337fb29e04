"""Scores fragments and their order, runs the beam search, and reranks its n-best list."""
