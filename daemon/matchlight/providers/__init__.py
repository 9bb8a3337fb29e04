"""Bilingual sources other than the memory: glossaries and machine translation (MT) services."""
