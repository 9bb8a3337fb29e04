"""Reads TMX translation memories, and copies them without selected units."""

import gzip
import io
import re
import zipfile
from collections.abc import Container, Iterator
from itertools import accumulate
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from matchlight.core import limits
from matchlight.core.atomic import write_new_file
from matchlight.core.errors import MatchlightError
from matchlight.formats.files import format_truncation, iter_chunks, open_binary
from matchlight.formats.inline_codes import strip_inline_codes
from matchlight.formats.reader import Attribution, MemoryReader, Pair, parse_attribution
from matchlight.formats.xml import Element, XmlStream, get_language
from matchlight.text.languages import LanguagePair, find_language_pair, get_primary_language, get_script
from matchlight.text.sentences import split_sentence_pairs

_MIN_ENTRY_BYTES = 70
_MAX_COMPRESSION_RATIO = 1000
_MARKUP = re.compile(
    r"""<!--.*?(?:-->|\Z) | <!\[CDATA\[.*?(?:]]>|\Z) | <\?.*?(?:\?>|\Z)
    | <(?P<closing>/)?(?:[\w.-]++:)?(?P<name>tuv?)(?=[\s/>])(?:[^<>"'/]|"[^"<]*+"|'[^'<]*+')*+(?P<empty>/)?>""",
    re.DOTALL | re.VERBOSE,
)
_REST_OF_LINE = re.compile(r"[ \t]*(?:\r\n|\r|\n)")

Span = tuple[int, int]


class TmxEntry(NamedTuple):
    """One `tu` element. `pair` is None if it is skipped."""

    pair: Pair | None
    target_variant: int
    """The index of the target among the entry's `tuv` elements."""


class TmxReader(MemoryReader):
    """Reads a TMX file, which may be compressed or damaged."""

    def __init__(self, path: Path | str, languages: LanguagePair) -> None:
        super().__init__(path, languages)
        self.has_paragraphs = self._is_from_omegat = False
        self._indices_by_codes: dict[tuple[str, ...], tuple[int, int] | None] = {}

    def iter_entries(self) -> Iterator[TmxEntry]:
        """Yield an entry for every `tu` element, including the skipped ones."""
        for unit in self._iter_unit_elements():
            _, indices = self._find_variants(unit)
            yield TmxEntry(self._read_pair(unit), sum(map(_is_variant, unit[: indices[1]])) if indices else 0)

    def _iter_pairs(self) -> Iterator[Pair | None]:
        return map(self._read_pair, self._iter_unit_elements())

    def _iter_unit_elements(self) -> Iterator[Element]:
        self._check_entry_count()
        stream = XmlStream(self.path, "a TMX file", roots=("tmx",), names=("tu", "header"))
        for element in stream:
            self.damaged = stream.damaged
            if str(element.tag).endswith("header"):
                self._is_from_omegat = element.get("creationtool") == "OmegaT"
                self.has_paragraphs = element.get("segtype") == "paragraph"  # OmegaT ignores a `tu`'s segtype
            else:
                yield element
        self.recovery_messages, self.truncated = stream.recovery_messages, stream.truncated

    def _check_entry_count(self) -> None:
        """Reject a file with too many entries before parsing it. Counting takes seconds, and parsing minutes."""
        compression = _MAX_COMPRESSION_RATIO if self.path.suffix.lower() in (".gz", ".zip") else 1
        with open_binary(self.path) as file:
            if self.path.stat().st_size * compression > limits.MAX_MEMORY_UNITS * _MIN_ENTRY_BYTES:
                counts = (chunk.replace(b"\0", b"").count(b"</tu>") for chunk in iter_chunks(file))
                if any(count > limits.MAX_MEMORY_UNITS for count in accumulate(counts)):
                    raise self._create_size_error()

    def _find_variants(self, unit: Element) -> tuple[tuple[str, ...], tuple[int, int] | None]:
        """Return the language code of each child of `unit`, and the child indices of the source and the target."""
        # Notes and properties may also have a language attribute.
        codes = tuple([get_language(child) if _is_variant(child) else "" for child in unit[:]])
        if codes not in self._indices_by_codes:
            self._record_languages(codes)
            self._indices_by_codes[codes] = find_language_pair(codes, self._requested_languages)
            self.has_omitted_translations |= self._has_omitted_variant(codes)
        return codes, self._indices_by_codes[codes]

    def _has_omitted_variant(self, codes: tuple[str, ...]) -> bool:
        """Return whether OmegaT would offer a variant that this reader skips.

        OmegaT uses every variant of the target language, or any other language if there is none.
        """
        if not (indices := self._indices_by_codes[codes]):
            return sum(map(bool, codes)) > 1
        target, others = codes[indices[1]], [code for index, code in enumerate(codes) if index not in indices]
        return any(
            get_primary_language(code) == get_primary_language(target) and get_script(code) != get_script(target)
            for code in others
        )

    def _read_pair(self, unit: Element) -> Pair | None:
        codes, indices = self._find_variants(unit)
        if not indices:
            return None
        source, target = indices
        self.attribution = _read_attribution(unit[target], unit)
        return self._validate_pair(
            self._read_variant_text(unit[source]), self._read_variant_text(unit[target]), (codes[source], codes[target])
        )

    def _read_variant_text(self, variant: Element) -> str:
        """Return the text of a `tuv`. OmegaT's inline codes hold tags such as <b0>, which are kept.

        Other tools' codes hold native markup, which is dropped, as OmegaT does.
        """
        for segment in variant[:]:
            if str(segment.tag).endswith("seg"):
                if not len(segment):
                    return segment.text or ""
                return "".join(segment.itertext()) if self._is_from_omegat else strip_inline_codes(segment)
        return ""


