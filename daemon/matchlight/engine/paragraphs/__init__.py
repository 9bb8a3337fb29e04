"""Advice and findings for a long segment, put together from those for its sentences."""
