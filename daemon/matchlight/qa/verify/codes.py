"""Verifies that the target has the source's codes: its tags, placeholders and literals."""

import unicodedata
from collections import Counter
from itertools import count

import regex

from matchlight.memory.snapshot import Snapshot
from matchlight.qa.verify import shapes
from matchlight.qa.verify.code_structure import (
    MESSAGE_HEAD,
    PLURAL_HEAD,
    find_broken_syntax,
    find_structure_faults,
    get_plural_categories,
)
from matchlight.qa.verify.faults import Fault, FaultKind
from matchlight.text import date_patterns
from matchlight.text.code_identity import FORMAT_FIELD, get_code_stem, normalize_code
from matchlight.text.code_identity import is_literal as is_literal
from matchlight.text.markup import find_tag_pairs
from matchlight.text.tokens import CLOSING_TAG, NUMBER, OPENING_TAG, Segment

_BRACKETS = [*zip("([「『«", ")]」』»", strict=True)]
_ITALICS = ("*", "_", "I<")
"""Many scripts have no italics, so a translation may drop them."""
_OPTIONAL_ADDITION = regex.compile(r"[*_`]|[BCFIX]<|[:@]\w+$")
"""The start of a code that a translator may add: emphasis, or what can be a word after a misplaced space."""


def find_code_faults(
    source: Segment, target: Segment, language: str = "und", snapshot: Snapshot | None = None
) -> list[Fault]:
    """Return the faults for missing and added codes or, if there are none, for their structure.

    An added code is reported as a substitution for the first missing code of the same kind. `language` is that of
    `target`, and `snapshot` shows which shapes the project copies or translates.
    """
    missing, added = find_unpaired_codes(source, target, language, snapshot)
    if faults := find_broken_syntax(source, target, missing):
        return faults
    missing, added = _drop_bare_halves(source, missing), _drop_bare_halves(target, added)
    for target_index in added:
        token = target.get_token(target_index)
        kind = _get_fault_kind(token)
        candidates = [index for index in missing if _get_fault_kind(source.get_token(index)) == kind]
        if _OPTIONAL_ADDITION.match(token):
            candidates = [index for index in candidates if source.words[index][0] == token[0]]
        if candidates:
            missing.remove(candidates[0])
            faults.append(Fault(kind, "target", target_index, target_index + 1, source.get_token(candidates[0])))
        elif not _OPTIONAL_ADDITION.match(token):
            faults.append(Fault(kind, "target", target_index, target_index + 1))
    faults += [
        Fault(_get_fault_kind(source.get_token(index)), "source", index, index + 1)
        for index in missing
        if source.words[index] not in _ITALICS
    ]
    faults += [
        Fault("literal", "source", span.start, span.stop)
        for span in (shapes.find_copied_spans(source, snapshot) if snapshot else ())
        if source.get_text(span.start, span.stop) not in target.text
    ]
    return faults or find_structure_faults(source, target, language)


def _drop_bare_halves(segment: Segment, indices: list[int]) -> list[int]:
    """Return `indices` with only the informative tag of each lightweight pair, such as "](#usage)" without "["."""
    if not indices:
        return []
    redundant, unpaired = set(), set(indices)
    for opening, closing in find_tag_pairs(segment.words, segment.kinds).items():
        if {opening, closing} <= unpaired:
            if not any(map(str.isalnum, segment.words[closing])):
                redundant.add(closing)
            elif not any(map(str.isalnum, segment.words[opening])):
                redundant.add(opening)
    return [index for index in indices if index not in redundant]


def find_unpaired_codes(
    source: Segment, target: Segment, language: str = "und", snapshot: Snapshot | None = None
) -> tuple[list[int], list[int]]:
    """Return the source indices of the missing codes, and the target indices of the added ones.

    `language` is that of `target`. A code is omitted if the translators in `snapshot` often translate its shape.
    """
    if max(source.kinds + target.kinds, default=0) <= NUMBER:
        return [], []
    source_codes, target_codes = _extract_codes(source, target), _extract_codes(target, source)
    _remove_localised_dates(source, source_codes, target, target_codes)
    # Each case of an ICU message may repeat a code.
    allows_repeats = "{" in source.text and bool(MESSAGE_HEAD.search(source.text))
    if allows_repeats and set(get_plural_categories(language)) == {"other"}:
        _flatten_plurals(source, source_codes, target)
    missing = _find_surplus_codes(source_codes, target_codes, allows_repeats)
    added = _find_surplus_codes(target_codes, source_codes, allows_repeats)
    # A literal still counts as present if a suffix or another word is attached to it.
    attached = [index for index in missing if _is_literal_in(source, index, target)]
    compound_prefixes = tuple(f"{source.get_token(index)}-" for index in attached)
    added = [index for index in added if not target.get_token(index).startswith(compound_prefixes)]
    missing = [index for index in missing if index not in attached]
    added = [index for index in added if not _is_literal_in(target, index, source)]
    if snapshot is None:
        return missing, added
    return (
        [index for index in missing if not shapes.is_translated(source.words[index], snapshot)],
        [index for index in added if not shapes.is_translated(target.words[index], snapshot)],
    )


