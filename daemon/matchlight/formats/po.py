"""Reads gettext PO files."""

import re
from collections.abc import Iterator
from contextlib import suppress

import polib
import webencodings

from matchlight.core.errors import MatchlightError
from matchlight.formats.files import read_bytes, replace_control_characters
from matchlight.formats.reader import BilingualReader, parse_attribution
from matchlight.text.languages import LanguagePair

_CHARSET = re.compile(rb"Content-Type:[^\n]*?charset=([\w-]+)", re.IGNORECASE)
# polib would treat these characters as line breaks.
_SEPARATORS = re.compile("[\v\f\x1c-\x1e\x85\u2028\u2029]")
# polib would silently drop the last character of a string without a closing quote.
_UNCLOSED_STRING = re.compile(r'^[ \t]*+(?=[m"])(?![^"\n]*+"(?:[^"\\\n]|\\.)*+"[ \t]*$)', re.MULTILINE)
# polib rejects a comment with no space after its marker. Only flags and obsolete entries are needed.
_COMMENT = re.compile(r"^#[^,~\n].*", re.MULTILINE)
_ENTRY_START = re.compile(r"^(?:#.*\n)*+(?:msgctxt.*\n(?:\".*\n)*+)?msgid(?!_)", re.MULTILINE)


class PoReader(BilingualReader):
    """Reads a PO file. Obsolete entries are skipped, and fuzzy entries count as untranslated."""

    def iter_texts(self) -> Iterator[tuple[LanguagePair, str, str]]:
        catalogue = self._parse(self._drop_incomplete_entries(self._decode(read_bytes(self.path))))
        languages = LanguagePair(
            *(_parse_language_code(catalogue.metadata.get(key, "")) for key in ("X-Source-Language", "Language"))
        )
        # The translator and the date apply to the whole file. An e-mail address may follow the name.
        author = catalogue.metadata.get("Last-Translator", "").partition("<")[0].replace("FULL NAME", "")
        self.attribution = parse_attribution(author, catalogue.metadata.get("PO-Revision-Date"))
        for entry in catalogue:
            if entry.obsolete or not entry.msgid:
                continue
            # As in OmegaT, the first form translates the singular, and each other form the plural.
            for form, target in (entry.msgstr_plural or {0: entry.msgstr}).items():
                yield languages, entry.msgid_plural if form else entry.msgid, "" if entry.fuzzy else target

    def _decode(self, content: bytes) -> str:
        """Decode `content` as UTF-8, or else in its declared charset.

        UTF-8 is tried first, as in OmegaT, because an editor that converts a file does not update its header.
        """
        declared = _CHARSET.search(content)
        encoding = (declared and webencodings.lookup(declared[1].decode())) or webencodings.UTF8
        for candidate in (webencodings.UTF8, encoding):
            with suppress(UnicodeDecodeError):
                text: str = webencodings.decode(content, candidate, errors="strict")[0]
                break
        else:
            text = webencodings.decode(content, encoding)[0]
            self.damaged = True
            self.recovery_messages = [
                f"Some entries are not in {encoding.name.upper()}, the encoding of the file's header."
            ]
        return _SEPARATORS.sub(" ", text.replace("\r\n", "\n").replace("\r", "\n"))

    def _drop_incomplete_entries(self, text: str) -> str:
        """Return `text` up to the first entry with an unclosed string, and set `truncated` if there is one."""
        unclosed = _UNCLOSED_STRING.search(text)
        self.truncated = unclosed is not None
        if unclosed is None:
            return text
        line_number = text.count("\n", 0, unclosed.start()) + 1
        self.recovery_messages = [f"Line {line_number}: a string has a quote too many or too few."]
        starts = [entry.start() for entry in _ENTRY_START.finditer(text, 0, unclosed.start() + len("msgid_"))]
        return text[: starts[-1] if starts else 0]

    def _parse(self, text: str) -> polib.POFile:
        try:
            # The added newline keeps polib from treating the text as a path.
            return polib.pofile(_COMMENT.sub("", text) + "\n", encoding="utf-8")
        except (OSError, ValueError, IndexError) as error:
            raise MatchlightError(
                f"{self.path.name} cannot be read as a PO file. {replace_control_characters(str(error))}."
            ) from error


def _parse_language_code(value: str) -> str:
    """Return the code in a header `value` such as `es_ES.UTF-8`, or "" for a template's `LANGUAGE`."""
    code = re.fullmatch(r"([a-zA-Z]{2,3}(?:[-_][a-zA-Z0-9]+)*)(?:\.[\w-]+)?(@\w+)?", value.strip())
    return code[1] + (code[2] or "") if code else ""
