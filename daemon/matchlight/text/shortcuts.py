"""Detects keyboard shortcuts, which translators often leave untranslated."""

from matchlight.text.tokens import WORD, Segment

_MODIFIERS = frozenset(["ctrl", "control", "shift", "alt", "meta", "cmd", "command", "option"])


def is_shortcut(segment: Segment) -> bool:
    """Return whether the words of `segment` are modifier keys and at most one other key, as in "ctrl shift O"."""
    words = [word for word, kind in zip(segment.words, segment.kinds, strict=True) if kind == WORD]
    return len(words) > 1 and _MODIFIERS.issuperset(words[:-1]) and _is_key_name(segment, words[-1])


def _is_key_name(segment: Segment, word: str) -> bool:
    """Return whether `word` is a modifier or is written in upper case. This excludes "Control panel"."""
    return word in _MODIFIERS or word.upper() in segment.text
