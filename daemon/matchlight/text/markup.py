"""Finds the syntax of inline markup: HTML, Markdown, reStructuredText, BBCode, LaTeX and POD.

A construct whose content is translated gives an opening and a closing tag, as "[" and "](#usage)" in a Markdown link.
One whose content is copied is a single literal, as ":file:`a b`". An ambiguous delimiter needs its partner.

A segment does not name its format and may be cut from a longer construct, so one scanner reads all formats at once.
"""

import html
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cache, lru_cache
from html.entities import html5
from typing import NamedTuple

import regex

from matchlight.text import atoms, date_patterns
from matchlight.text.kinds import CLOSING_TAG, LONE_TAG, MARK, OPENING_TAG, PLACEHOLDER, WORD
from matchlight.text.scripts import LETTER

_ENTITY = r"&(?:[a-zA-Z][a-zA-Z\d]{1,30}|#\d{1,7}|#[xX][\da-fA-F]{1,6});"
_NAME = r"[A-Za-z][A-Za-z\d:_.-]{0,40}+"
_ATTRIBUTE = rf"""\s++{_NAME}(?:\s?=\s?(?:\\?"[^"<>]{{0,500}}+"|'[^'<>]{{0,500}}+'|[^\s"'<>]{{1,500}}?(?=/?>|\s)))?"""
_POD_CONTENT = r"(?:[A-Z]<[^<>]{0,100}+>|[^>]){0,200}+"
_LATEX_LITERALS = (
    "begin|end|label|[a-zA-Z]{0,5}ref|[a-z]{0,5}cite[a-z]{0,6}|url|path|input|include(?:graphics)?|usepackage"
    "|documentclass|bibliography(?:style)?|[hv]space|gls(?:pl)?"
)
_LATEX_OPTIONS = r"\*?(?:\[[^\[\]]{0,100}+\])?"
_SYNTAX = {
    # These contain characters that are delimiters elsewhere. The tokenizer's own patterns read them.
    "skipped": rf"{atoms.TAG}|{atoms.URL}|\{{\{{[^{{}}\n]{{1,60}}\}}\}}"
    r"|%[<>](?![/\w]+>)|%[-+#0]?\d*\.?\*|\\[*_`\[\]{{}}]",
    "entity": _ENTITY,
    "element": rf"</(?P<name>{_NAME}|\d+)>|<(?P<name>{_NAME}|\d+)(?:{_ATTRIBUTE}){{0,20}}+\s?/?>",
    "shortcode": r"\[/(?P<name>[A-Za-z]{1,20}\d?)\]"
    r"|\[(?P<name>[A-Za-z]{1,20}\d?)(?:(?: \w+)?=[^\[\]]{1,300}+)?\](?![(_])",
    "interpreted": r"(?<![`:])(?:(?P<role>:[a-z][\w:+-]{0,30}:)|(?<![A-Za-z\d]))"
    r"`(?P<content>[^`\s][^`]{0,500}+)`(?P<link>__?)?(?!`)",
    "unclosed_role": r"(?<![`:]):[a-z][\w:+-]{0,30}:`(?![^`]{0,500}+`)",
    "literal": "|".join(
        [
            r"(?<!`)``[^`]{1,300}+``(?!`)",
            r"(?<!\w)\[(?:\^\w+\]|(?:\d+|#[\w-]*|\*)\]_)",  # footnote references
            rf"\\(?!href)(?:{_LATEX_LITERALS}){_LATEX_OPTIONS}\{{[^{{}}]{{1,200}}+\}}",
            r"(?<![\w$])\$(?=[^$]{0,100}[\\^])[^\s$][^$]{0,100}+(?<!\s)\$(?![\w{(])",  # LaTeX mathematics
            r"(?<![A-Za-z\d])[CFXL]<<+\s.{1,200}?\s>>+",
            # A relative path differs from a pair of alternatives only in filling a tag.
            r"(?<=<[a-zA-Z]+\d+>|<(?:code|tt)>)[a-z]{3,40}(?:/[a-z]{3,40})+(?=</)(?<!and/or)",
        ]
    ),
    "pod": rf"(?<![A-Za-z\d%])(?:[CFXEZL]<(?P<content>{_POD_CONTENT})>|[BIS]<(?![\s<=]))",
    "opening": rf"!?\[|\\(?:(?:href|textcolor|colorbox)\{{[^{{}}]{{1,300}}+\}}|[a-zA-Z]{{2,30}}{_LATEX_OPTIONS})"
    r"\{(?!\d\})|\{",
    # "\n", "\r" and "\t" are escapes, even before a word.
    "command": r"(?<![^\s{(~$])\\(?:[a-mo-qsu-z][a-z]{1,30}|(?:La)?TeX|new(?:line|page)|noindent|today|text[a-z]+)"
    r"(?![\w\\]|\.\w)",
    "closing": r"""\](?:\((?![_&~]\w\))[!-'*-~](?:[!-'*-~]|\([!-'*-~]{0,100}+\)){0,500}+(?: "[^"]{0,200}+")?\))?"""
    r"|\}|(?<![-=\s])>",
    "emphasis": r"\*++|_++|~~",
}
_PREFILTER = re.compile(
    r"[*`\[\\$~_&<>%](?:(?<=[*`\[])|(?<=\\)[a-zA-Z]{2}|(?<=\$)[^$]{0,100}[\\^]|(?<=~)~|(?<=\w_)\b|(?<=\W_)_|(?<=&)#?\w+;"
    rf"|(?<=[A-Z]<)|(?<=<)(?!{atoms.TAG_AFTER_BRACKET})[/\w]|(?<=>)[a-z]+/|{date_patterns.PREFILTER}|(?<=[^\w\s]_)(?!\w))"
)