def _read_attribution(target: Element, unit: Element) -> Attribution:
    """Return the attribution. As in OmegaT, `target` takes precedence over `unit`, and a change over the creation."""
    return parse_attribution(
        target.get("changeid") or target.get("creationid") or unit.get("changeid") or unit.get("creationid"),
        target.get("changedate") or target.get("creationdate") or unit.get("changedate") or unit.get("creationdate"),
    )


def _is_variant(child: Element) -> bool:
    return str(child.tag).endswith("tuv")


def copy_without_units(
    path: Path, languages: LanguagePair, excluded_pairs: Container[tuple[str, str]], output_path: Path
) -> int:
    """Copy `path` to the new file `output_path` without `excluded_pairs`, and return the number of entries changed.

    An entry with further languages loses only its target variant. A paragraph is removed if any of its sentences is
    excluded.

    An XML library would reformat the file, so the entries are cut from its bytes. The result is parsed again, and is
    written only if it has exactly the expected entries.
    """
    reader = TmxReader(path, languages)
    entries = list(reader.iter_entries())
    if reader.truncated:
        raise MatchlightError(f"{format_truncation(path, reader.recovery_messages)} No copy was written.")
    with open_binary(path) as file:
        content = file.read()
    codec = _choose_lossless_codec(content)
    text = content.decode(codec, "surrogatepass")
    entry_spans = list(_find_entry_spans(text))
    irregular_error = MatchlightError(
        f"{path.name} is too irregular to be copied without changing it. No copy was written."
    )
    if len(entry_spans) != len(entries):
        raise irregular_error

    removed_spans, expected = [], list[TmxEntry | None]()
    for entry, (entry_span, variant_spans) in zip(entries, entry_spans, strict=True):
        sentence_pairs = split_sentence_pairs(*entry.pair, languages) if entry.pair and reader.has_paragraphs else []
        if not any(pair in excluded_pairs for pair in [entry.pair, *sentence_pairs]):
            expected.append(entry)
        elif len(variant_spans) > 2:
            removed_spans.append(variant_spans[entry.target_variant])
            expected.append(None)  # another region's variant may now be read as the target
        else:
            removed_spans.append(entry_span)
    content = _remove_spans(text, removed_spans).encode(codec, "surrogatepass")
    if not _has_expected_entries(content, languages, expected):
        raise irregular_error
    try:
        write_new_file(output_path, _compress_for_path(content, output_path))
    except FileExistsError as error:
        raise MatchlightError(f"{output_path} exists. Choose another name.") from error
    except OSError as error:
        raise MatchlightError(f"{output_path} cannot be written: {error.strerror}.") from error
    return len(removed_spans)


def _choose_lossless_codec(content: bytes) -> str:
    """Return a codec that exposes the markup and round-trips `content`, whatever its real encoding is."""
    if len(content) % 2 == 0 and (content.startswith(b"\xff\xfe") or content[1:2] == b"\0"):
        return "utf-16-le"
    return "utf-16-be" if len(content) % 2 == 0 and content.startswith((b"\xfe\xff", b"\0")) else "latin-1"


def _find_entry_spans(text: str) -> Iterator[tuple[Span, list[Span]]]:
    """Yield the span of each `tu` element in `text`, with the spans of its `tuv` elements."""
    starts, variants = {"tu": 0, "tuv": 0}, list[Span]()
    for tag in _MARKUP.finditer(text):
        if not (name := tag["name"]):
            continue
        if not tag["closing"]:
            starts[name] = tag.start()
        if name == "tuv" and (tag["closing"] or tag["empty"]):
            variants.append((starts[name], tag.end()))
        elif tag["closing"] or tag["empty"]:
            yield (starts[name], tag.end()), variants
            variants = []


def _remove_spans(text: str, spans: list[Span]) -> str:
    """Return `text` without `spans`. If a span is alone on its lines, remove those lines entirely."""
    parts, position = [], 0
    for start, end in spans:
        retained = text[position:start]
        unindented, line_end = retained.rstrip(" \t"), _REST_OF_LINE.match(text, end)
        if line_end and text[position + len(unindented) - 1] in "\r\n":
            retained, end = unindented, line_end.end()
        parts.append(retained)
        position = end
    return "".join([*parts, text[position:]])


def _has_expected_entries(content: bytes, languages: LanguagePair, expected: list[TmxEntry | None]) -> bool:
    """Return whether `content` parses to the `expected` entries, in which None matches any entry."""
    with TemporaryDirectory() as directory:
        temporary_path = Path(directory, "copy.tmx")
        temporary_path.write_bytes(content)
        reader = TmxReader(temporary_path, languages)
        entries = list(reader.iter_entries())
    if reader.truncated or len(entries) != len(expected):
        return False
    return all(expected_entry in (entry, None) for entry, expected_entry in zip(entries, expected, strict=True))


def _compress_for_path(content: bytes, path: Path) -> bytes:
    if path.suffix.lower() == ".zip":
        archive = io.BytesIO()
        with zipfile.ZipFile(archive, "w", zipfile.ZIP_DEFLATED) as file:
            file.writestr(path.stem, content)
        return archive.getvalue()
    return gzip.compress(content) if path.suffix.lower() == ".gz" else content
