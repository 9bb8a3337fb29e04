"""Streams the elements of an XML file, and recovers from damage. No external DTD or entity is ever loaded."""

import re
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from operator import itemgetter
from pathlib import Path

import webencodings
from lxml import etree

from matchlight.core.errors import MatchlightError
from matchlight.formats.files import iter_chunks, open_binary, replace_control_characters

Element = etree._Element
XML_LANG = "{http://www.w3.org/XML/1998/namespace}lang"
REPLACEMENT_CHARACTER = "\ufffd"

_MAX_REPORTED_ERRORS = 5
# Word exports line breaks, page breaks and non-breaking hyphens as control characters. Others are dropped.
_WORD_CONTROL_CHARACTERS = {0x0B: " ", 0x0C: " ", 0x1E: "-"}
# After its first error, libxml2 drops every "&lt;" and "&amp;" in the rest of the file, but still reads "&#60;".
_NUMERIC_REFERENCES = {"&lt;": "&#60;", "&gt;": "&#62;", "&quot;": "&#34;", "&apos;": "&#39;", "&amp;": "&#38;"}
_POSSIBLY_INVALID = re.compile(r"[\0-\x08\x0b\x0c\x0e-\x1f\ufffd-\uffff]|&#([0-9]{1,16});|&#x([0-9a-fA-F]{1,16});")
_MAX_REFERENCE_LENGTH = 20
_ENCODING_DECLARATION = re.compile(r"""\A(\s*<\?xml[^>]*encoding\s*=\s*["'])([\w.:-]+)""")


class _CharacterSanitizer:
    """Yields a file's chunks in UTF-8, with only valid XML characters.

    Each libxml2 version recovers from invalid characters differently, so they are replaced before parsing. Undecodable
    bytes become `REPLACEMENT_CHARACTER`. After the iteration, `error_lines` has the line numbers of the first two
    errors of each kind.
    """

    def __init__(self, chunks: Iterable[bytes]) -> None:
        self._chunks = iter(chunks)
        self._line_number = 1
        self.error_lines: dict[str, list[int]] = {}

    def __iter__(self) -> Iterator[bytes]:
        first_chunk = next(self._chunks, b"")
        pending = ""
        for chunk in webencodings.iter_decode(chain([first_chunk], self._chunks), _detect_encoding(first_chunk))[0]:
            text = pending + _ENCODING_DECLARATION.sub(r"\1utf-8", chunk)
            split_offset = text.rfind("&", -_MAX_REFERENCE_LENGTH)  # a reference may span two chunks
            text, pending = (text, "") if split_offset < 0 else (text[:split_offset], text[split_offset:])
            yield self._sanitize(text)
        yield self._sanitize(pending)

    def _sanitize(self, text: str) -> bytes:
        sanitized = _POSSIBLY_INVALID.sub(self._replace_character, text)
        self._line_number += text.count("\n")
        for named, numeric in _NUMERIC_REFERENCES.items():
            sanitized = sanitized.replace(named, numeric)
        return sanitized.encode()

    def _replace_character(self, match: re.Match[str]) -> str:
        code_point = int(match[1]) if match[1] else int(match[2], 16) if match[2] else ord(match[0])
        if (
            code_point in (0x09, 0x0A, 0x0D)
            or 0x20 <= code_point < 0xD800
            or 0xE000 <= code_point < 0xFFFD
            or 0xFFFF < code_point <= 0x10FFFF
        ):
            return match[0]
        is_control = code_point < 0x20
        kind = "A control character" if is_control else "Invalid bytes for the file's encoding"
        lines = self.error_lines.setdefault(kind, [])
        if len(lines) < 2:
            lines.append(self._line_number + match.string.count("\n", 0, match.start()))
        return _WORD_CONTROL_CHARACTERS.get(code_point, "") if is_control else REPLACEMENT_CHARACTER


def _detect_encoding(head: bytes) -> str:
    """Return the encoding of a file that starts with `head`, for use if it has no byte order mark."""
    if utf16_encoding := {b"<\0": "utf-16le", b"\0<": "utf-16be"}.get(head[:2]):
        return utf16_encoding
    declared = _ENCODING_DECLARATION.match(head.decode("ascii", "replace"))
    encoding = declared and webencodings.lookup(declared[2])
    # A declaration that is readable as ASCII cannot be in UTF-16, even if it says so.
    return encoding.name if encoding and not encoding.name.startswith("utf-16") else "utf-8"


