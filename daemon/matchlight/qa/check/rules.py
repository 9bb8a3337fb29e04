"""Filters the verifier's faults, and converts them to findings with messages for the translator."""

import re

from matchlight.advice import Finding, FindingKind
from matchlight.qa.check import tuning
from matchlight.qa.check.pair import AlignedPair
from matchlight.qa.verify.codes import find_verbatim
from matchlight.qa.verify.faults import Fault
from matchlight.qa.verify.number_qualifiers import COMPARISON_SIGN
from matchlight.text.languages import get_primary_language
from matchlight.text.locales import is_currency
from matchlight.text.tokens import Segment

_WORD_CHARACTER = re.compile(r"[^\W\d]")
_LETTER_RUN = re.compile("[a-z]+")
_FINDING_KINDS: dict[str, FindingKind] = {
    "number": "number",
    "negation": "negation",
    "modal": "negation",
    "term": "glossary",
    "forbidden": "glossary",
}
"""The finding kind for each fault kind. All others become "literal"."""


def quote_text(text: str) -> str:
    """Return `text` in quotation marks, with the middle elided if it is longer than `MAX_QUOTED_LENGTH`."""
    if len(text) <= tuning.MAX_QUOTED_LENGTH:
        return f"“{text}”"
    half = tuning.MAX_QUOTED_LENGTH // 2
    return f"“{text[:half].rstrip()} … {text[-half:].lstrip()}”"


def is_certain(fault: Fault) -> bool:
    """Return False for an added negation or number, which a correct translation often has ("no longer" for "gone")."""
    return fault.side == "source" or bool(fault.expected) or fault.kind not in ("negation", "number")


def is_deliberate(fault: Fault, pair: AlignedPair) -> bool:
    """Return whether `fault` is probably intended.

    That holds for a document number, a number attached to a word, a URL that names the target language, and a negation
    inside a copied name.
    """
    if fault.kind == "number" and fault.side == "target" and fault.expected == pair.target.get_token(fault.start):
        return _is_document_number(pair.target, fault.start)
    if fault.kind == "number":
        number = fault.expected if fault.side == "target" else pair.source.get_token(fault.start)
        attached = re.compile(rf"(?<=[A-Za-z]){re.escape(number)}(?![.,]?\d)")
        return len(attached.findall(pair.target.text)) > len(attached.findall(pair.source.text))
    if fault.kind == "literal" and fault.expected:
        actual_parts, expected_parts = (
            set(_LETTER_RUN.findall(text.lower())) for text in (pair.target.get_token(fault.start), fault.expected)
        )
        return get_primary_language(pair.languages.target) in actual_parts - expected_parts
    if fault.kind == "negation" and fault.side == "source":
        return (
            fault.start > 0
            and pair.source.get_text(fault.start - 1, min(fault.end + 1, len(pair.source))) in pair.target.text
        )
    return False


def _is_document_number(target: Segment, index: int) -> bool:
    """Return whether the number at `index` follows an acronym, as in "USCG 165.120", so its point is no separator."""
    previous = target.get_token(index - 1) if index else ""
    return len(previous) > 2 and previous.isupper() and not target.text.isupper() and not is_currency(previous)


def find_unquoted_literal(fault: Fault, pair: AlignedPair) -> range:
    """Return the target span that has the missing literal of `fault` without its backticks, or an empty span."""
    is_missing = (fault.kind, fault.side) == ("literal", "source")
    return find_verbatim(pair.source.get_token(fault.start).strip("`"), pair.target) if is_missing else range(0)


def convert_fault(fault: Fault, source: Segment, target: Segment) -> Finding:
    """Return `fault` as a finding, with character offsets, a message, any replacement and a confidence."""
    segment = source if fault.side == "source" else target
    start, end = segment.spans[fault.start][0], segment.spans[fault.end - 1][1]
    text = segment.text[start:end]
    message, replacements = _format_message(fault, quote_text(text)), [fault.expected]
    is_description = fault.kind == "modal" or fault.kind == "structure" and not fault.expected.startswith("%")
    if fault.expected in ("", text) or is_description:
        replacements = []
    elif fault.kind == "number" and (COMPARISON_SIGN.match(fault.expected) or COMPARISON_SIGN.match(text)):
        message = f"The comparison differs. {message}"
        replacements = replacements if COMPARISON_SIGN.match(text) else []
    elif fault.kind == "number" and _WORD_CHARACTER.search(fault.expected):
        # The source's month, unit or scale word is in the wrong language for a replacement.
        replacements = []
    kind = _FINDING_KINDS.get(fault.kind, "literal")
    is_missing_number = (fault.kind, fault.side) == ("number", "source")
    confidence = tuning.MISSING_NUMBER_CONFIDENCE if is_missing_number else tuning.RULE_CONFIDENCE[fault.kind]
    return Finding(kind, fault.side, start, end, message, replacements, confidence)


def _format_message(fault: Fault, quoted: str) -> str:
    expected = quote_text(fault.expected)
    match fault.kind, fault.side:
        case "term", _:
            return f"The glossary translates {quoted} as {expected}, which is not in the translation."
        case "forbidden", _:
            alternative = f" It has {expected}." if fault.expected else ""
            return f"The glossary forbids {quoted}.{alternative}"
        case "structure", _ if fault.expected.startswith("%"):
            return f"{quoted} would get another argument than in the source. Number the arguments: {expected}."
        case "structure", _ if fault.expected:
            return f"{quoted} lacks the plural forms {expected}, which this language needs."
        case "structure", _:
            return f"{quoted} is out of place: its pair is broken, crossed or empty."
        case "modal", _:
            return f"With its negation, {quoted} does not mean {expected}: one forbids, and the other only exempts."
        case "negation", "source":
            return f"The source has the negation {quoted}, but the translation seems to have lost it."
        case "negation", _:
            return f"{quoted} negates, but the source seems to have no such negation."
        case _, "source":
            return f"{quoted} is missing from the translation."
        case "number", _ if quoted == expected:
            return f"{quoted} is written as in the source, but may be read differently here."
        case _ if fault.expected:
            return f"The translation has {quoted}, but the source has {expected}."
        case _:
            return f"{quoted} is not in the source."
