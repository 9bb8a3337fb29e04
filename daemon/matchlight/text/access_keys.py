"""Access keys (mnemonics) in the labels of menu items and buttons: "&Save", "Sa~ve", "_Save" or "保存(&S)"."""

from typing import NamedTuple

import regex

MARKERS = "&~_"
INNER_MARKER = r"~|&(?!\w+;)"
"""A marker that may stand between two letters of one token. "_" is a word character already."""

# Excludes entities, "R&D", and identifiers with an underscore between two full words.
_INLINE_MARKER = regex.compile(
    r"(?<![&~]|\p{Lu}(?=&\p{Lu}+\b))[&~](?=\p{L})(?![\w.]+;)"
    r"|(?<![\w$%.-])(?:\p{L}{0,2}\K_(?=\p{L}+\b)|\p{L}+\K_(?=\p{L}{1,2}\b))(?!\p{L}+[.(]\S)"
)
_APPENDED_KEY = regex.compile(rf"\s?[(（]([{MARKERS}])([A-Za-z\d])[)）]")
_MAX_LABEL_LENGTH = 100


class AccessKey(NamedTuple):
    """An access key. `start` and `end` delimit its marker, or the whole parenthesis if the key is appended."""

    start: int
    end: int
    marker: str
    letter: str

    @property
    def is_appended(self) -> bool:
        return self.end - self.start > 1


def find_access_keys(text: str) -> list[AccessKey]:
    """Return every possible access key in `text`, ordered by offset."""
    if not any(marker in text for marker in MARKERS):
        return []
    appended = [AccessKey(*match.span(), match[1], match[2]) for match in _APPENDED_KEY.finditer(text)]
    marker_offsets = (match.start() for match in _INLINE_MARKER.finditer(text))
    inline_offsets = (offset for offset in marker_offsets if not any(key.start <= offset < key.end for key in appended))
    return sorted(
        [*appended, *(AccessKey(offset, offset + 1, text[offset], text[offset + 1]) for offset in inline_offsets)]
    )


def find_label_access_key(text: str) -> AccessKey | None:
    """Return the access key of `text`, or None unless `text` is short and has exactly one marker."""
    keys = find_access_keys(text)
    return keys[0] if len(keys) == 1 and len(text) <= _MAX_LABEL_LENGTH and text.count(keys[0].marker) == 1 else None


def strip_access_key(text: str) -> str:
    return text[: key.start] + text[key.end :] if (key := find_label_access_key(text)) else text


def find_target_access_key(source: str, target: str) -> AccessKey | None:
    """Return the access key of `target`, which translates the label `source`.

    If `source` has a key, a single occurrence of its marker in `target` counts at any position in a word.
    """
    source_key = find_label_access_key(source)
    if not source_key or target.count(source_key.marker) != 1:
        return None
    offset = target.index(source_key.marker)
    return find_label_access_key(target) or (
        AccessKey(offset, offset + 1, source_key.marker, target[offset + 1])
        if target[offset + 1 : offset + 2].isalnum()
        else None
    )
