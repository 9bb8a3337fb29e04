"""Readers and writers for translation memories, glossaries and OmegaT projects."""