_VOID_ELEMENTS = frozenset(["br", "hr", "img", "input", "wbr"])
_UNAMBIGUOUS_ELEMENTS = frozenset(
    ["a", "big", "div", "hr", "kbd", "li", "ol", "small", "span", "td", "tr", "ul", "wbr"]
)
"""Other bare names, such as <path>, are translatable unless the text closes them."""
_UNAMBIGUOUS_SHORTCODES = frozenset(["b", "br", "color", "font", "img", "size", "url"])
_TRANSLATED_ROLES = frozenset([":abbr:", ":dfn:", ":emphasis:", ":guilabel:", ":menuselection:", ":strong:", ":term:"])
_EMBEDDED_TARGET = regex.compile(r"(?r)(?<=\S\s*)<[^<>]+>")
_OPENING_NAME = re.compile(r"(?<!\b[bcfil])<([\w:.-]+)")
_CLOSING_NAME = re.compile(r"[<\[]/[\w:.-]+(?=[>\]])")
_WORD_PART = regex.compile(rf"{LETTER}+|{_ENTITY}", regex.V1)
_EMPHASIS_START = regex.compile(r"[\w\[<{`$\"'“„«‘「(¿¡:|*]|%[\w(]")
_IDENTIFIER_IN_UNDERSCORES = regex.compile(rf"{atoms.UNDERSCORE_PLACEHOLDER}|_\w*_\w*_(?<!__)|_[A-Z\d]+_")
_LETTER = regex.compile(LETTER, regex.V1)
_TAG_NAME = re.compile(r"([<\[])/?([\w:.-]+)")
_OPENING_BRACKETS = {"]": "[", "}": "{", ">": "<"}


class MarkupSpan(NamedTuple):
    """The characters `start:end` of a text, which are one token of `kind`."""

    start: int
    end: int
    kind: int


def may_have_markup(text: str) -> bool:
    """Return False if `find_markup` finds nothing in `text`. This is much faster, and most texts fail it."""
    return bool(_PREFILTER.search(text))


@lru_cache(maxsize=64)
def find_markup(text: str) -> list[MarkupSpan]:
    """Return the disjoint spans, in order, of the tokens that only their context in `text` identifies.

    These are tags, literals and strftime patterns, and the marks and words that are spelled with entities.
    """
    if not may_have_markup(text):
        return []
    dates = [MarkupSpan(*span, PLACEHOLDER) for span in date_patterns.find_date_patterns(text)]
    spans = list[MarkupSpan]()
    for span in sorted([*_Scanner(text).scan(), *dates]):
        if not spans or spans[-1].end <= span.start:
            spans.append(span)
    return spans


def is_inside_markup(prefix: str, text: str) -> bool:
    """Return whether `prefix` is a start of `text` that ends inside a pair of tags or inside a token of markup."""
    if len(prefix) >= len(text) or not text.startswith(prefix):
        return False
    spans = [span for span in find_markup(text) if span.start < len(prefix)]
    depth = sum((span.kind == OPENING_TAG) - (span.kind == CLOSING_TAG) for span in spans)
    return depth > 0 or any(span.end > len(prefix) for span in spans)


@cache
def _compile_syntax() -> regex.Pattern[str]:
    """Return the pattern of any construct in `_SYNTAX`. Compiling it is slow, and plain texts never need it."""
    alternatives = "|".join(f"(?P<{name}>{pattern})" for name, pattern in _SYNTAX.items())
    start = r"(?=[<>\[\]{}\\`*_~&%$!:]|[A-Z]<|(?<![a-z])[a-z]+[:./])"
    return regex.compile(f"{start}(?:{alternatives})", regex.V1 | regex.DOTALL)


