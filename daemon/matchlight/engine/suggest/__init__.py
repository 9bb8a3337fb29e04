"""Phrase-based decoding over the memory: repairs fuzzy matches, and assembles translations from fragments."""
