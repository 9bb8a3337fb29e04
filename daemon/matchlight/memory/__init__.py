"""The translation memory: its units, alignment, indexes and cache."""
