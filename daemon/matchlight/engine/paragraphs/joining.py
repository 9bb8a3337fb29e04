"""Joins the translations of a long segment's parts into one suggestion, and verifies it."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace

from matchlight.advice import Fragment, Span, Suggestion
from matchlight.engine.paragraphs import tuning
from matchlight.engine.paragraphs.pairing import PassagePair
from matchlight.engine.paragraphs.segmentation import Paragraph
from matchlight.qa.verify.revision import INHERITABLE_FAULT_KINDS
from matchlight.qa.verify.verifier import Verifier
from matchlight.text import casing
from matchlight.text.pauses import SENTENCE_PAUSE
from matchlight.text.punctuation import FULL_WIDTH_MARKS
from matchlight.text.scripts import UNSPACED_CHARACTER
from matchlight.text.tokens import tokenize


@dataclass(frozen=True)
class TranslatedPart:
    """The suggestion for a span of the source's tokens, and the passage of a match that it was made from, if any."""

    span: range
    suggestion: Suggestion
    basis: PassagePair | None = None

    @property
    def is_untranslated(self) -> bool:
        return self.suggestion.untranslated == [(0, len(self.suggestion.text))]


def copy_source(text: str, *, untranslated: bool) -> Suggestion:
    """Return the source's `text` as its own translation. If it is `untranslated`, it is marked and has confidence 0."""
    span = 0, len(text)
    fragments = [Fragment(*span, text, "copy")]
    return Suggestion(text, float(not untranslated), [span] if untranslated else [], fragments=fragments)


def reuse_passage(pair: PassagePair) -> TranslatedPart:
    """Return the target of an unchanged passage as the translation of its span."""
    match = pair.match.to_match()
    fragment = Fragment(0, len(match.target), match.source, "match", match)
    return TranslatedPart(pair.span, Suggestion(match.target, tuning.UNCHANGED_KEEP, fragments=[fragment]), pair)


def adjust_initial_case(part: TranslatedPart, source: Paragraph, language: str) -> TranslatedPart:
    """Lowercase the first word of a part that continues a sentence, unless its match has the capital too."""
    text = part.suggestion.text
    if not part.span.start or source.pauses[part.span.start] == SENTENCE_PAUSE or source[part.span][0].isupper():
        return part
    first_word = tokenize(text).get_token(0)
    lowercased = casing.lowercase_initial(first_word, language)
    # A change of length would shift the suggestion's offsets.
    if part.basis and part.basis.match.target.startswith(first_word) or len(lowercased) != len(first_word):
        return part
    return replace(part, suggestion=replace(part.suggestion, text=text.replace(first_word, lowercased, 1)))


def join_parts(parts: Sequence[TranslatedPart], source: Paragraph, prefix: str = "") -> tuple[Suggestion, list[Span]]:
    """Return `prefix` followed by `parts`, and the character span of each. Confidences are weighted by length."""
    token_count = sum(len(part.span) for part in parts)
    confidence = sum(part.suggestion.confidence * len(part.span) for part in parts) / token_count
    joined, spans = Suggestion(prefix, round(confidence, 3)), list[Span]()
    for index, part in enumerate(parts):
        if index and not joined.text[-1].isspace():
            joined.text += _choose_separator(parts[index - 1], part, source)
        suggestion, offset = part.suggestion, len(joined.text)
        joined.text += suggestion.text
        joined.untranslated += [(start + offset, end + offset) for start, end in suggestion.untranslated]
        joined.doubtful += [(start + offset, end + offset) for start, end in suggestion.doubtful]
        joined.fragments += [
            replace(fragment, start=fragment.start + offset, end=fragment.end + offset)
            for fragment in suggestion.fragments
        ]
        spans.append((offset, len(joined.text)))
    return joined, spans


def _choose_separator(left: TranslatedPart, right: TranslatedPart, source: Paragraph) -> str:
    """Return the match's whitespace if it has both parts in a row, or else the source's, adapted to the scripts."""
    whitespace, first, second = source.get_whitespace(right.span.start), left.basis, right.basis
    if first and second and first.paragraph is second.paragraph:
        paragraph, (old, target) = second.paragraph, second.passage
        is_adjacent = first.passage.target.stop == target.start and 0 < old.start < len(paragraph.old)
        if is_adjacent and paragraph.old.get_whitespace(old.start) == whitespace:
            return paragraph.target.get_whitespace(target.start)
    if whitespace.strip(" "):
        return whitespace
    if _is_unspaced(left.suggestion.text[-1] + right.suggestion.text[0]):
        return ""
    return whitespace or (" " if _is_unspaced(source[left.span][-1] + source[right.span][0]) else "")


def _is_unspaced(characters: str) -> bool:
    return bool(UNSPACED_CHARACTER.search(characters)) or not FULL_WIDTH_MARKS.isdisjoint(characters)


def is_faithful(joined: Suggestion, parts: Sequence[TranslatedPart], source: Paragraph, verifier: Verifier) -> bool:
    """Return whether `joined` has only the faults that a part was allowed, or that a match has as a whole.

    A fault that a passage has and its match does not is the sign of a wrong cut, and excuses nothing.
    """

    def count_faults(source_text: str, target_text: str) -> Counter[str]:
        return Counter(fault.kind for fault in verifier.find_faults(tokenize(source_text), tokenize(target_text)))

    unexplained = count_faults(source.segment.text, joined.text)
    for part in parts:
        if not unexplained or part.basis and part.basis.is_unchanged:
            continue
        allowed = count_faults(source[part.span], part.suggestion.text)
        if allowed and part.basis:
            allowed -= count_faults(part.basis.match.source, part.basis.match.target)
        unexplained -= allowed
    for match in {part.basis.paragraph.match.to_match() for part in parts if part.basis and unexplained}:
        inherited = count_faults(match.source, match.target)
        unexplained -= Counter({kind: inherited[kind] for kind in INHERITABLE_FAULT_KINDS})
    return not unexplained


def is_mostly_translated(parts: Sequence[TranslatedPart]) -> bool:
    untranslated_count = sum(len(part.span) for part in parts if part.is_untranslated)
    return untranslated_count <= (1 - tuning.MIN_TRANSLATED_SHARE) * sum(len(part.span) for part in parts)
