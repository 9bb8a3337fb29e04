"""Automatic post-editing: substitutes the memory's phrases into an MT draft, which supplies the grammar."""
