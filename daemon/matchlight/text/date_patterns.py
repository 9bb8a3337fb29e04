"""strftime patterns, such as "%b %d". A translator localises them, and they are no printf arguments."""

import re
from collections.abc import Iterable

_FIELDS = {
    "year": "YyGF",
    "month": "mbBhF",
    "day": "deF",
    "weekday": "aA",
    "hour": "HIklRTr",
    "minute": "MRTr",
    "second": "STr",
    "period": "pP",
    "zone": "zZ",
}
"""The directive letters that print each field."""
_TIME_FIELDS = frozenset(["hour", "minute", "second", "period", "zone"])
_OPTIONAL_FIELDS = frozenset(["period", "zone"])
_FIELDS_BY_LETTER = {
    letter: frozenset(field for field, letters in _FIELDS.items() if letter in letters)
    for letter in "".join(_FIELDS.values())
}
DIRECTIVE = re.compile(rf"%[-_0^#]?[EO]?([{''.join(_FIELDS_BY_LETTER)}])(?![a-zA-Z]{{2}}|[a-gi-zA-Z])")
"""A conversion that strftime accepts. An "h" may follow, as in French "%Hh%M"."""
PREFILTER = r"(?<=%)[-_0^#]?[EO]?[YybBmM]"
"""A fast test that matches after a percent sign of every pattern."""
_PREFILTER = re.compile(PREFILTER)
# At most one short word, as in "%d de %B". A colon joins only times, so "%d: %m" is printf with an error message.
_DATE_SEPARATOR = re.compile(r"[-/., \xa0]{0,3}[^\W\d_]{0,5}[., \xa0]{0,2}")
_TIME_SEPARATOR = re.compile(r"[:.h]|[时時分시분]? ?")
_UNIT_SUFFIXES = "年月日분일초分秒"


def find_date_patterns(text: str) -> list[tuple[int, int]]:
    """Return the character spans of the dates and the times that `text` formats, each with at least two fields."""
    groups = list[list[re.Match[str]]]()
    for directive in DIRECTIVE.finditer(text) if _PREFILTER.search(text) else ():
        if groups and _continues_pattern(groups[-1], directive):
            groups[-1].append(directive)
        else:
            groups.append([directive])
    spans = ((group[0].start(), group[-1].end()) for group in groups if len(group) > 1)
    return [
        (start, end + text.startswith(tuple(_UNIT_SUFFIXES), end))
        for start, end in spans
        if _PREFILTER.search(text, start, end)
    ]


def _continues_pattern(group: list[re.Match[str]], directive: re.Match[str]) -> bool:
    """Return whether `directive` adds a new field to the date or the time in `group`, after a separator."""
    fields, previous_fields = _FIELDS_BY_LETTER[directive[1]], _FIELDS_BY_LETTER[group[-1][1]]
    is_time = fields <= _TIME_FIELDS
    if is_time != (previous_fields <= _TIME_FIELDS) or any(fields & _FIELDS_BY_LETTER[other[1]] for other in group):
        return False
    separator = _TIME_SEPARATOR if is_time else _DATE_SEPARATOR
    return bool(separator.fullmatch(directive.string, group[-1].end(), directive.start()))


def is_date_pattern(token: str) -> bool:
    return token[:1] == "%" and find_date_patterns(token) == [(0, len(token))]


def is_time_pattern(pattern: str) -> bool:
    return _TIME_FIELDS.issuperset(collect_fields([pattern]))


def collect_fields(tokens: Iterable[str]) -> list[str]:
    """Return the sorted fields that the directives in `tokens` print, without AM/PM and the time zone."""
    letters = (letter for token in tokens for letter in DIRECTIVE.findall(token))
    return sorted(field for letter in letters for field in _FIELDS_BY_LETTER[letter] - _OPTIONAL_FIELDS)