def get_language(element: Element) -> str:
    return element.get(XML_LANG) or element.get("lang") or ""


def get_local_name(element: Element) -> str:
    """Return the tag of `element` without its namespace."""
    return str(element.tag).rpartition("}")[2]


class XmlStream:
    """Yields each complete element whose name is in `names` and then discards it, so memory use is constant.

    `roots` are the valid names of the root element, and `description` names the format in error messages. After the
    iteration, `recovery_messages` lists the errors that lxml recovered from, and `truncated` is true if parsing stopped
    before the document's end.
    """

    def __init__(
        self,
        path: Path,
        description: str,
        roots: tuple[str, ...],
        names: tuple[str, ...],
        *,
        embeds_files: bool = False,
    ) -> None:
        self._embeds_files = embeds_files
        self._path, self._description, self._roots, self._names = path, description, roots, names
        self.recovery_messages: list[str] = []
        self.damaged = False
        self.truncated = False

    def __iter__(self) -> Iterator[Element]:
        yielded_count = 0
        try:
            for element in self._iter_elements():
                yield element
                yielded_count += 1
        except etree.XMLSyntaxError:
            self.truncated = True
        # The libxml2 in lxml's Windows wheel stops at an undecodable byte without raising an error.
        if self.truncated:
            self.damaged = True
            yield from map(_clear_if_undecodable, islice(self._iter_elements(), yielded_count, None))

    def _iter_elements(self) -> Iterator[Element]:
        parser = etree.XMLPullParser(
            tag=[f"{{*}}{name}" for name in self._names + self._roots],
            recover=self.damaged,
            # An embedded file may exceed libxml2's text limit. With the limits off, entities must not be expanded.
            huge_tree=self._embeds_files,
            resolve_entities=False if self._embeds_files else "internal",
            load_dtd=False,
            no_network=True,
            remove_comments=True,
            remove_pis=True,
        )
        self.truncated = True
        is_empty = True
        with open_binary(self._path) as file:
            sanitizer = _CharacterSanitizer(iter_chunks(file))
            for chunk in sanitizer if self.damaged else iter_chunks(file):
                is_empty = is_empty and not chunk.strip()
                parser.feed(chunk)
                element = None
                for _, element in parser.read_events():
                    if element.getparent() is None:
                        self.truncated = False
                    else:
                        yield element
                if element is not None and (parent := element.getparent()) is not None:
                    del parent[: parent.index(element)]
        # Closing the parser also closes truncated elements, which are never yielded.
        try:
            root = parser.close()
        except etree.XMLSyntaxError:
            if not self.damaged:
                raise
            root = None
        self.recovery_messages = (
            _format_errors(sanitizer, parser.feed_error_log) if self.damaged and not is_empty else []
        )
        self._check_root(root)

    def _check_root(self, root: Element | None) -> None:
        if root is None:
            cause = " ".join(self.recovery_messages[:1]) or "It is empty."
            raise MatchlightError(
                f"{self._path.name} cannot be read as {self._description}. {cause} "
                "It must be XML, saved in the encoding that its first line names."
            )
        if not any(root is element for name in self._roots for element in root.iter(f"{{*}}{name}")):
            raise MatchlightError(
                f"{self._path.name} is not {self._description}: it does not start with <{self._roots[0]}>."
            )


def _clear_if_undecodable(element: Element) -> Element:
    """Return `element`, cleared if it has a lone surrogate, which recovery accepts but lxml cannot decode."""
    try:
        for part in element.iter(etree.Element):
            _ = part.tag, part.text, part.items(), [child.tail for child in part]
    except UnicodeDecodeError:
        element.clear()
    return element


def _format_errors(sanitizer: _CharacterSanitizer, log: etree._ListErrorLog) -> list[str]:
    """Return one message for each kind of error, with the line of its first occurrence."""
    entries_by_type: dict[int, list[etree._LogEntry]] = {}
    for entry in log.filter_from_errors():
        entries_by_type.setdefault(entry.type, []).append(entry)
    errors = [(first, kind, bool(others)) for kind, (first, *others) in sanitizer.error_lines.items()]
    errors += [
        (first.line, replace_control_characters(first.message.strip()), bool(others))
        for first, *others in entries_by_type.values()
    ]
    return [
        f"Line {line}: {message}" + (", and more like it." if has_more else ".")
        for line, message, has_more in sorted(errors, key=itemgetter(0))[:_MAX_REPORTED_ERRORS]
    ]
