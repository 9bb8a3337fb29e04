"""Predicts which target words of a fuzzy match to keep and which to change."""
