"""Serializes advice for the bridge, adding the fields that only the plugin needs.

This is the only module that converts between code points and UTF-16 units.
"""

import bisect
import re
from collections.abc import Callable, Sequence
from typing import Any

from matchlight.advice import Advice, Example, Finding, Fragment, MatchAdvice, Span, Suggestion
from matchlight.core.errors import MatchlightError
from matchlight.daemon.messages import Message
from matchlight.daemon.typography import TextEdit, capitalise_phrase, find_phrase, find_word_spans
from matchlight.qa.terms.concordance import Entry
from matchlight.text.languages import LanguagePair

_SUPPLEMENTARY_CHARACTER = re.compile("[\U00010000-\U0010ffff]")

OffsetConverter = Callable[[int], int]


def create_utf16_converter(text: str) -> OffsetConverter:
    """Return a map from code point offsets in `text` to UTF-16 offsets. As in Java, a lone surrogate is one unit."""
    supplementary_offsets = [match.start() for match in _SUPPLEMENTARY_CHARACTER.finditer(text)]
    return lambda offset: int(offset) + bisect.bisect_left(supplementary_offsets, offset)


def parse_utf16_spans(spans: Sequence[Span], text: str) -> list[Span]:
    """Convert UTF-16 `spans` of `text` to code points. Raise `MatchlightError` unless they are valid and ascending."""
    convert = create_utf16_converter(text)
    code_point_offsets = {convert(offset): offset for offset in range(len(text) + 1)}
    offsets = [offset for span in spans for offset in span]
    if offsets != sorted(offsets) or not code_point_offsets.keys() >= set(offsets):
        raise MatchlightError("The request is not valid: `spans` must be ascending, disjoint spans of `target`.")
    return [(code_point_offsets[start], code_point_offsets[end]) for start, end in spans]


def serialize_edits(edits: Sequence[TextEdit], text: str) -> list[Message]:
    """Serialize `edits`, each of whose offsets refer to `text` after the preceding edits."""
    messages = []
    for edit in edits:
        convert = create_utf16_converter(text)
        messages.append({"start": convert(edit.start), "end": convert(edit.end), "text": edit.text})
        text = text[: edit.start] + edit.text + text[edit.end :]
    return messages


def serialize_advice(advice: Advice, languages: LanguagePair) -> Message:
    return {
        "matches": [_serialize_match(match) for match in advice.matches],
        "suggestion": serialize_suggestion(advice, languages),
        "phrases": [
            vars(phrase) | {"capitalised": capitalise_phrase(phrase.target, languages.target)}
            for phrase in advice.phrases
        ],
    }


def serialize_suggestion(advice: Advice, languages: LanguagePair) -> Message | None:
    return _serialize_suggestion(advice.suggestion, advice.matches, languages) if advice.suggestion else None


def serialize_finding(finding: Finding, source: str, target: str) -> Message:
    return _serialize_span_item(finding, create_utf16_converter(source if finding.side == "source" else target))


def serialize_concordance_entry(entry: Entry) -> Message:
    terms = [vars(term) | {"examples": [*map(_serialize_example, term.examples)]} for term in entry.terms]
    return vars(entry) | {"terms": terms, "examples": [*map(_serialize_example, entry.examples)]}


def _serialize_example(example: Example) -> Message:
    return vars(example) | {
        "source_span": _convert_spans([example.source_span], create_utf16_converter(example.source))[0],
        "target_span": _convert_spans([example.target_span], create_utf16_converter(example.target))[0],
    }


def _serialize_match(match: MatchAdvice) -> Message:
    convert = create_utf16_converter(match.target)
    return vars(match) | {
        "words": [_serialize_span_item(word, convert) for word in match.words],
        "gaps": [convert(gap) for gap in match.gaps],
        "changes": [_serialize_span_item(change, convert) for change in match.changes],
    }


def _serialize_suggestion(suggestion: Suggestion, matches: list[MatchAdvice], languages: LanguagePair) -> Message:
    convert = create_utf16_converter(suggestion.text)
    match_target = "" if suggestion.match is None else matches[suggestion.match].target
    return vars(suggestion) | {
        "untranslated": _convert_spans(suggestion.untranslated, convert),
        "new": _convert_spans(suggestion.new, convert),
        "doubtful": _convert_spans(suggestion.doubtful, convert),
        "removed": _convert_spans(suggestion.removed, create_utf16_converter(match_target)),
        "fragments": [
            _serialize_span_item(fragment, convert)
            | {"example": _serialize_fragment_example(fragment, suggestion.text, languages)}
            for fragment in suggestion.fragments
        ],
        "word_spans": _convert_spans(find_word_spans(suggestion.text), convert),
    }


def _serialize_fragment_example(fragment: Fragment, text: str, languages: LanguagePair) -> Message | None:
    """Return the example of `fragment`, a span of `text`, with the fragment's position on each of its sides."""
    if (example := fragment.example) is None:
        return None
    return vars(example) | {
        "source_span": _find_utf16_span(example.source, fragment.source, languages.source),
        "target_span": _find_utf16_span(example.target, text[fragment.start : fragment.end], languages.target),
    }


def _find_utf16_span(text: str, phrase: str, language: str) -> Span | None:
    span = find_phrase(text, phrase, language)
    return span and _convert_spans([span], create_utf16_converter(text))[0]


def _serialize_span_item(item: Any, convert: OffsetConverter) -> Message:
    """Return the fields of the dataclass `item`, with `start` and `end` converted."""
    return vars(item) | {"start": convert(item.start), "end": convert(item.end)}


def _convert_spans(spans: list[Span], convert: OffsetConverter) -> list[Span]:
    return [(convert(start), convert(end)) for start, end in spans]
