"""Regular expressions for the tokens that are values."""

from matchlight.text.scripts import LETTER

GROUP_SPACES = " \u00a0\u202f\u2009"
MINUS = "−–-"
DASHES = frozenset(MINUS + "—‐‑－")
# In German, "am" is a preposition.
MERIDIEM = (
    r"\s?(?:[apAP]\.\s?[mM]\b(?:\.(?!\s*$))?|(?:[AP]M|pm|(?<=\d)am|am(?!\s(?:[\p{Lu}\d]|\w+(?:st|t|ch|b|g)en\b)))\b)"
)
_SIGN = rf"(?<!{LETTER}|[)\]%°./+{MINUS}]|\d\s)[+{MINUS}]"
_DATE = r"(?:\d{4}(?:-\d\d?-|/\d\d?/)\d\d?|\d\d?(?:-\d\d?-|/\d\d?/)(?:\d{4}|\d\d))(?![-/]?\d)"
_TIME = rf"(?:1[0-2]|0?[1-9])(?:[:.]\d\d){{0,2}}{MERIDIEM}|\d\d?(?::\d\d(?::\d\d)?|[hu]\d\d)(?![:.,]?\d)"
_DIGITS = rf"\d{{1,3}}(?:[{GROUP_SPACES}'’]\d{{3}}(?!\d))+(?:[.,]\d+)?|\d+(?:[.,٫٬]\d+)*|(?<![\w.,)])\.\d+"
# A unit may be attached, as in "15Nm". Ordinals, "3D" and "0x1F" are words.
_NOT_A_WORD = rf"(?!(?:st|nd|rd|th|[ºªD]|e|er|re|ème)\b|[{LETTER}--\p{{Hangul}}--\d]{{0,9}}[\d_])"
NUMBER = rf"(?>{_DATE}|{_TIME}|(?:{_SIGN})?(?:{_DIGITS})(?:[eE][+{MINUS}]?\d+(?!{LETTER}))?){_NOT_A_WORD}"
"""One value, with its sign: a number, a time, a date, or a version, section or network address."""

MULTIWORD_NUMBER_PREFILTER = rf"(?<=\d)(?:\s?[apAP][.mM]|\s[\d+{MINUS}])"
"""A fast test that matches after a digit of every value that contains a space or depends on context beyond one."""
