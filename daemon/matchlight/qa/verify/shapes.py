"""Learns from the memory which shapes of string its translators copy, such as "[name]", and which they translate.

A shape is a regular expression over UTF-8, so the memory's texts are searched without being decoded.
"""

import re
from collections.abc import Iterator
from itertools import islice
from weakref import WeakKeyDictionary

import numpy as np

from matchlight.memory.snapshot import Snapshot
from matchlight.memory.unit_index import UnitIndex
from matchlight.text.tokens import MARK, WORD, Segment, tokenize

_MAX_SCANNED_BYTES, _MAX_OCCURRENCES, _MAX_CACHED_SHAPES, _MAX_SHAPES_PER_SEGMENT = 8 << 20, 120, 256, 8
_MIN_COPIED_STRINGS, _MIN_COPIED_FRACTION = 3, 0.97
"""A shape is copied if this many different strings of it were, and this fraction of its occurrences."""
_MIN_TRANSLATED_COUNT, _MIN_TRANSLATED_FRACTION = 3, 0.08
"""A shape of code may be translated if this count and this fraction of its occurrences were."""

_CODE_SHAPES = [
    re.compile(shape)
    for shape in (
        rb"C<[^>\0]{1,200}",
        rb"F<[^>\0]{1,200}",
        rb"L<[^>\0]{1,200}",
        rb"\|\w*/[^>\0]{1,200}>",
        rb"X<[^>\0]{1,200}",
        rb"`[^`\0 ][^`<\0]{0,200}`",
        rb"::\w+",
        rb"@(?<!\w@)\w+",
        rb"\$(?<!\d\$)[A-Za-z_]\w*",
        rb":(?<![\w:]:)[a-z]\w+\b(?!:)",
        rb"__\w+__",
    )
]
"""The codes that can also be examples in a manual, whose names some teams translate."""
_STRING = re.compile(r"(?=.*[A-Za-z]{2})[!-~]{3,60}")
_PROSE_MARKS = frozenset("-'\",;:!?&~")
_NAME = re.compile(r"([A-Za-z]\w*)")

_Occurrence = tuple[int, bytes, bool]
"""A row, a string in its source, and whether its target has that string."""
_occurrence_cache = WeakKeyDictionary[UnitIndex, dict[re.Pattern[bytes], list[_Occurrence]]]()


def is_translated(code: str, snapshot: Snapshot) -> bool:
    """Return whether the targets of `snapshot` often have no copy of a code that has the shape of `code`."""
    encoded = code.encode(errors="replace")
    shape = next((shape for shape in _CODE_SHAPES if shape.search(encoded)), None)
    occurrences = _find_occurrences(shape, snapshot) if shape else []
    translated_count = sum(not is_copied for _, _, is_copied in occurrences)
    return translated_count >= max(_MIN_TRANSLATED_COUNT, _MIN_TRANSLATED_FRACTION * len(occurrences))


def find_copied_spans(source: Segment, snapshot: Snapshot) -> list[range]:
    """Return the spans of words and marks in `source`, such as "[name]", whose shape the memory always copies."""
    if not snapshot.unit_count:
        return []
    spans = islice(_iter_marked_strings(source), _MAX_SHAPES_PER_SEGMENT)
    return [span for span in spans if _is_copied(_build_shape(source.get_text(span.start, span.stop)), snapshot)]


def _iter_marked_strings(source: Segment) -> Iterator[range]:
    """Yield the spans of ASCII words and marks without a space, that have a mark which prose does not attach."""
    end = 0
    for index, (word, kind) in enumerate(zip(source.words, source.kinds, strict=True)):
        if kind == MARK and index >= end and word.isascii() and word not in _PROSE_MARKS and word not in ".()":
            start, end = source.find_attached_span(index)
            text = source.get_text(start, end)
            # Half of "<port number>" is no string of its own.
            is_balanced = all(
                text.count(opening) == text.count(closing) for opening, closing in ("<>", "[]", "{}", "()")
            )
            if {*source.kinds[start:end]} == {WORD, MARK} and _STRING.fullmatch(text) and is_balanced:
                yield range(start, end)


def _build_shape(text: str) -> re.Pattern[bytes]:
    """Return the shape of `text`: its marks, and names that start in the same case as its own."""
    parts = [
        (r"[a-z][A-Za-z_]*" if part[0].islower() else r"[A-Z][A-Za-z_]*") if index % 2 else re.escape(part)
        for index, part in enumerate(_NAME.split(text))
    ]
    # A pattern that starts with a literal is searched for much faster, so a leading name is only asserted.
    if not parts[0]:
        parts[:3] = [rf"{parts[2]}(?<=[A-Za-z]{parts[2]})"]
    return re.compile(rf"{''.join(parts)}(?![\w\x80-\xff])".encode())


def _is_copied(shape: re.Pattern[bytes], snapshot: Snapshot) -> bool:
    occurrences = _find_occurrences(shape, snapshot)
    copies = [string for _, string, is_copied in occurrences if is_copied]
    return len(set(copies)) >= _MIN_COPIED_STRINGS and len(copies) >= _MIN_COPIED_FRACTION * len(occurrences)


def _find_occurrences(shape: re.Pattern[bytes], snapshot: Snapshot) -> list[_Occurrence]:
    """Return a sample of the occurrences of `shape` in the sources of the trusted units of `snapshot`."""
    occurrences = []
    for part in snapshot.parts:
        cache = _occurrence_cache.setdefault(part.index, {})
        if (usage := cache.get(shape)) is None:
            if len(cache) >= _MAX_CACHED_SHAPES:
                cache.clear()
            usage = cache[shape] = list(_scan_index(shape, part.index))
        occurrences += [occurrence for occurrence in usage if part.live_mask[occurrence[0]]]
    return occurrences


def _scan_index(shape: re.Pattern[bytes], index: UnitIndex) -> Iterator[_Occurrence]:
    """Yield the occurrences of `shape` in an evenly spaced sample of its matches in `index`."""
    texts = index.units.texts
    matches = list(islice(shape.finditer(texts.items.data, 0, _MAX_SCANNED_BYTES), 20 * _MAX_OCCURRENCES))
    # An odd step does not pick only the targets of a run of copies.
    for match in matches[:: len(matches) // _MAX_OCCURRENCES | 1]:
        row = int(texts.starts.searchsorted(match.start(), "right")) - 1
        source, _, target = texts[row].tobytes().partition(b"\0")
        if match.end() <= texts.starts[row] + len(source) and source != target and index.is_trusted(np.array(row)):
            string = bytes(match[0])
            if shape not in _CODE_SHAPES:
                string = _find_marked_string(source, match.end() - int(texts.starts[row]), shape)
            if string:
                yield row, string, b" ".join(string.split()) in b" ".join(target.split())


def _find_marked_string(source: bytes, end: int, shape: re.Pattern[bytes]) -> bytes:
    """Return the string of `shape` that ends at byte `end` of `source`, or b"" if that is part of an atom or more."""
    segment, offset = tokenize(source.decode(errors="replace")), len(source[:end].decode(errors="replace"))
    for span in _iter_marked_strings(segment):
        text = segment.get_text(span.start, span.stop)
        if segment.spans[span[-1]][1] == offset and _build_shape(text) == shape:
            return text.encode()
    return b""
