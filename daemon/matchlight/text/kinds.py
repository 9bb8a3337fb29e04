"""The kinds of token."""

WORD, MARK, NUMBER, OPENING_TAG, CLOSING_TAG, LONE_TAG, PLACEHOLDER = range(7)
"""Kinds from `NUMBER` up are atoms. A literal, such as a path, has the kind `PLACEHOLDER`."""
