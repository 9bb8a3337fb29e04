"""Builds a segment's phrase table from its matches, external translations and the memory."""
