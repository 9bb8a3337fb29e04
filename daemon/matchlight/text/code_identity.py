"""Decides which spellings are the same code, and which codes a translator may adapt.

A code is a tag, a placeholder or a literal.
"""

import re
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import regex

from matchlight.text import atoms, date_patterns
from matchlight.text.kinds import CLOSING_TAG, NUMBER, OPENING_TAG, PLACEHOLDER
from matchlight.text.markup import decode_entities, find_markup

_PRINTF_ARGUMENT = re.compile(
    r"%(?:(?P<index>\d{1,4})\$)?(?P<format>[-+#0]?\d*(?:\.[\d*]+)?(?:q[+#]?[a-zA-Z]|(?:hh?|ll?|[zjtwL])?[diouxXeEfgGcsp@]))"
)
_ARGUMENT_IN_TAG = re.compile(r"%(?:(?P<index>\d{1,4})\$)?(?P<format>[sd@])(?![a-zA-Z\d])")
FORMAT_FIELD = re.compile(r"\{(?P<index>\d+)?(?P<format>[:!][^{}]*)?\}")
"""A positional field of Python, Rust, Java or .NET."""
_LITERAL = regex.compile(rf"{atoms.LITERAL}|[a-z]+(?:/[a-z]+)+", regex.V1)
_ADDRESS = re.compile(r"""\]\(.*|<.*>`_*|\|.*>|\\href.*|[<\[].*(?:href|src|url) ?=.*""", re.DOTALL | re.IGNORECASE)
_ARGUMENT_INDEX = re.compile(r"(?<=%)\d+\$")
_ATTRIBUTE = re.compile(r"""\s([\w:.-]+)(?:\s?=\s?(\\?"[^"]*"|'[^']*'|[^\s>]+))?""")
_TRANSLATED_ATTRIBUTES = frozenset(["alt", "aria-label", "label", "placeholder", "summary", "title", "value"])
_NAMED_TAG = re.compile(r"(<(?!%)|\[)(/?[\w:.-]+)(.*?)/?[>\]]", re.DOTALL)
_REFERENCE = re.compile(r"(:[\w:+-]+:)?`([^`<]+)`(_*)")
_LINK_TITLE = re.compile(r' "[^"]*"(?=\)$)')


class PrintfArgument(NamedTuple):
    """The conversion at token `position`, without "%" and any index. It formats the argument `number`, from 1."""

    position: int
    number: int
    format: str


def find_printf_arguments(tokens: Sequence[str], kinds: Sequence[int]) -> list[PrintfArgument]:
    """Return the printf conversions among `tokens`, or none if these are a strftime format."""
    arguments = list[PrintfArgument]()
    for position, token in enumerate(tokens):
        if kinds[position] <= NUMBER or "%" not in token:
            continue
        if date_patterns.is_date_pattern(token) or token in ("%Y", "%y", "%b", "%B"):
            return []
        is_tag = kinds[position] != PLACEHOLDER
        for match in _ARGUMENT_IN_TAG.finditer(token) if is_tag else filter(None, [_PRINTF_ARGUMENT.fullmatch(token)]):
            arguments.append(PrintfArgument(position, int(match["index"] or len(arguments) + 1), match["format"]))
    return arguments


@lru_cache(maxsize=1 << 12)
def normalize_code(code: str) -> tuple[str, ...]:
    """Return the parts of `code` that a translation must have, in a spelling that all its variants share.

    Argument indices, inner spacing and translatable attribute values are dropped. A reStructuredText reference has the
    two parts of its longer form, in which the translator gives it a text: ":doc:`" and "<intro>`".
    """
    if tag := _NAMED_TAG.fullmatch(code):
        bracket, name, attributes = tag.groups()
        is_omegat_tag = name[-1].isdigit() and not attributes
        return (code if is_omegat_tag else bracket + name.lower() + _normalize_attributes(attributes),)
    if (reference := _REFERENCE.fullmatch(code)) and (reference[1] or reference[3]):
        role, target, underscores = reference.groups("")
        return f"{role}`", f"<{' '.join(target.split())}{underscores[:1]}>`{underscores[:1]}"
    if code[0] == "{" or code[-1] == "{":
        return ("".join(code.split()),)
    code = _LINK_TITLE.sub("", code) if code[0] == "]" else code.replace(">`__", ">`_")
    return (" ".join(_ARGUMENT_INDEX.sub("", code).split()),)


def _normalize_attributes(attributes: str) -> str:
    if attributes.startswith("="):  # BBCode
        return attributes.replace('"', "")
    parts = []
    for name, value in _ATTRIBUTE.findall(attributes):
        if name.lower() in _TRANSLATED_ATTRIBUTES:
            value = " ".join(sorted(regex.findall(atoms.PLACEHOLDER, decode_entities(value))))
        value = _ARGUMENT_INDEX.sub("", value)
        parts.append(f" {name.lower()}=" + decode_entities(value).strip("\\\"'"))
    return "".join(sorted(parts))


def get_code_stem(code: str, kind: int) -> str:
    """Return a key that `code` shares with its localised forms, such as "%H:%M" with "%I:%M %p"."""
    if date_patterns.is_date_pattern(code):
        return "%time" if date_patterns.is_time_pattern(code) else "%date"
    # Turkish writes the percent sign first: "%{count}".
    return f"{kind}{''.join(normalize_code(code[1:] if code.startswith('%{') else code))}"


@lru_cache(maxsize=1 << 10)
def is_literal(code: str) -> bool:
    """Return whether `code` is an address, a name or program text, or a tag with an address.

    It is copied by default, but a translator may localise it.
    """
    return bool(
        _LITERAL.fullmatch(code) or _ADDRESS.fullmatch(code) or find_markup(code) == [(0, len(code), PLACEHOLDER)]
    )


def is_localisable(code: str) -> bool:
    """Return whether `code` is a date pattern, or has text to translate in an attribute or in a link's title."""
    names = {name.lower() for name, value in _ATTRIBUTE.findall(code) if code[0] == "<" and value.strip("\"'")}
    return date_patterns.is_date_pattern(code) or bool(names & _TRANSLATED_ATTRIBUTES or _LINK_TITLE.search(code))


def is_delimiter(code: str, kind: int) -> bool:
    """Return whether `code`, of `kind`, is lightweight markup, in which the spaces around it are part of the syntax."""
    if kind in (OPENING_TAG, CLOSING_TAG):
        return not _NAMED_TAG.fullmatch(code)
    return kind == PLACEHOLDER and needs_outer_space(code)


def needs_outer_space(code: str) -> bool:
    """Return whether `code` is reStructuredText, or emphasis, which is not recognised if a word touches it."""
    return "`" in code or code[:1] == code[-1:] == "|" or not code.strip("*_")