def find_localised_codes(source: Segment, target: Segment) -> dict[int, int]:
    """Return the target index for the source index of each code that `target` has in a localised form.

    Examples are a date pattern in another order, a tag with a translated title, and Turkish "%{count}".
    """
    candidates = {
        index: get_code_stem(target.words[index], kind)
        for index, kind in enumerate(target.kinds)
        if kind > NUMBER and target.words[index] not in source.words and "$" not in target.words[index][:5]
    }
    pairs = {}
    for index, kind in enumerate(source.kinds):
        if candidates and kind > NUMBER and source.words[index] not in target.words:
            stem = get_code_stem(source.words[index], kind)
            if (other := next((other for other in candidates if candidates[other] == stem), None)) is not None:
                pairs[index] = other
                del candidates[other]
    return pairs


def _is_literal_in(segment: Segment, index: int, other: Segment) -> bool:
    token, is_tag = segment.get_token(index), segment.kinds[index] in (OPENING_TAG, CLOSING_TAG)
    return not is_tag and is_literal(token) and bool(find_verbatim(token, other))


def find_verbatim(text: str, segment: Segment) -> range:
    """Return the token span of the first occurrence of `text` that is not inside a longer word or address.

    The span is empty if `segment` has no such occurrence.
    """
    start = segment.text.find(text)
    while start >= 0:
        before, after = segment.text[max(start - 1, 0) : start], segment.text[start + len(text) :][:2]
        if not regex.match(r"[A-Za-z\d_]", before) and not regex.match(r"[./\\]?[A-Za-z\d_]", after):
            return segment.find_overlapping_tokens(start, start + len(text))
        start = segment.text.find(text, start + 1)
    return range(0)


def count_unpaired_brackets(text: str) -> int:
    """Return the number of brackets and guillemets in `text` without a partner. Their order is ignored."""
    normalized = unicodedata.normalize("NFKC", text)
    return sum(abs(normalized.count(opening) - normalized.count(closing)) for opening, closing in _BRACKETS)


def _get_fault_kind(token: str) -> FaultKind:
    return "literal" if is_literal(token) else "code"


_Codes = dict[int, tuple[str, ...]]
"""The normalized parts of each code of a segment, by token index."""


def _extract_codes(segment: Segment, other: Segment) -> _Codes:
    """Return the codes of `segment` in the form in which they are compared with those of `other`.

    ICU plural categories are dropped, because they depend on the language.
    """
    codes, field_numbers = {}, count()
    for index, kind in enumerate(segment.kinds):
        if kind <= NUMBER or _is_plural_form(code := segment.get_token(index)):
            continue
        if (field := FORMAT_FIELD.fullmatch(code)) and not field["index"]:
            code = f"{{{next(field_numbers)}{code[1:]}"
        elif code[:2] in ("%{", "${") and code[0] in other.words and code[1:] in other.words:
            code = code[1:]  # a percent or dollar sign that one language writes first
        codes[index] = normalize_code(code)
    return codes


def _is_plural_form(code: str) -> bool:
    return code.endswith("{") and code[:-1].strip() in ("zero", "one", "two", "few", "many")


def _remove_localised_dates(source: Segment, source_codes: _Codes, target: Segment, target_codes: _Codes) -> None:
    """Remove the strftime directives from both sets of codes, if they print the same fields."""
    sides = (source, source_codes), (target, target_codes)
    if not any(date_patterns.is_date_pattern(segment.words[index]) for segment, codes in sides for index in codes):
        return
    directives = [
        {index: segment.words[index] for index in codes if date_patterns.DIRECTIVE.match(segment.words[index])}
        for segment, codes in sides
    ]
    if date_patterns.collect_fields(directives[0].values()) == date_patterns.collect_fields(directives[1].values()):
        for (_, codes), indices in zip(sides, directives, strict=True):
            for index in indices:
                del codes[index]


def _flatten_plurals(source: Segment, source_codes: _Codes, target: Segment) -> None:
    """Replace the syntax of each plural message in `source_codes` by its count, if `target` has no message.

    That suffices in a language without plural forms.
    """
    if MESSAGE_HEAD.search(target.text):
        return
    for index in list(source_codes):
        if (head := PLURAL_HEAD.fullmatch(source.words[index])) and (
            "#" in source.words or f"{{{head[1]}}}" in target.words
        ):
            source_codes[index] = (f"{{{head[1]}}}",)
        elif head or source_codes[index] == ("other{",):
            del source_codes[index]


def _find_surplus_codes(codes: _Codes, other_codes: _Codes, allows_repeats: bool) -> list[int]:
    """Return the indices of the `codes` that `other_codes` lack or, unless `allows_repeats`, have fewer times."""
    available, surplus = Counter(part for parts in other_codes.values() for part in parts), []
    for index, parts in codes.items():
        if not all(available[part] for part in parts):
            surplus.append(index)
        elif not allows_repeats:
            available.subtract(parts)
    return surplus
