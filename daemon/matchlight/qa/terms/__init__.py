"""Bilingual terminology from the memory: phrase look-up and term base extraction."""
