"""Checks whole projects and memories, and reports on them."""
