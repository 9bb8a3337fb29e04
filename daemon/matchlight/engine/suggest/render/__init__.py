"""Detokenizes a hypothesis, and annotates the text with the origin of its parts."""
