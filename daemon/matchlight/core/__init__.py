"""Utilities with no knowledge of translation: errors, limits, directories, atomic files and arrays."""
