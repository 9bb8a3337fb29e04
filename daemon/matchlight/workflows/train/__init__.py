"""Builds training data from translation memories, and fits the models."""
