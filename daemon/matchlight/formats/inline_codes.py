"""Inline codes in TMX and XLIFF: strips them, or converts them to OmegaT 6's tags, such as <g0>…</g0> and <x0/>."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping

from matchlight.formats.xml import Element, get_local_name

# <g> and <mrk> belong to XLIFF, but web tools also write them in TMX.
_TEXT_CONTAINERS = ("hi", "g", "mrk", "pc")
_WHITESPACE_TYPE = re.compile(
    r"(?:x-|xlf:)?(?:html-)?(?:[lpc]b|br|tab|(?:line|soft|page)[-_]?(?:break|return)|newline)", re.I
)
_WHITESPACE_MARKUP = re.compile(
    r"""</?(?:\w+:)?(?:br|cr|lb|tab|line-?break|p|li|div|td)(?![\w:-])  # HTML, Word, OpenDocument
    | \\(?:line|par|page|tab)(?![a-z]) | \A(?:\\[nrt]|&nbsp;|\s)+\Z  # RTF, or the character itself
    | <mq:ch\ val="(?:\s|&\#(?:9|10|13|x0?[9ad]);)""",
    re.IGNORECASE | re.VERBOSE,
)
_PAIRED_ELEMENTS = ("g", "pc", "mrk")
_OPENING_ELEMENTS = ("bx", "bpt", "sc", "sm")
_CLOSING_ELEMENTS = ("ex", "ept", "ec", "em")
_TAG_LETTERS = {
    "bx": "e",
    "ex": "e",
    "bpt": "t",
    "ept": "t",
    "sc": "t",
    "ec": "t",
    "it": "a",
    "sm": "a",
    "em": "a",
    "pc": "g",
}
_TRADOS_ANNOTATIONS = ("x-sdl-comment", "x-sdl-added")


def strip_inline_codes(segment: Element, original_data: Mapping[str, str] | None = None) -> str:
    """Return the text of `segment` without inline codes. A code for a line break or a tab becomes a space.

    `original_data` maps the IDs that XLIFF 2 codes refer to onto their native markup.
    """
    text, needs_space = "", False
    for part in _iter_text_parts(segment, original_data or {}):
        if part is None:
            needs_space = True
        elif part:
            text += f" {part}" if needs_space and text[-1:].strip() and part[0].strip() else part
            needs_space = False
    return text


def _iter_text_parts(element: Element, original_data: Mapping[str, str]) -> Iterator[str | None]:
    """Yield the text parts of `element`, and None for each code that separates words."""
    yield element.text or ""
    for code in element:
        name = get_local_name(code)
        if name in _TEXT_CONTAINERS:
            if code.get("mtype") != "x-sdl-deleted":  # a tracked change in Trados
                yield from _iter_text_parts(code, original_data)
        elif name == "cp" or (isinstance(code.tag, str) and _is_whitespace_code(code, original_data)):
            yield None  # XLIFF 2 writes a control character as <cp>
        yield code.tail or ""


def _is_whitespace_code(code: Element, original_data: Mapping[str, str]) -> bool:
    types = (code.get(name, "") for name in ("type", "ctype", "subType"))
    markup = code.text, original_data.get(code.get("dataRef", "")), code.get("equiv-text"), code.get("equiv")
    return any(map(_WHITESPACE_TYPE.fullmatch, types)) or any(
        _WHITESPACE_MARKUP.search(text) for text in markup if text
    )


def convert_codes_to_tags(segment: Element) -> str:
    """Return the text of the XLIFF `segment`, with its inline codes written as OmegaT's tags."""
    return "".join(_TagConverter(is_version_2=":2." in str(segment.tag)).iter_parts(segment))


class _TagConverter:
    """Converts the codes of one segment. Tags are numbered from 0, separately for each letter."""

    def __init__(self, is_version_2: bool) -> None:
        self._is_version_2, self._counts, self._open_tags = is_version_2, Counter[str](), dict[str | None, str]()

    def iter_parts(self, element: Element) -> Iterator[str]:
        yield element.text or ""
        for code in element:
            if isinstance(code.tag, str) and code.get("mtype") != "x-sdl-deleted":
                yield from self._convert_code(code)
            yield code.tail or ""

    def _convert_code(self, code: Element) -> Iterator[str]:
        name, marker_type, position = get_local_name(code), code.get("mtype"), code.get("pos")
        pair_id = code.get("rid") or code.get("startRef") or code.get("id") or code.get("i")
        if name == "mrk" and (self._is_version_2 or marker_type in _TRADOS_ANNOTATIONS):
            yield from self.iter_parts(code)
        elif name in _PAIRED_ELEMENTS and marker_type != "protected":
            tag = self._allocate_tag(code)
            yield from (f"<{tag}>", *self.iter_parts(code), f"</{tag}>")
        elif name in _OPENING_ELEMENTS or position in ("open", "begin"):
            self._open_tags[pair_id] = self._allocate_tag(code)
            yield f"<{self._open_tags[pair_id]}>"
        elif name in _CLOSING_ELEMENTS:
            yield f"</{self._open_tags.pop(pair_id, None) or self._allocate_tag(code)}>"
        else:
            yield f"</{self._allocate_tag(code)}>" if position in ("close", "end") else f"<{self._allocate_tag(code)}/>"

    def _allocate_tag(self, code: Element) -> str:
        letter = self._get_tag_letter(code)
        self._counts[letter] += 1
        return f"{letter}{self._counts[letter] - 1}"

    def _get_tag_letter(self, code: Element) -> str:
        """Return the tag letter for the type of `code`, such as b for bold, or else for its element name."""
        if not self._is_version_2:
            code_type = (code.get("ctype") or code.get("type", "")).removeprefix("x-")
        elif code.get("type") == "fmt":
            code_type = code.get("subType", "").partition("xlf:")[2] or "f"
        else:
            code_type = ""
        letters = code_type[:1].lower(), _TAG_LETTERS.get(get_local_name(code), get_local_name(code)[0]), "o"
        return next(letter for letter in letters if letter.isascii() and letter.isalpha())