class _Scanner:
    """One pass over `text`, with a stack of the open delimiters of each type."""

    def __init__(self, text: str) -> None:
        self.text, self.closing_names = text, set(_CLOSING_NAME.findall(text.lower()))
        self.opening_names = set(_OPENING_NAME.findall(text.lower()))
        self.stacks = defaultdict[str, list[tuple[int, int]]](list)
        self.offset = 0

    def scan(self) -> Iterator[MarkupSpan]:
        """Yield the spans of the markup, in no particular order."""
        while match := _compile_syntax().search(self.text, self.offset):
            self.offset = match.end()
            match next(name for name in _SYNTAX if match[name]):
                case "literal" | "command":
                    yield MarkupSpan(*match.span(), PLACEHOLDER)
                case "entity":
                    yield from self._read_entity(match)
                case "element" | "shortcode":
                    yield from self._read_named_tag(match)
                case "interpreted":
                    yield from self._read_interpreted_text(match)
                case "pod":
                    yield from self._read_pod(match)
                case "opening":
                    self.stacks[match[0][-1]].append(match.span())
                case "closing":
                    yield from self._close_bracket(match)
                case "emphasis":
                    yield from self._read_emphasis(match)
                case "unclosed_role":
                    yield MarkupSpan(*match.span(), OPENING_TAG)
        # A text that is being typed ends before its closing delimiters. A leading "**" may mark a footnote.
        for start, end in self.stacks["{"] + self.stacks["**"]:
            if self.text[start] == "\\" or self.text[start] == "*" and start:
                yield MarkupSpan(start, end, OPENING_TAG)

    def _read_entity(self, match: regex.Match[str]) -> Iterator[MarkupSpan]:
        """Yield a mark, or the whole word around a letter. An undefined entity is left to be a placeholder."""
        character, (start, end) = decode_entities(match[0]), match.span()
        if character == match[0] or character.isspace():
            return
        if not character.isalpha():
            yield MarkupSpan(start, end, MARK)
            return
        while start and _LETTER.match(self.text, start - 1):
            start -= 1
        while (following := _WORD_PART.match(self.text, end)) and decode_entities(following[0]).isalnum():
            end = following.end()
        self.offset = end
        yield MarkupSpan(start, end, WORD)

    def _read_named_tag(self, match: regex.Match[str]) -> Iterator[MarkupSpan]:
        """Yield an HTML or BBCode tag, unless it may be a word in brackets."""
        tag, name = match[0], match["name"].lower()
        is_closed = f"{tag[0]}/{name}" in self.closing_names
        if tag[0] == "<":
            has_attributes = '="' in tag or "='" in tag or "=" in tag and name in _VOID_ELEMENTS | _UNAMBIGUOUS_ELEMENTS
            is_tag = is_closed or has_attributes or tag[-2] == "/" or tag[1:-1] in _UNAMBIGUOUS_ELEMENTS
        else:
            is_tag = is_closed or name in _UNAMBIGUOUS_SHORTCODES and ("=" in tag or len(name) <= 2)
        if is_tag:
            yield MarkupSpan(*match.span(), classify_named_tag(tag))
        else:
            self.offset = match.start() + 1
            if tag[0] == "[":
                self.stacks["["].append((match.start(), self.offset))

    def _read_interpreted_text(self, match: regex.Match[str]) -> Iterator[MarkupSpan]:
        """Yield inline code, or a reStructuredText role or link."""
        content, (start, end) = match["content"], match.span("content")
        target = _EMBEDDED_TARGET.match(self.text, start, end) if match["role"] or match["link"] else None
        if target or match["role"] in _TRANSLATED_ROLES:
            yield MarkupSpan(match.start(), start, OPENING_TAG)
            yield MarkupSpan(target.start() if target else end, match.end(), CLOSING_TAG)
        elif match["role"] or match["link"] or not any(character in content for character in "<'\n"):
            yield MarkupSpan(*match.span(), PLACEHOLDER)
        else:  # a quotation that ends in an apostrophe: `this'
            self.offset = match.start() + 1

    def _read_pod(self, match: regex.Match[str]) -> Iterator[MarkupSpan]:
        """Yield a POD formatting code, or open one. The text of a link, and the name of a section, are translated."""
        start, end = match.span()
        tag = _compile_syntax().match(self.text, start + 1)
        if tag and (tag["skipped"] and tag[0].rstrip("/>")[-1].isdigit() or self._is_closed_element(tag[0])):
            self.offset = start + 1  # a capital before an HTML tag
        elif match["content"] is None:
            self.stacks["<"].append((start, end))
        elif match[0][0] == "L" and (text_length := match["content"].find("|")) > 0:
            yield MarkupSpan(start, start + 2, OPENING_TAG)
            yield MarkupSpan(start + 2 + text_length, end, CLOSING_TAG)
        elif match[0].startswith("L</"):
            yield MarkupSpan(start, start + 3, OPENING_TAG)
            yield MarkupSpan(end - 1, end, CLOSING_TAG)
        else:
            yield MarkupSpan(start, end, PLACEHOLDER)

    def _is_closed_element(self, tag: str) -> bool:
        """Return whether `tag` is a line break, or one of a pair of HTML tags in the text."""
        name = _TAG_NAME.match(tag.lower())
        if name and tag[1] == "/":
            return name[2] in self.opening_names
        return bool(name and (f"</{name[2]}" in self.closing_names or name[2] == "br"))

    def _close_bracket(self, match: regex.Match[str]) -> Iterator[MarkupSpan]:
        """Yield the pair that `match` closes, unless both delimiters are plain brackets."""
        if stack := self.stacks[_OPENING_BRACKETS[match[0][0]]]:
            start, end = stack.pop()
            is_markup = len(match[0]) > 1 if match[0][0] == "]" else end - start > 1
            if is_markup and end == match.start():
                yield MarkupSpan(start, match.end(), PLACEHOLDER)
            elif is_markup:
                yield from (MarkupSpan(start, end, OPENING_TAG), MarkupSpan(*match.span(), CLOSING_TAG))

    def _read_emphasis(self, match: regex.Match[str]) -> Iterator[MarkupSpan]:
        """Open or close a run of "*", "_" or "~" that flanks text, as in CommonMark, but not inside a Latin word."""
        run, (start, end), stack = match[0], match.span(), self.stacks[match[0]]
        before, after = self.text[max(start - 1, 0) : start], self.text[end : end + 1]
        if len(run) > 3:
            return
        if stack and before.strip() and (not _is_word_character(after, run) or run == "**" and after.isalpha()):
            opening_start, opening_end = stack.pop()
            if not _IDENTIFIER_IN_UNDERSCORES.fullmatch(self.text, opening_start, end):
                yield from (MarkupSpan(opening_start, opening_end, OPENING_TAG), MarkupSpan(start, end, CLOSING_TAG))
        elif _EMPHASIS_START.match(self.text, end) and not _is_word_character(before, run):
            stack[:] = [(start, end)]


def _is_word_character(character: str, delimiter: str) -> bool:
    """Return whether `character` next to `delimiter` makes that an operator, an access key or part of a name."""
    return character.isalnum() and (character.isascii() or delimiter == "_" and bool(_LETTER.match(character)))


def classify_named_tag(tag: str) -> int:
    """Return the token kind of an OmegaT, HTML or BBCode `tag`."""
    if tag[1] == "/":
        return CLOSING_TAG
    is_void = tag.endswith("/>") or get_tag_type(tag)[1:] in _VOID_ELEMENTS and not tag.lower().startswith("[img")
    return LONE_TAG if is_void else OPENING_TAG


def decode_entities(text: str) -> str:
    """Return `text` with its characters in place of the entities that HTML defines."""
    if "&" not in text:
        return text
    return re.sub(
        _ENTITY, lambda match: match[0][1] == "#" and html.unescape(match[0]) or html5.get(match[0][1:], match[0]), text
    )


@lru_cache(maxsize=1 << 10)
def get_tag_type(tag: str) -> str:
    """Return a key that an opening `tag` shares with each tag that can close it, such as "<a" or "[" or "**"."""
    if "`" in tag and not tag.endswith((">", ")")):
        return "`"
    if tag[-1] in ">]" and (name := _TAG_NAME.match(tag)):
        return name[1] + name[2].lower()
    if tag[0] in "]![":
        return "["
    return "{" if tag[-1] in "{}" else tag if tag[0] in "*_~" else "<"


def find_tag_pairs(tokens: Sequence[str], kinds: Sequence[int]) -> dict[int, int]:
    """Return the index of the closing tag for the index of each opening tag in `tokens` that has one."""
    stacks, pairs = defaultdict[str, list[int]](list), {}
    for index, kind in enumerate(kinds):
        if kind == OPENING_TAG:
            stacks[get_tag_type(tokens[index])].append(index)
        elif kind == CLOSING_TAG and (stack := stacks[get_tag_type(tokens[index])]):
            pairs[stack.pop()] = index
    return pairs
